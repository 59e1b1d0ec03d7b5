"""CmdStan and JAGS, run as programs from a conda environment of their own in build/peers/."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from time import perf_counter

import arviz as az
import numpy as np
import pandas as pd
import xarray as xr

from run import conda
from tools import ROOT
from tools.examples import ERROR_SD, EXAMPLES

HERE, PREFIX = Path(__file__).parent, ROOT / "build" / "peers"


@cache
def environment() -> dict[str, str]:
    """The variables of the activated environment, which is installed on first use."""
    tool = conda() or sys.exit("CmdStan and JAGS need conda, mamba or micromamba.")
    if not (PREFIX / "bin" / "jags").exists():
        packages = ["--override-channels", "-c", "conda-forge", "cmdstan=2.39", "jags=4.3"]
        subprocess.run([tool, "create", "-qy", "-p", PREFIX, *packages], check=True, stdout=2)
    show = [sys.executable, "-c", "import json, os; print(json.dumps(dict(os.environ)))"]
    return json.loads(subprocess.check_output([tool, "run", "-p", PREFIX, *show]))


def timed(commands: list[list[str]], folder: Path) -> float:
    """Run commands on all the cores, and return the seconds until the last one ends."""
    variables, began = environment(), perf_counter()

    def call(command: list[str]) -> None:
        subprocess.run(command, cwd=folder, env=variables, check=True, capture_output=True)

    with ThreadPoolExecutor(os.process_cpu_count()) as pool:
        list(pool.map(call, commands))
    return perf_counter() - began


def inputs(name: str) -> tuple[dict, dict]:
    """The data, and the lecture's starting values."""
    x = EXAMPLES[name].data()
    start = {
        "correlation": {"r": 0, "mu": [0, 0], "lam": [1, 1]},
        "error": {"r": 0, "mu": [0, 0], "lam": [1, 1], "y": [[1, 100]] * len(x)},
        "scientists": {"mu": 0, "lam": [1] * len(x)},
        "changepoint": {"mu": [1, 1], "lam": 1, "tau": len(x) / 2},
    }
    errors = ERROR_SD * (name == "error")
    return {"n": len(x), "x": x.tolist(), "error_sd": errors.tolist()}, start[name]


def as_idata(chains: list[pd.DataFrame]) -> xr.DataTree:
    """From columns named like mu.1 or mu[1]."""
    values, names = np.array(chains), chains[0].columns.str.extract(r"(\w+)")[0]
    groups = {name: values[..., names == name].squeeze() for name in names.unique()}
    diverging = groups.pop("divergent__", np.zeros(values.shape[:2])) > 0
    return az.from_dict({"posterior": groups, "sample_stats": {"diverging": diverging}})


def compile_stan(model: str, folder: Path) -> float:
    shutil.copy(HERE / "stan" / f"{model}.stan", folder)
    (folder / model).unlink(missing_ok=True)
    return timed([["make", "-C", environment()["CMDSTAN"], str(folder / model)]], folder)


def stan(
    name: str, model: str, folder: Path, seed: int, draws: int, tune: int = 1000
) -> tuple[xr.DataTree, float]:
    data, start = inputs(name)
    if "reformulated" in model:  # these get a start from the data, as ours do
        x = np.array(data["x"])
        start["mu"] = (np.median(x, axis=0) * np.ones_like(start["mu"])).tolist()
    for file, content in ("data.json", data), ("start.json", start):
        (folder / file).write_text(json.dumps(content))
    options = f"sample num_samples={draws} num_warmup={tune} data file=data.json init=start.json"
    commands = [
        f"./{model} id={chain} {options} random seed={seed + 1} output file={chain}.csv".split()
        for chain in range(1, 5)
    ]
    seconds = timed(commands, folder)
    chains = [pd.read_csv(folder / f"{chain}.csv", comment="#") for chain in range(1, 5)]
    return as_idata(chains), seconds


def r_dump(values: dict) -> str:
    lines = []
    for name, value in values.items():
        array = np.array(value)
        items = f"c({', '.join(map(str, array.ravel(order='F')))})"
        shaped = f"structure({items}, .Dim = c{array.shape})" if array.ndim > 1 else items
        lines.append(f'"{name}" <- {shaped}\n')
    return "".join(lines)


def jags(name: str, folder: Path, seed: int, draws: int) -> tuple[xr.DataTree, float]:
    """Timed without writing the draws, which rjags keeps in memory; run again to get them."""
    data, start = inputs(name)
    (folder / "data.R").write_text(r_dump(data))
    shutil.copy(HERE / "jags" / f"{name}.bug", folder / "model.bug")
    watched = "".join(f"monitor {each}\n" for each in EXAMPLES[name].solve().mean)
    for chain in range(4):
        generator = (
            f'".RNG.name" <- "base::Mersenne-Twister"\n".RNG.seed" <- {4 * seed + chain + 1}\n'
        )
        (folder / f"start{chain}.R").write_text(r_dump(start) + generator)
        script = f"model in model.bug\ndata in data.R\ncompile\nparameters in start{chain}.R\n"
        script += f"initialize\nadapt 500\nupdate 500\n{watched}update {draws}\n"
        (folder / f"time{chain}").write_text(script + "exit\n")
        (folder / f"keep{chain}").write_text(script + f"coda *, stem(out{chain})\nexit\n")
    seconds, _ = (
        timed([["jags", f"{kind}{i}"] for i in range(4)], folder) for kind in ("time", "keep")
    )
    names = np.loadtxt(folder / "out0index.txt", dtype=str, usecols=0)
    chains = [np.loadtxt(folder / f"out{i}chain1.txt", usecols=1) for i in range(4)]
    return as_idata(
        [pd.DataFrame(each.reshape(-1, draws).T, columns=names) for each in chains]
    ), seconds
