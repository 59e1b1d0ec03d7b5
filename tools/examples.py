"""The four examples as the notebooks write them, for the tests and the benchmark."""

from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import lecture_utils as lu
from tools import ROOT


@dataclass
class Example:
    """`model` and `exact` are expressions in the names that the notebook defines."""

    path: Path
    model: str
    exact: str

    def build(self, notebook: SimpleNamespace | None = None) -> Any:
        return eval(self.model, vars(notebook or lu.borrow(self.path)))

    def solve(self, notebook: SimpleNamespace | None = None) -> lu.exact.Exact:
        return eval(self.exact, vars(notebook or lu.borrow(self.path)))


FOLDER = ROOT / "notebooks"
EXAMPLES = {
    "correlation": Example(
        FOLDER / "01_correlation.ipynb", "correlation_model(pairs)", "lu.exact.correlation(pairs)"
    ),
    "error": Example(
        FOLDER / "02_correlation_with_error.ipynb",
        "latent_model(pairs, error_sd, non_centred)",
        "lu.exact.correlation(pairs, error_sd)",
    ),
    "scientists": Example(
        FOLDER / "03_seven_scientists.ipynb",
        "precisions_model(readings)",
        "lu.exact.scientists(readings)",
    ),
    "changepoint": Example(
        FOLDER / "04_changepoint.ipynb", "step_model(x, whole_number)", "lu.exact.changepoint(x)"
    ),
}
