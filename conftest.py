"""Settings for every test, nbval's kernels included."""

import os
from pathlib import Path

os.environ["LECTURE_OFFLINE"] = "1"
os.environ["PYTHONSTARTUP"] = str(Path(__file__).parent / "tests" / "kernel_startup.py")
if folder := os.environ.get("LECTURE_DATA_DIR"):
    os.environ["LECTURE_DATA_DIR"] = str(Path(folder).resolve())
