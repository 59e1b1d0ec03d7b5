"""A PyMC model seen as a function of one flat, unconstrained vector."""

from collections.abc import Callable, Mapping
from functools import cached_property

import arviz as az
import numpy as np
import pymc as pm
import pytensor.tensor as pt
import xarray as xr
from pymc.pytensorf import join_nonshared_inputs
from pytensor.graph import graph_replace, vectorize_graph


class Density:
    """PyMC's log posterior, up to a constant. A discrete parameter is rounded from its entry."""

    def __init__(self, model: pm.Model) -> None:
        self.model, self.initial = model, model.initial_point(0)
        self.discrete = self.flatten({v.name: v.dtype != "float64" for v in model.value_vars}) > 0

    def flatten(self, point: Mapping) -> np.ndarray:
        """One of PyMC's points, a dictionary, as a vector."""
        parts = [np.broadcast_to(point[name], at.shape) for name, at in self.initial.items()]
        return np.concatenate(parts, axis=None, dtype=float)

    def _of_vector(self, outputs: list) -> tuple[list, pt.TensorVariable]:
        outputs, joined = join_nonshared_inputs(self.initial, outputs, self.model.value_vars)
        point = pt.vector(shape=self.discrete.shape)
        rounded = pt.where(self.discrete, point.round(), point) if self.discrete.any() else point
        return graph_replace(outputs, {joined: rounded.astype(joined.dtype)}), point

    def logp_at(self, point: pt.TensorVariable) -> pt.TensorVariable:
        """The log density as a formula, for use in another model."""
        (logp,), vector = self._of_vector([self.model.logp()])
        return graph_replace(logp, {vector: point})

    @cached_property
    def _logp(self) -> Callable:
        point = pt.vector(shape=self.discrete.shape)
        return pm.compile([point], self.logp_at(point), trust_input=True)

    def logp(self, point: np.ndarray) -> float:
        return float(self._logp(np.ascontiguousarray(point, dtype=float)))

    def _for_many(self, variables: list) -> Callable[[np.ndarray], dict[str, np.ndarray]]:
        outputs, point = self._of_vector(self.model.replace_rvs_by_values(variables))
        points = pt.matrix(shape=(None, self.discrete.size))
        outputs = vectorize_graph(outputs, {point: points})
        function = pm.compile([points], outputs, mode="FAST_COMPILE")

        def evaluate(points: np.ndarray) -> dict[str, np.ndarray]:
            found = {}
            values = function(points.reshape(-1, points.shape[-1]))
            for var, value in zip(variables, values, strict=True):
                shape = value.shape[value.ndim - var.ndim :]
                value = np.broadcast_to(value, (points[..., 0].size, *shape))
                found[var.name] = value.reshape(points.shape[:-1] + shape).copy()
            return found

        return evaluate

    @cached_property
    def parameters(self) -> Callable[[np.ndarray], dict[str, np.ndarray]]:
        """The function from an array of points to each parameter's values, on its own scale."""
        return self._for_many(self.model.free_RVs)

    @cached_property
    def _variables(self) -> Callable[[np.ndarray], dict[str, np.ndarray]]:
        return self._for_many(self.model.free_RVs + self.model.deterministics)

    def posterior(self, points: np.ndarray) -> xr.Dataset:
        """Name and back-transform an array of points with axes (chain, draw, parameter)."""
        dims = {name: list(dims) for name, dims in self.model.named_vars_to_dims.items()}
        coords = {dim: list(labels) for dim, labels in self.model.coords.items() if labels}
        return az.dict_to_dataset(self._variables(points), coords=coords, dims=dims)
