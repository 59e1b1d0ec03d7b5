import os
import re
from base64 import b64encode
from io import BytesIO
from pathlib import Path

import arviz as az
import nbformat
import numpy as np
from PIL import Image
from playwright.sync_api import expect

import lecture_utils as lu
from lecture_utils.diagnostics import MAX_GAP as LIMIT


def cells(path):
    return nbformat.read(path, as_version=4).cells


def assert_exact(idata, exact):
    """Every mean, and the main parameter's quantiles, agree within Monte Carlo error."""
    table = lu.compare(idata, exact)
    assert table["gap"].abs().max() < LIMIT, table
    for share in 0.025, 0.25, 0.5, 0.75, 0.975:
        below = 1.0 * (idata.posterior[exact.name] < exact.quantile(share))
        error = np.sqrt(share * (1 - share) / float(az.ess(below, method="mean")))
        assert abs(below.mean() - share) < LIMIT * error, f"the {share} quantile"


def assert_mean(draws, expected, rounding=0):
    draws = np.asarray(draws)
    error = az.mcse(draws) if np.ptp(draws) else 0
    assert abs(draws.mean() - expected) < LIMIT * error + rounding


def faulty_slides(page):
    """Go through a deck in the browser. LECTURE_SCREENSHOTS names a folder for their pictures."""
    script, found = Path(__file__).with_name("slide_faults.js").read_text(encoding="utf-8"), []
    for number in range(page.evaluate("Reveal.getTotalSlides()")):
        page.evaluate(f"Reveal.slide({number}, 0, 9)")
        found.append(page.evaluate(script))
        if folder := os.environ.get("LECTURE_SCREENSHOTS"):
            page.screenshot(path=f"{folder}/{page.evaluate('innerWidth')}-{number:02}.png")
    return [slide for slide in found if slide["faults"]]


def offline_page(browser, strays, width=1280, height=720):
    """A tab that reaches files and loopback alone, and lists its other requests and its errors."""
    page = browser.new_page(viewport={"width": width, "height": height})
    outside = re.compile(r"^https?://(?!127\.0\.0\.1:)")
    page.route(outside, lambda route: strays.append(route.request.url) or route.abort())
    page.on("pageerror", lambda error: strays.append(str(error)))
    return page


def assert_sliders_move(cell):
    """Each slider's two ends show different frames, and Step and Play move the first."""
    picture = cell.locator(".outputs img")
    for slider in cell.locator("input").all():
        seen = set()
        for end in "0", slider.get_attribute("max"):
            slider.fill(end)
            assert picture.evaluate("img => img.decode().then(() => img.naturalWidth)") > 900
            seen.add(picture.get_attribute("src"))
        assert len(seen) == 2
    if cell.get_by_role("button").count():
        (steps := cell.locator("input").first).fill("0")
        cell.get_by_role("button", name="Step").click()
        expect(steps).to_have_value("1")
        cell.get_by_role("button", name="Play").click()
        expect(steps).to_have_value(re.compile(r"[4-9]|\d\d"))
        cell.get_by_role("button", name="Stop").click()


def pasted(width, height):
    """A Markdown cell with a picture pasted into it."""
    Image.new("RGB", (width, height), "teal").save(file := BytesIO(), "png")
    cell = nbformat.v4.new_markdown_cell("![my picture](attachment:a%20b.png)")
    cell.attachments = {"a b.png": {"image/png": b64encode(file.getvalue()).decode()}}
    return cell
