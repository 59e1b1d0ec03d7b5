import hashlib
import shutil
import subprocess
import sys
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from urllib.parse import urlsplit

import pandas as pd
import pytest

import lecture_utils as lu
from lecture_utils import datasets
from tools import ROOT
from tools.simulate_data import tables

CONTENT = b"  1.5\n  2.5\n  4.0\n"


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A series on a loopback server, and an empty cache."""
    (file := tmp_path / "series.txt").write_bytes(CONTENT)
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setattr(datasets, "SERIES_URL", f"http://127.0.0.1:{server.server_port}/series.txt")
    monkeypatch.setattr(datasets, "SERIES_SHA256", hashlib.sha256(CONTENT).hexdigest())
    monkeypatch.setattr(datasets.pooch, "os_cache", lambda _: tmp_path / "cache")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.delenv("LECTURE_OFFLINE")
    monkeypatch.delenv("LECTURE_DATA_DIR", raising=False)
    yield file
    server.shutdown()
    server.server_close()


def test_it_downloads_once_and_mends_a_damaged_copy(served, monkeypatch):
    assert list(lu.load_series()) == [1.5, 2.5, 4.0]
    (served.parent / "cache" / datasets.SERIES_FILE).write_text("9\n9\n")
    assert list(lu.load_series()) == [1.5, 2.5, 4.0]
    served.unlink()
    monkeypatch.setenv("LECTURE_OFFLINE", "1")
    assert list(lu.load_series()) == [1.5, 2.5, 4.0]


def test_the_data_folder_comes_first(served, monkeypatch):
    (served.parent / datasets.SERIES_FILE).write_text("7\n8\n")
    monkeypatch.setenv("LECTURE_DATA_DIR", str(served.parent))
    assert list(lu.load_series()) == [7, 8]


@pytest.mark.parametrize("cause", ["LECTURE_OFFLINE", "checksum", "download failed"])
def test_the_stand_in_says_what_it_is(served, monkeypatch, capsys, cause):
    if cause == "LECTURE_OFFLINE":
        monkeypatch.setenv(cause, "1")
    elif cause == "checksum":
        served.write_text("0\n1\n")
    else:
        served.unlink()
    series, printed = lu.load_series(), capsys.readouterr().out
    assert len(series) == 1178
    assert all(words in printed for words in ("SIMULATED", cause, "LECTURE_DATA_DIR"))
    assert "SIMULATED" in lu.plot.series(series.iloc[:50]).ax.get_title()


@pytest.mark.parametrize(
    ("proxy", "cause"),
    [("http://me:secret@127.0.0.1:bad", "parse"), ("socks9://127.0.0.1:{}", "SOCKS")],
)
def test_a_proxy_that_fails_is_named_without_its_password(
    served, monkeypatch, capsys, proxy, cause
):
    for name in "NO_PROXY", "no_proxy":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", proxy.format(urlsplit(datasets.SERIES_URL).port))
    lu.load_series()
    printed = capsys.readouterr().out
    assert "download failed" in printed and cause in printed
    assert "checksum" not in printed and "secret" not in printed


def test_the_stand_in_is_skewed_and_uneven_and_changes_when_the_real_series_does():
    x = pd.read_csv(ROOT / "data" / "changepoint_simulated.csv")["activity"]
    assert x[:731].std() / x[731:].std() > 1.4 and min(x[:731].skew(), x[731:].skew()) > 0.4
    assert list(lu.exact.changepoint(x).interval.round()) == [729, 738]


def test_the_simulated_tables_are_what_their_script_makes():
    for name, table in tables().items():
        pd.testing.assert_frame_equal(pd.read_csv(ROOT / "data" / f"{name}.csv"), table)


def test_the_wheel_works_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    (wheel,) = tmp_path.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path)
    shutil.copy(ROOT / "notebooks" / "03_seven_scientists.ipynb", tmp_path)
    script = """
import os, lecture_utils as lu
assert lu.datasets.TABLES.is_relative_to(os.getcwd()) and len(lu.load_pairs()) == 11
x = lu.load_scientists()
idata = lu.sample(lu.borrow("03_seven_scientists.ipynb").precisions_model(x), seed=0, draws=500)
assert lu.plot.posterior(idata, lu.exact.scientists(x)).png().startswith(b"\\x89PNG")
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
