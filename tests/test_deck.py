import ast
import re
from base64 import b64encode

import nbformat
import pytest
from helpers import assert_sliders_move, cells, faulty_slides, offline_page, pasted
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from playwright.sync_api import expect

import lecture_utils as lu
from tools import NOTEBOOKS, LectureError, frames
from tools.execute import tags
from tools.slides.build import build
from tools.slides.talk import notes_for, report_lost_notes, slides_of


def talk(plan=None):
    return [(p, s) for p in NOTEBOOKS for s in slides_of(p, nbformat.read(p, 4), plan)]


@pytest.fixture(scope="module")
def deck(tmp_path_factory, chromium, panels):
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
    assert page.locator('img[alt=""], img:not([alt])').count() == 0


def test_size_and_handout(deck):
    assert deck.stat().st_size < 15e6
    pages = re.findall(rb"/Type /Page\b", deck.with_suffix(".pdf").read_bytes())
    assert len(pages) == 2 + len(talk())


def test_every_note_has_its_slide():
    notes = [(path, title) for path in NOTEBOOKS for title in notes_for(path)]
    assert notes and set(notes) <= {(path, slide.title) for path, slide in talk()}


def names_in(source):
    """The names that a cell defines, and those that it uses."""
    nodes = [*ast.walk(ast.parse(source))]
    names = [node for node in nodes if isinstance(node, ast.Name)]
    defined = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    defined |= {name.id for name in names if isinstance(name.ctx, ast.Store)}
    return defined, {name.id for name in names}


@pytest.mark.parametrize(("plan", "most"), [(50, 45), (75, 75)])
def test_a_plan_is_short_enough_and_shows_each_function_and_fit_before_using_it(plan, most):
    assert 1 + len(talk(plan)) <= most
    shown = set()
    for path in NOTEBOOKS:
        notebook = cells(path)
        code = "\n".join(cell.source for cell in notebook if "model" in tags(cell))
        needed = {*re.findall(r"def (\w+)", code), *re.findall(r"\w+_idata", str(notebook))}
        needed |= {"chain", "whole", "walk"}
        shown &= {"priors"}  # Example 2 says that it has those of example 1.
        for cell in (notebook[i] for p, slide in talk(plan) if p == path for i in slide.cells):
            if cell.cell_type == "code":
                defined, used = names_in(cell.source)
                shown |= defined
                used |= {"nuts_idata", "mh_idata"} if used & {"idata", "fits"} else set()
                assert used & needed <= shown, cell.source
    said = " ".join(cells(path)[slide.cells[0]].source for path, slide in talk(plan))
    assert all(term in said for term in ("Markov chain Monte Carlo", "**chain**", "**PyMC**"))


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
    with pytest.raises(LectureError, match=message):
        small(cell)
    assert {each.read_text() for each in tmp_path.glob("lecture.*")} == {"earlier"}


def test_pictures_reach_the_deck_and_the_handout(small, tmp_path, chromium):
    picture, pngs = lu.plot.blank(""), []
    for height in 1, 1.5:
        picture.figure.set_size_inches(2, height)
        pngs.append(picture.png())
    (tmp_path / "my photo.png").write_bytes(pngs[0])
    both = new_markdown_cell("![a](attachment:a%20b.png) ![b](my%20photo.png)")
    both.attachments = {"a b.png": {"image/png": b64encode(pngs[1]).decode()}}
    (skipped := failed()).metadata.slideshow = {"slide_type": "skip"}
    html = small(both, skipped)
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


def test_every_slider_moves_without_a_kernel(deck, browser, panels):
    page = offline_page(browser, strays := [])
    page.goto(deck.as_uri())
    page.wait_for_selector(".reveal.ready")
    for path, position in panels:
        cell = page.locator(f'[data-cell="{path.name}/{position}"]')
        cell.evaluate("cell => Reveal.slide(Reveal.getIndices(cell.closest('section')).h)")
        assert_sliders_move(cell)
    assert len(panels) == 5 and strays == []


def test_a_frame_is_the_notebooks_own_figure_and_outlives_a_changed_sentence(panels, monkeypatch):
    path, position = next(address for address in panels if address[0] == NOTEBOOKS[3])
    (control,) = panels[path, position]["controls"]
    drawn = lu.borrow(path, {"model", "drawing"}).what_if(-20).png()
    frame = panels[path, position]["frames"][control["positions"].index(-20)]
    assert frame["png"] == frames.compact(b64encode(drawn).decode())

    monkeypatch.setattr(frames, "_draw", lambda *_: 1 / 0)
    (notebook := nbformat.read(path, 4)).cells[0].source += " Another sentence."
    assert frames.panels({path: notebook}) == {(path, position): panels[path, position]}
    notebook.cells[position - 2].source += "\nchanged = True"
    with pytest.raises(ZeroDivisionError):
        frames.panels({path: notebook})


def first_slide(request, folder):
    """The build has a browser of its own, so ours must start after it."""
    page = offline_page(request.getfixturevalue("browser"), [])
    page.goto(f"{(folder / 'lecture.html').as_uri()}#/2")
    return page


@pytest.mark.parametrize("size", [(1600, 1200), (900, 2400)])
def test_a_large_picture_shrinks_to_fit(small, tmp_path, request, size):
    small(pasted(*size), new_markdown_cell("A caption.\n\nAnd another."))
    page = first_slide(request, tmp_path)
    expect(page.get_by_text("And another.", exact=True)).to_be_in_viewport(ratio=1)
    assert page.get_by_alt_text("my picture").bounding_box()["height"] > 250


def test_backticks_stay_code_and_maths_and_svg_are_drawn(small, tmp_path, request):
    source = """from IPython.display import Math, SVG
svg = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="30"/>'
text = '''
```
# <b>'''
display(Math("x^2"), SVG(svg))"""
    small(new_code_cell(source), run_first=True)
    page = first_slide(request, tmp_path)
    expect(page.locator(".outputs mjx-container")).to_be_visible()
    assert page.locator(".outputs img").evaluate("img => img.naturalWidth") == 40
    assert page.locator(".highlight pre").text_content().strip() == source


def test_notes_that_have_lost_their_slide_are_named(tmp_path, capsys):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "mine.md").write_text("## Old heading\nA note.\n## Kept\nAnother.")
    notebook = new_notebook(cells=[new_markdown_cell("# Kept")])
    report_lost_notes({tmp_path / "notebooks" / "mine.ipynb": notebook})
    assert re.findall(r'"(.*)"', capsys.readouterr().out) == ["Old heading"]
