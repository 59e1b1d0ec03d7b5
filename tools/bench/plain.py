"""The peer "plain PyMC": the lecture's models line by line, and no lecture_utils."""

import numpy as np
import pymc as pm


def model(name: str, x: np.ndarray, error_sd: np.ndarray) -> pm.Model:
    with pm.Model() as plain:
        mu = pm.Normal("mu", 0, np.sqrt(1000), shape=() if name == "scientists" else 2)
        size = {"scientists": len(x), "changepoint": ()}.get(name, 2)
        sigma = pm.Deterministic("sigma", pm.Gamma("lam", 0.001, 0.001, shape=size) ** -0.5)
        if name == "scientists":
            pm.Normal("x", mu, sigma, observed=x)
        elif name == "changepoint":
            first = np.arange(1, len(x) + 1) <= pm.Uniform("tau", 0, len(x))
            pm.Normal("x", pm.math.where(first, mu[0], mu[1]), sigma, observed=x)
        else:
            between = pm.Uniform("r", -1, 1) * sigma[0] * sigma[1]
            cov = pm.math.stack([[sigma[0] ** 2, between], [between, sigma[1] ** 2]])
            if name == "correlation":
                pm.MvNormal("x", mu, cov, observed=x)
            else:
                pm.Normal("x", pm.MvNormal("y", mu, cov, shape=x.shape), error_sd, observed=x)
    return plain
