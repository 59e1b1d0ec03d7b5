"""For the instructor and the maintainer: slides, the site, the benchmark, the stored outputs."""

from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
NOTEBOOKS = sorted((ROOT / "notebooks").glob("[0-9][0-9]_*.ipynb"))
NOTEBOOKS = [path for path in NOTEBOOKS if "-Copy" not in path.name]  # JupyterLab's Duplicate


class LectureError(Exception):
    """A fault that the instructor can mend. The message says where it is."""
