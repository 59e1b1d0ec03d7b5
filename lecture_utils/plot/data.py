"""Figures of the data, with what a fit says about them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lecture_utils.plot.picture import GREY, RED, Picture, blank, legend

MAX_POINTS = 3000


def scatter(
    pairs: pd.DataFrame,
    error_sd: ArrayLike | None = None,
    cloud: np.ndarray | None = None,
    true: np.ndarray | None = None,
) -> Picture:
    """Two columns, with error bars, a cloud of predicted pairs or lines to the true values."""
    x, y = map(str, pairs.columns)
    picture = blank(f"Scatter plot of {y} against {x}.", x, y)
    ax, points = picture.ax, pairs.to_numpy()[:: 1 + len(pairs) // MAX_POINTS]
    if cloud is not None:
        cloud = cloud[:: 1 + len(cloud) // MAX_POINTS]
        ax.plot(*cloud.T, ".", color=GREY, alpha=0.25, label="predicted")
        shown = np.vstack([points, np.quantile(cloud, [0.002, 0.998], axis=0)])
        low, high = shown.min(axis=0), shown.max(axis=0)
        ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
    if error_sd is not None:
        xerr, yerr = np.asarray(error_sd)
        ax.errorbar(points[:, 0], points[:, 1], yerr, xerr, fmt="none", color=GREY, linewidth=1.5)
    label = "observed" if len(points) == len(pairs) else f"{len(points):,} of\n{len(pairs):,}"
    ax.plot(*points.T, "o", color="black", ms=9 if len(points) < 100 else 3, label=label)
    if true is not None:
        ax.plot(*np.stack([points, true]).transpose(2, 0, 1), color=GREY, linewidth=1.5)
        ax.plot(*true.T, "D", color=RED, ms=9, label="estimated\ntrue value")
    ax.locator_params(nbins=5)
    plain = cloud is None and true is None and len(points) == len(pairs)
    return picture if plain else legend(picture)


def readings(values: pd.Series, marks: Mapping[str, Any] | None = None) -> Picture:
    """Each reading on its own row, with named vertical lines."""
    picture = blank("The readings, one to a row.", str(values.name), str(values.index.name))
    shown = values.iloc[:: 1 + len(values) // MAX_POINTS]
    picture.ax.plot(shown, shown.index, "o", color="black", ms=9 if len(shown) < 100 else 3)
    picture.ax.locator_params(axis="y", integer=True, nbins=8)
    picture.ax.locator_params(axis="x", nbins=5)
    return legend(picture, marks) if marks else picture


def series(values: pd.Series, curves: np.ndarray | None = None, step: Any = None) -> Picture:
    """A series, with a fitted step, or with the mean and 95% band of `curves` (draw, time)."""
    name = str(values.name)
    picture = blank(f"{name} over time.", str(values.index.name), name)
    ax, time = picture.ax, values.index.to_numpy()
    ax.set_title(values.attrs.get("notice", ""), color=RED)
    shown = values.iloc[:: 1 + len(values) // 20_000]
    ax.plot(shown.index, shown.to_numpy(), ".", color=GREY, ms=5 if len(time) > 300 else 10)
    if step is not None:
        ax.plot(time, step, color=RED, linewidth=4, drawstyle="steps-mid")
    if curves is not None:
        band = np.quantile(curves, [0.025, 0.975], axis=0)
        ax.fill_between(time, *band, color=RED, alpha=0.3, linewidth=0, label="95% band")
        ax.plot(time, curves.mean(axis=0), color=RED, label="mean curve")
        legend(picture)
    return picture
