import os
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from tools.slides.build import QUIET, find_browser


@pytest.fixture
def public():
    """Other people's data files, which are not in the repository."""

    def find(name):
        path = Path(os.environ.get("LECTURE_DATA_DIR", "missing")) / name
        if not path.is_file():
            pytest.skip(f"needs {name} in LECTURE_DATA_DIR")
        return path

    return find


@pytest.fixture(scope="module")
def chromium():
    return find_browser() or pytest.skip("needs Chrome or Chromium")


@pytest.fixture
def browser(chromium):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)
