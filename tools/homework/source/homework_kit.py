"""Each student's data, and the means by which the hidden tests judge draws. It holds no answer."""

import os
import sys
import unicodedata
from collections.abc import Callable
from contextlib import redirect_stderr
from pathlib import Path
from types import SimpleNamespace

import arviz as az
import numpy as np
import xarray as xr
from scipy.special import expit

import lecture_utils as lu
from lecture_utils.diagnostics import MAX_GAP
from lecture_utils.diagnostics.results import samplers

CHECK_ID = "Is STUDENT_ID the same as the file's name, and are the data as they were given?"


def data_for(student_id: str) -> SimpleNamespace:
    """The same id always gives the same data. Capitals, and spaces around it, do not count."""
    if not isinstance(student_id, str) or not student_id.strip():
        raise ValueError('Give your id in quotes, as in STUDENT_ID = "0012345".')
    rng = np.random.default_rng(
        list(unicodedata.normalize("NFC", student_id.strip()).lower().encode())
    )
    waits = rng.exponential(1 / rng.uniform(1.5, 4), size=5)

    # The laboratories differ by no more than their errors, so that everyone meets a funnel.
    errors, noise = rng.uniform(8, 16, size=8), rng.normal(size=8)
    scatter = rng.uniform(0.7, 1) * (noise - noise.mean()) / noise.std()
    estimates = rng.uniform(10, 30) + errors * scatter

    # The threshold is well above its prior's centre, so that a wrong prior shows in the draws.
    threshold, slope = rng.uniform(35, 38), rng.uniform(0.2, 0.35)
    levels = (threshold + np.linspace(-14, 14, 8) + rng.uniform(-1.5, 1.5, size=8)).round(1)
    heard = rng.binomial(12, expit(slope * (levels - threshold)))
    return SimpleNamespace(
        waits=waits,
        estimates=estimates.round(1),
        errors=errors.round(1),
        levels=levels,
        heard=heard,
    )


def hidden_test(test: Callable[[SimpleNamespace], None]) -> None:
    """Run a test at once, on data made afresh for the id that the work was handed in under."""
    marking = os.environ.get("NBGRADER_EXECUTION") == "autograde"
    student_id = Path(__file__).parents[1].name if marking else "example"  # ID/ASSIGNMENT/this
    with redirect_stderr(sys.stdout):  # nbgrader would take a warning for a failure.
        test(data_for(student_id))
    print("Passed.")


def check_origin(idata: xr.DataTree, sampler: str, observed: np.ndarray) -> None:
    """The fit must come from this sampler, and be of these data."""
    assert isinstance(idata, xr.DataTree), "Give the whole result of pm.sample."
    name = {"nuts": "NUTS", "mh": "Metropolis"}[sampler]
    assert samplers(idata) == [sampler], f"These draws were not made by {name} alone."
    fitted = idata.children.get("observed_data", {}).values()
    mine = any(np.array_equal(each, observed) for each in fitted)
    assert mine, f"This is not a fit of your data. {CHECK_ID}"


def check_draws(idata: xr.DataTree, *exacts: lu.exact.Exact) -> None:
    """The chains must pass the verdict, and match each exact posterior in centre and spread."""
    assert isinstance(idata, xr.DataTree), "Give the draws in ArviZ's format."
    verdict = lu.verdict(idata)
    assert verdict.trustworthy, str(verdict)
    print(verdict)
    for exact in exacts:
        assert exact.name in idata.posterior, f"There are no draws named {exact.name}."
        # The exact cdf turns right draws into Uniform(0, 1) ones, whose moments are known.
        u = exact.cdf(idata.posterior[exact.name])
        moments = {"centre": (u, 1 / 2, 1 / 12), "spread": ((u - 1 / 2) ** 2, 1 / 12, 1 / 180)}
        for aspect, (values, mean, variance) in moments.items():
            gap = abs(values.mean() - mean) / np.sqrt(variance / az.ess(values, method="mean"))
            assert gap <= MAX_GAP, (
                f"The {aspect} of the draws of {exact.name} is {gap:.1f} Monte Carlo errors "
                f"from that of the exact posterior, and {MAX_GAP} are allowed."
            )
