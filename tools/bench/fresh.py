"""One user's first minutes, in a new process. Arguments: engine, example, seed, folder.

The folder holds the data, and gets each result with the time at which it was ready.
"""

import json
import pickle
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from time import time

import numpy as np
import xarray as xr

EDITS = [
    (r"np\.sqrt\(1000\)|1000\*\*0\.5", "31.7"),
    (r'pm\.Normal\("mu", 0, (?:sigma=)?([^,]+),', r'pm.StudentT("mu", nu=500, mu=0, sigma=\1,'),
]


def ours(name: str, seed: int, folder: Path) -> Iterator[xr.DataTree]:
    """The first fit; then with a number in a prior edited; then with its distribution swapped."""
    from tools.examples import EXAMPLES

    example = EXAMPLES[name]
    yield example.fit(data := example.data(), "nuts", seed)
    cells = json.loads(example.path.read_bytes())["cells"]
    source = "\n".join(
        "".join(c["source"]) for c in cells if "model" in c["metadata"].get("tags", [])
    )
    source = source[source.index("def ") :]
    for pattern, replacement in EDITS:
        source, count = re.subn(pattern, replacement, source)
        assert count, f"{example.path.name} no longer matches {pattern}"
        exec(source, vars(example.notebook))
        yield example.fit(data, "nuts", seed)


def plain(name: str, seed: int, folder: Path) -> Iterator[xr.DataTree]:
    import pymc as pm

    from tools.bench.plain import model

    with model(name, **np.load(folder / "data.npz")):
        yield pm.sample(chains=4, random_seed=seed)


if __name__ == "__main__":
    engine, name, seed, folder = sys.argv[1:]
    fits = {"ours": ours, "plain": plain}[engine](name, int(seed), Path(folder))
    Path(folder, "fits.pickle").write_bytes(pickle.dumps([(idata, time()) for idata in fits]))
