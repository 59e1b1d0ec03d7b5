"""A continuous PyMC model as a compiled log density on one flat, unconstrained vector."""

import gc
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache
from math import prod

import numpy as np
import nutpie
import pymc as pm
import pytensor
import pytensor.tensor as pt
import xarray as xr
from pytensor.graph import vectorize_graph
from scipy import optimize

from lecture_utils.progress import Progress
from lecture_utils.template import Template, separate


@contextmanager
def compiling() -> Iterator[None]:
    """Compile without fast maths, under which fresh and cached code round differently."""
    with warnings.catch_warnings(), pytensor.config.change_flags(numba__fastmath=False):
        # PyTensor remarks when it keeps a long formula as several loops. No value changes.
        warnings.filterwarnings("ignore", "Loop fusion failed")
        gc.disable()  # Numba makes millions of objects; sweeping them only adds to the wait.
        try:
            yield
        finally:
            gc.enable()


class Compiled:
    """All that is compiled for one template."""

    def __init__(self, template: Template, ranks: tuple[int, ...]) -> None:
        discard_damaged_cache()
        self.template, self.ranks, self.size = template, ranks, sum(map(prod, template.shapes))
        with pm.Model(model=None) as flat:
            inputs = self.placeholders()
            pm.Potential("logp", template.build(pm.Flat("x", shape=self.size), inputs)[0])
        with Progress("Compiling the model"), compiling():
            self.nutpie = nutpie.compile_pymc_model(flat)
        self.function = self.nutpie.logp_func.vm.jit_fn
        self.order = [inputs.index(var) for var in self.nutpie.logp_func.get_shared()]

        point, points = pt.vector(shape=(self.size,)), pt.matrix(shape=(None, self.size))
        inputs = [var.type() for var in inputs]
        named = vectorize_graph(template.build(point, inputs)[1:], {point: points})
        self.constrain = pytensor.function(
            [points, *inputs], named, mode="FAST_COMPILE", on_unused_input="ignore"
        )

    def placeholders(self) -> list[pt.TensorVariable]:
        """Add the template's inputs to the current model, to be filled in for each fit."""
        return [pm.Data(f"input{i}", np.ones((3,) * rank)) for i, rank in enumerate(self.ranks)]


compile_template = lru_cache(maxsize=32)(Compiled)


class Density:
    """The log posterior of a continuous model, up to a constant, on PyMC's unconstrained scale."""

    def __init__(self, model: pm.Model) -> None:
        if model.discrete_value_vars or not model.value_vars:
            found = ", ".join(var.name for var in model.discrete_value_vars) or "no parameter"
            raise ValueError(
                f"These samplers need continuous parameters, but the model has {found}. "
                "Sum discrete ones out, as notebook 04 does, or call pm.sample."
            )
        guess = model.initial_point(0)
        values = [guess[var.name] for var in model.value_vars]
        template, self.inputs = separate(model, tuple(value.shape for value in values))
        self.inputs = [np.array(each, order="C") for each in self.inputs]
        for each in self.inputs:
            each.flags.writeable = False  # as nutpie passes them, or Numba would compile twice
        self.model, self.guess = model, np.concatenate([value.ravel() for value in values])
        self.compiled = compile_template(template, tuple(each.ndim for each in self.inputs))
        self._arguments = [self.inputs[i] for i in self.compiled.order]
        if not np.isfinite(self.logp(self.guess)):
            raise ValueError(
                "The model's log density is not finite at its initial values. "
                "Look for a missing value in the data or an impossible prior; model.debug() helps."
            )

    def logp(self, point: np.ndarray) -> float:
        return float(self.compiled.function(point, *self._arguments)[0])

    def _cost(self, point: np.ndarray) -> tuple[float, np.ndarray]:
        logp, gradient = self.compiled.function(point, *self._arguments)
        return (-float(logp), -gradient) if np.isfinite(logp) else (np.inf, np.zeros_like(point))

    @cached_property
    def peak(self) -> tuple[np.ndarray, np.ndarray]:
        """The mode, and a matrix that turns standard Normal steps into steps that suit it.

        A funnel has no mode, and gets the model's initial values and unit steps.
        """
        identity = np.eye(self.guess.size)
        with np.errstate(all="ignore"):
            mode = optimize.minimize(
                self._cost, self.guess, jac=True, method="L-BFGS-B", tol=1e-13
            ).x
            slopes = [self._cost(mode + h)[1] - self._cost(mode - h)[1] for h in 1e-5 * identity]
        hessian = np.array(slopes) / 2e-5
        # A jump in the density, as at a changepoint, inflates only one of each mirrored pair.
        hessian = np.where(abs(hessian) < abs(hessian.T), hessian, hessian.T)
        if np.isfinite(hessian).all() and np.linalg.eigvalsh(hessian).min() > 0:
            steps = np.linalg.inv(np.linalg.cholesky(hessian)).T
            if np.linalg.norm(self._cost(mode)[1] @ steps) < 0.5:
                return mode, steps
        return self.guess, identity

    def start(self, rng: np.random.Generator) -> np.ndarray:
        """A dispersed start: out from the peak, in a random direction, past the typical draws."""
        centre, steps = self.peak
        direction = rng.standard_normal(centre.size)
        floor = self.logp(centre) - centre.size / 2 - rng.uniform(2, 4) * np.sqrt(centre.size)
        offset = 0.01 * steps @ direction / np.linalg.norm(direction)
        for _ in range(50):
            if not self.logp(centre + 1.2 * offset) > floor:
                break
            offset *= 1.2
        return centre + offset

    def posterior(self, points: np.ndarray) -> xr.Dataset:
        """Name and back-transform an array of points with axes (chain, draw, parameter)."""
        model, (chains, draws, size) = self.model, points.shape
        values = self.compiled.constrain(points.reshape(-1, size), *self.inputs)
        posterior = xr.Dataset(coords={"chain": range(chains), "draw": range(draws)})
        for var, value in zip(model.free_RVs + model.deterministics, values, strict=True):
            shape = value.shape[value.ndim - var.ndim :]
            given = model.named_vars_to_dims.get(var.name, [None] * var.ndim)
            dims = [dim or f"{var.name}_dim_{i}" for i, dim in enumerate(given)]
            value = np.broadcast_to(value, (chains * draws, *shape)).reshape(chains, draws, *shape)
            posterior[var.name] = (["chain", "draw", *dims], value.copy())
        labels = {dim: list(at) for dim, at in model.coords.items() if at and dim in posterior.dims}
        return posterior.assign_coords(labels)


def discard_damaged_cache() -> None:
    """Delete the compile-cache files that are not whole pickles, so that Numba makes them again."""
    for path in (pytensor.config.base_compiledir / "numba").glob("*.nb[ic]"):
        with path.open("rb") as file:
            first = file.read(1)
            file.seek(-len(first), 2)
            whole = first + file.read() == b"\x80."
        if not whole:
            path.unlink(missing_ok=True)
