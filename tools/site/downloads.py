"""Each notebook as one file that runs in an empty folder, and the bundle that it fetches."""

import re
import subprocess
import sys
import tomllib
import zipfile
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urljoin

import nbformat
from nbformat import NotebookNode

from tools import ROOT

VERSION = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
# What computes the answers is pinned. The packages that run the host's kernel are left alone.
PINNED = r"(?m)^(?:arviz\S*|matplotlib|numba|numpy|nutpie|pandas|pymc|pytensor|scipy|xarray)==.*"
DATA = r"\.\./data/([\w-]+\.\w+)(?=[\"'])"


def write_bundle(folder: Path, notebooks: list[NotebookNode]) -> None:
    """Of the data, it holds only the files that a notebook's code names."""
    code = [cell.source for each in notebooks for cell in each.cells if cell.cell_type == "code"]
    data = [ROOT / "data" / name for name in {*re.findall(DATA, "\n".join(code))}]
    with TemporaryDirectory() as dist, zipfile.ZipFile(folder / "lecture.zip", "w") as bundle:
        build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", dist]
        subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
        for file in (
            *Path(dist).iterdir(),
            ROOT / "notebooks" / "checks.py",
            *filter(Path.is_file, data),
        ):
            bundle.write(file, file.name)
        for file in ROOT.glob("notebooks/figures/*"):
            bundle.write(file, f"figures/{file.name}")
        pins = re.findall(PINNED, (ROOT / "constraints.txt").read_text())
        bundle.writestr("pins.txt", "\n".join(pins))


def standalone(notebook: NotebookNode, address: str) -> NotebookNode:
    """Without the site's `address`, the first cell asks for it."""

    def on_the_site(link: re.Match) -> str:
        target = re.sub(r"\.(ipynb|md)(?=#|$)", ".html", link[0])
        return urljoin(f"{address.rstrip('/')}/notebooks/", target)

    notebook = deepcopy(notebook)
    for cell in notebook.cells:
        cell.source = re.sub(DATA, rf"lecture-{VERSION}/\1", cell.source)
        if cell.cell_type == "markdown" and address:
            cell.source = re.sub(r"(?<=\]\()[\w./-]+\.\w+(#[^)]*)?(?=\))", on_the_site, cell.source)
        elif cell.cell_type == "markdown":
            cell.source = cell.source.replace("](figures/", f"](lecture-{VERSION}/figures/")
    first = Path(__file__).with_name("first_cell.py").read_text(encoding="utf-8")
    first = first.replace('SITE = ""', f"SITE = {address!r}")
    first = first.replace('VERSION = ""', f"VERSION = {VERSION!r}")
    notebook.cells.insert(0, nbformat.v4.new_code_cell(first.rstrip()))
    return notebook
