"""Figures sized for a slide. Each returns a Picture, whose `ax` can be drawn on."""

from lecture_utils.plot.data import readings, scatter, series
from lecture_utils.plot.draws import (
    chains,
    densities,
    divergences,
    intervals,
    posterior,
    posteriors,
    predictive,
    side_by_side,
    trace,
)
from lecture_utils.plot.picture import COLOURS, GREY, RED, Picture, blank, legend

__all__ = ["COLOURS", "GREY", "RED", "Picture", "blank", "legend"]
__all__ += ["readings", "scatter", "series", "chains", "densities", "divergences"]
__all__ += ["intervals", "posterior", "posteriors", "predictive", "side_by_side", "trace"]
