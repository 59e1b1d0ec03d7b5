"""The "Your own data" sections of notebook 07, run as a student runs them."""

import json
import re
from pathlib import Path

import arviz as az
import numpy as np
import pandas as pd
import pymc as pm
import pytest
import xarray as xr
from helpers import LIMIT, assert_mean
from scipy.signal import lfilter
from scipy.stats import median_abs_deviation
from sections import SECTIONS, fit, notebook

import lecture_utils as lu
from lecture_utils.own import changes
from tools import coverage

ERROR_SD = np.array([0.03, 5.0])
DATA = {"scientists": lu.load_scientists, "changepoint": lu.load_series}
CASES = Path(__file__).with_name("cases")
CAUSES = {
    "years-as-names.csv": "Row 1 .* may be names or data",
    "thousands-points.csv": "'2.448', whose mark could be for decimals or for thousands",
    "missing-code-pairs.csv": "'-99.0', which looks like a code for missing",
    "missing-code-series.csv": "'-999.99', which looks like a code for missing",
    "comment-above-columns.txt": "no line names all the columns",
    "one-wild-pair.csv": "r rests on row 27 alone",
    "curve.csv": "follow a curve",
    "trend.csv": "steady trend fits better",
    "wandering.csv": "Each reading follows the last",
    "wild-last-reading.csv": "rests on row 61 alone",
    "pulse.csv": "more than one change",
    "rival-changes.csv": "more than one change",
}


def errors(name, error_sd):
    return {"error_sd": error_sd} if name == "error" else {}


@pytest.mark.parametrize(
    "case", json.loads((CASES / "cases.json").read_bytes()), ids=lambda case: case["file"]
)
def test_files_that_go_wrong(case):
    try:
        idata = fit([*SECTIONS][case["notebook"] - 1], CASES / case["file"], case["columns"])
        message = idata.attrs["verdict"]
    except lu.DataError as error:
        message = str(error)
    if "cause" in case and case["file"] in CAUSES:
        assert re.search(CAUSES[case["file"]], message)
        return
    assert message.startswith("Trustworthy")
    for name, (value, allowed) in case["answer"].items():
        means = idata.posterior[name.partition("[")[0]].mean(["chain", "draw"]).to_numpy()
        assert means[int(name[-2]) if "[" in name else ()] == pytest.approx(value, abs=allowed)


@pytest.mark.parametrize("name", SECTIONS)
def test_units_and_origin_do_not_matter(name):
    data = DATA.get(name, lu.load_pairs)().to_numpy()
    base = fit(name, data, **errors(name, ERROR_SD)).posterior
    for scale, shift in (1e-6, 0), (1e6, 0), (1, 1e6), (1e3, -1e6):
        idata = fit(name, data * scale + shift, **errors(name, ERROR_SD * scale))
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
    saved = xr.load_datatree(tmp_path / "saved.nc")
    assert_mean(saved.posterior["when"], 1898.3, 0.05)
    assert list(saved.attrs["change_between"]) == ["1896", "1900"]
    assert saved.observed_data["time"][0] == "1871"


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


@pytest.mark.parametrize("jump", [5, 30, 1e3, 1e6])
def test_a_large_jump_is_answered_but_hides_no_second_one(jump):
    values = np.random.default_rng(1).normal(np.repeat([0, jump], [40, 60]))
    assert not lu.own.series(values).doubt
    assert "more than one change" in lu.own.series(values + 4 * (np.arange(100) > 70)).doubt


def test_a_clear_step_in_wandering_noise_is_named():
    noise = lfilter([1], [1, -0.8], np.random.default_rng(0).normal(size=100))
    assert (
        "step, but each reading also follows"
        in lu.own.series(noise + 30 * (np.arange(100) > 40)).doubt
    )


def test_a_step_without_noise_is_answered():
    assert fit("changepoint", np.repeat([3.0, 7.0], 10)).attrs["last_before_change"] == "10"


def test_one_wild_reading_does_not_wreck_the_rest():
    mu = fit("scientists", [9.8, 10.1, 9.9, 10.0, 10.2, 1e9]).posterior["mu"]
    assert abs(mu.mean() - 10) < mu.std() < 0.3


def test_no_change_gives_its_probability_and_no_time(capsys):
    idata = fit("changepoint", np.random.default_rng(0).normal(size=300))
    assert "posterior" not in idata.children
    assert idata.attrs["probability_of_change"] < 0.5
    assert "probability of any change" in capsys.readouterr().out


def test_an_error_as_large_as_the_spread_gives_no_number():
    idata = fit("error", lu.load_pairs(), error_sd=[0.03, 10])
    assert "posterior" not in idata.children
    assert "as large as its spread" in idata.attrs["verdict"]


def test_errors_too_large_for_the_correlation_are_named():
    values = np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.9], [0.9, 1]], 300)
    assert "too large for the observed correlation" in lu.own.pairs(values, None, [0, 0.7]).doubt
    assert not lu.own.pairs(values, None, [0.2, 0.2]).doubt


def test_ties_with_nothing_near_them_give_no_number():
    assert "Nothing shows how precise" in lu.own.readings([5] * 8 + [500]).doubt


def test_trust_goes_by_the_files_own_rows(capsys):
    lam = fit("scientists", [10.1, np.nan, 9.9, 55.0, 10.0, 10.2]).posterior["lam"]
    assert lam.mean(["chain", "draw"]).idxmin() == 4
    assert capsys.readouterr().out.splitlines()[-1].split()[:2] == ["4", "55"]


def test_a_changed_model_is_not_failed_against_the_exact_posterior():
    def sample_scaled(scaled):
        model = notebook().pairs_model(scaled, [0, 0])
        with model:
            pm.Potential("sure", -1000 * (model["r"] + 0.95) ** 2)
        return lu.sample(model, "nuts", 0)

    idata = lu.own.pairs(lu.load_pairs()).fit(sample_scaled)
    assert idata.attrs["verdict"].startswith("Trustworthy") and idata.posterior["r"].mean() < -0.9


@pytest.mark.parametrize("name", SECTIONS)
def test_many_rows_give_the_exact_answer(name):
    rng, n = np.random.default_rng(0), 50_000
    data = {
        "scientists": rng.standard_t(2, n),
        "changepoint": rng.normal(0.1 * (np.arange(n) > 0.6 * n)),
    }.get(name, rng.multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]], n))
    idata = fit(name, data, **errors(name, [0.2, 0.2]))
    assert idata.attrs["verdict"].startswith("Trustworthy")
    if name == "scientists":
        exact = lu.exact.scientists(data, 0.5, median_abs_deviation(data, scale="normal") ** 2)
    elif name == "changepoint":
        exact = lu.exact.changepoint(data)
    else:
        exact = lu.exact.correlation(data, [0.2 * (name == "error")] * 2)
    assert_mean(idata.posterior[exact.name], exact.mean[exact.name])


def test_a_model_that_can_tell_the_difference_gets_all_the_rows():
    def robust(rows):
        with pm.Model() as model:
            pm.StudentT("x", nu=3, mu=pm.Normal("mu", shape=2), observed=rows)
        return model

    mine = lu.own.pairs(np.random.default_rng(0).normal(size=(2000, 2)))
    assert tuple(mine.model(robust)["x"].shape.eval()) == (2000, 2)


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
def test_coverage(case):
    assert coverage.simulate(case, 24, 200)[0] >= 0.9


@pytest.mark.parametrize(
    ("case", "least", "most"),
    [
        ("correlation", 0.97, 1),
        ("changepoint, jump of 3 sds", 0.95, 1),
        ("no jump, a trend of 6 sds", 0, 0.05),
        ("no jump, level and then a rise of 6 sds", 0, 0.05),
        ("no jump, autocorrelation 0.7", 0, 0.05),
    ],
)
def test_ordinary_data_are_answered_and_false_changes_are_not(case, least, most):
    assert least <= coverage.simulate(case, 24, 200)[1] <= most


@pytest.mark.parametrize("rho", [0, 0.6])
def test_the_ramps_closed_form_matches_least_squares(rho):
    n, t = 41, np.arange(41)
    whiten = np.eye(n) - rho * np.eye(n, k=-1)
    whiten[0, 0] = np.sqrt(1 - rho**2)
    unit = whiten.sum(axis=1) / np.linalg.norm(whiten.sum(axis=1))
    centre = np.eye(n) - np.outer(unit, unit)
    y, steps = centre @ np.random.default_rng(0).normal(size=n), whiten @ np.tri(n)[:, 1:]
    found = changes._ramps(y @ steps, unit @ steps, (1 - rho) ** 2 * t[-2::-1], rho)
    for place, ramp in (0, t), (1, t.clip(0, 38)), (-1, t.clip(32, 40)):
        shape = centre @ whiten @ ramp
        assert found[place] == pytest.approx((shape @ y) ** 2 / (shape @ shape))


def test_a_running_total_is_not_blamed_on_its_first_row():
    doubt = lu.own.series(np.random.default_rng(0).poisson(100, 80).cumsum()).doubt
    assert doubt and "Wild" not in doubt
