"""Fit many rows through a few weighted ones, where the model cannot tell the difference."""

from collections.abc import Callable

import numpy as np
import pymc as pm

FEW = 500  # rows that need no help
BINS = 50  # to each unit of a scaled reading near the centre; they widen further out


def stand_ins(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For pairs, four with the same means and covariance; for readings, narrow bins' means."""
    if x.ndim == 2:
        arms = np.sqrt(2) * np.linalg.cholesky(np.cov(x.T, bias=True)).T
        return x.mean(axis=0) + np.vstack([arms, -arms]), np.full(4, len(x) / 4)
    places = np.round(BINS * np.arcsinh(x))
    _, bins, counts = np.unique(places, return_inverse=True, return_counts=True)
    return np.bincount(bins, x) / counts, 1.0 * counts


def _weighted(build: Callable[[np.ndarray], pm.Model], x: np.ndarray) -> pm.Model:
    rows, counts = stand_ins(x)
    with build(rows) as model:
        for var in model.observed_RVs:
            pm.Potential(f"more {var.name}", ((counts - 1) * pm.logp(var, var).T).sum())
    return model


def condensed(build: Callable[[np.ndarray], pm.Model], x: np.ndarray) -> pm.Model:
    """`build(x)`, or a quicker model if the two have the same density on a sample of the rows."""
    if len(x) <= FEW:
        return build(x)
    sample, rng = x[:: len(x) // FEW], np.random.default_rng(0)
    whole, short = build(sample), _weighted(build, sample)
    start = whole.initial_point(0)
    if sum(value.size for value in start.values()) >= FEW:  # a parameter for each row
        return build(x)
    points = [
        {k: rng.normal(at, 0.5, at.shape).astype(at.dtype) for k, at in start.items()}
        for _ in range(3)
    ]
    one, other = (model.compile_logp(mode="FAST_COMPILE") for model in (whole, short))
    same = all(np.isclose(one(point), other(point), rtol=2e-5) for point in points)
    return _weighted(build, x) if same else build(x)
