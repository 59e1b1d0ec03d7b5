"""Marks the exercises. Reading on will spoil them.

A question about the draws is marked on the student's own draws, so it needs no allowance for
chance. Every other number is worked out afresh, without a sampler.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import arviz as az
import numpy as np
from scipy import stats
from scipy.special import gammaln, softmax

import lecture_utils as lu
from lecture_utils.diagnostics import MAX_GAP, MIN_ESS

ROUNDING = 0.0051  # An answer may be given to two decimals.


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
    """The right value, how far off an answer may be, and the values that known slips give."""

    value: float
    allowed: float
    hint: str
    slips: dict[str, Any] = field(default_factory=dict)

    def mark(self, answer: Any) -> Mark:
        if np.size(answer) != 1 or np.asarray(answer).dtype.kind not in "iuf":
            return Mark(False, "Not yet. Give one number; if you have draws, take their mean.")
        given = np.asarray(answer).item()
        off = {hint: abs(given - float(slip)) for hint, slip in self.slips.items()}
        nearest, error = min(off, key=off.__getitem__, default=""), abs(given - self.value)
        if error <= self.allowed and error <= off.get(nearest, np.inf):
            return Mark(True, f"Right. The reference value is {self.value:.3g}.")
        if off.get(nearest, np.inf) <= max(2 * self.allowed, 0.02):
            return Mark(False, f"Wrong. {nearest}")
        return Mark(False, f"Wrong: too {'high' if given > self.value else 'low'}. {self.hint}")


def sampled(mean: Any, sd: Any, ess: float, hint: str, slips: dict) -> Number:
    """A posterior mean from a run that is worth at least `ess` independent draws."""
    return Number(float(mean), max(MAX_GAP * sd / np.sqrt(ess), ROUNDING), hint, slips)


def weighted(values: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    mean = np.sum(weights * values)
    return mean, np.sqrt(np.sum(weights * (values - mean) ** 2))


def from_draws(values: Any, exact: Any, hint: str, slips: dict) -> Number:
    """The mean of `values`, one for each draw; without draws, the exact mean of a share."""
    if values is None:
        return sampled(exact, np.sqrt(exact * (1 - exact)), MIN_ESS, hint, slips)
    return Number(float(values.mean()), ROUNDING, hint, slips)


def above(draws: np.ndarray | None = None) -> Number:
    p = stats.beta(3, 10).sf(0.3)
    slips = {"That is the chance of below.": 1 - p, "That is the threshold itself.": 0.3}
    slips["That is the share of the people, not of the draws."] = 2 / 11
    slips["That is the mean of theta."] = 3 / 13
    if draws is not None:
        slips["You dropped the repeats, which count too."] = np.mean(np.unique(draws) > 0.3)
    return from_draws(None if draws is None else draws > 0.3, p, "Count draws above 0.3.", slips)


def new_prior() -> Number:
    slips = {"That is the old posterior: the prior has not reached it.": 3 / 13}
    slips["That is the peak, or a prior with powers of 3. We want the mean."] = 6 / 19
    posterior = stats.beta(7, 14)
    return sampled(posterior.mean(), posterior.std(), 5000, "Add the prior's logarithm.", slips)


class Sampler:
    """Runs a student's Metropolis on a Gamma(3, 1), whose mean and variance are both 3."""

    def mark(self, answer: Any) -> Mark:
        if not callable(answer):
            return Mark(False, "Not yet. Give the function itself, without brackets.")
        draws, rng = 40_000, np.random.default_rng(0)
        chain = answer(lambda x: 2 * np.log(x) - x - 5 if x > 0 else -np.inf, 1.0, 4.0, draws, rng)
        if chain is None:
            return Mark(None, "Not answered yet.")
        chain, repeats = np.ravel(chain), "A rejection must record the current point again."
        if not draws <= len(chain) <= draws + 1:
            return Mark(False, f"Wrong: {len(chain):,} draws in place of {draws:,}. {repeats}")
        if not (chain > 0).all():
            return Mark(False, "Wrong: it visits impossible points. Is a proposed over current?")
        moved = np.mean(np.diff(chain) != 0)
        if not 0.05 < moved < 1:
            stuck = "It hardly moves. Accept some downhill steps, and compare log u with log a."
            return Mark(False, f"Wrong. {repeats if moved == 1 else stuck}")
        for values in chain, (chain - 3) ** 2:
            if abs(values.mean() - 3) > MAX_GAP * az.mcse(values[None]):
                hint = "Propose around the current point, and take log a as a difference."
                return Mark(False, f"Wrong: the draws follow another distribution. {hint}")
        return Mark(True, "Right. Your sampler reproduced a Gamma distribution.")


def stronger(draws: Any = None) -> Number:
    p = lu.exact.correlation(lu.load_pairs()).cdf(-0.8)
    values = None if draws is None else draws.posterior["r"] < -0.8
    slips = {"Stronger means closer to -1.": 1 - (p if values is None else values.mean())}
    return from_draws(values, p, "Find the share of the draws of r below -0.8.", slips)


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
    hint = "Give the matrix as scale=, with nu=3 and observed=twelve."
    return sampled(*weighted(np.tanh(z), weights), 1500, hint, slips)


def savage_dickey() -> Number:
    exact = lu.exact.correlation(lu.load_pairs())
    factor, share = 0.5 / np.interp(0, exact.grid, exact.density), np.ptp(exact.cdf([-0.05, 0.05]))
    slips = {"That is the factor in favour of r = 0. Turn it over.": 1 / factor}
    slips["The prior's density is 1/2, since it has a width of 2."] = 2 * factor
    slips["Divide the share of the draws by the window's width."] = 10 * factor
    slips["The window is 0.1 wide."] = factor / 2
    return sampled(factor, factor / np.sqrt(share), 60_000, "Divide prior by posterior.", slips)


def reliability(draws: Any = None) -> Number:
    (_, log_sigma, log_ratio), weights, _ = lu.exact.correlation_grid(lu.load_pairs(), (0.03, 5))
    sd = np.exp(log_sigma[:, None] + log_ratio)
    if draws is not None:
        sd = draws.posterior["sigma"].to_numpy()[..., 1]
        weights = np.full(sd.shape, 1 / sd.size)
    share, mean_sd = sd**2 / (sd**2 + 25), weighted(sd, weights)[0]
    slips = {"Square the error sd: variances add.": weighted(sd**2 / (sd**2 + 5), weights)[0]}
    slips["Work out the share for each draw, and average last."] = 1 / (1 + 25 / mean_sd**2)
    hint = "Divide the true variance by true plus error variance, draw by draw."
    return from_draws(None if draws is None else share, weighted(share, weights)[0], hint, slips)


def sceptic() -> Number:
    flat, doubtful = (lu.exact.correlation(lu.load_pairs(), (0.03, 5), eta=eta) for eta in (1, 4))
    slips = {"That is the flat prior's answer.": flat.mean["r"]}
    hint = "pm.Potential takes the logarithm of the prior."
    return sampled(doubtful.mean["r"], doubtful.sd["r"], 1500, hint, slips)


def more_skilled(draws: Any = None) -> Number:
    x = lu.load_scientists()
    exact, values = lu.exact.scientists(x), None
    rate4, rate5 = (0.001 + (x[i] - exact.grid) ** 2 / 2 for i in (4, 5))
    p = np.trapezoid(stats.f.sf(rate4 / rate5, 1.002, 1.002) * exact.density, exact.grid)
    if draws is not None:
        values = draws.posterior["lam"].sel(scientist=4) > draws.posterior["lam"].sel(scientist=5)
    slips = {"Skill is a high precision.": 1 - (p if values is None else values.mean())}
    return from_draws(values, p, "Compare the two within each draw.", slips)


def hierarchical() -> Number:
    x = lu.load_scientists().to_numpy()[:, None, None]
    mu, log_b = np.ix_(np.linspace(-20, 35, 1500), np.linspace(-9, 9, 60))

    def moments(nu: int, power: float) -> tuple[float, float]:
        log_likelihood = stats.t.logpdf(x, nu, mu, np.exp(power * log_b)).sum(axis=0)
        return weighted(mu, softmax(log_likelihood - mu**2 / 2000 - log_b**2 / 8))

    slips = {"That is the lecture's answer.": float(lu.exact.scientists(x.ravel()).mean["mu"])}
    slips["The scale is the square root of b."] = moments(2, 1)[0]
    slips["The degrees of freedom are 2a."] = moments(1, 0.5)[0]
    return sampled(*moments(2, 0.5), 7000, "Use nu = 2a and a scale of sqrt(b / a).", slips)


def after_change(x: np.ndarray, draws: Any = None) -> Number:
    exact = lu.exact.changepoint(x)
    values = None if draws is None else draws.posterior["tau"] < 732
    slips = {"That is the chance of before.": 1 - exact.cdf(732)}
    slips["Off by one: reading 732 comes first when tau is 732.5."] = exact.cdf(733)
    slips["The posterior is lopsided, so it is not one half. Count the draws."] = 0.5
    return from_draws(values, exact.cdf(732), "Reading t is later when t > tau.", slips)


def variance_change(x: np.ndarray) -> Number:
    k, squares = np.arange(len(x)), np.cumsum(x**2) - x**2
    shape, rate = 1 + np.array([k, len(x) - k]) / 2, 1 + np.array([squares, x @ x - squares]) / 2
    weights = softmax((gammaln(shape) - shape * np.log(rate)).sum(axis=0))
    first, later = np.sqrt(rate) * np.exp(gammaln(shape - 0.5) - gammaln(shape)) @ weights
    square = rate[1] / (shape[1] - 1) @ weights
    slips = {"That is the earlier sd.": first, "That is a variance.": square}
    slips["That is a precision; the sd is lam ** -0.5."] = shape[1] / rate[1] @ weights
    hint = "Switch the sd with pm.math.where, and keep the mean at 0."
    return sampled(later, np.sqrt(square - later**2), MIN_ESS, hint, slips)


def two_changes(x: np.ndarray) -> Number:
    totals, (k1, k2) = np.append(0, x.cumsum()), np.ix_(np.arange(10, 50), np.arange(50, 90))
    log_p = sum(
        (totals[b] - totals[a]) ** 2 / (b - a + 0.001) - np.log(b - a + 0.001)
        for a, b in pairwise(np.broadcast_arrays(0, k1, k2, len(x)))
    )
    mean, sd = weighted(k2 - k1, softmax(log_p / 2))
    return sampled(mean, np.sqrt(sd**2 + 1 / 6), MIN_ESS, "You need three levels.", {})


YES_NO = ["yes", "no"]
EXERCISES: dict[str, Callable[..., Choice | Number | Sampler]] = {
    "0.1": lambda: Choice(["high"], ["low", "middling", "high"], "What is a for a tiny step?"),
    "0.2": above,
    "0.3": new_prior,
    "0.4": Sampler,
    "1.1": lambda: Choice(["no"], YES_NO, "How much of the posterior lies above zero?"),
    "1.2": stronger,
    "1.3": robust,
    "1.4": savage_dickey,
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


def check(exercise: str, answer: Any, *data: np.ndarray, **draws: Any) -> Mark:
    """Say whether an answer is right, with a hint if it is not."""
    if answer is None:
        return Mark(None, "Not answered yet.")
    return EXERCISES[exercise](*data, **draws).mark(answer)
