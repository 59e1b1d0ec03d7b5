"""What a student waits for in a notebook: Run All, a slider, a large file of their own."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from time import time

import numpy as np
import pandas as pd
from nbformat import NotebookNode

from tools.bench.results import Run
from tools.examples import EXAMPLES
from tools.execute import execute, tags

SLIDERS = """
import gc, time, lecture_utils
panel = next(each for each in gc.get_objects() if type(each) is lecture_utils.widgets.sliders.Panel)
times = []
for control in panel.controls.values():
    for share in 0.1, 0.9, 0.5:
        began = time.perf_counter()
        control.value = control.min + share * (control.max - control.min)
        times.append(time.perf_counter() - began)
print(max(times))
"""
# The same fit again, now that nothing compiles, without the cached scaling and exact posterior.
REFIT = """
import dataclasses, resource
dataclasses.replace(mine).fit(sample_scaled)
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6)
"""


def ended(cell: NotebookNode, moment: str = "shell.execute_reply") -> float:
    if errors := [output.evalue for output in cell.outputs if output.output_type == "error"]:
        raise RuntimeError(errors[0])
    return datetime.fromisoformat(cell.metadata.execution[moment]).timestamp()


def took(cell: NotebookNode) -> float:
    return ended(cell) - ended(cell, "iopub.execute_input")


def run_all(name: str, seed: int, sampler: str) -> tuple[float, float, float]:
    """Seconds from starting the kernel to the last cell, and to the first fit; a slider's worst."""
    began = time()
    notebook = execute(EXAMPLES[name].path, timed=SLIDERS, SAMPLER=sampler, SEED=seed)
    *cells, sliders = (cell for cell in notebook.cells if cell.cell_type == "code")
    first = next(cell for cell in cells if "lu.sample(" in cell.source)
    return max(map(ended, cells)) - began, ended(first) - began, float(sliders.outputs[0].text)


def default_sampler(name: str, seed: int, folder: Path) -> Iterator[tuple[str, Run]]:
    labels = ["Run All", "Run All, until the first fit is on screen", "Slowest slider move"]
    yield from zip(labels, map(Run, run_all(name, seed, "nuts")), strict=True)


def other_samplers(name: str, seed: int, folder: Path) -> Iterator[tuple[str, Run]]:
    for sampler in "mh", "hmc", "textbook":
        yield f'Run All, "{sampler}"', Run(run_all(name, seed, sampler)[0])


def own_data(name: str, seed: int, folder: Path) -> Iterator[tuple[str, Run]]:
    rng, large = np.random.default_rng(seed), 10**6 if name in ("correlation", "error") else 10**5
    for label, n in ("11 rows", 11), ("a million pairs or 100,000 readings", large):
        values = rng.multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]], n)
        if name in ("scientists", "changepoint"):
            jump = (9 if n == 11 else 0.2) * (name == "changepoint")
            values = values[:, 0] + jump * (np.arange(n) > 0.6 * n)
        pd.DataFrame(values).add_prefix("x").to_csv(path := folder / "mine.csv", index=False)
        settings = {"MY_DATA": str(path), "MY_ERROR_SD": [0.2, 0.2], "SEED": seed}
        only = ["parameters", "model", "own"]
        cells = execute(EXAMPLES[name].path, only, timed=REFIT, **settings).cells
        reading, _, showing = (took(cell) for cell in cells if "own" in tags(cell))
        yield f"Own data, {label}: read and scale", Run(reading)
        yield f"Own data, {label}: fit", Run(took(cells[-1]))
        yield f"Own data, {label}: figures", Run(showing)
        yield f"Own data, {label}: peak GB", Run(float(cells[-1].outputs[-1].text.split()[-1]))
