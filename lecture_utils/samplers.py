"""Four ways to draw four chains from a Density. All stay in this process."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial

import numpy as np
import nutpie
import pyarrow
import pymc as pm
import pytensor.tensor as pt
from pymc.step_methods import CauchyProposal
from pymc.step_methods.compound import BlockedStep

from lecture_utils.density import Compiled, Density, compiling
from lecture_utils.progress import Progress
from lecture_utils.textbook import metropolis

CHAINS = 4
type Draws = tuple[np.ndarray, dict[str, np.ndarray]]  # points and statistics, by chain and draw


@dataclass(frozen=True)
class Plan:
    """The size of a run. Only the samplers that follow a gradient use `target_accept`."""

    draws: int
    tune: int
    target_accept: float = 0.8


def nuts(density: Density, plan: Plan, rng: np.random.Generator, progress: Progress) -> Draws:
    """nutpie, the sampler behind pm.sample, with the chains on threads."""
    data = {f"input{i}": density.inputs[i] for i in density.compiled.order}
    compiled = replace(
        density.compiled.nutpie.with_data(**data),
        initial_point_func=lambda seed: density.start(np.random.default_rng(seed)),
    )
    done = [0.0]

    def count(chains: list[nutpie.ChainProgress]) -> None:
        done[0] = sum(chain.finished_draws / chain.total_draws for chain in chains) / CHAINS

    running = nutpie.sample(
        compiled,
        draws=plan.draws,
        tune=plan.tune,
        chains=CHAINS,
        seed=int(rng.integers(2**63)),
        target_accept=plan.target_accept,
        adaptation="low_rank",
        blocking=False,
        progress_bar=False,
        progress_callback=count,
        return_raw_trace=True,
    )
    try:
        trace = None
        while trace is None:
            progress(done[0])
            with suppress(TimeoutError):
                trace = running.wait(timeout=0.25)
    except BaseException:
        running.cancel()
        raise
    points, stats = trace.get_arrow_trace()

    def kept(chains: list, name: str) -> np.ndarray:
        columns = [pyarrow.array(chain.column(name))[plan.tune :] for chain in chains]
        return np.array([column.flatten() if name == "x" else column for column in columns])

    names = {"diverging": "diverging", "acceptance_rate": "mean_tree_accept"}
    names |= {"n_steps": "n_steps", "energy": "energy"}
    found = {ours: kept(stats, theirs) for ours, theirs in names.items()}
    return kept(points, "x").reshape(CHAINS, plan.draws, -1), found


@lru_cache(maxsize=32)
def _rounded(compiled: Compiled) -> pm.Model:
    """The same density over z, where point = centre + steps @ z, so that its peak is round."""
    size = compiled.size
    with pm.Model(model=None) as model:
        inputs = compiled.placeholders()
        centre, steps = pm.Data("centre", np.zeros(size)), pm.Data("steps", np.eye(size))
        point = pt.specify_shape(centre + (steps * pm.Flat("z", shape=size)).sum(axis=1), size)
        pm.Potential("logp", compiled.template.build(point, inputs)[0])
    return model


def pymc_step(
    make_step: Callable[[Plan], BlockedStep],
    density: Density,
    plan: Plan,
    rng: np.random.Generator,
    progress: Progress,
) -> Draws:
    """The loop inside pm.sample(step=...), which unlike pm.sample stops when interrupted."""
    centre, steps = density.peak
    with _rounded(density.compiled), compiling():
        data = {f"input{i}": each.copy() for i, each in enumerate(density.inputs)}
        pm.set_data(data | {"centre": centre, "steps": steps})
        step = make_step(plan)
    untuned, length = step.sampling_state, plan.tune + plan.draws
    z, stats = np.empty((CHAINS, length, centre.size)), np.empty((2, CHAINS, length))
    for chain, chain_rng in enumerate(rng.spawn(CHAINS)):
        point = {"z": np.linalg.solve(steps, density.start(chain_rng) - centre)}
        step.sampling_state = untuned
        step.setup_chain(chain_rng, plan.tune, plan.draws)
        for i in range(length):
            if i == plan.tune:
                step.stop_tuning()
            point, (info,) = step.step(point)
            z[chain, i] = point["z"]
            stats[:, chain, i] = info["accepted"], info.get("diverging", False)
            progress((chain + i / length) / CHAINS)
    accepted, diverging = stats[..., plan.tune :]
    points = centre + z[:, plan.tune :] @ steps.T
    alarms = {"diverging": diverging > 0} if "diverging" in info else {}
    return points, {"acceptance_rate": accepted} | alarms


def textbook(density: Density, plan: Plan, rng: np.random.Generator, progress: Progress) -> Draws:
    """The lecture's loop. Warm-up reshapes the proposal to match the draws so far."""
    size = density.guess.size
    best = 2.38 / np.sqrt(size)  # the most efficient step, in sds of a Normal posterior
    steps = best * density.peak[1]

    def walk(start: np.ndarray, draws: int) -> np.ndarray:
        jumps = iter(rng.standard_normal((draws, size)) @ steps.T)
        return metropolis(density.logp, start, lambda point: point + next(jumps), draws, rng)

    rounds = 10
    lengths = [max(plan.tune // rounds, 2)] * rounds
    lengths += [min(1000, plan.draws - done) for done in range(0, plan.draws, 1000)]
    pieces = [np.array([[density.start(rng)] for _ in range(CHAINS)])]
    for i, length in enumerate(lengths):
        pieces.append(np.array([walk(chain[-1], length) for chain in pieces[-1]]))
        if i < rounds:
            spread = np.mean([np.cov(chain.T) for chain in pieces[-1]], axis=0)
            steps = np.linalg.cholesky(0.8 * best**2 * spread + 0.2 * steps @ steps.T)
        progress(sum(lengths[: i + 1]) / sum(lengths))
    points = np.concatenate(pieces, axis=1)[:, -plan.draws - 1 :]
    moved = np.diff(points, axis=1).any(axis=2)
    return points[:, 1:], {"acceptance_rate": 1.0 * moved}


SAMPLERS: dict[str, tuple[str, Callable[..., Draws], Plan]] = {
    "nuts": ("NUTS", nuts, Plan(2500, 400, 0.85)),
    "mh": (
        "Metropolis",
        partial(pymc_step, lambda plan: pm.Metropolis(proposal_dist=CauchyProposal, scaling=1.5)),
        Plan(2500, 500),
    ),
    "hmc": (
        "HMC",
        partial(pymc_step, lambda plan: pm.HamiltonianMC(target_accept=plan.target_accept)),
        Plan(2000, 400, 0.9),
    ),
    "textbook": ("Textbook", textbook, Plan(20_000, 3000)),
}
