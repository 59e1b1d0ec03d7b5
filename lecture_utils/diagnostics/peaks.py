"""Separate peaks: those that the chains keep to, and those that they all missed."""

from collections.abc import Callable

import numpy as np
import pymc as pm
import xarray as xr
from arviz_stats.base import array_stats
from pymc.initial_point import make_initial_point_fn

from lecture_utils.density import Density
from lecture_utils.diagnostics.results import is_discrete

WELL_MIXED = 40  # a chain's ESS: enough to tell which range it keeps to
WIDE_GAP = 1 / 3  # of the draws' range

SCOUTS = 24  # A peak that attracts a fifth of the starts is missed once in 200 searches.
MOST_MOVED = 12  # parameters. Any others stay at one draw, which bounds the cost.
CLIMB, MEASURE = 80, 40  # a scout's steps in each parameter
WIDER, NARROWER = 1.5, 0.75  # after a success and a failure; they balance at 41% accepted
FLAT_PRIOR_SD = 30  # how far to look where the prior cannot be drawn from
NEGLIGIBLE = 0.01  # a peak's mass, against that of the chains' own
VALLEY = 4  # in log density: how deep a dip parts two peaks
NEIGHBOURS, WAYPOINTS, MOST_DRAWS = 5, 30, 4000  # for the straight paths back to the draws


def never_meet(draws: np.ndarray) -> bool:
    """Whether two chains that each mix well keep to separate ranges."""
    settled = [chain for chain in draws if array_stats.ess(chain[None]) > WELL_MIXED]
    ends = np.array([np.quantile(chain, [0.05, 0.95]) for chain in settled])
    return len(ends) > 1 and ends[:, 0].max() > ends[:, 1].min()


def rarely_cross(draws: np.ndarray) -> bool:
    """Whether a wide gap parts the draws, and they mix well on each side of it."""
    marks = np.quantile(draws, np.arange(0.05, 0.96, 0.02))
    widest = np.diff(marks).argmax()
    low, high = marks[widest], marks[widest + 1]
    if high - low <= WIDE_GAP * np.ptp(marks) or is_discrete(draws):
        return False
    above = draws > (low + high) / 2
    within = draws - np.where(above, np.median(draws[above]), np.median(draws[~above]))
    return array_stats.ess(within) > 10 * WELL_MIXED


@np.errstate(all="ignore")
def missed(idata: xr.DataTree, model: pm.Model) -> bool:
    """Whether a scout from the prior settles on a peak that matters, and that no draw reached."""
    density, rng = Density(model), np.random.default_rng(0)
    draws = np.concatenate(density.points(idata.posterior.to_dataset()))
    draws = draws[:: 1 + len(draws) // MOST_DRAWS]
    spread = draws.std(axis=0) + density.discrete
    home = draws[np.argmin(np.linalg.norm((draws - np.median(draws, axis=0)) / spread, axis=1))]
    sizes = density.flatten({name: value.size for name, value in density.initial.items()})
    moved = np.argsort(sizes, kind="stable")[:MOST_MOVED]

    _, home_mass = _scout(density.logp, home, spread, moved, rng)
    for far in _from_prior(density, home, rng):
        start = home.copy()
        start[moved] = far[moved]
        end, mass = _scout(density.logp, start, spread + abs(start - home) / 10, moved, rng)
        if mass > home_mass + np.log(NEGLIGIBLE):
            nearest = np.argsort(np.linalg.norm((draws - end) / spread, axis=1))[:NEIGHBOURS]
            if all(_valley(density.logp, end, draw) for draw in draws[nearest]):
                return True
    return False


def _from_prior(density: Density, home: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    around = rng.normal(home, FLAT_PRIOR_SD, (SCOUTS, home.size))
    everything = dict.fromkeys(density.model.free_RVs, "prior")
    draw = make_initial_point_fn(model=density.model, overrides=everything)
    try:
        starts = np.array([density.flatten(draw(seed)) for seed in range(SCOUTS)])
    except (NotImplementedError, ValueError):  # pm.Flat and the like
        return around
    return np.where(np.isfinite(starts), starts, around)


def _scout(
    logp: Callable,
    point: np.ndarray,
    widths: np.ndarray,
    moved: np.ndarray,
    rng: np.random.Generator,
) -> tuple[np.ndarray, float]:
    """Climb by Metropolis steps that tune their own widths. Return the end, and its log mass.

    A peak's mass is its height times its width in each direction.
    """
    widths, height, log_masses = widths.copy(), logp(point), []
    for _ in range(CLIMB + MEASURE):
        jumps, chances = rng.standard_normal(len(moved)), np.log(rng.random(len(moved)))
        for i, jump, log_u in zip(moved, jumps, chances, strict=True):
            proposed = point.copy()
            proposed[i] += widths[i] * jump
            proposed_height = logp(proposed)
            if proposed_height - height > log_u:
                point, height = proposed, proposed_height
                widths[i] *= WIDER
            else:
                widths[i] *= NARROWER
        log_masses.append(height + np.log(widths[moved]).sum())
    return point, np.mean(log_masses[CLIMB:])


def _valley(logp: Callable, one: np.ndarray, other: np.ndarray) -> bool:
    heights = [logp(point) for point in np.linspace(one, other, WAYPOINTS)]
    return min(heights) < min(heights[0], heights[-1]) - VALLEY
