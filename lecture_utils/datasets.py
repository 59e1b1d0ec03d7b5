"""The lecture's three data sets."""

import os
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pooch

_HERE = Path(__file__).parent
TABLES = _HERE / "data" if (_HERE / "data").is_dir() else _HERE.parent / "data"  # wheel, checkout

SERIES_FILE = "changepointdata.txt"
SERIES_URL = (
    "https://raw.githubusercontent.com/stan-dev/example-models/"
    "2847a61097354785ceda9fba40c7f761d6664491/"
    f"Bayesian_Cognitive_Modeling/ParameterEstimation/DataAnalysis/{SERIES_FILE}"
)
SERIES_SHA256 = "165dae752a489991b261f7c2b5fc40182a872c236d3a172fa241b0cdb39a3af0"


def load_pairs() -> pd.DataFrame:
    """Response time and IQ of 11 people."""
    return pd.read_csv(TABLES / "response_time_iq.csv", dtype=float)


def load_scientists() -> pd.Series:
    """Seven readings of one quantity, by scientists 1 to 7."""
    readings = pd.read_csv(TABLES / "seven_scientists.csv")["reading"]
    return readings.set_axis(pd.RangeIndex(1, 8, name="scientist"))


def load_series() -> pd.Series:
    """Frontal-lobe activity at times 1 to 1178, or a simulated stand-in that says so.

    For the stand-in, `attrs["notice"]` holds the words that its figures carry.
    """
    try:
        values, notice = np.loadtxt(_real_series()), ""
    except LookupError as reason:
        values = pd.read_csv(TABLES / "changepoint_simulated.csv")["activity"].to_numpy()
        notice = "SIMULATED series; data/README.md says how to get the real one"
        print(
            f"This is a SIMULATED series, because {reason}.\n"
            f"For the real one, save {SERIES_URL}\nin a folder, and set LECTURE_DATA_DIR to it."
        )
    series = pd.Series(values, pd.RangeIndex(1, len(values) + 1, name="time"), name="activity")
    series.attrs["notice"] = notice
    return series


def _real_series() -> Path:
    folder = os.environ.get("LECTURE_DATA_DIR")
    if folder and (given := Path(folder).expanduser() / SERIES_FILE).is_file():
        return given
    cached = Path(pooch.os_cache("mcmc-applications")) / SERIES_FILE
    if cached.is_file() and pooch.file_hash(cached) == SERIES_SHA256:
        return cached
    if os.environ.get("LECTURE_OFFLINE", "0") not in ("", "0"):
        raise LookupError("LECTURE_OFFLINE forbids the download")
    pooch.get_logger().setLevel("WARNING")
    download = pooch.HTTPDownloader(timeout=5)
    try:
        cached.unlink(missing_ok=True)
        pooch.retrieve(SERIES_URL, None, SERIES_FILE, cached.parent, downloader=download)
    except (OSError, ValueError) as error:
        cause = re.sub(r"\S*@", "", str(error))  # A proxy's address may hold a password.
        raise LookupError(f"the download failed ({type(error).__name__}: {cause})") from error
    if pooch.file_hash(cached) != SERIES_SHA256:
        raise LookupError("the download had the wrong checksum")
    return cached
