"""Tables that set a fit against the exact answer, or against other fits."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import xarray as xr
from arviz_stats.base import array_stats

from lecture_utils.diagnostics.health import verdict
from lecture_utils.diagnostics.results import scalars
from lecture_utils.exact import Exact

MAX_GAP = 4.5  # Monte Carlo errors. Chance takes a Normal error past it once in 150,000 times.


def compare(idata: xr.DataTree, exact: Exact) -> pd.DataFrame:
    """Sampled against exact means. `gap` is their difference in Monte Carlo errors.

    The error is the exact sd over the root of the smallest ESS. A chain's own estimates for a
    heavy-tailed parameter are too hopeful, since they turn on rare visits to the tail.
    """
    names = [name for name in exact.mean if name in idata.posterior]
    found = scalars(idata, names)
    sizes = {name: np.size(mean) for name, mean in exact.mean.items()}
    if not names or len(found) != sum(sizes[name] for name in names):
        raise ValueError(
            f"The exact posterior has these variables and sizes: {sizes}. "
            f"Give a fit of the same model; this one has {list(found)[:10]}."
        )
    table = pd.DataFrame({"sampled": {name: draws.mean() for name, draws in found.items()}})
    table["exact"] = np.hstack([exact.mean[name] for name in names])
    table["exact sd"] = np.hstack([exact.sd[name] for name in names])
    ess = min(array_stats.ess(draws, method="mean") for draws in found.values())
    table["MC error"] = table["exact sd"] / np.sqrt(ess)
    table["gap"] = ((table["sampled"] - table["exact"]) / table["MC error"]).round(1)
    return table.rename_axis(columns=exact.label.replace("\n", " "))


def efficiency(fits: Mapping[str, xr.DataTree]) -> pd.DataFrame:
    """Effective draws, for the parameter that mixes worst, against draws and sampling time."""
    if not isinstance(fits, Mapping) or isinstance(fits, xr.DataTree):
        raise TypeError('Give each fit a label, as in lu.efficiency({"mine": idata}).')
    rows = {}
    for label, idata in fits.items():
        health = verdict(idata)
        draws = idata.posterior.sizes["chain"] * idata.posterior.sizes["draw"]
        seconds = idata.posterior.attrs.get("sampling_time", np.nan)
        rows[label] = {
            "draws": draws,
            "ESS": round(health.ess),
            "ESS a draw": round(health.ess / draws, 3),
            "seconds": round(seconds, 2),
            "ESS a second": round(health.ess / seconds) if seconds > 0 else np.nan,
            "trust": "yes" if health.trustworthy else "NO",
        }
    return pd.DataFrame.from_dict(rows, orient="index")
