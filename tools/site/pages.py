"""A stored notebook, rewritten for a reader who has no kernel."""

import json
from base64 import b64decode
from copy import deepcopy
from html import escape
from pathlib import Path
from urllib.parse import quote

import nbformat
from nbformat import NotebookNode

from tools.execute import tags
from tools.frames import compact, controls_of
from tools.stills import drop_widgets


def _with_frames(cell: NotebookNode, panel: dict, name: str, extra: Path) -> NotebookNode:
    """The cell's figure as HTML. Its frames are files, which a browser fetches when touched."""
    (extra / "frames").mkdir(exist_ok=True)
    still = next(output for output in cell.outputs if "image/png" in output.get("data", {}))
    first = {"png": compact(still.data["image/png"]), "alt": still.metadata["image/png"]["alt"]}
    frames = []
    for number, frame in enumerate([first, *panel["frames"]]):
        (extra / (file := f"frames/{name}-{number}.png")).write_bytes(b64decode(frame["png"]))
        frames.append({"src": f"../{quote(file)}", "alt": frame["alt"]})
    html = (
        f'<div data-cell="{escape(name)}" data-controls="{escape(json.dumps(panel["controls"]))}" '
        f'data-frames="{escape(json.dumps(frames[1:]))}"><div class="outputs">'
        f'<img src="{frames[0]["src"]}" alt="{escape(first["alt"])}"></div></div>'
    )
    return nbformat.v4.new_output("display_data", {"text/html": html})


def _save_pasted(cell: NotebookNode, name: str, folder: Path) -> None:
    for number, (label, formats) in enumerate(cell.pop("attachments", {}).items()):
        file = f"{name}-{number}{Path(label).suffix}"
        (folder / file).write_bytes(b64decode(next(iter(formats.values()))))
        for spelling in quote(label), label:
            cell.source = cell.source.replace(f"attachment:{spelling}", quote(file))


def write(path: Path, notebook: NotebookNode, panels: dict, source: Path) -> None:
    """Write the page into Sphinx's `source` folder."""
    notebook = deepcopy(notebook)
    for position, cell in enumerate(notebook.cells):
        name = f"{path.stem}-{position}"
        _save_pasted(cell, name, source / "notebooks")
        drop_widgets(cell)
        if controls_of(cell):
            cell.outputs = [_with_frames(cell, panels[path, position], name, source / "extra")]
        if "exercise" in tags(cell):
            cell.outputs = []
        if "drawing" in tags(cell):
            cell.metadata.tags.append("hide-input")
        for output in cell.get("outputs", []):
            if alt := output.get("metadata", {}).get("image/png", {}).get("alt"):
                cell.metadata["mystnb"] = {"image": {"alt": alt}}
                output.data["image/png"] = compact(output.data["image/png"])
    notebook.cells = [cell for cell in notebook.cells if "animation" not in tags(cell)]
    link = f'<a href="../downloads/{quote(path.name)}" download>Download this notebook</a>'
    offer = f'<p class="download">{link} to run it and do the exercises, in Jupyter or Colab.</p>'
    notebook.cells.insert(1, nbformat.v4.new_markdown_cell(offer))
    nbformat.write(notebook, source / "notebooks" / path.name)
