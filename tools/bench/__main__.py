"""Time the examples against CmdStan and JAGS. Prints docs/performance.md's rows."""

import argparse
import logging
import os
import sys
from collections import defaultdict
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from tools.bench import notebooks, ours, peers
from tools.bench.results import DRAWS, Rows, Run, judge, summary
from tools.examples import EXAMPLES


def to_1000(run: Run, compiling: float = 0) -> Run:
    """A long run cut back in proportion to ESS 1,000. That cuts the warm-up too, in its favour."""
    return replace(run, seconds=compiling + run.seconds * 1000 / max(run.ess, 1), divergences=0)


compile_once = cache(peers.compile_stan)


def cmdstan(name: str, seed: int, folder: Path) -> Rows:
    compiling = peers.compile_stan(name, folder)
    size = (100, 150) if name == "changepoint" else (DRAWS, 1000)  # the lecture's; more takes hours
    run = judge(name, *peers.stan(name, name, folder, seed, *size))
    yield "First fit, or any edit: CmdStan", to_1000(run, compiling)
    yield "First fit, or any edit: CmdStan, compiling alone", Run(compiling)
    yield "ESS/s: CmdStan", run
    model = ("pairs" if name in ("correlation", "error") else name) + "_reformulated"
    compile_once(model, folder)
    run = judge(name, *peers.stan(name, model, folder, seed, DRAWS))
    yield "Fast model, ESS/s: CmdStan", run


def jags(name: str, seed: int, folder: Path) -> Rows:
    draws = {"error": 4 * DRAWS, "changepoint": DRAWS // 5}.get(name, DRAWS)
    run = judge(name, *peers.jags(name, folder, seed, draws))
    yield "First fit, or any edit: JAGS", to_1000(run)
    yield "ESS/s: JAGS", run


PARTS: dict[str, Callable[[str, int, Path], Rows]] = {
    "first": ours.first_fit,
    "refit": ours.refits,
    "fast": ours.fast_models,
    "cmdstan": cmdstan,
    "jags": jags,
    "notebooks": notebooks.run_all,
    "own": notebooks.own_data,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="run.py bench", description=__doc__)
    parser.add_argument("parts", nargs="*", choices=list(PARTS), help="by default, all")
    parser.add_argument("--repeats", type=int, default=1)
    arguments = parser.parse_args()
    logging.getLogger("pymc").setLevel("ERROR")  # The table gives each run's faults.
    print(f"| | {' | '.join(EXAMPLES)} |\n|{'---|' * 5}")
    for part in arguments.parts or PARTS:
        table: dict[str, dict[str, list[Run]]] = defaultdict(lambda: defaultdict(list))
        with TemporaryDirectory() as scratch, open(os.devnull, "w") as null, redirect_stdout(null):
            for seed in range(arguments.repeats):
                for name in EXAMPLES:
                    print(f"\r{part}: {name}, run {seed + 1}".ljust(40), end="\r", file=sys.stderr)
                    for label, run in PARTS[part](name, seed, Path(scratch)):
                        table[label][name].append(run)
        for label, runs in table.items():
            cells = [summary(runs[name], label) if runs[name] else "" for name in EXAMPLES]
            print(f"| {label} | {' | '.join(cells)} |", flush=True)
        if part == "notebooks":
            print(notebooks.the_others(), flush=True)
