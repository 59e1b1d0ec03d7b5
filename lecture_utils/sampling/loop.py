"""The lecture's algorithm. It is laid out to be printed on a slide."""

from collections.abc import Callable
from math import exp
from typing import Any

import numpy as np


# fmt: off
def metropolis(
    log_posterior: Callable, start: Any, propose: Callable, draws: int,
    rng: np.random.Generator, log_hastings: Callable | None = None,
    watch: Callable | None = None,
) -> np.ndarray:
    current, log_current = start, log_posterior(start)
    chain = []
    for _ in range(draws):
        proposed = propose(current)
        log_proposed = log_posterior(proposed)
        log_a = log_proposed - log_current  # evidence cancels
        if log_hastings:                    # lopsided proposal
            log_a += log_hastings(current, proposed)
        u = rng.random()
        if watch:                           # to draw the step
            watch(current, proposed, log_a, u)
        if u < exp(min(log_a, 0)):          # chance min(1, a)
            current, log_current = proposed, log_proposed
        chain.append(current)               # moved or not
    return np.array(chain)
# fmt: on
