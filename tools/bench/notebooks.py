"""What a student waits for in a notebook: Run All, a slider, a file of their own."""

import re
from datetime import datetime
from pathlib import Path
from time import perf_counter, time

import nbformat
import numpy as np
import pandas as pd
from nbformat import NotebookNode

import lecture_utils as lu
from tools import NOTEBOOKS
from tools.bench.results import Rows, Run
from tools.examples import EXAMPLES
from tools.execute import execute, tags

SLIDERS = """
import time
panel = next(each for each in Out.values() if hasattr(each, "controls"))
times = []
for control in panel.controls.values():
    for share in 0.1, 0.9, 0.5:
        began = time.perf_counter()
        control.value = control.min + share * (control.max - control.min)
        times.append(time.perf_counter() - began)
print(max(times))
"""


def ended(cell: NotebookNode) -> float:
    if errors := [output.evalue for output in cell.outputs if output.output_type == "error"]:
        raise RuntimeError(errors[0])
    return datetime.fromisoformat(cell.metadata.execution["shell.execute_reply"]).timestamp()


def run_all(name: str, seed: int, folder: Path) -> Rows:
    began = time()
    notebook = execute(EXAMPLES[name].path, timed=SLIDERS, SEED=seed)
    *cells, sliders = (cell for cell in notebook.cells if cell.cell_type == "code")
    first = next(cell for cell in cells if "pm.sample(" in cell.source)
    yield "Run All", Run(max(map(ended, cells)) - began)
    yield "Run All, until the first fit is on screen", Run(ended(first) - began)
    yield "Slowest slider move", Run(float(sliders.outputs[0].text))


def the_others() -> str:
    """Run All in the notebooks that are not one of the four examples."""
    found = []
    for path in sorted(set(NOTEBOOKS) - {example.path for example in EXAMPLES.values()}):
        began = time()
        found.append(f"{path.name[:2]}: {ended(execute(path, timed='0').cells[-1]) - began:.1f} s")
    return f"| Run All, {', '.join(found)} | | | | |"


def own_data(name: str, seed: int, folder: Path) -> Rows:
    """Notebook 07's cell, after one run on its own file, with another file's name in it."""
    cells = [cell for cell in nbformat.read(NOTEBOOKS[7], 4).cells if "own" in tags(cell)]
    source = [cell.source for cell in cells if "lu.own." in cell.source][[*EXAMPLES].index(name)]
    names = vars(lu.borrow(NOTEBOOKS[7], {"parameters", "model"}, SEED=seed))
    exec(source.replace("../data", str(lu.datasets.TABLES)), names)
    rng, large = np.random.default_rng(seed), 10**6 if name in ("correlation", "error") else 10**5
    for label, n in ("30 rows", 30), ("a million pairs or 100,000 readings", large):
        table = pd.DataFrame(rng.multivariate_normal([0, 0], [[25, 15], [15, 25]], n))
        table.columns = ["wing (mm)", "mass (g)"]
        if name in ("scientists", "changepoint"):
            jump = (30 if n == 30 else 0.4) * (name == "changepoint")  # barely detectable
            table = table.iloc[:, 0] + jump * (np.arange(n) > 0.6 * n)
        table.to_csv(path := folder / "mine.csv", index=False)
        began = perf_counter()
        exec(re.sub(r"\.\./data/\w+\.csv", path.as_posix(), source), names)
        seconds, trusted = perf_counter() - began, "posterior" in names["my_idata"]
        yield f"Own data, {label}", Run(seconds, fault="" if trusted else "no answer")
