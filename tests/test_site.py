from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup
from helpers import offline_page
from playwright.sync_api import expect

from tools import NOTEBOOKS, site


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    assert site.build(NOTEBOOKS, folder := tmp_path_factory.mktemp("build") / "site") == 0
    return folder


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
    page.locator("summary").nth(1).click()
    expect(solution).to_be_visible()
    page.goto(f"{(folder / 'search.html').as_uri()}?q=Jacobian")
    expect(page.locator("#search-results")).to_contain_text("Glossary")
    assert [each for each in strays if each.startswith("http")] == []
