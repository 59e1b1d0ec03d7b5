"""Run one student's cells between the source's tests. There is no sandbox."""

import shutil
import tempfile
from collections import defaultdict
from pathlib import Path

import nbformat
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbgrader.preprocessors import Execute
from nbgrader.utils import is_grade, is_solution, setenv
from traitlets.config import Config

from tools.homework import KIT, SOURCE
from tools.homework.edition import edition


def name_of(cell: NotebookNode) -> str:
    return cell.metadata.get("nbgrader", {}).get("grade_id", "")


def merge(path: Path) -> NotebookNode:
    """The source, with the student's cells in place of its solutions, and no saved outputs.

    Each of the student's cells records which of the source's it replaces, or was added after.
    """
    notebook, theirs = nbformat.read(SOURCE, as_version=4), defaultdict(list)
    ours = {name_of(cell): cell for cell in notebook.cells}
    new_cell = {"code": nbformat.v4.new_code_cell, "markdown": nbformat.v4.new_markdown_cell}
    place, unseen = name_of(notebook.cells[0]), set(ours)
    for cell in nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4).cells:
        known = name_of(cell) in unseen  # A pasted copy has the same name, and is the student's.
        unseen.discard(name_of(cell))
        place = name_of(cell) if known else place
        if cell.cell_type in new_cell and (not known or is_solution(ours[place])):
            theirs[place].append(new_cell[cell.cell_type](cell.source, metadata={"place": place}))
    if unseen == set(ours):
        raise ValueError("It has none of this homework's cells.")
    notebook.cells = []
    for name, cell in ours.items():
        notebook.cells += theirs[name] if is_solution(cell) else [cell, *theirs[name]]
    return notebook


def is_blank(notebook: NotebookNode) -> bool:
    given = {"", *(cell.source for cell in edition().cells)}
    answers = [cell for cell in notebook.cells if cell.metadata.get("place", "id") != "id"]
    return all(cell.source in given for cell in answers)


def errors(cell: NotebookNode) -> list[str]:
    return [f"{out.ename}: {out.evalue}" for out in cell.get("outputs", []) if "ename" in out]


def run(notebook: NotebookNode, student_id: str, seconds: int) -> str:
    """Fill in the outputs, and say how the run went."""
    config = Config({"KernelManager": {"transport_encryption": "auto"}})
    executor = Execute(timeout=seconds, config=config)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch, student_id, "homework")  # As in nbgrader. The kit reads the id here.
        folder.mkdir(parents=True)
        shutil.copy(KIT, folder)
        try:
            with setenv(NBGRADER_EXECUTION="autograde"):
                executor.preprocess(notebook, {"metadata": {"path": folder}})
        except CellTimeoutError:  # The cell ignored its interrupt.
            return "timed out"
        except DeadKernelError:
            return "crashed"
    if any("CellTimeoutError" in error for cell in notebook.cells for error in errors(cell)):
        return "timed out"
    return "errors" if any(errors(cell) for cell in notebook.cells if not is_grade(cell)) else "ran"
