"""python3 run.py mark FOLDER [SECONDS]

Marks each ID.ipynb in FOLDER, and allows a cell SECONDS to run (120 unless you say).
"""

import csv
import sys
import time
from pathlib import Path

import jinja2
import nbformat
from nbformat import NotebookNode
from nbgrader.utils import determine_grade, is_grade, is_solution

from tools.homework import SOURCE
from tools.homework.submission import errors, is_blank, merge, name_of, run

PAGE = Path(__file__).with_name("feedback.html")


def result(test: NotebookNode) -> dict:
    """nbgrader gives full marks to a test that was cut short, so ours must also say it passed."""
    printed = "".join(output.get("text", "") for output in test.outputs)
    earned, points = determine_grade(test)
    said = printed + "\n".join(errors(test)).removeprefix("AssertionError: ")
    return {"earned": earned * printed.endswith("Passed.\n"), "points": points, "said": said}


def mark(path: Path, seconds: int) -> tuple[dict, str]:
    """One row of marks, and a page of feedback."""
    try:
        notebook, cause = merge(path), ""
        status = "blank" if is_blank(notebook) else ""
    except Exception as error:  # A file can fail to be a notebook in any number of ways.
        notebook, status, cause = nbformat.read(SOURCE, as_version=4), "unreadable", str(error)
    status = status or run(notebook, path.stem, seconds)
    tests = [cell for cell in notebook.cells if is_grade(cell) and not is_solution(cell)]
    results = {name_of(test): result(test) for test in tests}
    page = jinja2.Template(PAGE.read_text(encoding="utf-8"), autoescape=True).render(
        id=path.stem,
        status=status,
        cause=cause,
        seconds=seconds,
        results=results,
        rubric=next(cell.source for cell in notebook.cells if name_of(cell) == "rubric"),
        cells=[(cell, errors(cell)) for cell in notebook.cells if not is_grade(cell)],
    )
    marks = {name: f"{each['earned']:g}" for name, each in results.items()}
    total = f"{sum(each['earned'] for each in results.values()):g}"
    text = '="' + path.stem.replace('"', '""') + '"'  # A spreadsheet would read 007 as 7.
    return {"id": text, "status": status, **marks, "automatic": total, "paragraph": ""}, page


def main(arguments: list[str]) -> None:
    seconds = " ".join(arguments[1:]) or "120"
    if not (arguments and seconds.isdecimal() and int(seconds)):
        sys.exit(__doc__)
    folder = Path(arguments[0])
    paths = sorted(folder.glob("[!.]*.ipynb", case_sensitive=False))
    if not paths:
        sys.exit(f"{folder} is not a folder of notebooks. Put each in it as ID.ipynb.")
    for other in sorted({*folder.glob("[!.]*")} - {*paths, *folder.glob("marks-*")}):
        print(f"Not marked, because it is not named ID.ipynb: {other.name}")
    out = folder / time.strftime("marks-%Y-%m-%d-%H%M%S")  # Earlier marks are never touched.
    try:
        out.mkdir()
    except OSError as error:
        sys.exit(f"The marks cannot be written: {error}. Copy the notebooks to a new folder.")
    print("Marking runs the students' code, with all your rights on this computer.", flush=True)
    with open(out / "marks.csv", "w", 1, encoding="utf-8-sig", newline="") as file:
        table = csv.writer(file)
        for path in paths:
            row, page = mark(path, int(seconds))
            (out / f"{path.stem}.html").write_text(page, encoding="utf-8", errors="replace")
            table.writerows([row.keys(), row.values()] if path == paths[0] else [row.values()])
            print(f"{path.stem}: {row['automatic']} marks, {row['status']}", flush=True)
    print(f"marks.csv and the feedback are in {out}\nThe paragraphs are yours to mark.")


if __name__ == "__main__":
    main(sys.argv[1:])
