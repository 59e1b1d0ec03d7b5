"""A PyMC model seen as a function of one flat, unconstrained vector."""

from collections.abc import Callable, Mapping

import arviz as az
import numpy as np
import pymc as pm
import pytensor.tensor as pt
import xarray as xr
from pymc.model.transform_values import unconstrain_values
from pytensor.graph import graph_replace
from pytensor.xtensor.type import XTensorVariable, as_xtensor


class Density:
    """PyMC's log posterior, up to a constant. A discrete parameter is rounded from its entry."""

    def __init__(self, model: pm.Model) -> None:
        self.model, self.initial = model, model.initial_point(0)
        whole = {var.name: var in model.discrete_value_vars for var in model.value_vars}
        self.discrete = self.flatten(whole) > 0
        logp = model.logp()
        self._logp = self._compile(pt.where(pt.isnan(logp), -np.inf, logp))

    def _compile(self, outputs: pt.TensorVariable | list) -> Callable:
        point, parts = pt.dvector(), {}
        rest = pt.where(self.discrete, point.round(), point) if self.discrete.any() else point
        for var in self.model.value_vars:
            at = self.initial[var.name]
            part, rest = rest[: at.size].reshape(at.shape).astype(var.dtype), rest[at.size :]
            from_pymc_dims = isinstance(var, XTensorVariable)
            parts[var] = as_xtensor(part, dims=var.dims) if from_pymc_dims else part
        return pm.compile([point], graph_replace(outputs, parts, strict=False), trust_input=True)

    def logp(self, point: np.ndarray) -> float:
        return float(self._logp(np.ascontiguousarray(point, dtype=float)))

    def flatten(self, point: Mapping) -> np.ndarray:
        """One of PyMC's points, a dictionary, as a vector."""
        parts = [np.broadcast_to(point[name], at.shape) for name, at in self.initial.items()]
        return np.concatenate(parts, axis=None, dtype=float)

    def points(self, posterior: xr.Dataset) -> np.ndarray:
        """The draws as an array with the axes (chain, draw, parameter)."""
        uncompiled = {"mode": "FAST_COMPILE"}  # It passes xarray's arrays, which Numba refuses.
        values = unconstrain_values(posterior, model=self.model, compile_kwargs=uncompiled)
        parts = [values[name].to_numpy() for name in self.initial]
        return np.dstack([part.reshape(*part.shape[:2], -1) for part in parts]).astype(float)

    def posterior(self, points: np.ndarray) -> xr.Dataset:
        """The reverse of `points`, with the model's labels and deterministics.

        PyMC's constrain_values fails if a vector's bounds are parameters, and on pymc.dims.
        """
        model = self.model
        variables = model.free_RVs + model.deterministics
        evaluate = self._compile(model.replace_rvs_by_values(variables))
        columns = zip(*map(evaluate, np.concatenate(points)), strict=True)
        draws = {}
        for var, column in zip(variables, map(np.array, columns), strict=True):
            draws[var.name] = column.reshape(points.shape[:2] + column.shape[1:])
        coords = {dim: list(labels) for dim, labels in model.coords.items() if labels}
        dims = {name: list(dims) for name, dims in model.named_vars_to_dims.items()}
        return az.dict_to_dataset(draws, coords=coords, dims=dims)
