"""What students have kept from the last release: its notebooks, and their checks."""

import os
import re
import subprocess
import tarfile
from io import BytesIO

import pytest
from helpers import assert_exact, cells

import lecture_utils as lu
from lecture_utils.sampling.fitting import SAMPLERS
from tools import NOTEBOOKS, ROOT

pytestmark = pytest.mark.usefixtures("one_core")
SEEDS = range(1, 1 + int(os.environ.get("LECTURE_SEEDS", "1")))


@pytest.fixture(scope="module")
def kept(tmp_path_factory):
    """The notebooks of release 2.0.1, in a folder of their own as `update` leaves them."""
    command = ["git", "archive", "06a32a2", "notebooks", "data"]
    if (archive := subprocess.run(command, cwd=ROOT, capture_output=True)).returncode:
        pytest.skip("needs the repository's history")
    folder = tmp_path_factory.mktemp("kept")
    with tarfile.open(fileobj=BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return folder / "notebooks"


@pytest.mark.parametrize("name", [path.name for path in NOTEBOOKS[:6]])
def test_they_still_run(kept, name, capsys, monkeypatch):
    monkeypatch.setattr("matplotlib.pyplot.show", lambda: None)
    notebook = lu.borrow(kept / name, None)
    assert "NO ANSWER" not in capsys.readouterr().out
    if hasattr(notebook, "my_idata"):
        assert notebook.my_idata.attrs["verdict"].startswith("Trustworthy")


def test_their_checks_still_load(kept):
    exec((kept / "checks.py").read_text(encoding="utf-8"), names := {"__name__": "checks"})
    assert names["check"]("2.3", -0.451).right


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("sampler", SAMPLERS)
@pytest.mark.parametrize("name", [path.name for path in NOTEBOOKS[1:5]])
def test_they_match_the_exact_posterior_under_every_sampler(kept, name, sampler, seed):
    names = vars(lu.borrow(kept / name, {"parameters", "model"}, SAMPLER=sampler, SEED=seed))
    wanted = r"(?m)^(\w+ = lu\.load_|idata = lu\.sample|exact = )"
    for cell in cells(kept / name):
        if cell.cell_type == "code" and re.search(wanted, cell.source):
            exec(cell.source, names)
    assert names["idata"].attrs["verdict"].startswith("Trustworthy")
    assert_exact(names["idata"], names["exact"])
