"""Print the deck to PDF with Chrome or Chromium."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

BROWSERS = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
]
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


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
    with tempfile.TemporaryDirectory(dir=deck.parent, ignore_cleanup_errors=True) as scratch:
        draft = Path(scratch).resolve() / pdf.name
        command = [browser, "--headless", *QUIET, f"--user-data-dir={draft.parent}"]
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            command.append("--no-sandbox")  # Chromium will not start as root without it
        command += ["--virtual-time-budget=20000", "--no-pdf-header-footer"]
        command += [f"--print-to-pdf={draft}", f"{deck.resolve().as_uri()}?print-pdf"]
        result = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
        if not draft.is_file():
            sys.exit(f"The browser could not print {pdf.name}:\n{result.stderr[-500:]}")
        draft.replace(pdf)
    print(f"Wrote {pdf.parent.name}/{pdf.name}.")
