import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from bs4 import BeautifulSoup
from helpers import assert_sliders_move, offline_page, pasted
from nbformat.v4 import new_markdown_cell, new_notebook
from playwright.sync_api import expect

from tools import NOTEBOOKS
from tools.execute import execute
from tools.site.build import build


@pytest.fixture(scope="module")
def site(tmp_path_factory, panels):
    """The site, with an instructor's notebook added, and its address on loopback."""
    folder = tmp_path_factory.mktemp("build") / "site"
    mine = new_notebook(cells=[new_markdown_cell("# Mine"), pasted(800, 600)])
    mine.metadata = nbformat.read(NOTEBOOKS[0], 4).metadata
    nbformat.write(mine, path := folder.with_name("08_mine.ipynb"))
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
    address = f"http://127.0.0.1:{server.server_port}"
    assert build([*NOTEBOOKS, path], folder, address) == 0
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield folder, address
    server.shutdown()
    server.server_close()


@pytest.fixture
def folder(site):
    return site[0]


@pytest.mark.parametrize("name", [*(path.stem for path in NOTEBOOKS), "08_mine"])
def test_a_page_on_a_phone(site, browser, name):
    page, sizes = offline_page(browser, strays := [], 390, 800), []
    page.on("response", lambda reply: sizes.append(int(reply.headers.get("content-length", 0))))
    page.goto(f"{site[1]}/notebooks/{name}.html", wait_until="networkidle")
    assert sum(sizes) < 2e6
    assert page.evaluate("[...document.images].every((img) => img.naturalWidth)")
    assert "Not answered yet" not in page.inner_text("article")
    assert "picture.ax" not in page.inner_text("article")
    for cell in page.locator("[data-frames]").all():
        assert_sliders_move(cell)
    page.evaluate("document.querySelectorAll('details').forEach((fold) => (fold.open = true))")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert strays == []


def test_a_downloaded_notebook_runs_in_an_empty_folder(site, browser, tmp_path, monkeypatch):
    """The packages are installed already, so the first cell only fetches."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    page = offline_page(browser, [])
    page.goto(f"{site[1]}/notebooks/{NOTEBOOKS[5].stem}.html")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download this notebook").click()
    download.value.save_as(path := tmp_path / NOTEBOOKS[5].name)
    outputs = [output for cell in execute(path).cells for output in cell.get("outputs", [])]
    assert [output.evalue for output in outputs if output.output_type == "error"] == []
    assert "Not answered yet" in str(outputs) and "Installing" not in str(outputs)
    for notebook in (site[0] / "downloads").glob("*.ipynb"):
        for cell in nbformat.read(notebook, 4).cells:
            for file in re.findall(r'"(lecture-[\w.]+/\w+\.csv)"', cell.source):
                assert (tmp_path / file).is_file()
            for link in re.findall(rf"\]\({site[1]}/([^#)]+)", cell.source):
                assert (site[0] / link).is_file(), link
            assert "../" not in cell.source


def test_links_land_and_pictures_have_alt_text(folder):
    pages = {p: BeautifulSoup(p.read_bytes(), "html.parser") for p in folder.rglob("*.html")}
    for path, soup in pages.items():
        for link in soup.select("article a[href]:not([href^=http])"):
            address = urlsplit(link["href"])
            target = (path.parent / unquote(address.path)).resolve() if address.path else path
            assert target.is_file(), (path.name, link["href"])
            assert not address.fragment or pages[target].find(id=unquote(address.fragment)), link
        for image in soup.select("article img"):
            assert " " in image["alt"], (path.name, image["alt"])


def test_maths_folds_and_search_work_offline(folder, browser):
    page = offline_page(browser, strays := [])
    page.goto((folder / "notebooks" / f"{NOTEBOOKS[1].stem}.html").as_uri())
    expect(page.locator("mjx-container").first).to_be_visible()
    solution = page.get_by_text("Stronger means closer")
    expect(solution).to_be_hidden()
    page.get_by_text("Solution", exact=True).nth(1).click()
    expect(solution).to_be_visible()
    page.goto(f"{(folder / 'search.html').as_uri()}?q=Jacobian")
    expect(page.locator("#search-results")).to_contain_text("Glossary")
    assert [each for each in strays if each.startswith("http")] == []
