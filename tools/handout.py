"""Print the deck to PDF with Chrome or Chromium."""

import os
import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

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


def find_browser() -> str | None:
    names = [os.environ["LECTURE_BROWSER"]] if os.environ.get("LECTURE_BROWSER") else BROWSERS
    return next(filter(None, map(shutil.which, names)), None)


def print_pdf(deck: Path) -> None:
    """Write the PDF beside the deck, replacing the last one only on success."""
    pdf, browser = deck.with_suffix(".pdf"), find_browser()
    if not browser:
        print(
            f"{pdf.name} was not written: it needs Chrome or Chromium. "
            "Install one, or set LECTURE_BROWSER to its path."
        )
        return
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=browser, args=QUIET).new_page()
        page.goto(f"{deck.resolve().as_uri()}?print-pdf")
        page.wait_for_selector(".pdf-page")
        content = page.pdf(prefer_css_page_size=True, print_background=True, tagged=True)
    (draft := pdf.with_suffix(".pdf.part")).write_bytes(content)
    draft.replace(pdf)
    print(f"Wrote {pdf.parent.name}/{pdf.name}.")
