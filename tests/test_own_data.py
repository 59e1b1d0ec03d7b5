"""The "Your own data" sections of notebook 07, run as a student runs them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pymc as pm
import pytest
import xarray as xr
from helpers import assert_mean
from scipy.stats import median_abs_deviation
from sections import SECTIONS, fit, notebook

import lecture_utils as lu

CASES = Path(__file__).with_name("cases")


def errors(section, error_sd):
    return {"error_sd": error_sd} if section == "error" else {}


@pytest.mark.parametrize("section", SECTIONS)
def test_units_and_origin_do_not_matter(section):
    load = {"scientists": lu.load_scientists, "changepoint": lu.load_series}
    data, error_sd = load.get(section, lu.load_pairs)().to_numpy(), np.array([0.03, 5])
    read = {"scientists": lu.own.readings, "changepoint": lu.own.series}.get(section, lu.own.pairs)
    base = read(data, **errors(section, error_sd))
    for scale, shift in (1e-6, 0), (1e6, 0), (1, 1e6), (1e3, -1e6):
        mine = read(data * scale + shift, **errors(section, error_sd * scale))
        assert not mine.doubt and np.allclose(mine.scaled, base.scaled)
    posterior = fit(section, data * scale + shift, **errors(section, error_sd * scale)).posterior
    known, spread = base.exact.mean, base.spread * scale
    in_units = {"mu": base.centre * scale + shift + spread * known["mu"]}
    for name, power in ("r", 0), ("tau", 0), ("sigma", 1), ("lam", -2):
        if name in known:
            in_units[name] = known[name] * spread**power
    for name, means in in_units.items():
        draws = np.atleast_3d(posterior[name])
        assert_mean(draws[..., -1], means[-1])


def test_nile(public, tmp_path):
    idata = fit("changepoint", public("Nile.csv"))
    assert_mean(idata.posterior["tau"], 28.3, 0.05)
    assert_mean(idata.posterior["mu"][..., 0], 1097, 0.5)
    assert_mean(idata.posterior["mu"][..., 1], 851, 0.5)
    assert idata.attrs["last_before_change"] == "1898"
    idata.to_netcdf(tmp_path / "saved.nc")
    saved = xr.load_datatree(tmp_path / "saved.nc")
    assert_mean(saved.posterior["when"], 1898.3, 0.05)
    assert list(saved.attrs["change_between"]) == ["1896", "1900"]
    assert saved.observed_data["time"][0] == "1871"


@pytest.mark.parametrize(
    ("file", "column", "centre"), [("morley.csv", "Speed", 850), ("newcomb.csv", "dat", 27.3)]
)
def test_speed_of_light(public, file, column, centre):
    mu = fit("scientists", public(file), [column]).posterior["mu"]
    assert abs(mu.mean() - centre) < mu.std()
    readings = pd.read_csv(public(file))[column]  # Ties must not make the posterior overconfident.
    assert mu.std() > median_abs_deviation(readings, scale="normal") / np.sqrt(len(readings))


def test_a_gap_does_not_shift_the_change():
    values = np.random.default_rng(0).normal(np.repeat([0, 9], [30, 20]))
    values[[0, 4, 5, 17, 40]] = np.nan
    idata = fit("changepoint", pd.DataFrame({"year": range(1901, 1951), "flow": values}))
    assert_mean(idata.posterior["tau"], 30.5)
    assert idata.attrs["last_before_change"] == "1930"


def test_a_year_and_a_month_date_the_change_together():
    idata = fit("changepoint", CASES / "year-and-month.csv")
    assert idata.attrs["last_before_change"] == "2022 Aug"


@pytest.mark.parametrize("first", [50, 85])
def test_a_jump_that_dwarfs_the_noise(first):
    values = np.random.default_rng(0).normal(np.where(np.arange(100) < first, 0, 1e5))
    posterior = fit("changepoint", values).posterior
    assert_mean(posterior["mu"][..., 1], values[first:].mean())
    assert abs(posterior["sigma"].mean() - 1) < 3 * posterior["sigma"].std()


def test_a_step_in_smooth_noise_is_dated_with_a_caution(capsys):
    idata = fit("changepoint", CASES / "obvious-step-smooth-sensor.csv")
    assert_mean(idata.posterior["tau"], 350.5)
    assert "autocorrelation" in idata.attrs["cautions"]
    assert idata.attrs["cautions"] in capsys.readouterr().out


def test_a_wild_reading_wrecks_nothing_and_goes_by_the_files_own_row(capsys):
    posterior = fit("scientists", [10.1, np.nan, 9.9, 1e9, 10.0, 10.2, 9.8]).posterior
    assert abs(posterior["mu"].mean() - 10) < posterior["mu"].std() < 0.3
    assert posterior["lam"].mean(["chain", "draw"]).idxmin() == 4
    assert capsys.readouterr().out.splitlines()[-1].split()[:2] == ["4", "1000000000"]


def test_no_change_gives_its_probability_and_no_time_unless_fitted_anyway(capsys):
    values = np.random.default_rng(0).normal(size=300)
    idata = fit("changepoint", values)
    assert "posterior" not in idata.children and idata.attrs["cause"] == "no change"
    assert idata.attrs["probability_of_change"] == lu.exact.probability_of_change(values) < 0.5
    assert "anyway=True" in capsys.readouterr().out
    idata = fit("changepoint", values, anyway=True)
    assert "tau" in idata.posterior and "probability of a change" in idata.attrs["cautions"]


def test_a_changed_model_is_reported_and_an_added_variable_is_remarked(capsys):
    def sample_scaled(scaled):
        with notebook().pairs_model(scaled, [0, 0]) as model:
            pm.Potential("sure", -1000 * (model["r"] + 0.95) ** 2)
            pm.Deterministic("slope", model["r"] * model["sigma"][1] / model["sigma"][0])
        return lu.sample(model, "nuts", 0)

    mine = lu.own.pairs(lu.load_pairs())
    mine.show(idata := mine.fit(sample_scaled))
    assert idata.attrs["trustworthy"] and idata.posterior["r"].mean() < -0.9
    assert "slope are still in standardised units" in capsys.readouterr().out


def test_chains_that_cannot_be_trusted_give_no_numbers(capsys):
    mine = lu.own.readings(lu.load_scientists())
    apart = np.random.default_rng(0).normal(np.arange(4)[:, None], size=(4, 500))
    draws = xr.Dataset({"mu": (("chain", "draw"), apart)})
    mine.show(mine.fit(lambda scaled: xr.DataTree.from_dict({"posterior": draws})))
    printed = capsys.readouterr().out
    assert "NOT trustworthy" in printed and "95%" not in printed


@pytest.mark.parametrize("section", ["error", "scientists", "changepoint"])
def test_many_rows_give_the_exact_answer(section):
    rng, n = np.random.default_rng(0), 50_000
    if section == "scientists":
        data = rng.standard_t(2, n)
        exact = lu.exact.scientists(data, 0.5, median_abs_deviation(data, scale="normal") ** 2)
    elif section == "changepoint":
        data = rng.normal(0.1 * (np.arange(n) > 0.6 * n))
        exact = lu.exact.changepoint(data)
    else:
        data = rng.multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]], n)
        exact = lu.exact.correlation(data, [0.2, 0.2])
    idata = fit(section, data, **errors(section, [0.2, 0.2]))
    assert idata.attrs["trustworthy"]
    assert_mean(idata.posterior[exact.name], exact.mean[exact.name])


def test_only_a_model_that_can_tell_the_difference_gets_all_the_rows():
    def robust(rows):
        with pm.Model() as model:
            pm.StudentT("x", nu=3, mu=pm.Normal("mu", shape=2), observed=rows)
        return model

    mine = lu.own.pairs(np.random.default_rng(0).normal(size=(2000, 2)))
    assert tuple(mine.model(robust)["x"].shape.eval()) == (2000, 2)
    assert mine.model(lambda rows: notebook().pairs_model(rows, [0, 0]))["x1"].size.eval() == 4


def test_names_stay_text(monkeypatch):
    shown, names = [], ["cost $ (US$)", r"<b>$\nope_$"]
    monkeypatch.setattr(lu.own.answers, "display", shown.append)
    frame = lu.load_pairs().set_axis(names, axis=1)
    fit("correlation", frame)
    assert all(picture.png() for picture in shown)
    labels = shown[0].ax.xaxis.label, shown[0].ax.yaxis.label
    assert [each.get_text() for each in labels] == names
    assert not any(each.get_parse_math() for each in labels)
    assert all(name in repr(lu.own.pairs(frame)) for name in names)
