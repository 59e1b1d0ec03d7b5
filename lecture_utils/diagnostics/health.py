"""Can these chains be trusted? The numbers are those that ArviZ prints."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import arviz as az
import numpy as np
import pymc as pm
import xarray as xr
from arviz_stats.base import array_stats

from lecture_utils.diagnostics import peaks
from lecture_utils.diagnostics.results import is_discrete, samplers, scalars

MAX_RHAT, MIN_ESS = 1.01, 400  # from Vehtari and others (2021), for four chains
MIN_BFMI = 0.3  # from Betancourt (2016)


@dataclass(frozen=True)
class Health:
    """The worst of each diagnostic over all variables and chains. It prints as a verdict."""

    rhat: float = np.nan
    ess: float = 0
    tail_ess: float = 0
    divergences: int | None = None  # Metropolis has no such alarm,
    bfmi: float = np.nan  # and no energy.
    frozen: tuple[str, ...] = ()
    peaks: bool = False
    notes: tuple[str, ...] = ()  # what could not be checked

    @property
    def problems(self) -> list[str]:
        if self.frozen:
            names = ", ".join(self.frozen[:3])
            return [f"A chain of {names} is frozen or not a number.\n  Try smaller steps."]
        if self.peaks:
            return [
                "The posterior has more than one peak, and the chains do\n"
                "  not move between them. Rewrite the model or its priors."
            ]
        found = []
        if self.divergences:
            found.append(
                f"Divergences: {self.divergences:,}. Steps are too coarse for some region.\n"
                "  Raise target_accept, or rewrite the model."
            )
        if np.isnan(self.rhat):
            found.append("R-hat needs several chains of some length. Run four.")
        if self.rhat > MAX_RHAT:
            found.append(
                f"R-hat is {self.rhat:.4f}, above {MAX_RHAT}: the chains disagree.\n"
                "  Run longer; if it stays high, study the trace plot."
            )
        if self.ess < MIN_ESS:
            found.append(f"ESS is {self.ess:,.0f}, below {MIN_ESS}. Take more draws.")
        elif self.tail_ess < MIN_ESS:
            found.append(f"Tail ESS is {self.tail_ess:,.0f}, below {MIN_ESS}. Take more draws.")
        if self.bfmi < MIN_BFMI and not found:  # Any of the other faults also lowers it.
            found.append(
                f"E-BFMI is {self.bfmi:.3f}, below {MIN_BFMI}: the chains may miss a tail.\n"
                "  Look for a funnel, or for very heavy tails."
            )
        return found

    @property
    def trustworthy(self) -> bool:
        return not self.problems

    def __repr__(self) -> str:
        if self.problems:
            return "\n- ".join(["NOT trustworthy.", *self.problems, *self.notes])
        ending = "." if self.divergences is None else ",\nno divergences."
        sizes = f"ESS {self.ess:,.0f} (tail {self.tail_ess:,.0f})"
        return "\n- ".join([f"Trustworthy: R-hat {self.rhat:.3f}, {sizes}{ending}", *self.notes])


def verdict(idata: xr.DataTree, model: pm.Model | None = None) -> Health:
    """Judge any ArviZ result. Given its model, also search for a peak that the chains missed."""
    found, stats = scalars(idata), idata.children.get("sample_stats", {})
    divergences = int(stats["diverging"].sum()) if "diverging" in stats else None
    gaps = [name for name, draws in found.items() if not np.isfinite(draws).all()]
    notes = [f"Not always a number, so not judged: {', '.join(gaps[:3])}."] if gaps else []

    # ArviZ gives a perfect ESS to a chain that never moves. A constant may rightly stay put,
    # and so may a discrete parameter, whose value can be all but certain.
    moving = {name: found[name] for name in found if name not in gaps and np.ptp(found[name])}
    still = [name for name, draws in moving.items() if not np.ptp(draws, axis=1).all()]
    frozen = [name for name in still if not is_discrete(found[name])]
    never_accepts = "accepted" in stats and not stats["accepted"].any("draw").all()
    if frozen or never_accepts or not moving:
        names = frozen or [name for name in found if name not in moving] or list(found)
        return Health(divergences=divergences, frozen=tuple(names))

    with ThreadPoolExecutor() as pool:  # The time goes into sorting, which runs in parallel.
        rhat, ess, tail_ess, apart = np.transpose(list(pool.map(_measure, moving.values())))
    several = bool(apart.any() or idata.attrs.get("missed_peak"))
    worst = rhat.max(), ess.min(), tail_ess.min()
    health = Health(*worst, divergences, _bfmi(idata), peaks=several, notes=tuple(notes))
    if model is None or not health.trustworthy:  # Chains that are lost have missed even one peak.
        return health
    try:
        return replace(health, peaks=peaks.missed(idata, model))
    except Exception as error:  # The model's own code is run, far from where it was fitted.
        return replace(health, notes=(*notes, f"The search for other peaks failed: {error!r:.200}"))


def _measure(draws: np.ndarray) -> tuple[float, float, float, bool]:
    """R-hat, bulk and tail ESS, and whether separate peaks explain a high R-hat."""
    with np.errstate(divide="ignore", invalid="ignore"):  # A discrete chain may have no variance.
        rhat = array_stats.rhat(draws)
        apart = rhat > MAX_RHAT and (peaks.never_meet(draws) or peaks.rarely_cross(draws))
    tail_ess = array_stats.ess(draws, method="tail", prob=az.rcParams["stats.ci_prob"])
    return rhat, array_stats.ess(draws, method="bulk"), tail_ess, apart


def _bfmi(idata: xr.DataTree) -> float:
    stats = idata.children.get("sample_stats", {})
    if "energy" not in stats:
        return np.nan
    energy = stats["energy"]  # It has a third axis if several steps use NUTS.
    if "hmc" in samplers(idata):  # That is the proposal's energy, and we need the chain's.
        energy = energy - stats["energy_error"]
    with np.errstate(all="ignore"):  # A divergence may have left an infinity.
        return array_stats.bfmi(energy.transpose(..., "chain", "draw").to_numpy()).min()
