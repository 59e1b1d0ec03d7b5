"""Set and mark the homework. `source/` is an ordinary nbgrader assignment."""

from pathlib import Path

SOURCE = Path(__file__).parent / "source" / "homework.ipynb"
KIT = SOURCE.with_name("homework_kit.py")
