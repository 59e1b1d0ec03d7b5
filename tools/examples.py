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
from tools import ROOT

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
            options["target_accept"] = 0.95
        return self.finish(lu.sample(self.model(data), sampler, seed, **options), seed)

    def finish(self, idata: xr.DataTree, seed: int) -> xr.DataTree:
        for name in "draw_precisions", "draw_tau":
            if draw := getattr(self.notebook, name, None):
                draw(idata, seed)
        return idata


FILES = {
    "correlation": "01_correlation",
    "error": "02_correlation_with_error",
    "scientists": "03_seven_scientists",
    "changepoint": "04_changepoint",
}
EXAMPLES = {k: Example(k, ROOT / "notebooks" / f"{stem}.ipynb") for k, stem in FILES.items()}
