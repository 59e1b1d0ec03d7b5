"""The exact posteriors against reference tables, to the digits that those give."""

import numpy as np
import pytest
from scipy import stats

import lecture_utils as lu
from lecture_utils import exact


def assert_digits(values, printed):
    """Equal to within one unit of the last printed digit."""
    for value, text in zip(np.hstack(values), printed.split(), strict=True):
        assert value == pytest.approx(float(text), abs=10.0 ** -len(text.partition(".")[2]))


@pytest.mark.parametrize(
    ("error_sd", "r", "mu", "sigma"),
    [
        ((0, 0), "-.6965 .1662 -.916 -.278", ".920 99.22 .108 2.64", ".3482 8.483 .083 2.03"),
        ((0.03, 5), "-.7886 .2084 -.994 -.239", ".916 99.26 .106 2.57", ".3389 6.411 .081 2.47"),
        ((0.03, 1), "-.704 .167 -.922 -.282", "", ""),
        ((0.03, 10), "-.273 .566 -.981 .900", "", ""),
    ],
)
def test_correlation(error_sd, r, mu, sigma):
    found = exact.correlation(lu.load_pairs(), error_sd)
    assert_digits([found.mean["r"], found.sd["r"], found.interval], r)
    if mu:
        assert_digits([found.mean["mu"], found.sd["mu"]], mu)
        assert_digits([found.mean["sigma"], found.sd["sigma"]], sigma)


def test_scientists():
    found = exact.scientists(lu.load_scientists())
    assert_digits([found.mean["mu"], found.sd["mu"], found.interval], "9.9097 .1463 9.583 10.106")
    assert_digits(found.mean["lam"], ".00073 .0262 .554 213.6 28.3 230.7 104.8")
    assert_digits(found.sd["lam"], ".0097 1.10 14.4 415 136 435 263")


def test_changepoint(public):
    found = exact.changepoint(np.loadtxt(public("changepointdata.txt")))
    assert_digits(
        [found.mean["tau"], found.sd["tau"], found.interval], "732.46 2.505 729.05 738.28"
    )
    assert_digits([found.mean["mu"], found.sd["mu"]], "37.884 30.572 .254 .325")
    assert_digits([found.mean["sigma"], found.sd["sigma"]], "6.850 .142")


def test_tau_counts_the_readings_that_come_first():
    series = np.random.default_rng(0).normal(np.repeat([0, 30], [12, 20]))
    assert exact.changepoint(series).interval == pytest.approx([12.025, 12.975])


@pytest.mark.parametrize("r", [0, 0.9, -0.99999])
def test_many_pairs_give_the_classical_interval(r):
    pairs = np.random.default_rng(0).multivariate_normal([0, 0], [[1, r], [r, 1]], 100_000)
    low, high = stats.pearsonr(*pairs.T).confidence_interval()
    assert exact.correlation(pairs).interval == pytest.approx([low, high], abs=(high - low) / 100)
