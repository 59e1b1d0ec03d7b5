"""Marks the exercises. Reading on will spoil them.

A question about the draws is marked on the student's own draws, so it needs no allowance for
chance. Every other number is worked out afresh, without a sampler.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import arviz as az
import numpy as np
import pandas as pd
import xarray as xr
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
    """The right value, how far off an answer may be, and the values that known slips give.

    With `relative`, the Monte Carlo error of a slip is in proportion to its size.
    """

    value: float
    allowed: float
    hint: str
    slips: dict[str, Any] = field(default_factory=dict)
    relative: bool = False

    def mark(self, answer: Any) -> Mark:
        if np.size(answer) != 1 or np.asarray(answer).dtype.kind not in "iuf":
            return Mark(False, "Not yet. Give one number; if you have draws, take their mean.")
        given = np.asarray(answer).item()
        off = {hint: abs(given - float(slip)) for hint, slip in self.slips.items()}
        if abs(given - self.value) <= min([self.allowed, *off.values()]):
            return Mark(True, f"Right. The reference value is {self.value:.3g}.")
        for hint in sorted(off, key=off.__getitem__):
            scale = abs(self.slips[hint] / self.value) if self.relative else 1
            if off[hint] <= max(scale * self.allowed / 2, ROUNDING):
                return Mark(False, f"Wrong. {hint}")
        return Mark(False, f"Wrong: too {'high' if given > self.value else 'low'}. {self.hint}")


def sampled(mean: Any, sd: Any, ess: float, hint: str, slips: dict) -> Number:
    """A posterior mean from a run that is worth at least `ess` independent draws."""
    return Number(float(mean), max(MAX_GAP * sd / np.sqrt(ess), ROUNDING), hint, slips)


def weighted(values: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    mean = np.sum(weights * values)
    return mean, np.sqrt(np.sum(weights * (values - mean) ** 2))


def from_draws(values: Any, hint: str, slips: dict) -> Number:
    """The mean of `values`, one for each draw."""
    return Number(float(values.mean()), ROUNDING, hint, slips)


def above(draws: np.ndarray) -> Number:
    slips: dict = {"That is the chance of below.": np.mean(draws < 0.3)}
    slips["That is the threshold itself."] = 0.3
    slips["That is the share of the people, not of the draws."] = 2 / 11
    slips["That is the mean of theta."] = draws.mean()
    slips["You dropped the repeats, which count too."] = np.mean(np.unique(draws) > 0.3)
    return from_draws(draws > 0.3, "Count draws above 0.3.", slips)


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
        draws, rng, visited = 40_000, np.random.default_rng(0), []

        def log_density(x: float) -> float:
            visited.append(x)
            return 2 * np.log(x) - x - 5 if x > 0 else -np.inf

        chain = answer(log_density, 1.0, 4.0, draws, rng)
        if chain is None and not visited:
            return Mark(None, "Not answered yet.")
        if chain is None:
            return Mark(False, "Wrong: it gives nothing back. End it by returning the draws.")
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
        tiny = 0.001  # Nearly every step this small is accepted, so the moves show the proposal.
        size = np.diff(np.ravel(answer(log_density, 2.0, tiny, draws, rng))).std()
        if abs(size / tiny - 1) > MAX_GAP / np.sqrt(2 * draws):
            return Mark(False, f"Wrong: at width={tiny}, its steps have an sd of {size:.2g}.")
        return Mark(True, "Right. Your sampler reproduced a Gamma distribution.")


def stronger(draws: xr.DataTree) -> Number:
    below = draws.posterior["r"] < -0.8
    slips = {"Stronger means closer to -1.": 1 - below.mean()}
    return from_draws(below, "Find the share of the draws of r below -0.8.", slips)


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
    number = sampled(factor, factor / np.sqrt(share), 60_000, "Divide prior by posterior.", slips)
    return replace(number, relative=True)


def reliability(draws: xr.DataTree) -> Number:
    sd = draws.posterior["sigma"].to_numpy()[..., 1]
    slips = {"Square the error sd: variances add.": np.mean(sd**2 / (sd**2 + 5))}
    slips["Work out the share for each draw, and average last."] = 1 / (1 + 25 / sd.mean() ** 2)
    hint = "Divide the true variance by true plus error variance, draw by draw."
    return from_draws(sd**2 / (sd**2 + 25), hint, slips)


def sceptic() -> Number:
    flat, doubtful = (lu.exact.correlation(lu.load_pairs(), (0.03, 5), eta=eta) for eta in (1, 4))
    slips = {"That is the flat prior's answer.": flat.mean["r"]}
    hint = "pm.Potential takes the logarithm of the prior."
    return sampled(doubtful.mean["r"], doubtful.sd["r"], 1500, hint, slips)


def more_skilled(draws: xr.DataTree) -> Number:
    better = draws.posterior["lam"].sel(scientist=4) > draws.posterior["lam"].sel(scientist=5)
    slips = {"Skill is a high precision.": 1 - better.mean()}
    return from_draws(better, "Compare the two within each draw.", slips)


def hierarchical() -> Number:
    """Averaged over its Gamma(1, b) precision, each reading is a Student t."""
    x = lu.load_scientists().to_numpy()
    mu, log_b = np.ix_(np.linspace(-20, 35, 1500), np.linspace(-9, 9, 60))
    log_likelihood = stats.t.logpdf(x[:, None, None], 2, mu, np.exp(log_b / 2)).sum(axis=0)
    weights = softmax(log_likelihood - mu**2 / 2000 - log_b**2 / 8)
    slips = {"That is the lecture's answer.": float(lu.exact.scientists(x).mean["mu"])}
    hint = "Each scientist has a precision of their own, with the shape 1 and the rate b."
    return sampled(*weighted(mu, weights), 7000, hint, slips)


def long_table(table: pd.DataFrame) -> Number:
    """Given mu, each scientist's precision has a Gamma distribution."""
    mu = np.linspace(0, 20, 4000)
    shape, rate = {}, {}
    for name, readings in table.groupby("scientist")["reading"]:
        shape[name] = 0.001 + len(readings) / 2
        rate[name] = 0.001 + ((readings.to_numpy()[:, None] - mu) ** 2).sum(axis=0) / 2
    weights = softmax(-(mu**2) / 2000 - sum(shape[name] * np.log(rate[name]) for name in shape))
    sds = {}
    for name, a in shape.items():
        sds[name] = np.sqrt(rate[name]) @ weights * np.exp(gammaln(a - 0.5) - gammaln(a))
    slips = {f"That is scientist {name}'s sd.": sd for name, sd in sds.items() if name != "B"}
    precision, variance = shape["B"] / rate["B"] @ weights, rate["B"] / (shape["B"] - 1) @ weights
    slips["That is a precision; the sd is lam ** -0.5."] = precision
    slips["Work out the sd for each draw, and average last."] = precision**-0.5
    spread = np.sqrt(variance - sds["B"] ** 2)
    return sampled(sds["B"], spread, 2000, "Give each row the precision lam[who].", slips)


def after_change(x: np.ndarray, draws: xr.DataTree) -> Number:
    tau = draws.posterior["tau"]
    slips = {"That is the chance of before.": (tau > 732).mean()}
    slips["Off by one: reading 732 comes first when tau is 732.5."] = (tau < 733).mean()
    return from_draws(tau < 732, f"Of the {len(x):,} readings, t is later when t > tau.", slips)


def variance_change(x: np.ndarray) -> Number:
    k, squares = np.arange(len(x)), np.cumsum(x**2) - x**2
    shape, rate = 1 + np.array([k, len(x) - k]) / 2, 1 + np.array([squares, x @ x - squares]) / 2
    weights = softmax((gammaln(shape) - shape * np.log(rate)).sum(axis=0))
    first, later = np.sqrt(rate) * np.exp(gammaln(shape - 0.5) - gammaln(shape)) @ weights
    square = rate[1] / (shape[1] - 1) @ weights
    slips = {"That is the earlier sd.": first, "That is a variance.": square}
    slips["That is a precision; the sd is lam ** -0.5."] = shape[1] / rate[1] @ weights
    hint = "Switch the precision with pm.math.where, and keep the mean at 0."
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
    "3.4": long_table,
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


def check(exercise: str, answer: Any, *data: Any, **draws: Any) -> Mark:
    """Say whether an answer is right, with a hint if it is not."""
    if answer is None:
        return Mark(None, "Not answered yet.")
    return EXERCISES[exercise](*data, **draws).mark(answer)
