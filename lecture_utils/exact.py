"""The four posteriors by numerical integration, without sampling.

Each mean has a Normal(0, prior_sd) prior, and each precision a Gamma(shape, rate) prior.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike
from scipy.integrate import cumulative_trapezoid
from scipy.interpolate import CubicSpline
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

PRIOR_SD = np.sqrt(1000)
SHAPE = RATE = 0.001
LECTURE = "exact, for the\nlecture's model"


@dataclass(frozen=True, repr=False)
class Exact:
    """The density of the parameter `name` on a grid, and each parameter's mean and sd."""

    name: str
    grid: np.ndarray
    density: np.ndarray
    mean: dict[str, np.ndarray] = field(default_factory=dict)
    sd: dict[str, np.ndarray] = field(default_factory=dict)
    label: str = "exact"  # says for which model, since the reader may have edited theirs

    @classmethod
    def from_grid(
        cls, name: str, grid: np.ndarray, heights: np.ndarray, label: str = "exact", **others: tuple
    ) -> "Exact":
        """Normalise `heights`. Other parameters come as (mean, mean square)."""
        density = heights / np.trapezoid(heights, grid)
        mean = np.trapezoid(grid * density, grid)
        exact = cls(name, grid, density, {name: mean}, label=label)
        exact.sd[name] = np.sqrt(np.trapezoid((grid - mean) ** 2 * density, grid))
        for other, (mean, square) in others.items():
            exact.mean[other], exact.sd[other] = mean, np.sqrt(np.maximum(square - mean**2, 0))
        return exact

    def cdf(self, at: ArrayLike) -> np.ndarray:
        areas = cumulative_trapezoid(self.density, self.grid, initial=0)
        return np.interp(np.asarray(at), self.grid, areas)

    def quantile(self, share: ArrayLike) -> np.ndarray:
        areas = cumulative_trapezoid(self.density, self.grid, initial=0)
        return np.interp(np.asarray(share), areas, self.grid)

    @property
    def stepped(self) -> bool:
        """Whether the density is a staircase, for which the grid gives each edge twice."""
        return bool(self.grid[1] == self.grid[2])

    @property
    def interval(self) -> np.ndarray:
        """The 95% equal-tailed interval."""
        return self.quantile([0.025, 0.975])

    def __repr__(self) -> str:
        low, high = self.interval
        return f"Exact {self.name}: {self.mean[self.name]:.4g}, 95% in [{low:.4g}, {high:.4g}]"


def _zoom(
    log_density: Callable, bounds: list, sizes: tuple, guess: list
) -> tuple[list[np.ndarray], np.ndarray]:
    """Move a box until it just holds all the mass; return its axes and each point's weight."""
    # A coarse grid can miss a narrow peak, so the box always keeps the peak in it.
    peak = minimize(lambda point: -log_density(*point), guess, method="Nelder-Mead").x
    for _ in range(40):
        axes = [np.linspace(a, b, size) for (a, b), size in zip(bounds, sizes, strict=True)]
        values = log_density(*np.ix_(*axes))
        bounds, settled = [], True
        for axis, held, at in zip(axes, np.nonzero(values > values.max() - 18), peak, strict=True):
            first, last, step = held.min(), held.max(), axis[1] - axis[0]
            below = len(axis) / 3 if first == 0 else 2
            above = len(axis) / 3 if last == len(axis) - 1 else 2
            bounds.append((min(axis[first], at) - below * step, max(axis[last], at) + above * step))
            settled &= below == above == 2 and np.ptp(bounds[-1]) > 0.7 * np.ptp(axis)
        if settled:
            break
    return axes, softmax(values)


def correlation_grid(
    pairs: ArrayLike, error_sd: ArrayLike = (0, 0)
) -> tuple[list[np.ndarray], np.ndarray, tuple]:
    """Weights over (artanh r, log sigma[0], log sigma[1] / sigma[0]), and the moments of mu."""
    data = np.asarray(pairs, dtype=float)
    n = len(data)
    (x, y), ((xx, xy), (_, yy)) = data.mean(axis=0), np.cov(data.T, bias=True)
    e0, e1 = np.asarray(error_sd, dtype=float) ** 2
    v = PRIOR_SD**2

    def covariance(z: np.ndarray, log_sigma: np.ndarray, log_ratio: np.ndarray) -> tuple:
        s0, s1 = np.exp(2 * log_sigma), np.exp(2 * (log_sigma + log_ratio))
        det = s0 * s1 / np.cosh(z) ** 2 + s0 * e1 + s1 * e0 + e0 * e1
        a, b, d = s0 + e0, np.tanh(z) * np.sqrt(s0 * s1), s1 + e1
        # With mu integrated out, the average has covariance [[a, b], [b, d]] / n + v I.
        wide = a / n + v, b / n, d / n + v, det / n**2 + v * (a + d) / n + v**2
        return (s0, s1), (a, b, d, det), wide

    def log_density(z: np.ndarray, *scales: np.ndarray) -> np.ndarray:
        variances, (a, b, d, det), (wa, wb, wd, wide_det) = covariance(z, *scales)
        prior = sum(-SHAPE * np.log(s) - RATE / s for s in variances) - 2 * np.log(np.cosh(z))
        scatter = (n - 1) * np.log(det) + n * (d * xx - 2 * b * xy + a * yy) / det
        average = np.log(wide_det) + (wd * x * x - 2 * wb * x * y + wa * y * y) / wide_det
        return prior - (scatter + average) / 2

    low, high = np.log(0.003 / np.sqrt(n)), np.log(max(x * x + xx, y * y + yy, 1)) / 2 + 4
    box = [(-12, 12), (low, high), (low - high, high - low)]
    guess = [np.arctanh(xy / np.sqrt(xx * yy)), np.log(xx) / 2, np.log(yy / xx) / 2]
    axes, weights = _zoom(log_density, box, (80, 40, 56), guess)
    _, (a, _, d, det), (wa, wb, wd, wide_det) = covariance(*np.ix_(*axes))
    mean = v * np.array([wd * x - wb * y, wa * y - wb * x]) / wide_det
    variance = v * (det / n**2 + v * np.array(np.broadcast_arrays(a, d, det)[:2]) / n) / wide_det
    return (
        axes,
        weights,
        tuple(np.tensordot(each, weights, 3) for each in (mean, mean**2 + variance)),
    )


def correlation(pairs: ArrayLike, error_sd: ArrayLike = (0, 0), *, eta: float = 1) -> Exact:
    """Examples 1 and 2.

    `eta` replaces the uniform prior on r with one proportional to (1 - r^2)^(eta - 1), and gives
    r alone.
    """
    (z, log_sigma, log_ratio), weights, mu = correlation_grid(pairs, error_sd)
    fine = np.linspace(z[0], z[-1], 2000)
    log_heights = CubicSpline(z, np.log(weights.sum(axis=(1, 2)) + 1e-300))(fine)
    heights = np.exp(log_heights) * np.cosh(fine) ** (4 - 2 * eta)
    sigma = np.exp(np.broadcast_arrays(log_sigma[:, None], log_sigma[:, None] + log_ratio))
    moments = tuple(np.tensordot(sigma**power, weights.sum(axis=0), 2) for power in (1, 2))
    others = {"mu": mu, "sigma": moments} if eta == 1 else {}
    label = LECTURE if eta == 1 else f"{LECTURE}\nwith eta = {eta:g}"
    return Exact.from_grid("r", np.tanh(fine), heights, label, **others)


def scientists(
    readings: ArrayLike, shape: float = SHAPE, rate: float = RATE, counts: ArrayLike = 1
) -> Exact:
    """Example 3. The moments of `lam` are given for up to 200 readings."""
    x, counts = np.asarray(readings, dtype=float), np.broadcast_to(counts, np.shape(readings))
    label = (
        LECTURE if (shape, rate) == (SHAPE, RATE) else f"exact, for\nGamma({shape:g}, {rate:.3g})"
    )

    def log_density(grid: np.ndarray) -> np.ndarray:
        blocks = np.array_split(grid, 1 + len(grid) * len(x) // 10**6)
        misfit = [np.log(rate + (block[:, None] - x) ** 2 / 2) @ counts for block in blocks]
        return -(shape + 0.5) * np.concatenate(misfit) - (grid / PRIOR_SD) ** 2 / 2

    # Any reading can raise a spike, so the grid starts dense near them, then follows the mass.
    anchors = np.append(np.quantile(x, np.linspace(0, 1, np.clip(4000 // len(x), 3, len(x)))), 0)
    reach = np.arcsinh(8 * PRIOR_SD / np.sqrt(rate))
    grid = np.unique(anchors[:, None] + np.sqrt(rate) * np.sinh(np.linspace(-reach, reach, 151)))
    values = log_density(grid)
    for _ in range(3):
        flatter = Exact.from_grid("mu", grid, softmax(values / 3))
        extra = flatter.quantile(np.linspace(1e-4, 1 - 1e-4, 300))
        grid, order = np.unique(np.append(grid, extra), return_index=True)
        values = np.append(values, log_density(extra))[order]
    exact = Exact.from_grid("mu", grid, softmax(values), label)
    if len(x) > 200:
        return exact
    scale = 1 / (rate + (x[:, None] - grid) ** 2 / 2)
    powers = (shape + 0.5) * scale, (shape + 0.5) * (shape + 1.5) * scale**2
    lam = tuple(np.trapezoid(power * exact.density, grid) for power in powers)
    return Exact.from_grid("mu", grid, exact.density, label, lam=lam)


def changepoint(series: ArrayLike, prior_sd: float = PRIOR_SD) -> Exact:
    """Example 4. tau in (k, k + 1) puts k readings first, for k = 0 to n - 1."""
    x = np.asarray(series, dtype=float)
    n, k, centred = len(x), np.arange(len(x)), x - x.mean()
    counts = np.array([k, n - k])
    offsets = np.outer([1, -1], centred.cumsum() - centred) / np.maximum(counts, 1)
    within, means = centred @ centred - (counts * offsets**2).sum(axis=0), offsets + x.mean()

    def by_split(log_sigma: float) -> tuple[np.ndarray, np.ndarray]:
        lam = np.exp(-2 * log_sigma)
        pull = 1 / (1 + prior_sd**2 * lam * counts)  # how far the prior draws each mean to 0
        segments = (np.log(pull) - lam * counts * pull * means**2).sum(axis=0) / 2
        return segments + (n / 2 + SHAPE) * np.log(lam) - lam * (within / 2 + RATE), pull

    log_density = np.vectorize(lambda log_sigma: logsumexp(by_split(log_sigma)[0]), otypes=[float])
    guess = np.log((max(within.min(), 0) + 2 * RATE) / n) / 2
    (axis,), weights = _zoom(log_density, [guess + np.array([-6, 6]) / np.sqrt(n)], (24,), [guess])
    split, mu = np.zeros(n), np.zeros((2, 2))
    for log_sigma, weight in zip(axis, weights, strict=True):
        values, pull = by_split(log_sigma)
        share, mean = weight * softmax(values), (1 - pull) * means
        split += share
        mu += mean @ share, (mean**2 + prior_sd**2 * pull) @ share
    sigma = np.exp(axis) @ weights, np.exp(2 * axis) @ weights
    edges = np.repeat(np.arange(n + 1.0), 2)[1:-1]
    exact = Exact.from_grid("tau", edges, np.repeat(split, 2), LECTURE, mu=tuple(mu), sigma=sigma)
    exact.sd["tau"] = np.sqrt(split @ (k + 0.5 - exact.mean["tau"]) ** 2 + 1 / 12)
    return exact


def probability_of_change(series: ArrayLike) -> float:
    """One change in the mean against none, at even prior odds.

    A vague prior on the jump would favour "none" whatever the data, so the jump gets Zellner's
    prior with the weight of one reading, for which the Bayes factor has a closed form.
    """
    x = np.asarray(series, dtype=float)
    n, k, centred = len(x), np.arange(1.0, len(x)), x - x.mean()
    explained = centred.cumsum()[:-1] ** 2 * n / (k * (n - k)) / (centred @ centred)
    log_factors = (n - 2) / 2 * np.log1p(n) - (n - 1) / 2 * np.log1p(n * (1 - explained))
    return float(softmax([logsumexp(log_factors) - np.log(n - 1), 0])[0])
