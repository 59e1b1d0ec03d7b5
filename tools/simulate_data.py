"""Make the simulated tables in data/. A table that exists is left alone."""

import numpy as np
import pandas as pd

from tools import ROOT


def in_mm_and_g(birds: pd.DataFrame) -> pd.DataFrame:
    return (birds * [1e6, 1e-3]).round(1).set_axis(["wing (mm)", "mass (g)"], axis=1)


def tables() -> dict[str, pd.DataFrame]:
    rng = np.random.default_rng(2014)
    activity = rng.normal(np.where(np.arange(1178) < 732, 37.9, 30.6), 6.85)
    wing, mass = rng.multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]], 40).T
    birds = pd.DataFrame({"wing (km)": 7.2e-5 + 4e-6 * wing, "mass (mg)": 18_500 + 1_400 * mass})
    measured = birds + rng.normal(0, [1e-6, 500], birds.shape)
    pressure = rng.normal(101_325, np.geomspace(5, 900, 12)[rng.permutation(12)])
    visitors = rng.normal(np.where(np.arange(60) < 37, 2_400_000, 2_050_000), 130_000)
    digits = {"wing (km)": 8, "mass (mg)": 0}
    return {
        "changepoint_simulated": pd.DataFrame({"activity": activity.round(4)}),
        "birds": in_mm_and_g(birds),
        "birds_measured": in_mm_and_g(measured),
        "my_pairs": birds.round(digits),
        "my_noisy_pairs": measured.round(digits),
        "my_readings": pd.DataFrame({"pressure (Pa)": pressure.round()}),
        "my_series": pd.DataFrame({"year": range(1961, 2021), "visitors": visitors.round(-2)}),
    }


if __name__ == "__main__":
    for name, table in tables().items():
        if not (path := ROOT / "data" / f"{name}.csv").exists():
            table.to_csv(path, index=False)
