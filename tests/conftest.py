import os
from pathlib import Path

import nbformat
import pymc as pm
import pytest
from filelock import FileLock
from playwright.sync_api import sync_playwright

from tools import NOTEBOOKS, frames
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


@pytest.fixture(scope="module")
def one_core():
    """The draws are the same, for two thirds of the work. nbval runs the cells as they are."""
    sample = pm.sample
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            pm, "sample", lambda *args, **options: sample(*args, **options | {"cores": 1})
        )
        yield


@pytest.fixture(scope="session")
def panels():
    """The sliders' frames. One worker draws them, and the others wait."""
    frames.KEPT.mkdir(parents=True, exist_ok=True)
    with FileLock(frames.KEPT / "lock"):
        return frames.panels({path: nbformat.read(path, 4) for path in NOTEBOOKS})
