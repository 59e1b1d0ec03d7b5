"""Notebook 06 says what is so of the lecture's series, and survives a student's."""

import json
import re
import shutil
from contextlib import chdir

import arviz as az
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from helpers import assert_mean, cells

import lecture_utils as lu
from lecture_utils.datasets import TABLES
from tools import ROOT

NOTEBOOK = ROOT / "notebooks" / "06_whole_analysis.ipynb"
NUMBER = r"(-?[\d,]+\.?\d*)"
ESTIMATE = rf"{NUMBER} \[{NUMBER}, {NUMBER}\]"


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.fixture(scope="module")
def template():
    return lu.borrow(NOTEBOOK, ["parameters", "model"])


def run_all(folder, table=None, **parameters):
    """Run a copy in this folder, on a table whose columns are the times and the readings."""
    if table is not None:
        table.to_csv(folder / "mine.csv", index=False)
        parameters |= {"FILE": "mine.csv", "TIME": table.columns[0], "READING": table.columns[1]}
    return lu.borrow(shutil.copy(NOTEBOOK, folder), None, **parameters)


def run_again(run, folder, *marks):
    """Run the cells that hold these pieces of code."""
    with chdir(folder):
        for mark in marks:
            (cell,) = [c for c in cells(NOTEBOOK) if c.cell_type == "code" and mark in c.source]
            exec(cell.source, vars(run))


def words(run):
    return " ".join(run.report.replace(">", " ").split())


def assert_reported(run, phrase, expected):
    """The estimate after the phrase is a figure from the readings, well within its uncertainty."""
    found = re.search(f"{phrase} {ESTIMATE}", words(run))
    assert found, run.report
    mean, low, high = (float(each.replace(",", "")) for each in found.groups())
    assert low < mean < high
    assert abs(mean - expected) < (high - low) / 4  # one posterior sd


def noise(n):
    return np.random.default_rng(0).standard_normal(n)


def test_every_verdict_in_the_text(tmp_path):
    """On the real series if LECTURE_DATA_DIR holds it, and otherwise on the stand-in."""
    run = run_all(tmp_path)
    readings = run.series.to_numpy()
    assert {name: fit["model_faults"] for name, fit in run.fits.items()} == {
        "Normal, 1 sd": ["ratio of sds", "skewness"],
        "Normal, 2 sds": ["skewness"],
        "LogNormal, 2 sds": [],
    }
    for fit in run.fits.values():
        assert fit["chain_faults"] == []
        assert abs(fit["idata"].posterior["k"].median() - 731) <= 1
    # With so many readings, the lecture's priors and these give the same time.
    tau = run.fits["Normal, 1 sd"]["idata"].posterior["k"] + 0.5
    assert_mean(tau, lu.exact.changepoint(readings).mean["tau"].item())

    assert run.best == "LogNormal, 2 sds"
    behind = run.ranking.iloc[1:]
    assert (behind["elpd_diff"] < -3 * behind["dse"]).all()
    assert run.doubtful.any()
    assert abs(run.series.index[run.doubtful] - 732).max() < 20
    without = (run.others - run.others[run.best])[behind.index]
    assert (abs(without - behind["elpd_diff"]) < behind["dse"]).all()

    before, after = readings[:731], readings[731:]
    assert_reported(run, "The mean fell by", before.mean() - after.mean())
    assert_reported(run, "The sd fell by", before.std() - after.std())
    logs = np.log(readings)
    assert f"logarithms measured from {logs.mean():.3f} in steps of {logs.std():.3f}" in words(run)

    run.add_fit("LogNormal", sds=1)  # the closing question
    assert run.fits["LogNormal, 1 sd"]["chain_faults"] == []
    assert run.fits["LogNormal, 1 sd"]["model_faults"] == ["ratio of sds"]
    del run.fits["Normal, 1 sd"], run.fits["Normal, 2 sds"]
    run_again(run, tmp_path, "az.compare")
    one_sd = run.ranking.loc["LogNormal, 1 sd"]
    assert 1 < -one_sd["elpd_diff"] / one_sd["dse"] < 3


def test_years_and_millions_and_the_saved_file(tmp_path):
    table = pd.read_csv(TABLES / "my_series.csv")
    run = run_all(tmp_path, table)
    assert "median puts it between 1997 and 1998." in words(run)
    visitors = table["visitors"]
    assert_reported(run, "The mean fell by", visitors[:37].mean() - visitors[37:].mean())

    (path,) = tmp_path.glob("*.nc")
    assert xr.load_datatree(path).posterior.equals(run.fits[run.best]["idata"].posterior)
    written = path.stat().st_mtime_ns
    run_again(run, tmp_path, "to_netcdf")
    assert list(tmp_path.glob("*.nc")) == [path]
    run.ranking = run.ranking.iloc[::-1]  # Another result gets another file.
    run_again(run, tmp_path, "to_netcdf")
    assert len(list(tmp_path.glob("*.nc"))) == 2
    assert path.stat().st_mtime_ns == written

    run.fits["Normal, 2 sds"]["chain_faults"] = ["ESS"]
    run_again(run, tmp_path, "priors =", "report =")
    assert re.match(r"\*\*There is no report.*the chains of Normal, 2 sds", run.report)


def test_a_tiny_rise_by_date_with_gaps_and_the_newest_first(tmp_path):
    days = pd.date_range("2024-01-01", periods=80)
    current = 1e-12 * pd.Series(np.where(days < "2024-02-03", 20, 30) + noise(80), days)
    current[["2024-01-05", "2024-02-03", "2024-02-04"]] = np.nan
    table = pd.DataFrame({"day": days.strftime("%d/%m/%Y"), "current": current})
    run = run_all(tmp_path, table[::-1], DATE_FORMAT="%d/%m/%Y")
    assert "the 77 readings of current" in words(run)
    assert "it came between 2024-02-02 and 2024-02-05 with" in words(run)
    rise = current["2024-02-03":].mean() - current[:"2024-02-02"].mean()
    assert_reported(run, "The mean rose by", rise)


def test_seconds_and_readings_below_zero_under_edited_priors(tmp_path):
    seconds, first = np.arange(200) / 4, np.arange(200) < 50
    volts = np.where(first, -3, 12) + np.where(first, 1, 3) * noise(200)
    pd.DataFrame({"s": seconds, "volts": volts}).to_csv(tmp_path / "mine.csv", index=False)
    notebook = NOTEBOOK.read_text(encoding="utf-8")
    edited = notebook.replace(json.dumps('"mu_z", 0, 2')[1:-1], "'mu_z', 0, 4")
    (copy := tmp_path / "copy.ipynb").write_text(edited, encoding="utf-8")
    run = lu.borrow(copy, None, FILE="mine.csv", TIME="s", READING="volts")
    assert list(run.ranking.index) == ["Normal, 2 sds", "Normal, 1 sd"]
    assert "`mu_z ~ Normal(0, 4)` and `sigma_z ~ HalfNormal(0, 1)`, for readings" in words(run)
    assert "median puts it between 12.25 and 12.5." in words(run)
    assert_reported(run, "The sd rose by", volts[50:].std() - volts[:50].std())


def test_times_in_fives_do_not_hide_a_bad_model_and_it_gets_no_report(tmp_path):
    first = np.arange(300) < 200
    skewed = np.random.default_rng(0).exponential(np.where(first, 1, 3))
    table = pd.DataFrame({"minute": 5 * np.arange(1, 301), "y": skewed + np.where(first, -1, 9)})
    run = run_all(tmp_path, table)
    assert run.fits["Normal, 1 sd"]["model_faults"] == ["ratio of sds", "skewness"]
    assert run.fits["Normal, 2 sds"]["idata"].posterior["k"].median() == 200
    assert re.match(r"\*\*There is no report.*failed: the skewness under Normal, 2 sds", run.report)


def test_a_trend_is_not_taken_for_a_step(template):
    series = pd.Series(np.linspace(0, 10, 200) + noise(200))
    model = template.step_model(series, "Normal", sds=1)
    assert "autocorrelation" in template.check_model(model, template.sample(model))


def test_bad_chains_are_refused(template):
    rng = np.random.default_rng(0)

    def faults(k, **stats):
        mu, sigma = rng.standard_normal((2, *k.shape))
        groups = {"posterior": {"k": k, "mu": mu, "sigma": sigma}}
        return template.check_chains(az.from_dict(groups | {"sample_stats": {"lp": mu, **stats}}))

    k = rng.integers(10, 20, (4, 1000))
    assert faults(k) == faults(0 * k + 7) == []
    assert "ESS" in faults(k[:, :60])
    assert "R-hat" in faults(k + [[0], [0], [0], [5]])
    assert "R-hat" in faults(0 * k + [[7], [7], [7], [40]])
    energy = rng.standard_normal(k.shape)
    assert faults(k, diverging=k < 0, energy=energy) == []
    assert faults(k, diverging=k == 10, energy=energy.cumsum(1)) == ["divergences", "E-BFMI"]


@pytest.mark.parametrize(
    ("rows", "cause"), [("1/2/2024,3\n2/2/2024,4", "DATE_FORMAT"), ("1,3\n1,4", "occurs twice")]
)
def test_times_that_cannot_be_put_in_order_are_refused(template, tmp_path, rows, cause):
    (path := tmp_path / "mine.csv").write_text(f"t,y\n{rows}")
    with pytest.raises(AssertionError, match=cause):
        template.read_series(path, "t", "y", None)


def test_the_wording_follows_the_draws(template):
    def change(before, after):
        sides = {"side": ["before", "after"]}
        return template.change(xr.DataArray([before, after], sides, ["side", "draw"]))

    even = np.linspace(-1, 1, 2001) / 0.95  # Its interval is [-1, 1].
    assert template.estimate(100.2 + even / 4) == "100.20 [99.95, 100.45]"
    assert template.estimate(2.4e6 + 4e4 * even) == "2,400,000 [2,360,000, 2,440,000]"
    assert change(even / 4, 5 + even).startswith("rose by 5.0 [4.")
    assert change(5 + even, even / 4).startswith("fell by 5.0 [4.")
    assert change(even / 4, 0.5 + even).startswith("did not clearly change")
    assert change(even, even).endswith("does not let it change")
