"""pm.sample with the sampler chosen by name, a repeat if need be, and the verdict."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np
import pymc as pm
import pytensor
import xarray as xr
from pytensor.gradient import NullTypeGradError

from lecture_utils.diagnostics import Health, verdict
from lecture_utils.diagnostics.results import samplers
from lecture_utils.sampling import textbook

CHAINS, MAX_RUNS = 4, 4
MAX_ACCEPT = 0.99  # Smaller steps still can silence a funnel's divergences, yet miss its neck.
# A run must pass with a margin, so that a lucky estimate does not end the repeats.
WANTED_RHAT, WANTED_ESS, HOPELESS_RHAT = 1.008, 600, 1.2


@dataclass(frozen=True)
class Plan:
    """The size of a run. Only the samplers that follow a gradient use `target_accept`."""

    draws: int
    tune: int
    target_accept: float = 0.9


SAMPLERS = {
    "nuts": Plan(2500, 500),
    "mh": Plan(5000, 1000),
    "hmc": Plan(2000, 1000),
    "textbook": Plan(20_000, 8000),
}
LABELS = {"nuts": "NUTS", "hmc": "HMC", "mh": "Metropolis", "textbook": "Textbook Metropolis"}


# With fast maths, code fresh from the compiler and code from the cache would round differently.
@pytensor.config.change_flags(numba__fastmath=False)
def sample(
    model: pm.Model,
    sampler: str = "nuts",
    seed: int | None = None,
    *,
    draws: int | None = None,
    tune: int | None = None,
    target_accept: float | None = None,
    quiet: bool = False,
) -> xr.DataTree:
    """Draw four chains, print a verdict, and return what pm.sample would.

    `sampler` is "nuts", "mh", "hmc" or "textbook". A run that diverges is repeated with smaller
    steps, and one that mixes slowly with more draws. Give `draws` to get one run of that length.
    """
    if not isinstance(sampler, str) or sampler not in SAMPLERS:
        choices = ", ".join(f'"{name}"' for name in SAMPLERS)
        raise ValueError(f"The sampler must be one of {choices}, not {sampler!r}.")
    given: dict = {"draws": draws, "tune": tune, "target_accept": target_accept}
    plan = replace(
        SAMPLERS[sampler], **{k: value for k, value in given.items() if value is not None}
    )
    if plan.draws < 4 or plan.tune < 1 or not 0 < plan.target_accept < 1:
        raise ValueError(f"Need draws >= 4, tune >= 1 and 0 < target_accept < 1; got {plan}.")
    if not model.free_RVs:
        raise ValueError("The model has no parameter to sample.")
    if sampler != "nuts":  # NUTS looks for a possible start. The others would sit at this one.
        model.check_start_vals(model.initial_point(0))
    rng = np.random.default_rng(seed)
    for runs in range(1, MAX_RUNS + 1):
        with _stop_at_an_interrupt():
            idata = _run(model, sampler, plan, rng, quiet)
        health = verdict(idata, model)
        better = _better_plan(plan, health)
        hopeless = health.peaks or (runs > 1 and not health.rhat < HOPELESS_RHAT)
        if draws is not None or better == plan or hopeless or runs == MAX_RUNS:
            break
        if not quiet:
            remedy = "smaller steps" if health.divergences else "twice the draws"
            print(f"Run {runs} fell short, so it is repeated with {remedy}.")
        plan = better
    seconds = idata.posterior.attrs["sampling_time"]
    idata.attrs |= {"sampler": sampler, "seconds": seconds, "runs": runs, "verdict": str(health)}
    idata.attrs["missed_peak"] = int(health.peaks)  # for a later verdict without the model
    if not quiet:
        ran = ["textbook"] if sampler == "textbook" else samplers(idata)
        label = " and ".join(LABELS[name] for name in ran) or "PyMC's choice of sampler"
        print(f"{label}, {CHAINS} x {plan.draws:,} draws in {seconds:.1f} s.\n{health}")
    return idata


def _run(
    model: pm.Model, sampler: str, plan: Plan, rng: np.random.Generator, quiet: bool
) -> xr.DataTree:
    if sampler == "textbook":
        return textbook.sample(model, plan.draws, plan.tune, CHAINS, rng)
    options: dict = {"tune": plan.tune, "chains": CHAINS, "random_seed": rng, "quiet": quiet}
    if sampler == "mh":
        options["step"] = pm.Metropolis(model=model, blocked=True)
    elif sampler == "hmc" and all(_has_gradient(model)):  # PyMC cannot mix it with Metropolis.
        options["step"] = pm.HamiltonianMC(model=model, target_accept=plan.target_accept)
    elif any(_has_gradient(model)):  # PyMC gives NUTS what it can, and Metropolis the rest.
        options["target_accept"] = plan.target_accept
    return pm.sample(plan.draws, model=model, compute_convergence_checks=False, **options)


def _has_gradient(model: pm.Model) -> Iterator[bool]:
    logp = model.logp()
    for var in model.value_vars:
        try:
            pytensor.grad(logp, var, disconnected_inputs="ignore")
            yield var in model.continuous_value_vars
        except (NotImplementedError, NullTypeGradError):
            yield False


def _better_plan(plan: Plan, health: Health) -> Plan:
    if health.divergences and plan.target_accept >= MAX_ACCEPT:
        return plan
    if health.divergences:
        target = min(1 - (1 - plan.target_accept) / 4, MAX_ACCEPT)
        return replace(plan, target_accept=target, tune=2 * plan.tune)
    if not (health.rhat <= WANTED_RHAT and min(health.ess, health.tail_ess) >= WANTED_ESS):
        return replace(plan, draws=2 * plan.draws, tune=2 * plan.tune)
    return plan


class _Stop(BaseException):
    """pm.sample catches a KeyboardInterrupt and returns part of a run. It lets this through."""


@contextmanager
def _stop_at_an_interrupt() -> Iterator[None]:
    def stop(*_: object) -> None:
        raise _Stop

    if threading.current_thread() is not threading.main_thread():  # No interrupt arrives here.
        yield
        return
    usual = signal.signal(signal.SIGINT, stop)
    try:
        yield
    except _Stop:
        raise KeyboardInterrupt from None
    finally:
        signal.signal(signal.SIGINT, usual)
