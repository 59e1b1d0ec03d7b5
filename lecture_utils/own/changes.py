"""Does a series have one abrupt change? A step is weighed against each of its rivals."""

import numpy as np
import pandas as pd
from scipy.special import logsumexp

from lecture_utils.own.causes import Doubt, Options, name_rows

SURE = 0.95  # A change is dated only if it is at least this probable.
# A rival stops the fit if its Bayes factor against a step is above these.
WANDERING, TREND, RAMP, TWO_STEPS = np.log([1 / 20, 1 / 4, 3, 20])
RHOS = np.array([0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99])  # autocorrelations
RHO_PRIOR = np.where(RHOS == 0, 0.9, 0.1 / (len(RHOS) - 1))
# Zellner's prior on an effect: mostly with the weight of one reading, but it may be far wider.
WIDTHS, WIDTH_PRIOR = np.array([1, 1e2, 1e5, 1e10]), np.array([0.9, 0.07, 0.02, 0.01])
BLOCKS = 200  # A longer series is weighed by the means of this many blocks.
NOTICED, STRONG = 0.3, 0.5  # autocorrelations that bring a caution, and that stop the fit
KNOTS = 21  # A ramp runs between two of these evenly spaced times, over at least a fifth of them.
WILD, DWARFS = 6, 5  # in noise sds: a reading far from its neighbours; a jump that cannot be missed


def _evidence(x: np.ndarray, shapes: np.ndarray) -> np.ndarray:
    """For each of RHOS, the log evidence for a level plus one of `shapes`, which may be zeros.

    The noise is AR(1), and the effect has Zellner's prior, which gives a closed form.
    """
    n, rho = len(x), RHOS[:, None, None]
    rows = np.vstack([np.ones(n), x, shapes])
    white = np.dstack([np.sqrt(1 - rho**2) * rows[:, :1], rows[:, 1:] - rho * rows[:, :-1]])
    level, y, tried = np.split(white, [1, 2], axis=1)
    y, tried = _residuals(y, level), _residuals(tried, level)
    total = np.vecdot(y, y)
    left = np.sum(_residuals(y, tried) ** 2, axis=2) / total
    g = n * WIDTHS[:, None, None]
    gain = (n - 1 - shapes.any()) * np.log1p(g) - (n - 1) * np.log1p(g * left)
    factors = logsumexp(gain / 2, axis=(0, 2), b=WIDTH_PRIOR[:, None, None] / len(shapes))
    flat = np.log((1 - RHOS**2) / np.vecdot(level, level)[:, 0]) - (n - 1) * np.log(total[:, 0])
    return np.log(RHO_PRIOR) + flat / 2 + factors


def _residuals(y: np.ndarray, x: np.ndarray) -> np.ndarray:
    """What least squares on x leaves of y, along the last axis."""
    slopes = np.vecdot(x, y) / (np.vecdot(x, x) + 1e-12)
    return y - slopes[..., None] * x


def _step(x: np.ndarray) -> float:
    return logsumexp(_evidence(x, 1 - np.tri(len(x))[:-1]))


def _none(x: np.ndarray) -> np.ndarray:
    return _evidence(x, np.zeros((1, len(x))))


def _rivals(x: np.ndarray, split: int) -> np.ndarray:
    """Log Bayes factors against a step: of wandering noise, a trend, a ramp and two steps."""
    size = np.ceil(len(x) / BLOCKS)
    block = (np.arange(len(x)) - split) // size  # One block begins at the split.
    means = pd.Series(x).groupby(block).mean()
    x, t = means.to_numpy(), np.arange(len(means))
    knots = np.unique(np.linspace(0, t[-1], KNOTS).round())
    ramps = np.array([t.clip(a, b) for a in knots for b in knots if b - a >= t[-1] / 5])
    rivals = _none(x)[RHOS > 0], _evidence(x, t[None]), _evidence(x, ramps)
    sides = [side for side in (x[means.index < 0], x[means.index >= 0]) if np.ptp(side) > 1e-6]
    second = max((_step(side) - logsumexp(_none(side)) for side in sides), default=-np.inf)
    return np.append(np.array([logsumexp(rival) for rival in rivals]) - _step(x), second)


def _best_split(x: np.ndarray) -> int:
    k = np.arange(1.0, len(x))
    return 1 + int(np.argmax((x - x.mean()).cumsum()[:-1] ** 2 / (k * (len(x) - k))))


def series(values: pd.Series, noise: float, probability: float, options: Options) -> list[Doubt]:
    """`values` is indexed by row, and `probability` is that of a step against no change."""
    x, n = ((values - values.mean()) / noise).to_numpy(), len(values)
    split = _best_split(x)
    flat = pd.Series(x - np.median(np.diff(x)) * np.arange(n))  # The ends of a slope are not wild.
    offsets = abs(flat - flat.rolling(5, center=True, min_periods=1).median()).to_numpy()
    rows = values.index[offsets > WILD]
    if probability > 0.5 and min(split, n - split) <= 2:
        rows = values.index[:split] if split <= 2 else values.index[split:]
        text = f"The change rests on {name_rows(rows)} alone."
    elif np.sum(offsets[offsets > WILD] ** 2) > n / 2:
        text = f"Wild readings in {name_rows(rows)} would distort the fit."
    else:
        return _one_step(x, split, probability)
    return [Doubt("outliers", text, options.advise_skip(rows))]


def _one_step(x: np.ndarray, split: int, probability: float) -> list[Doubt]:
    wandering, trend, ramp, two = _rivals(x, split)
    if two > TWO_STEPS + max(0, wandering, trend, ramp):
        return [Doubt("two changes", "There is more than one change, and this model has one.")]
    if probability < SURE:
        text = f"The probability of a change is {probability:.1%}, and dating one needs {SURE:.0%}."
        return [Doubt("no change", text)]
    if trend > max(TREND, wandering) or ramp > max(RAMP, wandering):
        text = "A steady trend or a gradual change could well explain this series, with no step."
        return [Doubt("gradual", text)]
    if wandering > WANDERING:
        text = "Each reading follows the last (autocorrelation), and no step is needed."
        return [Doubt("autocorrelation", text)]
    doubts = _smooth_noise(x[:split], x[split:])
    if ramp > -RAMP:
        text = "A gradual change explains this series about as well, and would have no one time."
        doubts.append(Doubt("gradual", text, stops=False))
    return doubts


def _smooth_noise(before: np.ndarray, after: np.ndarray) -> list[Doubt]:
    noise = np.append(before - before.mean(), after - after.mean())
    rho = noise[1:] @ noise[:-1] / (noise @ noise + 1e-12)
    if rho < max(NOTICED, 3 / np.sqrt(len(noise))):
        return []
    text = (
        f"Each reading follows the last (autocorrelation {rho:.2f}), so the levels' intervals\n"
        f"should be about {np.sqrt((1 + rho) / (1 - rho)):.1f} times as wide."
    )
    if abs(before.mean() - after.mean()) > DWARFS * noise.std():
        return [Doubt("autocorrelation", f"{text} The step dwarfs the noise.", stops=False)]
    return [Doubt("autocorrelation", f"{text} Its time is less sure too.", stops=rho > STRONG)]
