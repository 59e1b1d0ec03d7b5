"""Does the model suit these data? Each check returns the reason why not, or ""."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats
from scipy.special import logsumexp, softmax

from lecture_utils.own.summaries import last_place

RARE = 0.002  # the share of suitable data sets that each test may wrongly refuse
SURE = 0.95  # A change is located only if it is at least this probable.
# The noise's autocorrelation. Nine tenths of the prior is on none.
RHOS = np.array([0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99])
LOG_PRIOR = np.log(np.where(RHOS == 0, 0.9, 0.1 / (len(RHOS) - 1)))
# Zellner's prior on an effect: mostly with the weight of one reading, but it may be far wider.
WIDTHS = {1: 0.9, 1e2: 0.07, 1e5: 0.02, 1e10: 0.01}
ODDS = np.array([1, 0.2, 1, 1])  # beforehand, of no change, a trend, a step and two steps


def rows(numbers: Sequence) -> str:
    shown = ", ".join(map(str, sorted(numbers)[:8]))
    more = f" and {len(numbers) - 8:,} more" * (len(numbers) > 8)
    return f"row{'s' * (len(numbers) > 1)} {shown}{more}"


def spread(values: np.ndarray) -> float:
    """1.4826 x MAD; where over half of the values are tied, the distance to the nearest other."""
    distances = abs(values - np.median(values))
    apart = distances[distances > 1e-13 * abs(np.median(values))]
    tied = 2 * len(apart) < len(values) and len(apart)
    return apart.min() if tied else 1.4826 * np.median(distances)


def pairs(frame: pd.DataFrame) -> str:
    x = ((frame - frame.mean()) / frame.std()).to_numpy()
    wild = _wild_pairs(x)
    rest = np.delete(x, wild, axis=0)
    if _curved(*rest.T) or _curved(*rest.T[::-1]):
        return "The points follow a curve, and r measures only a straight line. Try logarithms."
    r, without = _pearson(x), _pearson(rest)
    shift = abs(np.arctanh(r) - np.arctanh(without)) * np.sqrt(len(x) - 3)  # in posterior sds
    if shift > 1.5 and abs(r - without) > 0.05:
        return (
            f"r rests on {rows(frame.index[wild])} alone: it is {r:.2f} with and {without:.2f} "
            "without.\nCheck for a slip, or use the robust model of exercise 1.3."
        )
    return ""


def _pearson(x: np.ndarray) -> float:
    return np.clip(np.corrcoef(x.T)[0, 1], -0.9999, 0.9999) if np.ptp(x, axis=0).all() else 0


def _wild_pairs(x: np.ndarray) -> np.ndarray:
    """The largest few outlying rows that the Normal fitted to the rest would not produce."""
    z = np.column_stack([(each - np.median(each)) / spread(each) for each in x.T])
    axes = [each - np.median(each) for each in (z.sum(axis=1), z[:, 0] - z[:, 1])]
    distances = np.sum([(each / (spread(each) or 1)) ** 2 for each in axes], axis=0)
    if len(x) > 1000 and len(x) * stats.chi2.sf(distances.max(), 2) > RARE:
        return np.arange(0)
    order, most = np.argsort(-distances), max(1, min(len(x) // 6, 10 + len(x) // 100))
    for count in np.unique(np.geomspace(1, most, 10).round().astype(int))[::-1]:
        rest, n = x[order[count:]], len(x) - count
        offsets = x[order[:count]] - rest.mean(axis=0)
        precision = np.linalg.inv(np.cov(rest.T) + 1e-18 * np.eye(2) + 1e-9 * np.diag(rest.var(0)))
        distance = ((offsets @ precision) * offsets).sum(axis=1).min()
        if len(x) * stats.f.sf(distance * n * (n - 2) / (2 * (n * n - 1)), 2, n - 2) < RARE:
            return order[:count]
    return order[:0]


def _curved(x: np.ndarray, y: np.ndarray) -> bool:
    """Whether a cubic explains clearly and materially more of y than a line does."""
    x, y, degree = x[:: 1 + len(x) // 50_000], y[:: 1 + len(y) // 50_000], 2 + (len(x) > 15)
    if len(np.unique(x)) <= 2 or len(x) < 6 or not np.ptp(y):
        return False
    bases = (np.vander(stats.zscore(x), size + 1) for size in (1, degree))
    line, curve = (np.var(y - b @ np.linalg.lstsq(b, y)[0]) / np.var(y) for b in bases)
    free = len(x) - degree - 1
    ratio = (line - curve) / (degree - 1) / (curve / free + 1e-30)
    return line - curve > 0.08 and stats.f.sf(ratio, degree - 1, free) < RARE


def errors(frame: pd.DataFrame, error_sd: np.ndarray) -> str:
    for name, error, sd in zip(frame.columns, error_sd, frame.std(), strict=True):
        if error >= sd * (1 - 1e-9):
            return (
                f"The error sd of {name!r}, {error:.3g}, is as large as its spread, {sd:.3g}.\n"
                "It may all be noise, and the prior would decide r. Check the error's units."
            )
    # In no direction can the points scatter much less than the errors alone would make them.
    shares, n = (error_sd / frame.std().to_numpy()) ** 2, len(frame)
    excess = np.linalg.eigvals(np.linalg.solve(frame.corr(), np.diag(shares))).real.max()
    if excess > 1 and stats.chi2.cdf((n - 1) / excess, n - 2) < RARE:
        r, most = frame.corr().iloc[0, 1], np.sqrt(np.prod(1 - shares))
        return (
            f"The error sds are too large for the observed correlation of {r:.2f}:\n"
            f"they allow at most {most:.2f}. Check MY_ERROR_SD."
        )
    return ""


def readings(values: pd.Series) -> str:
    tie = values.median()
    if (values == tie).mean() > 0.5 and spread(values.to_numpy()) > 10 * min(
        map(last_place, values.unique()[:99])
    ):
        others = rows(values.index[values != tie])
        return (
            f"Most readings are exactly {tie:g}, and the others ({others}) "
            "are far away.\nNothing shows how precise they are."
        )
    return ""


def _evidence(x: np.ndarray, rho: float, some: np.ndarray, shares: np.ndarray) -> list[float]:
    """The log marginal likelihoods of no change, a trend, a step and two steps, in AR(1) noise.

    Each effect has Zellner's prior, which gives a closed form.
    Two steps are tried at `some` splits, which stand for these `shares` of all.
    """
    n, after = len(x), np.arange(len(x) - 2.0, -1, -1)

    def whiten(v: np.ndarray) -> np.ndarray:
        return np.append(v[0] * np.sqrt(1 - rho**2), v[1:] - rho * v[:-1])

    def times_steps(v: np.ndarray) -> np.ndarray:  # its product with each whitened step
        return v[1:] + (1 - rho) * (v.sum() - v.cumsum()[1:])

    def factor(explained: np.ndarray, effects: int, weights: ArrayLike) -> float:
        left, logs = np.clip(1 - explained / (y @ y), 1e-14, 1), []
        for g, chance in WIDTHS.items():
            if g * left.min() > 10:  # far wider than the effect, so it adds next to nothing
                break
            gain = (n - 1 - effects) * np.log1p(n * g) - (n - 1) * np.log1p(n * g * left)
            logs.append(np.log(chance) + logsumexp(gain / 2, b=weights))
        return logsumexp(logs)

    level = whiten(np.ones(n))
    unit = level / np.linalg.norm(level)
    y, slope = (v - unit * (unit @ v) for v in (whiten(x), whiten(np.arange(n) / n)))
    fit, overlap = times_steps(y), times_steps(unit)
    size = 1 + (1 - rho) ** 2 * after - overlap**2
    a, b = np.triu_indices(len(some), 1)
    i, j = some[a], some[b]
    cross = (1 - rho) + (1 - rho) ** 2 * after[j] - overlap[i] * overlap[j]
    both = fit[i] ** 2 / size[i] + (fit[j] - fit[i] * cross / size[i]) ** 2 / (
        size[j] - cross**2 / size[i]
    )
    none = np.log((1 - rho**2) / (level @ level)) / 2 - (n - 1) / 2 * np.log(y @ y)
    trend = factor((slope @ y) ** 2 / (slope @ slope), 1, 1)
    step = factor(fit**2 / size, 1, 1 / (n - 1))
    two = factor(both, 2, 2 * shares[a] * shares[b])
    return none + np.array([0, trend, step, two])


def _best_split(x: np.ndarray) -> int:
    k = np.arange(1.0, len(x))
    return (
        1 + int(np.argmax((x - x.mean()).cumsum()[:-1] ** 2 / (k * (len(x) - k)))) if len(k) else 1
    )


def series(values: pd.Series, noise: float) -> tuple[float, str]:
    """The probability of a step, against no change or a trend, and any doubt. Indexed by row."""
    x, n = ((values - values.mean()) / noise).to_numpy(), len(values)
    best, stride = _best_split(x), 1 + n // 200
    likely = [best, _best_split(x[:best]), best + _best_split(x[best:])]
    likely = np.append(likely, 1 + np.argsort(-abs(np.diff(x)))[:6]).clip(1, n - 1) - 1
    some = np.union1d(np.arange(stride // 2, n - 1, stride), likely)
    shares = np.where(np.isin(some, likely), 1, stride) / (n - 1)
    table = np.array([_evidence(x, rho, some, shares) for rho in RHOS]) + LOG_PRIOR[:, None]
    *rivals, two = logsumexp(table, axis=0) + np.log(ODDS)
    none, trend, step = softmax(rivals)
    chances = softmax(table, axis=0)
    rho = chances.T @ RHOS
    offsets = abs(x - pd.Series(x).rolling(5, center=True, min_periods=1).median().to_numpy())
    wild = offsets > 6
    if step > 0.5 and min(best, n - best) <= 2:
        edge = values.index[:best] if best <= 2 else values.index[best:]
        doubt = f"The change rests on {rows(edge)} alone. Check for a slip, or wait for more data."
    elif (offsets[wild] ** 2).sum() > n / 2:
        doubt = f"Wild readings in {rows(values.index[wild])} would distort the fit. Check them."
    elif two > logsumexp(rivals) + np.log(20) and rho[3] < 0.5:
        doubt = "There is more than one change, and this model has one. Fit each part by itself."
    elif trend > max(step, none) and rho[1] < 0.5:
        doubt = "A steady trend fits better than a step."
    elif step < SURE and rho[0] > 0.5 and none + trend > step and rho[:2].min() > 0.3:
        doubt = "Each reading follows the last (autocorrelation), and no step is needed."
    elif step < SURE:
        doubt = f"The probability of any change in one step is {step:.1%}, against a trend or"
        doubt += f" none.\nLocating one needs {SURE:.0%}."
    elif rho[2] > 0.5 and chances[0, 2] < RARE and (x[:best].std() + x[best:].std()) > 1e-6:
        doubt = "There is a step, but each reading also follows the last (autocorrelation),\n"
        doubt += "so this model's intervals would be far too narrow. Use every fifth reading."
    else:
        doubt = ""
    return float(step), doubt
