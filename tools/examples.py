"""The four examples as the notebooks fit them, for the tests and the benchmark."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import pymc as pm
import xarray as xr

import lecture_utils as lu
from tools import NOTEBOOKS

ERROR_SD = np.array([0.03, 5.0])


@dataclass
class Example:
    name: str
    path: Path

    @cached_property
    def notebook(self) -> SimpleNamespace:
        return lu.borrow(self.path)

    def data(self) -> np.ndarray:
        loaders = {"scientists": lu.load_scientists, "changepoint": lu.load_series}
        return loaders.get(self.name, lu.load_pairs)().to_numpy()

    def _arguments(self, data: np.ndarray) -> tuple:
        return (data, ERROR_SD) if self.name == "error" else (data,)

    def model(self, data: np.ndarray) -> pm.Model:
        return getattr(self.notebook, f"{self.name}_model")(*self._arguments(data))

    def exact(self, data: np.ndarray) -> lu.exact.Exact:
        solve = getattr(lu.exact, "correlation" if self.name == "error" else self.name)
        return solve(*self._arguments(data))

    def fit(self, data: np.ndarray, sampler: str, seed: int, **options: Any) -> xr.DataTree:
        """Build the model, sample it, and draw whatever was integrated out."""
        if self.name == "error":
            options["target_accept"] = self.notebook.TARGET_ACCEPT
        idata = lu.sample(self.model(data), sampler, seed, **options)
        for name in "draw_true_values", "draw_precisions", "draw_tau":
            if draw := getattr(self.notebook, name, None):
                draw(idata, *self._arguments(data), np.random.default_rng(seed))
        return idata


NAMES = ["correlation", "error", "scientists", "changepoint"]
EXAMPLES = {name: Example(name, path) for name, path in zip(NAMES, NOTEBOOKS[1:5], strict=True)}
