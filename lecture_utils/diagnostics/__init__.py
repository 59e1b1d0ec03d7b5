"""Checks that look at a result and never change it."""

from lecture_utils.diagnostics.comparisons import MAX_GAP, compare, efficiency
from lecture_utils.diagnostics.health import MIN_ESS, Health, verdict
from lecture_utils.diagnostics.results import scalars

__all__ = ["MAX_GAP", "MIN_ESS", "Health", "compare", "efficiency", "scalars", "verdict"]
