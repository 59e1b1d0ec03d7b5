import re
from base64 import b64encode

import nbformat
import pytest
from helpers import cells, faulty_slides, offline_page
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

import lecture_utils as lu
from tools import NOTEBOOKS
from tools.slides.build import build
from tools.slides.page import SlideError
from tools.slides.talk import notes_for, slides_of


def talk(plan=None):
    return [(p, s) for p in NOTEBOOKS for s in slides_of(p, nbformat.read(p, 4), plan)]


@pytest.fixture(scope="module")
def deck(tmp_path_factory, chromium):
    build(NOTEBOOKS, folder := tmp_path_factory.mktemp("build"))
    return folder / "lecture.html"


@pytest.fixture
def small(tmp_path):
    """Build a deck of one slide with these cells, over an earlier deck and handout."""

    def make(*content, **options):
        notebook = new_notebook(cells=[new_markdown_cell("# Mine"), *content])
        nbformat.write(notebook, path := tmp_path / "mine.ipynb")
        before = path.read_bytes()
        build([path], tmp_path, **options)
        assert path.read_bytes() == before
        return (tmp_path / "lecture.html").read_text(encoding="utf-8")

    for name in "lecture.html", "lecture.pdf":
        (tmp_path / name).write_text("earlier")
    return make


@pytest.mark.parametrize("size", [(1280, 720), (1024, 768)])
def test_every_slide(deck, browser, size):
    page = offline_page(browser, strays := [], *size)
    page.goto(deck.as_uri())
    page.wait_for_selector(".reveal.ready")
    assert page.evaluate("Reveal.getTotalSlides()") == 2 + len(talk())
    assert (faulty_slides(page), strays) == ([], [])
    assert page.locator('.film img[src^="data:image/gif"]').count() == 1
    assert page.locator('img[alt=""], img:not([alt])').count() == 0


def test_size_and_handout(deck):
    assert deck.stat().st_size < 15e6
    pages = re.findall(rb"/Type /Page\b", deck.with_suffix(".pdf").read_bytes())
    assert len(pages) == 2 + len(talk())


def test_every_note_has_its_slide():
    notes = [(path, title) for path in NOTEBOOKS for title in notes_for(path)]
    assert notes and set(notes) <= {(path, slide.title) for path, slide in talk()}


@pytest.mark.parametrize(("plan", "most"), [(50, 45), (75, 75)])
def test_a_plan_is_short_enough_and_shows_each_model_before_using_it(plan, most):
    assert 1 + len(talk(plan)) <= most
    for path in NOTEBOOKS:
        notebook = cells(path)
        code = "\n".join(notebook[i].source for p, s in talk(plan) if p == path for i in s.cells)
        for call in re.finditer(r"(?<!def )\b(\w+_model)\(", code):
            assert f"def {call[1]}(" in code[: call.start()]


def failed():
    error = new_output("error", ename="NameError", evalue="", traceback=[])
    return new_code_cell("oops", execution_count=1, outputs=[error])


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        (failed(), '"Mine" has an error'),
        (new_code_cell("6 * 7"), '"Mine" has no output'),
        (new_markdown_cell("A line.\n\n" * 30), 'do not fit.*\nmine.ipynb, "Mine"'),
        (new_markdown_cell("$$" + "x + " * 80 + "x$$"), "do not fit"),
        (new_markdown_cell("![gone](gone.png)"), "gone.png, which is not a file"),
    ],
)
def test_a_bad_slide_stops_the_build_and_keeps_the_last(small, tmp_path, chromium, cell, message):
    with pytest.raises(SlideError, match=message):
        small(cell)
    assert {each.read_text() for each in tmp_path.glob("lecture.*")} == {"earlier"}


def test_pictures_reach_the_deck_and_the_handout(small, tmp_path, chromium):
    picture, pngs = lu.plot.blank(""), []
    for height in 1, 1.5:
        picture.figure.set_size_inches(2, height)
        pngs.append(picture.png())
    (tmp_path / "my photo.png").write_bytes(pngs[0])
    pasted = new_markdown_cell("![a](attachment:a%20b.png) ![b](my%20photo.png)")
    pasted.attachments = {"a b.png": {"image/png": b64encode(pngs[1]).decode()}}
    (skipped := failed()).metadata.slideshow = {"slide_type": "skip"}
    html = small(pasted, skipped)
    assert all(b64encode(png).decode() in html for png in pngs)
    heights = re.findall(
        rb"/Subtype /Image\s+/Width 192\s+/Height (\d+)", (tmp_path / "lecture.pdf").read_bytes()
    )
    assert set(heights) == {b"96", b"144"}


def test_executing_first_and_without_a_browser(small, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("LECTURE_BROWSER", "no-such-browser")
    assert "<pre>42</pre>" in small(new_code_cell("print(6 * 7)"), run_first=True)
    assert "needs Chrome or Chromium" in capsys.readouterr().out
    assert not (tmp_path / "lecture.pdf").exists()
