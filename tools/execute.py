"""Run the notebooks without changing them. As a command, it writes copies to build/notebooks/."""

import re
import sys
from collections.abc import Collection
from pathlib import Path
from time import perf_counter

import nbformat
from nbclient import NotebookClient
from nbformat import NotebookNode

from tools import NOTEBOOKS, ROOT
from tools.stills import drop_widgets


def tags(cell: NotebookNode) -> set[str]:
    return set(cell.metadata.get("tags", []))


def is_needed(cell: NotebookNode) -> bool:
    """Whether a cell is code that a later one may rely on."""
    return cell.cell_type == "code" and not tags(cell) & {"own", "exercise", "animation"}


def client_for(notebook: NotebookNode, path: Path, timed: bool = False) -> NotebookClient:
    options: dict = {"timeout": None, "allow_errors": True, "coalesce_streams": True}
    resources = {"metadata": {"path": path.parent}}
    return NotebookClient(notebook, record_timing=timed, resources=resources, **options)


def tidy(cell: NotebookNode) -> NotebookNode:
    """Leave only what a reader without this kernel, or this computer, can use."""
    drop_widgets(cell)
    cell.outputs = [output for output in cell.outputs if output.get("text", "-").strip()]
    for output in cell.outputs:
        data = output.get("data", {})
        for holder, key in (output, "text"), (data, "text/plain"), (data, "text/html"):
            if key in holder:  # A warning names the file that it came from.
                holder[key] = re.sub(r"(?<![^\s>])[^\s>]*site-packages.", "", holder[key])
        if "alt" in cell.metadata and "image/png" in data:
            output.metadata.setdefault("image/png", {})["alt"] = cell.metadata["alt"]
    return cell


def execute(
    path: Path, only: Collection[str] = (), timed: str = "", **parameters: object
) -> NotebookNode:
    """A copy with fresh outputs, errors included, and stills in place of the sliders.

    `only` keeps just the cells with one of these tags; `parameters` override the first cell's.
    `timed` is code for one more cell at the end, and has every cell's timing recorded.
    """
    notebook = nbformat.read(path, as_version=4)
    if only:
        notebook.cells = [cell for cell in notebook.cells if tags(cell) & set(only)]
    for cell in notebook.cells:
        if "parameters" in tags(cell):
            cell.source += "".join(f"\n{name} = {value!r}" for name, value in parameters.items())
    if timed:
        notebook.cells.append(nbformat.v4.new_code_cell(timed))
    client_for(notebook, path, bool(timed)).execute(transport_encryption="auto")
    notebook.metadata.pop("widgets", None)
    notebook.cells = [tidy(cell) if cell.cell_type == "code" else cell for cell in notebook.cells]
    return notebook


if __name__ == "__main__":
    (folder := ROOT / "build" / "notebooks").mkdir(parents=True, exist_ok=True)
    for path in NOTEBOOKS:
        if path.name.startswith(tuple(sys.argv[1:]) or ""):
            began = perf_counter()
            nbformat.write(execute(path), folder / path.name)
            print(f"build/notebooks/{path.name}: {perf_counter() - began:.0f} s", flush=True)
