"""The live slides and JupyterLab, on loopback, in a real browser."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
from helpers import faulty_slides, offline_page
from playwright.sync_api import expect

import run
from tools import NOTEBOOKS, ROOT

expect.set_options(timeout=300_000)  # The notebooks may still be running.


@contextmanager
def serve(command, home, *options):
    folders = {f"JUPYTER_{kind}_DIR": str(home / kind) for kind in ("CONFIG", "DATA", "RUNTIME")}
    variables = os.environ | folders | {"PYTHONPATH": str(ROOT)}
    command = [sys.executable, "-m", *run.COMMANDS[command][0], "--no-browser", "--allow-root"]
    with (home / "log").open("w") as log:
        server = subprocess.Popen([*command, *options], cwd=home, env=variables, stderr=log)
    try:
        while "is running at" not in (home / "log").read_text():
            assert server.poll() is None, (home / "log").read_text()
            time.sleep(0.1)
        yield json.loads(next((home / "RUNTIME").glob("jpserver-*.json")).read_text())
    finally:
        server.terminate()
        server.wait(60)


@pytest.fixture(scope="module")
def talk(tmp_path_factory, chromium):
    before = [path.read_bytes() for path in NOTEBOOKS]
    with serve("present", tmp_path_factory.mktemp("talk")) as server:
        yield server
    assert [path.read_bytes() for path in NOTEBOOKS] == before


@pytest.fixture
def lab(tmp_path, chromium):
    for name in "notebooks", "data", "docs":
        shutil.copytree(ROOT / name, tmp_path / name)
    offline = ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    offline.append("--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate")
    with serve("lab", tmp_path, *offline) as server:
        yield server


@pytest.fixture
def show(talk, browser):
    page = offline_page(browser, strays := [], 1920, 1080)
    page.goto(f"{talk['url']}deck?token={talk['token']}")
    page.wait_for_selector(".reveal.ready")
    assert talk["token"] not in page.evaluate("location.href")
    page.keyboard.press("f")
    page.wait_for_function("document.fullscreenElement")
    yield page
    assert strays == []


def go_to(page, title, notebook):
    page.keyboard.press("Home")
    slide = page.locator("section.present .content")
    for _ in range(120):
        if re.match(f"{notebook}.*{title}", slide.get_attribute("data-name") or ""):
            return slide
        page.keyboard.press("PageDown")
    raise AssertionError(f"no slide is called {title}")


def type_over(page, code, old, new):
    text = code.inner_text()
    assert old in text
    code.click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type(text.replace(old, new))


def test_the_talk_is_on_loopback_and_wants_its_token(talk, browser):
    stranger, deck = browser.new_page().request, f"{talk['url']}deck"
    assert talk["hostname"] == "127.0.0.1"
    assert "/login" in stranger.get(deck).url
    assert stranger.post(deck, data={"cell": f"{NOTEBOOKS[0].name}/0"}).status == 403


def test_every_slide_fits_the_full_screen(show):
    assert faulty_slides(show) == []


def test_the_listed_keys(show):
    slide = go_to(show, "The Bayesian set-up", "00")
    for key, selector in ("b", ".paused"), (".", ".paused"), ("o", ".overview"):
        show.keyboard.press(key)
        expect(show.locator(f".reveal{selector}")).to_have_count(1)
        show.keyboard.press(key)
        expect(show.locator(f".reveal{selector}")).to_have_count(0)
    show.keyboard.press("Shift+Slash")
    expect(show.get_by_text("Run this slide's code")).to_be_visible()
    show.keyboard.press("Escape")
    for key, title in ("ArrowLeft", "Bayes and"), ("Space", "set-up"), ("PageUp", "Bayes and"):
        show.keyboard.press(key)
        expect(slide).to_contain_text(title)
    with show.expect_popup() as popup:
        show.keyboard.press("s")
    notes = popup.value.locator(".speaker-controls-notes")
    expect(notes).to_contain_text("Expect:")
    assert "<" not in notes.inner_text()


def test_an_error_is_on_screen_and_a_long_cell_can_be_interrupted(show):
    slide = go_to(show, "A few posteriors", "00")
    type_over(show, slide.locator(".highlight pre"), "(3, 10)", "(3, ten)")
    show.keyboard.press("Escape")
    show.keyboard.press("r")
    expect(slide.locator(".error")).to_have_text("NameError: name 'ten' is not defined")
    expect(slide.locator(".error")).to_be_in_viewport(ratio=1)
    type_over(show, slide.locator(".highlight pre"), "(3, ten)", "(3, 10)\nwhile beta: pass")
    show.keyboard.press("Shift+Enter")
    while not slide.get_by_text("Interrupted").count():
        show.wait_for_timeout(500)
        show.keyboard.press("i")
    type_over(show, slide.locator(".highlight pre"), "\nwhile beta: pass", "")
    show.keyboard.press("Shift+Enter")
    expect(slide.locator(".outputs")).to_contain_text("mean 0.231")


def test_the_walk_steps(show):
    slide = go_to(show, "Watch it walk", "00")
    before = slide.locator("img").get_attribute("src")
    slide.get_by_role("button", name="Step").click()
    expect(slide.locator("img")).not_to_have_attribute("src", before)


def test_the_speakers_view_reaches_the_projector(show):
    slide = go_to(show, "Watch it walk", "00")
    before = slide.locator("img").get_attribute("src")
    with show.expect_popup() as popup:
        show.keyboard.press("s")
    small = popup.value.frame_locator("#current-slide iframe").locator("section.present")
    small.get_by_role("button", name="Step").click()
    expect(slide.locator("img")).not_to_have_attribute("src", before)
    expect(slide.locator("label span").first).to_have_text("13")
    popup.value.locator(".speaker-controls-notes").click()
    popup.value.keyboard.press("r")
    expect(slide.locator("label span").first).to_have_text("12")


def test_a_figure_changes_after_a_prior_is_edited_and_refitted(show):
    before = go_to(show, "Two samplers", "01").locator("img").get_attribute("src")
    slide = go_to(show, "The priors, in PyMC", "01")
    type_over(show, slide.locator(".highlight pre"), "-1, 1)", "-1, -0.9)")
    show.keyboard.press("Escape")  # The edit is typed, but not run.
    go_to(show, "Why does Pearson", "01")
    show.keyboard.press("r")
    expect(slide.locator(".outputs")).to_contain_text(re.compile(r"mean +-0\.9\d"))
    expect(go_to(show, "Two samplers", "01").locator("img")).not_to_have_attribute("src", before)

    before = go_to(show, "Drag the prior", "01").locator("img").get_attribute("src")
    slide.locator("input").click(position={"x": 600, "y": 8})
    expect(slide.locator("img")).not_to_have_attribute("src", before)
    show.keyboard.press("Space")
    expect(slide).to_contain_text("The answer")


def test_in_jupyterlab_a_slider_moves_and_is_saved_as_a_still(lab, browser, tmp_path):
    assert lab["hostname"] == "127.0.0.1"
    assert browser.new_page().request.get(f"{lab['url']}api/contents").status == 403
    page, path = offline_page(browser, []), tmp_path / "notebooks" / NOTEBOOKS[3].name
    page.set_default_timeout(300_000)
    page.goto(f"{lab['url']}lab/tree/notebooks/{path.name}?token={lab['token']}&reset")
    page.wait_for_selector("text=Python 3 (ipykernel) | Idle")
    page.locator(".lm-MenuBar-itemLabel", has_text="Run").click()
    page.locator('.lm-Menu [data-command="runmenu:run-all"]').click()
    page.wait_for_selector("text=Python 3 (ipykernel) | Busy")
    page.wait_for_selector('.jp-Notebook-ExecutionIndicator[data-status="idle"]')
    image, stored = page.locator(".widget-html img"), path.read_bytes()
    page.locator(".jp-Cell", has_text="lu.explore").scroll_into_view_if_needed()
    before = image.get_attribute("src")
    page.locator(".noUi-base").click(position={"x": 5, "y": 2})
    expect(image).not_to_have_attribute("src", before)
    with page.expect_response(
        lambda reply: reply.request.method == "PUT" and path.name in reply.url
    ):
        page.locator('[data-command="docmanager:save"]:visible').click()
    assert path.read_bytes() != stored and b"widget-view" not in path.read_bytes()
    assert b"Figure with controls" in path.read_bytes()

    page.locator(".jp-Cell").first.scroll_into_view_if_needed()
    page.get_by_role("link", name="glossary").click()
    expect(page.locator(".jp-MarkdownViewer h1", has_text="Glossary")).to_be_in_viewport()
