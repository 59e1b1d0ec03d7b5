"""One user's first fit, in a new process. Arguments: engine, example, seed, folder.

The folder holds the data, and gets the result with the time at which it was ready.
"""

import pickle
import sys
from pathlib import Path
from time import time

import numpy as np
import pymc as pm
import xarray as xr


def fit(engine: str, name: str, seed: int, folder: Path) -> xr.DataTree:
    if engine == "port":
        from tools.bench.plain import model

        return pm.sample(
            chains=4, random_seed=seed, model=model(name, **np.load(folder / "data.npz"))
        )
    from tools.examples import EXAMPLES

    example = EXAMPLES[name]
    if engine == "ours":
        return example.fit(example.data(), "nuts", seed)
    return example.finish(
        pm.sample(chains=4, random_seed=seed, model=example.model(example.data())), seed
    )


if __name__ == "__main__":
    engine, name, seed, folder = sys.argv[1:]
    idata = fit(engine, name, int(seed), Path(folder))
    Path(folder, "fit.pickle").write_bytes(pickle.dumps((idata, time())))
