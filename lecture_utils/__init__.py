"""What would distract from the lesson: data, running samplers, exact answers and figures."""

from lecture_utils import exact, own, plot
from lecture_utils.datasets import load_pairs, load_scientists, load_series
from lecture_utils.density import Density
from lecture_utils.diagnostics import compare, efficiency, verdict
from lecture_utils.own.causes import DataError
from lecture_utils.sampling.fitting import sample
from lecture_utils.sampling.loop import metropolis
from lecture_utils.source import borrow, show_source
from lecture_utils.widgets.sliders import explore, slider
from lecture_utils.widgets.walk import Walk

__all__ = [
    "DataError",
    "Density",
    "Walk",
    "borrow",
    "compare",
    "efficiency",
    "exact",
    "explore",
    "load_pairs",
    "load_scientists",
    "load_series",
    "metropolis",
    "own",
    "plot",
    "sample",
    "show_source",
    "slider",
    "verdict",
]
