"""The "Your own data" section of each notebook, run as a student runs it."""

import arviz as az
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from helpers import LIMIT, run
from scipy.stats import median_abs_deviation

import lecture_utils as lu
from tools import coverage
from tools.examples import ERROR_SD, EXAMPLES


def fit(name, data, columns=None, **parameters):
    only = {"parameters", "model", "own"}
    names, _ = run(EXAMPLES[name].path, only, MY_DATA=data, MY_COLUMNS=columns, **parameters)
    return names["my_idata"]


def assert_mean(draws, expected, rounding=0):
    assert abs(draws.mean() - expected) < LIMIT * az.mcse(np.asarray(draws)) + rounding


@pytest.mark.parametrize("name", EXAMPLES)
def test_units_and_origin_do_not_matter(name):
    data = EXAMPLES[name].data()
    base = fit(name, data, MY_ERROR_SD=ERROR_SD).posterior
    for scale, shift in (1e-6, 0), (1e6, 0), (1, 1e6), (1e3, -1e6):
        idata = fit(name, data * scale + shift, MY_ERROR_SD=ERROR_SD * scale)
        assert idata.attrs["verdict"].startswith("Trustworthy")
        back = {"mu": (idata.posterior["mu"] - shift) / scale}
        for variable, power in ("r", 0), ("tau", 0), ("sigma", 1), ("lam", -2):
            if variable in base:
                back[variable] = idata.posterior[variable] / scale**power
        for variable, draws in back.items():
            error = np.hypot(az.mcse(draws), az.mcse(base[variable]))
            gap = (draws.mean(["chain", "draw"]) - base[variable].mean(["chain", "draw"])) / error
            assert abs(gap).max() < LIMIT, (variable, scale, shift)


def test_nile(public, tmp_path):
    idata = fit("changepoint", public("Nile.csv"))
    assert_mean(idata.posterior["tau"], 28.3, 0.05)
    assert_mean(idata.posterior["mu"][..., 0], 1097, 0.5)
    assert_mean(idata.posterior["mu"][..., 1], 851, 0.5)
    assert idata.attrs["last_before_change"] == "1898"
    idata.to_netcdf(tmp_path / "saved.nc")
    assert xr.load_datatree(tmp_path / "saved.nc").posterior["tau"].equals(idata.posterior["tau"])


def test_penguins(public):
    idata = fit("correlation", public("penguins.csv"), ["flipper_length_mm", "body_mass_g"])
    assert idata.observed_data.sizes["row"] == 342
    assert_mean(idata.posterior["r"], 0.869, 0.0005)


@pytest.mark.parametrize(
    ("file", "column", "centre"), [("morley.csv", "Speed", 850), ("newcomb.csv", "dat", 27.3)]
)
def test_speed_of_light(public, file, column, centre):
    mu = fit("scientists", public(file), [column]).posterior["mu"]
    assert abs(mu.mean() - centre) < mu.std()
    readings = pd.read_csv(public(file))[column]  # Ties must not make the posterior overconfident.
    assert mu.std() > median_abs_deviation(readings, scale="normal") / np.sqrt(len(readings))


def test_response_times_in_milliseconds():
    found = lu.own.pairs(lu.load_pairs() * [1000, 1]).exact
    assert found.interval == pytest.approx([-0.92, -0.28], abs=0.01)


@pytest.mark.parametrize("with_years", [False, True])
def test_a_gap_does_not_shift_the_change(with_years):
    values = np.random.default_rng(0).normal(np.repeat([0, 9], [30, 20]))
    values[[0, 4, 5, 17, 40]] = np.nan
    frame = pd.DataFrame({"year": range(1901, 1951), "flow": values})
    idata = fit("changepoint", frame, ["year", "flow"] if with_years else ["flow"])
    assert_mean(idata.posterior["tau"], 30.5)
    assert idata.attrs["last_before_change"] == ("1930" if with_years else "30")


@pytest.mark.parametrize("first", [50, 85])
def test_a_jump_that_dwarfs_the_noise(first):
    values = np.random.default_rng(0).normal(np.where(np.arange(100) < first, 0, 1e5))
    posterior = fit("changepoint", values).posterior
    assert_mean(posterior["mu"][..., 1], values[first:].mean())
    assert abs(posterior["sigma"].mean() - 1) < 3 * posterior["sigma"].std()


def test_one_wild_reading_does_not_wreck_the_rest():
    mu = fit("scientists", [9.8, 10.1, 9.9, 10.0, 10.2, 1e9]).posterior["mu"]
    assert abs(mu.mean() - 10) < mu.std() < 0.3


def test_no_change_gives_its_probability_and_no_time(capsys):
    idata = fit("changepoint", np.random.default_rng(0).normal(size=300))
    assert "posterior" not in idata.children
    assert idata.attrs["probability_of_change"] < 0.5
    assert "probability of any change" in capsys.readouterr().out


def test_an_error_as_large_as_the_spread_gives_no_number():
    idata = fit("error", lu.load_pairs(), MY_ERROR_SD=[0.03, 10])
    assert "posterior" not in idata.children
    assert "as large as its spread" in idata.attrs["verdict"]


def test_draws_that_miss_a_rival_change_are_not_called_trustworthy():
    half = np.random.default_rng(0).normal(np.repeat([0, 4], [100, 50]))
    assert fit("changepoint", np.append(half, half[::-1])).attrs["verdict"].startswith("NOT")


def test_names_stay_text(monkeypatch):
    shown, names = [], ["cost $ (US$)", r"<b>$\nope_$"]
    monkeypatch.setattr(lu.own.answers, "display", shown.append)
    frame = lu.load_pairs().set_axis(names, axis=1)
    fit("correlation", frame)
    assert all(picture.png() for picture in shown)
    labels = shown[0].ax.xaxis.label, shown[0].ax.yaxis.label
    assert [(each.get_text(), each.get_parse_math()) for each in labels] == [
        (n, False) for n in names
    ]
    assert all(name in repr(lu.own.pairs(frame)) for name in names)


@pytest.mark.parametrize("case", [case for case in coverage.CASES if case.startswith("scientists")])
@pytest.mark.parametrize("n", coverage.SIZES)
def test_coverage(case, n):
    assert coverage.simulate(case, n, 300)[0] >= 0.9
