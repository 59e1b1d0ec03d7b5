"""One user's first fit, in a new process. Arguments: example, seed, and the file for the result."""

import pickle
import sys
from pathlib import Path
from time import time

from tools.examples import EXAMPLES

SHORT = 2500  # draws from each chain: about the fewest with which all four NUTS fits pass

if __name__ == "__main__":
    name, seed, file = sys.argv[1:]
    idata = EXAMPLES[name].fit("nuts", DRAWS=SHORT, SEED=int(seed))
    Path(file).write_bytes(pickle.dumps((idata, time())))
