"""Make the simulated tables in data/. A table that exists is left alone."""

import numpy as np
import pandas as pd

from lecture_utils import exact
from tools import ROOT

# The real series has 731 and 447 readings on its two sides, with these means and sds of the logs.
LENGTHS, LEVELS, LOG_SDS = (731, 447), (37.90, 30.57), (0.199, 0.167)
CHANGE_BETWEEN = 729, 738


def stand_in(noise: np.ndarray) -> np.ndarray:
    """LogNormal readings, shuffled on each side until they date the change as the real ones do.

    The notebooks' text then holds for both series.
    """
    sides = []
    for z, level, sd in zip(np.split(noise, LENGTHS[:1]), LEVELS, LOG_SDS, strict=True):
        skewed = np.exp(sd * z / z.std())
        sides.append(level * skewed / skewed.mean())
    rng = np.random.default_rng(0)
    while True:
        series = np.concatenate([rng.permutation(side) for side in sides])
        tau = exact.changepoint(series)
        same_split = tau.grid[tau.density.argmax()] == LENGTHS[0]
        same_ends = tuple(tau.interval.round()) == CHANGE_BETWEEN
        if same_split and same_ends and round(tau.mean["tau"].item()) == 732:
            return series


def in_mm_and_g(birds: pd.DataFrame) -> pd.DataFrame:
    return (birds * [1e6, 1e-3]).round(1).set_axis(["wing (mm)", "mass (g)"], axis=1)


def tables() -> dict[str, pd.DataFrame]:
    rng = np.random.default_rng(2014)
    activity = stand_in(rng.standard_normal(sum(LENGTHS)))
    wing, mass = rng.multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]], 40).T
    birds = pd.DataFrame({"wing (km)": 7.2e-5 + 4e-6 * wing, "mass (mg)": 18_500 + 1_400 * mass})
    measured = birds + rng.normal(0, [1e-6, 500], birds.shape)
    pressure = rng.normal(101_325, np.geomspace(5, 900, 12)[rng.permutation(12)])
    visitors = rng.normal(np.where(np.arange(60) < 37, 2_400_000, 2_050_000), 130_000)
    return {
        "changepoint_simulated": pd.DataFrame({"activity": activity.round(4)}),
        "birds": in_mm_and_g(birds),
        "birds_measured": in_mm_and_g(measured),
        "my_readings": pd.DataFrame({"pressure (Pa)": pressure.round()}),
        "my_series": pd.DataFrame({"year": range(1961, 2021), "visitors": visitors.round(-2)}),
    }


if __name__ == "__main__":
    for name, table in tables().items():
        if not (path := ROOT / "data" / f"{name}.csv").exists():
            table.to_csv(path, index=False)
