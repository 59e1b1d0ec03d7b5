"""Can these chains be trusted?"""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import xarray as xr
from arviz_stats.base import array_stats

from lecture_utils.exact import Exact

MAX_RHAT = 1.01
MIN_ESS = 400


@dataclass(frozen=True)
class Health:
    """The worst of each diagnostic over all parameters. It prints as a verdict."""

    rhat: float
    ess: float
    divergences: int | None  # Metropolis has no such alarm
    frozen: tuple[str, ...]

    @property
    def problems(self) -> list[str]:
        if self.frozen:
            return [
                f"A chain of {', '.join(self.frozen)} is frozen or not a number.\n"
                "  Try smaller steps or another start."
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
                f"R-hat is {self.rhat:.3f}, above {MAX_RHAT}: the chains disagree.\n"
                "  Run longer; if it stays high, change the sampler or the model."
            )
        if self.ess < MIN_ESS:
            found.append(f"ESS is {self.ess:,.0f}, below {MIN_ESS}. Take more draws.")
        return found

    @property
    def trustworthy(self) -> bool:
        return not self.problems

    def __repr__(self) -> str:
        if self.problems:
            return "\n- ".join(["NOT trustworthy.", *self.problems])
        ending = "." if self.divergences is None else ", no divergences."
        return f"Trustworthy: R-hat {self.rhat:.3f}, ESS {self.ess:,.0f}{ending}"


def scalars(idata: xr.DataTree) -> dict[str, np.ndarray]:
    """Each single parameter's draws by (chain, draw), named as az.summary names it."""
    found = {}
    for name, draws in idata.posterior.data_vars.items():
        values = draws.transpose(..., "chain", "draw").to_numpy()
        axes = [draws[dim].to_numpy() for dim in draws.dims if dim not in ("chain", "draw")]
        for index in np.ndindex(values.shape[:-2]):
            at = ", ".join(str(axis[i]) for axis, i in zip(axes, index, strict=True))
            found[f"{name}[{at}]" if index else str(name)] = values[index]
    return found


def verdict(idata: xr.DataTree) -> Health:
    """Judge any ArviZ result by R-hat, bulk ESS, divergences and whether each chain moves."""
    found = scalars(idata)
    frozen = tuple(name for name, draws in found.items() if not (np.ptp(draws, axis=1) > 0).all())
    stats = idata.children.get("sample_stats", {})
    divergences = int(stats["diverging"].sum()) if "diverging" in stats else None
    if frozen:  # ArviZ would give a chain that never moves a perfect ESS.
        return Health(np.nan, 0, divergences, frozen)
    with ThreadPoolExecutor() as pool:  # the time goes into sorting, which runs in parallel
        rhat = pool.map(array_stats.rhat, found.values())
        ess = pool.map(partial(array_stats.ess, method="bulk"), found.values())
    return Health(float(np.max(list(rhat))), float(np.min(list(ess))), divergences, frozen)


def compare(idata: xr.DataTree, exact: Exact) -> pd.DataFrame:
    """Sampled against exact means. `gap` is their difference in Monte Carlo errors.

    The error is the exact sd over the root of the smallest ESS. A chain's own estimates for a
    heavy-tailed parameter are too hopeful, since they turn on rare visits to the tail.
    """
    names = [name for name in exact.mean if name in idata.posterior]
    found = scalars(xr.DataTree.from_dict({"posterior": idata.posterior.dataset[names]}))
    table = pd.DataFrame({"sampled": {name: draws.mean() for name, draws in found.items()}})
    table["exact"] = np.hstack([exact.mean[name] for name in names])
    table["exact sd"] = np.hstack([exact.sd[name] for name in names])
    ess = min(array_stats.ess(draws, method="mean") for draws in found.values())
    table["MC error"] = table["exact sd"] / np.sqrt(ess)
    table["gap"] = ((table["sampled"] - table["exact"]) / table["MC error"]).round(1)
    return table


def efficiency(fits: Mapping[str, xr.DataTree]) -> pd.DataFrame:
    """Effective draws, for the parameter that mixes worst, against draws and sampling time."""
    rows = {}
    for label, idata in fits.items():
        health, sizes = verdict(idata), idata.posterior.sizes
        rows[label] = {
            "draws": sizes["chain"] * sizes["draw"],
            "ESS": round(health.ess),
            "seconds": round(idata.attrs["seconds"], 2),
            "ESS a second": round(health.ess / idata.attrs["seconds"]),
            "trust": "yes" if health.trustworthy else "NO",
        }
    return pd.DataFrame.from_dict(rows, orient="index")
