"""Marks the exercises. Reading on will spoil them.

Every number is worked out afresh, without the sampler and apart from the worked solutions.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import stats
from scipy.special import gammaln, softmax

import lecture_utils as lu
from lecture_utils.diagnostics import MIN_ESS


@dataclass(frozen=True)
class Mark:
    right: bool | None
    message: str

    def __repr__(self) -> str:
        return self.message


@dataclass
class Choice:
    """An answer in words."""

    words: list[str]
    options: list[str]
    hint: str

    def mark(self, answer: Any) -> Mark:
        given = [str(word).strip().lower() for word in np.ravel(np.array(answer, dtype=object))]
        if given == self.words:
            return Mark(True, "Right.")
        if len(given) != len(self.words) or not set(given) <= set(self.options):
            return Mark(False, f"Not yet. Answer with {len(self.words)} of {self.options}.")
        return Mark(False, f"Wrong. {self.hint}")


@dataclass
class Number:
    """A posterior mean. It may be off by four Monte Carlo errors of a trustworthy run."""

    mean: float
    sd: float
    hint: str
    slips: dict[str, float] = field(default_factory=dict)

    def mark(self, answer: Any) -> Mark:
        if np.size(answer) != 1 or np.asarray(answer).dtype.kind not in "iuf":
            return Mark(False, "Not yet. Give one number; if you have draws, take their mean.")
        value, allowed = np.asarray(answer).item(), 4 * self.sd / np.sqrt(MIN_ESS)
        if abs(value - self.mean) <= allowed:
            return Mark(True, f"Right. The reference value is {self.mean:.3g}.")
        hints = [hint for hint, slip in self.slips.items() if abs(value - slip) <= 2 * allowed]
        return Mark(False, f"Wrong. {hints[0] if hints else self.hint}")


def chance(p: Any, hint: str, opposite: str) -> Number:
    return Number(float(p), np.sqrt(p * (1 - p)), hint, {opposite: 1 - p})


def weighted(values: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    mean = np.sum(weights * values)
    return mean, np.sqrt(np.sum(weights * (values - mean) ** 2))


def new_prior() -> Number:
    slips = {"That is the old posterior: the prior has not reached it.": stats.beta(3, 10).mean()}
    posterior = stats.beta(7, 14)
    return Number(posterior.mean(), posterior.std(), "Add the prior's logarithm.", slips)


def robust(pairs: np.ndarray) -> Number:
    """By importance sampling: weighted independent points from a wide Student t."""
    centre = [*np.median(pairs, axis=0), *np.log(pairs.std(axis=0)), -0.5]
    scales = [*pairs.std(axis=0) / 2.5, 0.4, 0.4, 0.6]
    wide = stats.multivariate_t(centre, np.diag(np.square(scales)), df=8, seed=0)
    points = wide.rvs(200_000)
    mu, log_sigma, z = points[:, :2], points[:, 2:4], points[:, 4]
    z0, z1 = ((pairs[:, None] - mu) / np.exp(log_sigma)).transpose(2, 0, 1)
    misfit = (z0**2 + z1**2 - 2 * np.tanh(z) * z0 * z1) * np.cosh(z) ** 2 / 3
    log_p = (np.log(np.cosh(z)) - log_sigma.sum(axis=1) - 2.5 * np.log1p(misfit)).sum(axis=0)
    log_p -= (mu**2 / 2000 + 0.002 * log_sigma + 0.001 * np.exp(-2 * log_sigma)).sum(axis=1)
    weights = softmax(log_p - 2 * np.log(np.cosh(z)) - wide.logpdf(points))
    slips = {"That is the Normal model's answer.": float(lu.exact.correlation(pairs).mean["r"])}
    return Number(*weighted(np.tanh(z), weights), "Take the log for each person, then add.", slips)


def reliability() -> Number:
    (_, log_sigma, log_ratio), weights, _ = lu.exact.correlation_grid(lu.load_pairs(), (0.03, 5))
    variance = np.exp(2 * (log_sigma[:, None] + log_ratio))
    slips = {"Square the error sd: variances add.": weighted(variance / (variance + 5), weights)[0]}
    hint = "Divide the true variance by true plus error variance, draw by draw."
    return Number(*weighted(variance / (variance + 25), weights), hint, slips)


def sceptic() -> Number:
    flat, doubtful = (lu.exact.correlation(lu.load_pairs(), (0.03, 5), eta=eta) for eta in (1, 4))
    slips = {"That is the flat prior's answer.": float(flat.mean["r"])}
    hint = "pm.Potential takes the logarithm of the prior."
    return Number(float(doubtful.mean["r"]), float(doubtful.sd["r"]), hint, slips)


def more_skilled() -> Number:
    x = lu.load_scientists()
    exact = lu.exact.scientists(x)
    rate4, rate5 = (0.001 + (x[i] - exact.grid) ** 2 / 2 for i in (4, 5))
    p = np.trapezoid(stats.f.sf(rate4 / rate5, 1.002, 1.002) * exact.density, exact.grid)
    return chance(p, "Compare the two within each draw.", "Skill is a high precision.")


def hierarchical() -> Number:
    x = lu.load_scientists().to_numpy()[:, None, None]
    mu, log_b = np.ix_(np.linspace(-20, 35, 1500), np.linspace(-9, 9, 60))
    log_p = stats.t.logpdf(x, 2, mu, np.exp(log_b / 2)).sum(axis=0) - mu**2 / 2000 - log_b**2 / 8
    slips = {"That is the lecture's answer.": float(lu.exact.scientists(x.ravel()).mean["mu"])}
    return Number(*weighted(mu, softmax(log_p)), "Use nu = 2a and a scale of sqrt(b / a).", slips)


def after_change(x: np.ndarray) -> Number:
    exact = lu.exact.changepoint(x)
    number = chance(
        exact.cdf(732), "Reading t is later when t > tau.", "That is the chance of before."
    )
    number.slips["Off by one: reading 732 comes first when tau is 732.5."] = float(exact.cdf(733))
    return number


def variance_change(x: np.ndarray) -> Number:
    k, squares = np.arange(len(x)), np.cumsum(x**2) - x**2
    shape, rate = 1 + np.array([k, len(x) - k]) / 2, 1 + np.array([squares, x @ x - squares]) / 2
    weights = softmax((gammaln(shape) - shape * np.log(rate)).sum(axis=0))
    first, later = np.sqrt(rate) * np.exp(gammaln(shape - 0.5) - gammaln(shape)) @ weights
    square = rate[1] / (shape[1] - 1) @ weights
    slips = {"That is the earlier sd.": first, "That is a variance.": square}
    slips["That is a precision; the sd is lam ** -0.5."] = shape[1] / rate[1] @ weights
    return Number(later, np.sqrt(square - later**2), "NUTS cannot climb stairs.", slips)


def two_changes(x: np.ndarray) -> Number:
    totals, (k1, k2) = np.append(0, x.cumsum()), np.ix_(np.arange(10, 50), np.arange(50, 90))
    log_p = sum(
        (totals[b] - totals[a]) ** 2 / (b - a + 0.001) - np.log(b - a + 0.001)
        for a, b in pairwise(np.broadcast_arrays(0, k1, k2, len(x)))
    )
    mean, sd = weighted(k2 - k1, softmax(log_p / 2))
    return Number(mean, np.sqrt(sd**2 + 1 / 6), "You need three levels, and no gradient.")


YES_NO = ["yes", "no"]
EXERCISES: dict[str, Callable[..., Choice | Number]] = {
    "0.1": lambda: Choice(["high"], ["low", "middling", "high"], "What is a for a tiny step?"),
    "0.2": lambda: chance(
        stats.beta(3, 10).sf(0.3), "Count draws, repeats included.", "That is the chance of below."
    ),
    "0.3": new_prior,
    "1.1": lambda: Choice(["no"], YES_NO, "How much of the posterior lies above zero?"),
    "1.2": lambda: chance(
        lu.exact.correlation(lu.load_pairs()).cdf(-0.8),
        "Find the share of the draws beyond -0.8.",
        "Stronger means closer to -1.",
    ),
    "1.3": robust,
    "2.1": lambda: Choice(["wider"], ["wider", "narrower"], "Does noise add information?"),
    "2.2": reliability,
    "2.3": sceptic,
    "3.1": lambda: Choice(["no"], YES_NO, "How much weight does scientist 1 have?"),
    "3.2": more_skilled,
    "3.3": hierarchical,
    "4.1": lambda: Number(731, 0, "Time counts from 1. Is 732 <= 731.6?"),
    "4.2": after_change,
    "4.3": variance_change,
    "4.4": two_changes,
    "5.1": lambda: Choice(
        ["large", "peaks", "small", "warm-up"],
        ["small", "large", "peaks", "warm-up"],
        "Flat stretches are rejections. Which steps get rejected?",
    ),
}


def check(exercise: str, answer: Any, *data: np.ndarray) -> Mark:
    """Say whether an answer is right, with a hint if it is not."""
    if answer is None:
        return Mark(None, "Not answered yet.")
    return EXERCISES[exercise](*data).mark(answer)
