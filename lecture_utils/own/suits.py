"""Does the model suit these pairs or readings? Each check returns its doubts."""

import numpy as np
import pandas as pd
from scipy import stats
from scipy.optimize import isotonic_regression

from lecture_utils.own.causes import SHOWN, Doubt, Options, name_rows
from lecture_utils.own.rows import last_place

RARE = 0.002  # the share of suitable data sets that each test may wrongly doubt
MOVED, DECIDED = 0.05, 0.2  # Outliers that move r this far are named; this far, they stop the fit.
BENDS = 0.08  # A bend is named if it explains this much more of a variance than a line does.
TURNS = 0.15  # A curve stops the fit if it explains this much more than any steady rise or fall.
PASSES = 10  # of the search for outliers
ENOUGH = 50_000  # So many points show any curve, and no one of them can hide an outlier.


def spread(values: np.ndarray) -> float:
    """1.4826 x MAD; where over half of the values are tied, the distance to the nearest other."""
    distances = abs(values - np.median(values))
    apart = distances[distances > 1e-13 * abs(np.median(values))]
    if 0 < len(apart) < len(values) / 2:
        return apart.min()
    return 1.4826 * np.median(distances)


def pairs(frame: pd.DataFrame, options: Options) -> list[Doubt]:
    x = stats.zscore(frame.to_numpy())
    wild = _outliers(x)
    rest, doubts = x[~wild], []
    bend, turn = np.max([_curve(*rest.T), _curve(*rest.T[::-1])], axis=0)
    if turn > TURNS:
        text = "The points follow a curve that turns back, and r measures only a straight line."
        doubts.append(Doubt("curve", text))
    elif bend > BENDS:
        text = "The points bend or lie in clumps, and r measures only their straight-line trend."
        doubts.append(Doubt("bend", text, stops=False))
    r, without = _pearson(x), _pearson(rest)
    sds = abs(np.arctanh(r) - np.arctanh(without)) * np.sqrt(len(x) - 3)
    if abs(r - without) > MOVED and sds > 1:
        rows = frame.index[wild]
        text = f"Pearson's r is {r:.2f} with the outlying {name_rows(rows)}, else {without:.2f}."
        decided = len(rows) <= SHOWN and abs(r - without) > DECIDED
        doubts.append(Doubt("outliers", text, options.advise_skip(rows), stops=decided))
    return doubts


def _pearson(x: np.ndarray) -> float:
    if not np.ptp(x, axis=0).all():
        return 0
    return np.clip(np.corrcoef(x.T)[0, 1], -0.9999, 0.9999)


def _outliers(x: np.ndarray) -> np.ndarray:
    """The rows, up to a sixth of all, that a Normal fitted to the others would not produce.

    One outlier can hide another, so the furthest row is set aside even when it seems ordinary.
    """
    aside = found = np.zeros(len(x), bool)
    for _ in range(PASSES):
        rest, n = x[~aside], np.sum(~aside)
        offsets = x - rest.mean(axis=0)
        distances = (offsets @ np.linalg.pinv(np.cov(rest.T)) * offsets).sum(axis=1) * ~aside
        limit = (n - 1) ** 2 / n * stats.beta.isf(RARE / n, 1, (n - 3) / 2)  # Wilks (1963)
        aside = aside | (distances >= min(limit, distances.max()))
        if aside.sum() > max(1, len(x) // 6):
            break
        if distances.max() > limit:
            found = aside
        elif n > ENOUGH:
            break
    return found


def _curve(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """The shares of y's variance that a cubic clearly explains beyond a line, and a slope."""
    order = np.argsort(x)[:: 1 + len(x) // ENOUGH]
    x, y, degree = x[order], y[order], 3 if len(x) > 15 else 2
    if len(np.unique(x)) <= 2 or len(x) < 6 or not np.ptp(y):
        return 0, 0
    y, powers = stats.zscore(y), np.vander(stats.zscore(x), degree + 1, increasing=True)
    line = powers[:, :2] @ np.linalg.lstsq(powers[:, :2], y)[0]
    curve = powers @ np.linalg.lstsq(powers, y)[0]
    bend, free = np.var(curve - line), len(x) - degree - 1
    if bend / (degree - 1) < stats.f.isf(RARE, degree - 1, free) * np.var(y - curve) / free:
        return 0, 0
    slopes = [isotonic_regression(curve, increasing=rises).x for rises in (True, False)]
    return bend, min(np.var(curve - slope) for slope in slopes)


def errors(frame: pd.DataFrame, error_sd: np.ndarray) -> list[Doubt]:
    for name, error, sd in zip(frame.columns, error_sd, frame.std(), strict=True):
        if error >= sd * (1 - 1e-9):
            text = (
                f"The error sd of {name!r}, {error:.3g}, is as large as its spread, {sd:.3g}.\n"
                "It may all be noise, and the prior would decide r. Check the error's units."
            )
            return [Doubt("error sd", text)]
    # In no direction can the points scatter much less than the errors alone would make them.
    shares, n = (error_sd / frame.std().to_numpy()) ** 2, len(frame)
    excess = np.linalg.eigvals(np.linalg.solve(frame.corr(), np.diag(shares))).real.max()
    if excess > 1 and stats.chi2.cdf((n - 1) / excess, n - 2) < RARE:
        r, most = frame.corr().iloc[0, 1], np.sqrt(np.prod(1 - shares))
        text = (
            f"The error sds allow a correlation of at most {most:.2f}, but the data show {r:.2f}."
        )
        return [Doubt("error sd", text)]
    return []


def readings(values: pd.Series) -> list[Doubt]:
    tied = values == values.median()
    digit = min(map(last_place, values.unique()[:99]))
    if tied.mean() > 0.5 and spread(values.to_numpy()) > 10 * digit:
        text = (
            f"Most readings are exactly {values.median():g}, and the others "
            f"({name_rows(values.index[~tied])}) are far away.\nNothing shows how precise they are."
        )
        return [Doubt("ties", text)]
    return []
