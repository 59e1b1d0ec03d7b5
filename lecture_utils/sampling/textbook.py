"""The lecture's loop on any PyMC model, with a warm-up that shapes its proposal."""

from time import perf_counter

import arviz as az
import numpy as np
import pymc as pm
import xarray as xr

from lecture_utils.density import Density
from lecture_utils.sampling.loop import metropolis

BEST_STEP = 2.38  # in sds of a Normal posterior (Roberts, Gelman & Gilks, 1997)
ROUNDS, GROWTH = 60, 1.07  # of the warm-up; each round is that much longer than the last


def sample(
    model: pm.Model, draws: int, tune: int, chains: int, rng: np.random.Generator
) -> xr.DataTree:
    """After each round of warm-up, the proposal moves halfway to the shape of its draws."""
    density = Density(model)
    start = density.flatten(density.initial)
    began, covariance = perf_counter(), np.eye(start.size)
    least = np.diag(density.discrete / start.size)  # A whole number must be offered its neighbours.

    def walk(start: np.ndarray, steps: int) -> np.ndarray:
        jumps = iter(rng.multivariate_normal(0 * start, covariance + least, steps, method="eigh"))
        return metropolis(density.logp, start, lambda point: point + next(jumps), steps, rng)

    ends, shares = np.tile(start, (chains, 1)), GROWTH ** np.arange(ROUNDS)
    for share in shares / shares.sum():
        points = np.array([walk(end, 2 + int(share * tune)) for end in ends])
        shape = np.mean([np.atleast_2d(np.cov(chain.T)) for chain in points], axis=0)
        doubt = 1 / (1 + points[..., 0].size / start.size**2)  # Few draws tell no correlations.
        shape = (1 - doubt) * shape + doubt * np.diag(np.diag(shape))
        covariance = (covariance + BEST_STEP**2 / start.size * shape) / 2
        ends = points[:, -1]
    points = np.array([walk(end, draws) for end in ends])
    seconds = perf_counter() - began

    accepted = np.diff(points, axis=1, prepend=ends[:, None]).any(axis=2)
    idata = pm.to_inference_data(prior={}, model=model)  # for the model's data
    idata = idata.drop_nodes(["prior", "prior_predictive"], errors="ignore")
    idata["posterior"] = density.posterior(points).assign_attrs(sampling_time=seconds)
    idata["sample_stats"] = az.dict_to_dataset({"accepted": accepted})
    return idata
