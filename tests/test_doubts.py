"""Which data get an answer, which a caution with it, and which none. Nothing is sampled."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from scipy.stats import multivariate_normal
from sections import follow

import lecture_utils as lu
from lecture_utils.own import changes
from tools import coverage


def doubts(mine):
    """Each doubt's cause, and whether it stops the fit."""
    return {doubt.cause: doubt.stops for doubt in mine.doubts}


@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        (lambda x: x, {}),
        (lambda x: np.exp(1.5 * x), {"bend": False}),
        (lambda x: np.tanh(5 * x), {"bend": False}),
        (lambda x: x**2, {"curve": True}),
        (lambda x: np.sin(2.5 * x), {"curve": True}),
    ],
)
def test_only_a_curve_that_turns_back_is_declined(shape, expected):
    rng = np.random.default_rng(0)
    x = rng.uniform(-2, 2, 100)
    assert doubts(lu.own.pairs(np.column_stack([x, rng.normal(shape(x), 0.2)]))) == expected


def test_rows_that_decide_r_are_named_even_when_they_hide_each_other():
    values = np.random.default_rng(0).normal(size=(40, 2))
    values[[3, 4, 5]] += 12
    mine, causes = follow(lu.own.pairs, values)
    assert causes == ["outliers"] and set(range(1, 41)) - set(mine.frame.index) == {4, 5, 6}


def test_every_pair_of_the_penguins_is_answered_with_all_its_rows(public):
    frame = pd.read_csv(public("penguins.csv")).select_dtypes("number")
    for names in combinations(frame, 2):
        mine = lu.own.pairs(public("penguins.csv"), names)
        assert not mine.doubt and len(mine.frame) == 342


def test_response_times_in_milliseconds():
    found = lu.own.pairs(lu.load_pairs() * [1000, 1]).exact
    assert found.interval == pytest.approx([-0.92, -0.28], abs=0.01)


def test_errors_too_large_for_the_spread_or_the_correlation():
    assert doubts(lu.own.pairs(lu.load_pairs(), None, [0.03, 10])) == {"error sd": True}
    values = np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.9], [0.9, 1]], 300)
    assert doubts(lu.own.pairs(values, None, [0, 0.7])) == {"error sd": True}
    assert not doubts(lu.own.pairs(values, None, [0.2, 0.2]))


def test_ties_with_nothing_near_them():
    assert doubts(lu.own.readings([5] * 8 + [500])) == {"ties": True}


@pytest.mark.parametrize("n", [100, 5000])
@pytest.mark.parametrize("jump", [5, 30, 1e3, 1e6])
def test_a_large_jump_is_answered_but_hides_no_second_one(jump, n):
    share = np.arange(n) / n
    values = np.random.default_rng(1).normal(jump * (share > 0.413))
    assert not doubts(lu.own.series(values))
    assert doubts(lu.own.series(values + 4 * (share > 0.7))) == {"two changes": True}


@pytest.mark.parametrize(("jump", "stops"), [(30, False), (4, True)])
def test_a_step_in_smooth_noise_is_dated_if_it_dwarfs_the_noise(jump, stops):
    noise = lfilter([1], [1, -0.8], np.random.default_rng(0).normal(size=1000))
    mine = lu.own.series(noise + jump * (np.arange(1000) >= 400))
    assert doubts(mine) == {"autocorrelation": stops}
    assert stops or mine.exact.interval == pytest.approx([400.025, 400.975])


def test_a_step_without_noise_is_answered():
    mine = lu.own.series(np.repeat([3.0, 7.0], 10))
    assert not doubts(mine) and mine.exact.interval == pytest.approx([10.025, 10.975])


def test_a_running_total_is_not_blamed_on_its_first_row():
    assert (
        lu.own.series(np.random.default_rng(0).poisson(100, 80).cumsum()).doubt.cause == "gradual"
    )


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
    assert least <= coverage.simulate(case, 24, 100)[1] <= most


def test_a_late_rise_is_seldom_dated_without_a_caution():
    _, dated, with_no_caution = coverage.simulate(
        "no jump, level and then a rise of 3 sds", 24, 200
    )
    assert with_no_caution <= 0.05 < dated


def test_the_closed_form_of_the_evidence_matches_integration():
    """Against a Normal density with every effect in its covariance, integrated over the noise."""
    n, t = 12, np.arange(12)
    x, shapes = np.random.default_rng(0).normal(t / 4), np.array([t > 3, t.clip(2, 9)], float)
    sds, found = np.geomspace(0.05, 50, 400), []
    contrasts = np.diff(np.eye(n), axis=0)  # These remove the level, whose prior is flat.
    for rho in changes.RHOS:
        noise = contrasts @ (rho ** abs(t - t[:, None]) / (1 - rho**2)) @ contrasts.T
        total = 0
        for shape in shapes @ contrasts.T:
            effect = n * np.outer(shape, shape) / (shape @ np.linalg.solve(noise, shape))
            for width, chance in zip(changes.WIDTHS[:3], changes.WIDTH_PRIOR, strict=False):
                density = multivariate_normal(cov=noise + width * effect).pdf
                total += chance * np.sum(density(contrasts @ x / sds[:, None]) / sds ** (n - 1))
        found.append(np.log(total))
    differences = changes._evidence(x, shapes) - np.log(changes.RHO_PRIOR) - found
    assert np.ptp(differences) < 1e-4
