"""Metropolis steps and Hamiltonian paths on example 1's posterior of r and sigma[0]."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.interpolate import RectBivariateSpline
from scipy.optimize import approx_fprime

from lecture_utils import exact
from lecture_utils.sampling.loop import metropolis

STEPS = 2000
START = np.array([-0.1, 0.35])
SHAPE = np.array([1, 0.5])  # r is about twice as uncertain as sigma[0]


@dataclass(frozen=True)
class Step:
    current: np.ndarray
    proposed: np.ndarray
    log_a: float
    u: float

    @property
    def accepted(self) -> bool:
        return self.u < np.exp(min(self.log_a, 0))


class Surface:
    """The posterior with the other three parameters integrated out, so that it fits a page."""

    def __init__(self, pairs: pd.DataFrame) -> None:
        (z, log_sigma, _), weights, _ = exact.correlation_grid(pairs)
        self.spline = RectBivariateSpline(z, log_sigma, np.log(weights.sum(axis=2) + 1e-300))

    def log_posterior(self, point: np.ndarray | tuple) -> float:
        r, sigma = point
        if abs(r) >= 1 or sigma <= 0:
            return -np.inf
        return float(self.spline.ev(np.arctanh(r), np.log(sigma)) - np.log((1 - r * r) * sigma))

    def walk(self, width: float, seed: int | None) -> list[Step]:
        rng, steps = np.random.default_rng(seed), []

        def propose(point: np.ndarray) -> np.ndarray:
            return rng.normal(point, width * SHAPE)

        def watch(*step: Any) -> None:
            steps.append(Step(*step))

        metropolis(self.log_posterior, START, propose, STEPS, rng, watch=watch)
        return steps

    def roll(self, start: tuple, push: tuple, leaps: int) -> np.ndarray:
        """Leapfrog steps after one push: the slope bends the momentum, which moves the point."""
        momentum, path, size = np.array(push), [np.array(start)], 0.025 * SHAPE
        for leap in range(leaps):
            slope = approx_fprime(path[-1], self.log_posterior)
            momentum += size * slope * (1 if leap else 0.5)
            if self.log_posterior(point := path[-1] + size * momentum) == -np.inf:
                break
            path.append(point)
        return np.array(path)
