"""The four examples as the notebooks write them, for the tests and the benchmark."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

import lecture_utils as lu
from tools import NOTEBOOKS

ERROR_SD = np.array([0.03, 5.0])


@dataclass
class Example:
    """`model`, `values` and `exact` are expressions in the names that the notebook defines."""

    path: Path
    model: str
    values: str
    exact: str

    def _sources(self, tag: str) -> list[str]:
        cells = json.loads(self.path.read_bytes())["cells"]
        return [
            "".join(cell["source"]) for cell in cells if tag in cell["metadata"].get("tags", [])
        ]

    def _names(self, edit: tuple[str, str] = ("", "")) -> dict:
        source = "\n".join(self._sources("parameters") + self._sources("model"))
        names: dict = {}
        assert edit[0] in source
        exec(source.replace(*edit), names)
        return names

    def data(self) -> np.ndarray:
        return np.asarray(eval(self.values, self._names()))

    def build(self, edit: tuple[str, str] = ("", "")) -> Any:
        """The model that NUTS fits, after replacing one piece of its source with another."""
        return eval(self.model, self._names(edit))

    def solve(self) -> lu.exact.Exact:
        return eval(self.exact, self._names())

    def fit(self, sampler: str, edit: tuple[str, str] = ("", ""), **parameters: int) -> xr.DataTree:
        """Run the notebook's cell for this sampler. Metropolis needs the fits before it too."""
        names = self._names(edit) | parameters
        for source in self._sources("fit"):
            wanted = f"{sampler}_idata = pm.sample" in source
            if wanted or sampler == "mh":
                exec(source, names)
            if wanted:
                break
        return names[f"{sampler}_idata"]


EXAMPLES = {
    "correlation": Example(
        NOTEBOOKS[1], "correlation_model(pairs)", "pairs", "lu.exact.correlation(pairs)"
    ),
    "error": Example(
        NOTEBOOKS[2],
        "latent_model(pairs, error_sd, non_centred)",
        "pairs",
        "lu.exact.correlation(pairs, error_sd)",
    ),
    "scientists": Example(
        NOTEBOOKS[3], "precisions_model(readings)", "readings", "lu.exact.scientists(readings)"
    ),
    "changepoint": Example(
        NOTEBOOKS[4], "step_model(x, whole_number)", "x", "lu.exact.changepoint(x)"
    ),
}
