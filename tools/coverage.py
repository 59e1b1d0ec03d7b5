"""How often do own data get an answer, and does it hold the truth? Prints docs/own-data.md's table.

The intervals come from the exact posteriors, to which the tests hold the samplers.
"""

from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
from scipy.signal import lfilter

from lecture_utils import DataError, exact, own

SIZES = (7, 24, 66)
REPEATS = 500
# Whether the 95% interval held the truth, and whether it came with no caution; None for no answer.
type Trial = tuple[bool, bool] | None


def holds(posterior: exact.Exact, truth: float) -> bool:
    return bool(0.025 < posterior.cdf(truth) < 0.975)


def pairs(rng: np.random.Generator, n: int, error_sd: float) -> Trial:
    r = rng.uniform(-0.95, 0.95)
    values = rng.normal(rng.multivariate_normal([0, 0], [[1, r], [r, 1]], n), error_sd)
    mine = own.pairs(values, None, [error_sd] * 2)
    return None if mine.doubt else (holds(mine.exact, r), not mine.doubts)


def readings(rng: np.random.Generator, n: int, decades: float = 0, rounded: bool = False) -> Trial:
    mu = rng.random()
    values = rng.normal(mu, 10 ** rng.uniform(-decades / 2, decades / 2, n))
    mine = own.readings(values.round() if rounded else values)
    truth = (mu - mine.centre[0]) / mine.spread[0]
    return None if mine.doubt else (holds(mine.exact, truth), not mine.doubts)


def lectures_prior(rng: np.random.Generator, n: int) -> Trial:
    return holds(exact.scientists(rng.normal(size=n)), 0), True


def series(
    rng: np.random.Generator,
    n: int,
    jump: float = 0,
    rise: float = 0,
    rho: float = 0,
    level: float = 0,
) -> Trial:
    """The interval is the one reported, which runs from one of the file's times to another.

    A rise begins after the share `level` of the series.
    """
    t = np.arange(1, 3 * n + 1)
    tau, noise = rng.uniform(0.1, 0.9) * len(t), lfilter([1], [1, -rho], rng.normal(size=4 * n))
    mine = own.series(jump * (t > tau) + np.interp(t / len(t), [level, 1], [0, rise]) + noise[n:])
    if mine.doubt:
        return None
    low, high = mine.exact.quantile(mine.tails)
    return bool(np.floor(low) <= tau <= np.ceil(high)), not mine.doubts


CASES: dict[str, Callable[..., Trial]] = {
    "correlation": partial(pairs, error_sd=0),
    "correlation, error half the true sd": partial(pairs, error_sd=0.5),
    "scientists, equal skill": readings,
    "scientists, sds over three powers of ten": partial(readings, decades=3),
    "scientists, rounded to one sd": partial(readings, rounded=True),
    "for comparison: equal skill, lecture's prior": lectures_prior,
    "changepoint, jump of 1 sd": partial(series, jump=1),
    "changepoint, jump of 3 sds": partial(series, jump=3),
    "no jump": series,
    "no jump, a trend of 2 sds": partial(series, rise=2),
    "no jump, a trend of 6 sds": partial(series, rise=6),
    "no jump, level and then a rise of 3 sds": partial(series, rise=3, level=0.6),
    "no jump, level and then a rise of 6 sds": partial(series, rise=6, level=0.6),
    "no jump, autocorrelation 0.7": partial(series, rho=0.7),
}


def simulate(case: str, n: int, repeats: int = REPEATS) -> tuple[float, float, float]:
    """The shares of intervals that hold the truth, of answers, and of answers with no caution."""
    rng, trials = np.random.default_rng(n), []
    for _ in range(repeats):
        try:
            trials.append(CASES[case](rng, n))
        except DataError:  # rounding can make every reading equal
            trials.append(None)
    answers = [trial for trial in trials if trial is not None]
    held, plain = np.reshape(answers, (-1, 2)).sum(axis=0)
    return held / max(len(answers), 1), len(answers) / repeats, plain / repeats


def row(case: str) -> str:
    cells = []
    for held, answered, plain in (simulate(case, n) for n in SIZES):
        shares = f"{answered:.1%}; {plain:.1%}" if "jump" in case else f"{answered:.1%}"
        alone = "no jump" in case or not answered
        cells.append(f"({shares})" if alone else f"{held:.1%} ({shares})")
    return f"| {case} | {' | '.join(cells)} |"


if __name__ == "__main__":
    print(f"| Data | {' | '.join(f'n = {n}' for n in SIZES)} |\n|---|---|---|---|")
    with ProcessPoolExecutor() as pool:
        for line in pool.map(row, CASES):
            print(line, flush=True)
