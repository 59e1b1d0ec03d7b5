"""How often do the own-data 95% intervals hold the truth? Prints the table in docs/own-data.md.

The intervals come from the exact posteriors, to which the tests hold the samplers.
"""

from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np

from lecture_utils import DataError, exact, own

SIZES = (7, 24, 66)
REPEATS = 1000
type Trial = tuple[exact.Exact | None, float]  # a posterior, if there is one, and the truth


def pairs(rng: np.random.Generator, n: int, error_sd: float) -> Trial:
    r = rng.uniform(-0.95, 0.95)
    values = rng.normal(rng.multivariate_normal([0, 0], [[1, r], [r, 1]], n), error_sd)
    mine = own.pairs(values, None, [error_sd] * 2)
    return None if mine.doubt else mine.exact, r


def readings(rng: np.random.Generator, n: int, decades: float = 0, rounded: bool = False) -> Trial:
    mu = rng.random()
    values = rng.normal(mu, 10 ** rng.uniform(-decades / 2, decades / 2, n))
    mine = own.readings(values.round() if rounded else values)
    return mine.exact, (mu - mine.centre[0]) / mine.spread[0]


def lectures_prior(rng: np.random.Generator, n: int) -> Trial:
    return exact.scientists(rng.normal(size=n)), 0


def series(rng: np.random.Generator, n: int, jump: float) -> Trial:
    tau = rng.uniform(0.1, 0.9) * (n := 3 * n)
    mine = own.series(rng.normal(jump * (np.arange(1, n + 1) > tau)))
    return None if mine.doubt else mine.exact, tau


CASES: dict[str, Callable[..., Trial]] = {
    "correlation": partial(pairs, error_sd=0),
    "correlation, error half the true sd": partial(pairs, error_sd=0.5),
    "scientists, equal skill": readings,
    "scientists, sds over three powers of ten": partial(readings, decades=3),
    "scientists, rounded to one sd": partial(readings, rounded=True),
    "for comparison: equal skill, lecture's prior": lectures_prior,
    "changepoint, 3n readings, jump of 1 sd": partial(series, jump=1),
    "changepoint, 3n readings, jump of 3 sds": partial(series, jump=3),
    "changepoint, 3n readings, no jump": partial(series, jump=0),
}


def simulate(case: str, n: int, repeats: int = REPEATS) -> tuple[float, float]:
    """The share of the intervals that hold the truth, and of the data sets that get one."""
    rng, held = np.random.default_rng(n), []
    for _ in range(repeats):
        try:
            posterior, truth = CASES[case](rng, n)
        except DataError:  # rounding can make every reading equal
            continue
        if posterior:
            held.append(bool(0.025 < posterior.cdf(truth) < 0.975))
    return sum(held) / max(len(held), 1), len(held) / repeats


def row(case: str) -> str:
    cells = []
    for held, answered in (simulate(case, n) for n in SIZES):
        share = f" ({answered:.1%} answered)" if answered < 0.99 else ""
        cells.append(share.strip(" ()") if "no jump" in case else f"{held:.1%}{share}")
    return f"| {case} | {' | '.join(cells)} |"


if __name__ == "__main__":
    print(f"| Data | {' | '.join(f'n = {n}' for n in SIZES)} |\n|---|---|---|---|")
    with ProcessPoolExecutor() as pool:
        for line in pool.map(row, CASES):
            print(line, flush=True)
