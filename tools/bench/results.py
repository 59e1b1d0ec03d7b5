"""Judge a timed run, and summarise repeats."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median

import xarray as xr

import lecture_utils as lu
from lecture_utils.diagnostics import MAX_GAP
from lecture_utils.diagnostics.health import MAX_RHAT
from tools.examples import EXAMPLES

DRAWS = 10_000  # in each of four chains, when measuring ESS a second
type Rows = Iterator[tuple[str, Run]]


@dataclass
class Run:
    seconds: float
    ess: float = 0
    divergences: int = 0
    fault: str = ""


def judge(name: str, idata: xr.DataTree, seconds: float) -> Run:
    """A run counts only if its chains agree with each other and with the exact posterior."""
    exact = EXAMPLES[name].solve()
    idata["posterior"] = idata.posterior.dataset[
        [each for each in exact.mean if each in idata.posterior]
    ]
    health = lu.verdict(idata)
    run = Run(seconds, health.ess, health.divergences or 0)
    if not health.rhat <= MAX_RHAT:
        run.fault = f"R-hat {health.rhat:.2f}"
    elif lu.compare(idata, exact)["gap"].abs().max() > MAX_GAP:
        run.fault = "wrong answer"
    return run


def summary(runs: list[Run], label: str) -> str:
    """The median of the runs that count, in seconds or ESS a second, and what went wrong."""
    rate = "ESS/s" in label
    good = [run for run in runs if not run.fault]
    if not good:
        return f"fails ({runs[0].fault})"
    value = median(run.ess / run.seconds if rate else run.seconds for run in good)
    text = f"{float(f'{value:.3g}'):,g}" if rate else f"{value:.{2 if value < 1 else 1}f}"
    text += "" if rate else " s"
    notes = [f"{len(runs) - len(good)} of {len(runs)} fail"] * (len(good) < len(runs))
    if divergences := median(run.divergences for run in good):
        notes.append(f"{divergences:,.0f} div.")
    return text + (f" ({'; '.join(notes)})" if notes else "")
