"""Write the students' edition, without solutions or hidden tests, to build/homework/."""

import shutil
import sys
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader import preprocessors

from tools import ROOT
from tools.homework import KIT, SOURCE


def edition() -> NotebookNode:
    notebook = nbformat.read(SOURCE, as_version=4)
    for step in (
        preprocessors.CheckCellMetadata,
        preprocessors.LockCells,
        preprocessors.ClearSolutions,
        preprocessors.ClearHiddenTests,
        preprocessors.ClearOutput,
    ):
        notebook, _ = step().preprocess(notebook, {})
    return notebook


def write(folder: Path) -> None:
    path, notebook = folder / SOURCE.name, edition()
    if path.exists() and path.read_text(encoding="utf-8").strip() != nbformat.writes(notebook):
        sys.exit(f"{path} differs from this edition, and may hold work. Move it, and try again.")
    folder.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, path)
    shutil.copy(KIT, folder)
    print(f"Give the students {SOURCE.name} and {KIT.name}, from {folder}")


if __name__ == "__main__":
    write(ROOT / "build" / "homework")
