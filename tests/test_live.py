"""The live slides: JupyterLab on loopback, RISE in a real browser, and a copy of the notebooks."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from helpers import cells
from playwright.sync_api import expect

import run
from tools import NOTEBOOKS, ROOT
from tools.slides import slide_type

FAULTS = Path(__file__).with_name("slide_faults.js").read_text(encoding="utf-8")
SHOTS = os.environ.get("LECTURE_SCREENSHOTS")  # a folder, for looking at every slide
PRESENT = ".slides section.present:not(.stack)"


@pytest.fixture(scope="module")
def lab(tmp_path_factory, chromium):
    home = tmp_path_factory.mktemp("lab")
    for name in "notebooks", "data":
        shutil.copytree(ROOT / name, home / name)
    folders = {f"JUPYTER_{kind}_DIR": str(home / kind) for kind in ("CONFIG", "DATA", "RUNTIME")}
    offline = ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    offline.append("--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate")
    command = [sys.executable, "-m", *run.COMMANDS["lab"][0], "--no-browser", "--allow-root"]
    with (home / "log").open("w") as log:
        server = subprocess.Popen(
            [*command, *offline], cwd=home, env=os.environ | folders, stderr=log
        )
    for _ in range(600):
        if "is running at" in (home / "log").read_text():
            break
        time.sleep(0.1)
    yield json.loads(next((home / "RUNTIME").glob("jpserver-*.json")).read_text())
    server.terminate()
    server.wait(60)


def new_page(browser, width, height):
    page = browser.new_page(viewport={"width": width, "height": height})
    page.route(re.compile(r"^https?://(?!127\.0\.0\.1:)"), lambda route: route.abort())
    return page


def test_the_server_is_on_loopback_and_wants_its_token(lab, browser):
    assert lab["hostname"] == "127.0.0.1"
    assert browser.new_page().request.get(f"{lab['url']}api/contents").status == 403


@pytest.mark.parametrize("size", [(1280, 720), (1024, 768)])
@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_every_slide_fits(lab, browser, path, size):
    page = new_page(browser, *size)
    page.goto(f"{lab['url']}rise/notebooks/{path.name}?token={lab['token']}")
    expect(page.locator(f"{PRESENT} h1")).to_have_css("font-size", "48px", timeout=60_000)
    found, title = [], ""
    for cell in cells(path):
        if slide_type(cell) in ("slide", "fragment"):
            if slide_type(cell) == "slide":
                title = cell.source.partition("\n")[0].lstrip("# ")
            if found:
                page.keyboard.press("Space")
            expect(page.locator(f"{PRESENT} :is(h1, h2):visible")).to_contain_text(title)
            found.append(settled(page))
            if SHOTS:
                page.screenshot(path=f"{SHOTS}/{size[0]}-{path.stem}-{len(found):02}.png")
    assert [slide for slide in found if slide["faults"]] == []


def settled(page):
    """The slide's faults, once JupyterLab has had time to typeset it."""
    for _ in range(15):
        page.wait_for_timeout(100)
        if not (slide := page.evaluate(FAULTS))["faults"]:
            break
    return slide


def test_run_all_then_edit_a_cell_and_move_a_slider_on_the_slides(lab, browser):
    page = new_page(browser, 1280, 720)
    page.set_default_timeout(60_000)
    page.goto(f"{lab['url']}lab/tree/notebooks/{NOTEBOOKS[3].name}?token={lab['token']}&reset")
    page.wait_for_selector("text=Python 3 (ipykernel) | Idle")
    page.locator(".lm-MenuBar-itemLabel", has_text="Run").click()
    page.locator('.lm-Menu [data-command="runmenu:run-all"]').click()
    page.wait_for_selector("text=Python 3 (ipykernel) | Busy")
    page.wait_for_selector('.jp-Notebook-ExecutionIndicator[data-status="idle"]')
    page.locator('[data-command="RISE:preview"]:visible').click()
    show = page.wait_for_selector("iframe[src*=rise]").content_frame()
    show.wait_for_selector(PRESENT)
    page.goto(show.url)  # what the full-screen button shows
    page.wait_for_selector(PRESENT)

    def go_to(title):
        page.keyboard.press("Home")
        for _ in range(20):
            if title in settled(page)["title"]:
                return page.locator(PRESENT)
            page.keyboard.press("Space")
        raise AssertionError(f"no slide is called {title}")

    slide = go_to("Move one reading")
    image = slide.locator(".widget-html img")
    before = image.get_attribute("src")
    slide.locator(".noUi-base").click(position={"x": 5, "y": 2})
    expect(image).not_to_have_attribute("src", before, timeout=60_000)
    assert settled(page)["faults"] == []

    slide.locator("h2:visible").click()
    slide = go_to("Sample the mean")
    # RISE selects a slide's first code cell a moment after arriving, which would steal the focus.
    page.wait_for_timeout(1000)
    expect(slide.locator(".jp-CodeCell:visible").first).to_have_class(re.compile("jp-mod-active"))
    slide.locator(".cm-content:visible").last.click()
    page.keyboard.press("ControlOrMeta+End")
    page.keyboard.insert_text("; print(6 * 7 * 101)")
    page.keyboard.press("Control+Enter")
    expect(slide).to_contain_text("4242", timeout=60_000)
    expect(slide).to_contain_text("Trustworthy")
