"""Notebook 07's models, under every sampler, against the exact posteriors."""

import os
import re
from contextlib import chdir

import numpy as np
import pytest
from helpers import assert_exact, cells
from sections import PATH, SECTIONS, notebook, run

import lecture_utils as lu

SEEDS = range(int(os.environ.get("LECTURE_SEEDS", "1")))
ERROR_SD = np.array([0.03, 5.0])
FITS = [cell.source for cell in cells(PATH) if "fit" in cell.metadata.get("tags", [])]


def exact(name):
    if name == "scientists":
        return lu.exact.scientists(lu.load_scientists())
    if name == "changepoint":
        return lu.exact.changepoint(lu.load_series())
    return lu.exact.correlation(lu.load_pairs(), ERROR_SD * (name == "error"))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("sampler", ["nuts", "mh", "hmc", "textbook"])
@pytest.mark.parametrize("name", SECTIONS)
def test_the_lectures_data(name, sampler, seed):
    names = vars(notebook()) | {"SAMPLER": sampler, "SEED": seed, "pairs": lu.load_pairs()}
    exec(next(code for code in FITS if f"{name}_idata = " in code), names)
    idata, known = names[f"{name}_idata"], exact(name)
    assert idata.attrs["sampler"] == sampler
    assert idata.attrs["verdict"].startswith("Trustworthy")
    assert set(idata.posterior) >= set(known.mean)
    assert_exact(idata, known)


def test_error_sds_that_are_not_squared_are_caught():
    model = notebook().pairs_model(lu.load_pairs(), np.sqrt(ERROR_SD))
    with pytest.raises(AssertionError):
        assert_exact(lu.sample(model, "nuts", 0), exact("error"))


def test_the_prior_on_the_mean_is_the_lectures():
    """These data barely feel that prior, so no posterior would reveal a variance given as an sd."""
    x = lu.load_scientists().to_numpy()
    for model in notebook().scientists_model(x), notebook().changepoint_model(x):
        assert model["mu"].owner.inputs[-1].eval() ** 2 == pytest.approx(1000)


@pytest.mark.parametrize("section", SECTIONS)
def test_saving_and_reading_back_as_typed(section, tmp_path, capsys):
    names = dict(vars(run(section)))
    text = next(cell.source for cell in cells(PATH) if "to_netcdf" in cell.source)
    capsys.readouterr()
    with chdir(tmp_path):
        exec(re.findall(r"(?s)```python\n(.*?)```", text)[-1], names)
    mu, printed = names["my_idata"].posterior["mu"], capsys.readouterr().out
    assert names["saved"].posterior.equals(names["my_idata"].posterior)
    assert printed.startswith("Trustworthy")
    first = mu.to_numpy().reshape(-1, mu[0, 0].size)[:, 0]
    interval = re.search(r"(?m)^mu.* (\S+) +(\S+)$", printed).groups()
    expected = np.quantile(first, [0.025, 0.975])
    assert np.array(interval, float) == pytest.approx(expected, abs=first.std() / 100)


@pytest.mark.parametrize("section", SECTIONS)
def test_a_bad_file_leaves_no_old_result_and_stops_no_other_section(section):
    notebook().mine = notebook().my_idata = "from the last file"
    with pytest.raises(lu.DataError):
        run(section, "absent.csv")
    assert notebook().mine is notebook().my_idata is None
    assert "raises-exception" in SECTIONS[section].metadata["tags"]  # Run All goes on past it.
