"""For the instructor and the maintainer: the deck, the benchmark, the stored outputs."""

from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
NAMES = [
    "00_bayes_and_metropolis",
    "01_correlation",
    "02_correlation_with_error",
    "03_seven_scientists",
    "04_changepoint",
    "05_summing_up",
]
NOTEBOOKS = [ROOT / "notebooks" / f"{name}.ipynb" for name in NAMES]
