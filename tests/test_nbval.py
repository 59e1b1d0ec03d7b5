"""nbval, as this project sets it up, fails a notebook that a student could not run."""

import subprocess
import sys

import nbformat

from tools import ROOT


def test_a_mistyped_magic_fails_and_a_real_one_passes(tmp_path):
    sources = ["%%time\nx = 1", "%%tiem\nx = 1", "%matplotlb inline\nx = 1", "1 / 0"]
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, sources)])
    nbformat.write(notebook, path := tmp_path / "mine.ipynb")
    command = [sys.executable, "-m", "pytest", "-n0", "-c", ROOT / "pyproject.toml", path]
    assert "3 failed, 1 passed" in subprocess.run(command, capture_output=True, text=True).stdout
