"""Fits of the lecture's models by the notebooks' own cells, and of notebook 07's fast ones."""

import os
import pickle
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, time

import pymc as pm

import lecture_utils as lu
from tools import NOTEBOOKS, ROOT
from tools.bench.fresh import SHORT
from tools.bench.results import DRAWS, Rows, Run, judge
from tools.examples import ERROR_SD, EXAMPLES


def first_fit(name: str, seed: int, folder: Path) -> Rows:
    command = [sys.executable, "-m", "tools.bench.fresh", name, str(seed), str(folder / "fit")]
    with TemporaryDirectory() as empty:
        variables, began = os.environ | {"PYTENSOR_FLAGS": f"base_compiledir={empty}"}, time()
        subprocess.run(command, cwd=ROOT, env=variables, check=True, capture_output=True)
    idata, ended = pickle.loads((folder / "fit").read_bytes())
    yield "First fit ever: NUTS", judge(name, idata, ended - began)


def refits(name: str, seed: int, folder: Path) -> Rows:
    example = EXAMPLES[name]
    for label, sampler in ("NUTS", "nuts"), ("Metropolis", "mh"):
        idata = example.fit(sampler, SEED=seed)
        yield f"ESS/s: {label}", judge(name, idata, idata.posterior.attrs["sampling_time"])
    unseen = "1000**0.5", f"{1000 + time() / 1e10}**0.5"  # No cache holds this prior.
    began = perf_counter()
    idata = example.fit("nuts", unseen, DRAWS=SHORT, SEED=seed)
    yield "An edit: NUTS", judge(name, idata, perf_counter() - began)


def fast_models(name: str, seed: int, folder: Path) -> Rows:
    notebook, x = lu.borrow(NOTEBOOKS[7]), EXAMPLES[name].data()
    if name in ("correlation", "error"):
        model = notebook.pairs_model(x, ERROR_SD * (name == "error"))
    else:
        model = getattr(notebook, f"{name}_model")(x)
    options: dict = {"target_accept": 0.95, "quiet": True}
    lu.sample(model, seed=seed, **options)  # These two fill the compile cache.
    pm.sample(model=model, **options)
    began = perf_counter()
    pm.sample(SHORT, tune=500, chains=4, model=model, random_seed=seed, **options)
    yield "Fast model: pm.sample", Run(perf_counter() - began)
    began = perf_counter()
    idata = lu.sample(model, seed=seed, draws=SHORT, **options)
    yield "Fast model: lu.sample", judge(name, idata, perf_counter() - began)
    idata = pm.sample(DRAWS, chains=4, cores=4, model=model, random_seed=seed, **options)
    yield "Fast model, ESS/s: NUTS", judge(name, idata, idata.posterior.attrs["sampling_time"])
