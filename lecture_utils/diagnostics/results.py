"""What any ArviZ result holds: its single numbers, and the marks of its samplers."""

from collections import Counter
from collections.abc import Iterable
from itertools import product

import numpy as np
import xarray as xr

# Statistics that only this sampler records. nutpie and PyMC name the tree's depth differently.
MARKS = {"nuts": {"depth", "tree_depth"}, "hmc": {"path_length"}, "mh": {"scaling"}}


def samplers(idata: xr.DataTree) -> list[str]:
    """Which of PyMC's samplers made these draws."""
    recorded = set(idata.children.get("sample_stats", ()))
    return [name for name, marks in MARKS.items() if marks & recorded]


def scalars(idata: xr.DataTree, names: Iterable[str] = ()) -> dict[str, np.ndarray]:
    """Each single number's draws by (chain, draw), named as az.summary names it."""
    variables = idata.posterior.data_vars
    found: dict[str, np.ndarray] = {}
    for name in list(names) or variables:
        variable = name if name in variables else name.partition("[")[0]
        if variable not in variables:
            raise KeyError(f"There are no draws of {name!r}, only of {list(variables)}.")
        entries = _entries(variables[variable])
        if name != variable and name not in entries:
            raise KeyError(f"There are no draws of {name!r}. Its entries begin {[*entries][:5]}.")
        found |= entries if name == variable else {name: entries[name]}
    return found


def _entries(draws: xr.DataArray) -> dict[str, np.ndarray]:
    """Entries that share a label are told apart by their position."""
    draws = draws.transpose(..., "chain", "draw")
    axes = [map(str, draws[dim].to_numpy()) for dim in draws.dims[:-2]]
    labels = [", ".join(each) for each in product(*axes)]
    counts, entries = Counter(labels), {}
    for position, values in enumerate(draws.to_numpy().reshape(-1, *draws.shape[-2:])):
        label = labels[position]
        if counts[label] > 1:
            label += f" #{position}"
        entries[f"{draws.name}[{label}]" if axes else str(draws.name)] = values.astype(float)
    return entries


def is_discrete(draws: np.ndarray) -> bool:
    return bool((draws == draws.round()).all())
