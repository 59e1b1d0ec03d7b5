"""Sample a model until the chains can be trusted, and say how it went."""

from dataclasses import replace
from time import perf_counter

import numpy as np
import pymc as pm
import xarray as xr

from lecture_utils.density import Density
from lecture_utils.diagnostics import Health, verdict
from lecture_utils.progress import Progress
from lecture_utils.samplers import SAMPLERS, Plan

MAX_RUNS = 5


def sample(
    model: pm.Model,
    sampler: str = "nuts",
    seed: int | None = None,
    *,
    draws: int | None = None,
    tune: int | None = None,
    target_accept: float | None = None,
) -> xr.DataTree:
    """Draw four chains from dispersed starts, print a verdict, and return an ArviZ result.

    `sampler` is "nuts", "mh", "hmc" or "textbook". A run that diverges is repeated with smaller
    steps, and one that mixes slowly with more draws. Give `draws` to get one run of that length.
    """
    if not isinstance(sampler, str) or sampler not in SAMPLERS:
        choices = ", ".join(f'"{name}"' for name in SAMPLERS)
        raise ValueError(f"SAMPLER must be one of {choices}, not {sampler!r}.")
    label, run, plan = SAMPLERS[sampler]
    plan = Plan(
        plan.draws if draws is None else draws,
        plan.tune if tune is None else tune,
        plan.target_accept if target_accept is None else target_accept,
    )
    if plan.draws < 4 or plan.tune < 1 or not 0 < plan.target_accept < 1:
        raise ValueError(f"Need draws >= 4, tune >= 1 and 0 < target_accept < 1; got {plan}.")
    density, rng = Density(model), np.random.default_rng(seed)
    for runs in range(1, MAX_RUNS + 1):
        began = perf_counter()
        with Progress(f"{label}: sampling") as progress:
            points, stats = run(density, plan, rng, progress)
        seconds = perf_counter() - began
        posterior = density.posterior(points)
        sample_stats = xr.Dataset(
            {name: (("chain", "draw"), values) for name, values in stats.items()},
            {"chain": posterior.chain, "draw": posterior.draw},
        )
        idata = xr.DataTree.from_dict({"posterior": posterior, "sample_stats": sample_stats})
        health = verdict(idata)
        better = _better_plan(plan, health, 1200 if sampler == "nuts" else 600)
        hopeless = runs > 1 and not health.rhat < 1.2
        if draws is not None or better == plan or hopeless or runs == MAX_RUNS:
            break
        cause = (
            "diverged; again with smaller steps" if health.divergences else "explored slowly; again"
        )
        print(f"{label}: run {runs} {cause}, 4 x {better.draws:,} draws.")
        plan = better
    idata.attrs |= {"sampler": sampler, "seconds": seconds, "runs": runs, "verdict": str(health)}
    print(f"{label}, 4 x {plan.draws:,} draws in {seconds:.1f} s.\n{health}")
    return idata


def _better_plan(plan: Plan, health: Health, min_ess: int) -> Plan:
    """The next run to try. It asks for more than the verdict does, to leave a margin."""
    if health.divergences:
        return replace(plan, target_accept=1 - (1 - plan.target_accept) / 4, tune=2 * plan.tune)
    if not (health.rhat <= 1.008 and health.ess >= min_ess):
        return replace(plan, draws=2 * plan.draws, tune=2 * plan.tune)
    return plan
