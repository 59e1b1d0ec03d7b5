import re
from pathlib import Path

import nbformat
import pytest
from helpers import cells

from tools import NOTEBOOKS, slides

FAULTS = Path(__file__).with_name("slide_faults.js").read_text(encoding="utf-8")
COUNT = 2 + sum(slides.slide_type(cell) == "slide" for path in NOTEBOOKS for cell in cells(path))


@pytest.fixture(scope="module")
def deck(tmp_path_factory, chromium):
    slides.build(NOTEBOOKS, folder := tmp_path_factory.mktemp("build"))
    return folder / "lecture.html"


@pytest.mark.parametrize("size", [(1280, 720), (1024, 768)])
def test_every_slide(deck, browser, size):
    page, strays = browser.new_page(viewport={"width": size[0], "height": size[1]}), []
    page.route(re.compile("^https?:"), lambda route: route.abort())
    page.on("request", lambda request: strays.append(request.url))
    page.on("pageerror", lambda error: strays.append(str(error)))
    page.goto(deck.as_uri())
    page.wait_for_selector(".reveal.ready")
    assert page.evaluate("Reveal.getTotalSlides()") == COUNT
    found = []
    for number in range(COUNT):
        page.evaluate(f"Reveal.slide({number}, 0, 9)")
        found.append(page.evaluate(FAULTS))
    assert [slide for slide in found if slide["faults"]] == []
    assert [url for url in strays if not url.startswith(("data:", deck.as_uri()))] == []
    assert page.locator('.film img[src^="data:image/gif"]').count() == 1
    assert page.locator('img[alt=""], img:not([alt])').count() == 0


def test_speaker_view(deck, browser):
    page = browser.new_page()
    page.goto(f"{deck.as_uri()}#/3")
    page.wait_for_selector(".reveal.ready")
    with page.expect_popup() as popup:
        page.keyboard.press("s")
    popup.value.wait_for_selector(".speaker-controls-notes >> text=Expect:")


def test_size_and_handout(deck):
    assert deck.stat().st_size < 15e6
    assert len(re.findall(rb"/Type /Page\b", deck.with_suffix(".pdf").read_bytes())) == COUNT


@pytest.mark.parametrize("fault", ["has an error", "has no output"])
def test_a_bad_notebook_stops_the_build_and_keeps_the_last_deck(tmp_path, fault):
    notebook = nbformat.read(NOTEBOOKS[1], as_version=4)
    number, cell = next((i, c) for i, c in enumerate(notebook.cells, 1) if c.get("outputs"))
    error = nbformat.v4.new_output("error", ename="NameError", evalue="", traceback=[])
    cell.outputs = [error] if "error" in fault else []
    nbformat.write(notebook, path := tmp_path / "bad.ipynb")
    (deck := tmp_path / "lecture.html").write_text("last good deck")
    with pytest.raises(SystemExit, match=f"bad.ipynb, cell {number} .* {fault}"):
        slides.build([path], tmp_path)
    assert deck.read_text() == "last good deck"


def test_executing_first_and_without_a_browser(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("LECTURE_BROWSER", "no-such-browser")
    title, code = nbformat.v4.new_markdown_cell("# T"), nbformat.v4.new_code_cell("print(6 * 7)")
    nbformat.write(nbformat.v4.new_notebook(cells=[title, code]), path := tmp_path / "new.ipynb")
    before = path.read_bytes()
    slides.build([path], tmp_path, run_first=True)
    assert "<pre>42</pre>" in (tmp_path / "lecture.html").read_text(encoding="utf-8")
    assert "needs Chrome or Chromium" in capsys.readouterr().out
    assert path.read_bytes() == before
