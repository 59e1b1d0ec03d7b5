"""Write build/lecture.html, one reveal.js file that needs no network, and print it to PDF."""

import argparse
import os
import re
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbformat import NotebookNode
from playwright.sync_api import sync_playwright

from tools import NOTEBOOKS, ROOT, LectureError
from tools.execute import execute
from tools.frames import panels
from tools.slides.page import page
from tools.slides.talk import PLANS, report_lost_notes, slides_of

BROWSERS = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
]
QUIET = ["--disable-gpu", "--disable-quic"]
TOO_BIG = """() => [...document.querySelectorAll(".content")]
    .filter((slide) => slide.scrollHeight > 720 || slide.scrollWidth > 1024)
    .map((slide) => slide.dataset.name)"""


def find_browser() -> str | None:
    names = [os.environ["LECTURE_BROWSER"]] if os.environ.get("LECTURE_BROWSER") else BROWSERS
    return next(filter(None, map(shutil.which, names)), None)


def check_outputs(path: Path, notebook: NotebookNode, plan: int | None) -> None:
    """Stop at a cell on a slide that failed, or that lacks its output."""
    for slide in slides_of(path, notebook, plan):
        for cell in (notebook.cells[position] for position in slide.cells):
            if cell.cell_type != "code" or not cell.source.strip():
                continue
            errors = [output.ename for output in cell.outputs if output.output_type == "error"]
            shows = re.match(r"(lu\.(plot|explore)|az\.)", cell.source) or not cell.execution_count
            if errors or (shows and not cell.outputs):
                fault = f"has an error ({errors[0]})" if errors else "has no output"
                raise LectureError(
                    f'{path.name}, "{slide.title}" {fault}. '
                    "Run and save the notebook, or add --execute."
                )


def handout(deck: Path, browser: str) -> bytes:
    """The PDF, if every slide fits its page."""
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=browser, args=QUIET).new_page()
        tab.goto(f"{deck.resolve().as_uri()}?print-pdf")
        tab.wait_for_selector(".pdf-page")
        if names := tab.evaluate(TOO_BIG):
            raise LectureError(
                "These slides do not fit; shorten or split them:\n" + "\n".join(names)
            )
        return tab.pdf(prefer_css_page_size=True, print_background=True, tagged=True)


def build(
    paths: list[Path], folder: Path, run_first: bool = False, plan: int | None = None
) -> None:
    notebooks = {path: nbformat.read(path, 4) for path in paths}
    for path in paths:
        if run_first and slides_of(path, notebooks[path], plan):
            print(f"Running {path.name}", flush=True)
            notebooks[path] = execute(path)
        check_outputs(path, notebooks[path], plan)
    report_lost_notes(notebooks)
    html = page(notebooks, plan, panels=panels(notebooks))
    folder.mkdir(exist_ok=True)
    deck, pdf, browser = folder / "lecture.html", folder / "lecture.pdf", find_browser()
    with TemporaryDirectory(dir=folder) as drafts:
        (draft := Path(drafts, deck.name)).write_text(html, encoding="utf-8")
        printed = handout(draft, browser) if browser else None
        pdf.unlink(missing_ok=True)
        draft.replace(deck)
    print(f"Wrote {folder.name}/{deck.name} ({deck.stat().st_size / 1e6:.1f} MB).")
    if printed:
        pdf.write_bytes(printed)
        print(f"Wrote {folder.name}/{pdf.name}.")
    else:
        print(
            "Checking that the slides fit, and printing the handout, needs Chrome or Chromium. "
            "Install one, or set LECTURE_BROWSER to its path."
        )


def main() -> None:
    parser = argparse.ArgumentParser(prog="run.py slides", description=__doc__)
    parser.add_argument("--execute", action="store_true", help="run copies of the notebooks first")
    parser.add_argument("--plan", type=int, choices=PLANS, help="the talk's length in minutes")
    arguments = parser.parse_args()
    try:
        build(NOTEBOOKS, ROOT / "build", arguments.execute, arguments.plan)
    except LectureError as error:
        sys.exit(f"{error}\nThe last deck and handout are unchanged.")
