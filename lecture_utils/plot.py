"""The lecture's figures, sized for a slide. Each returns a Picture, whose `ax` can be drawn on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from io import BytesIO
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
import xarray as xr
from arviz_stats.base import array_stats
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from lecture_utils.diagnostics import scalars
from lecture_utils.exact import Exact

# Okabe and Ito's colour-blind-safe palette.
COLOURS = {"nuts": "#0072B2", "mh": "#E69F00", "hmc": "#009E73", "textbook": "#CC79A7"}
RED, GREY = "#D55E00", "#777777"
MAX_POINTS = 3000
_notice = ""

_TEXT = ["font.size", "axes.labelsize", "axes.titlesize", "legend.fontsize"]
_TEXT += ["xtick.labelsize", "ytick.labelsize"]
sns.set_theme(
    style="ticks",
    palette="colorblind",
    rc=dict.fromkeys(_TEXT, 18)  # 24 pixels
    | {"axes.spines.top": False, "axes.spines.right": False, "lines.linewidth": 2.5}
    | {"legend.frameon": False, "legend.handlelength": 1.2, "legend.labelspacing": 0.3}
    | {"legend.borderaxespad": 0.1, "axes.formatter.useoffset": False},
)


@dataclass(repr=False)
class Picture:
    """A figure and its alt text. It shows itself as the last line of a cell."""

    figure: Figure
    alt: str

    @property
    def ax(self) -> Axes:
        return self.figure.axes[0]

    def png(self) -> bytes:
        file = BytesIO()
        self.figure.savefig(file, format="png", dpi=self.figure.dpi, metadata={"Software": None})
        return file.getvalue()

    def _repr_png_(self) -> tuple[bytes, dict]:
        return self.png(), {"alt": self.alt}

    def __repr__(self) -> str:
        return f"Figure: {self.alt}"


def stamp(notice: str) -> None:
    """Write these words above every figure from now on."""
    global _notice
    _notice = notice


def blank(alt: str, x: str = "", y: str = "", **grid: Any) -> Picture:
    """Empty axes with literal labels. `grid` goes to Matplotlib's subplots."""
    figure = Figure(figsize=(9.8, 4.6), dpi=96, layout="constrained")
    figure.subplots(**grid)
    figure.axes[-1].set_xlabel(x, parse_math=False)
    figure.axes[0].set_ylabel(y, parse_math=False)
    if _notice:
        figure.suptitle(_notice, color=RED, size=18)
    return Picture(figure, alt)


def legend(picture: Picture) -> Picture:
    """Put the key beside the axes, where it can hide nothing."""
    picture.figure.legend(loc="outside right center")
    return picture


def _colour(idata: xr.DataTree) -> str:
    return COLOURS.get(idata.attrs.get("sampler"), GREY)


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
        ax.plot(*cloud[:MAX_POINTS].T, ".", color=GREY, alpha=0.25, label="predicted")
        ax.set(xlim=np.quantile(cloud[:, 0], [0.002, 0.998]))
        ax.set(ylim=np.quantile(cloud[:, 1], [0.002, 0.998]))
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
    shown = values[:: 1 + len(values) // MAX_POINTS]
    picture.ax.plot(shown, shown.index, "o", color="black", ms=9 if len(shown) < 100 else 3)
    picture.ax.locator_params(axis="y", integer=True, nbins=8)
    picture.ax.locator_params(axis="x", nbins=5)
    return _mark(picture, marks) if marks else picture


def _mark(picture: Picture, marks: Mapping[str, Any] | None) -> Picture:
    """Vertical lines: dotted black for a posterior mean, and dashed red for anything else."""
    for label, at in (marks or {}).items():
        colour, style = ("black", ":") if label.endswith("mean") else (RED, "--")
        picture.ax.axvline(at, color=colour, linestyle=style, label=label)
    return legend(picture)


def series(values: pd.Series, curves: np.ndarray | None = None, step: Any = None) -> Picture:
    """A series, with a fitted step, or with the mean and 95% band of `curves` (draw, time)."""
    name = str(values.name)
    picture = blank(f"{name} over time.", str(values.index.name), name)
    ax, time = picture.ax, values.index.to_numpy()
    every = 1 + len(values) // 20_000
    ax.plot(
        time[::every], values.to_numpy()[::every], ".", color=GREY, ms=5 if len(time) > 300 else 10
    )
    if step is not None:
        ax.plot(time, step, color=RED, linewidth=4, drawstyle="steps-mid")
    if curves is not None:
        band = np.quantile(curves, [0.025, 0.975], axis=0)
        ax.fill_between(time, *band, color=RED, alpha=0.3, linewidth=0, label="95% band")
        ax.plot(time, curves.mean(axis=0), color=RED, label="mean curve")
        legend(picture)
    return picture


def trace(ax: Axes, draws: np.ndarray, colour: str = COLOURS["textbook"]) -> None:
    """Draw chains on the given axes, each in its own shade."""
    shades = sns.blend_palette(["black", colour, "white"], 9)[:7:2] if len(draws) > 1 else [colour]
    for chain, shade in zip(draws, cycle(shades)):
        ax.plot(chain, color=shade, linewidth=1.6)


def chains(idata: xr.DataTree, *names: str, first: int = 500, log: bool = False) -> Picture:
    """The first draws of each chain, for parameters named as in az.summary: "r", "mu[0]"."""
    alt = f"The chains of {', '.join(names)}, draw by draw."
    picture = blank(
        alt, "draw (one line for each chain)", nrows=len(names), sharex=True, sharey=log
    )
    found = scalars(idata)
    for ax, name in zip(picture.figure.axes, names, strict=True):
        trace(ax, found[name][:, :first], _colour(idata))
        ax.set(ylabel=name, yscale="log" if log else "linear")
    if log:  # a few tiny draws would squash the rest
        picture.ax.set_ylim(*np.quantile([found[name][:, :first] for name in names], [0.02, 1]))
    picture.figure.align_ylabels()
    return picture


def posterior(
    draws: xr.DataTree | np.ndarray,
    exact: Exact,
    label: str = "",
    marks: Mapping[str, Any] | None = None,
) -> Picture:
    """A histogram of the draws under the exact density, with the draws' 95% interval."""
    colour = COLOURS["textbook"]
    if isinstance(draws, xr.DataTree):
        colour, draws = _colour(draws), draws.posterior[exact.name].to_numpy()
    alt = f"Histogram of the draws of {exact.name}, under its exact posterior density."
    picture = blank(alt, label or exact.name, "density")
    ends = np.array([exact.quantile([0.004, 0.996]), np.quantile(draws, [0.004, 0.996])])
    low, high = ends.min(), ends.max()
    edges = np.linspace(low, high, 51)
    if exact.name == "tau":  # its density is flat between whole numbers
        edges = np.arange(low // 1, high + 1 + (high - low) // 60, 1 + (high - low) // 60)
    heights = np.histogram(draws, edges)[0] / draws.size / np.diff(edges)
    picture.ax.stairs(heights, edges, fill=True, color=colour, alpha=0.7, label="draws")
    picture.ax.plot(exact.grid, exact.density, color="black", label="exact")
    interval = np.quantile(draws, [0.025, 0.975])
    picture.ax.plot(interval, [-0.04 * heights.max()] * 2, color=GREY, lw=6, label="95% interval")
    shown = [edges[0], edges[-1], *(marks or {}).values()]
    picture.ax.set_xlim(min(shown) - 0.03 * np.ptp(shown), max(shown) + 0.03 * np.ptp(shown))
    picture.ax.locator_params(nbins=5)
    return _mark(picture, marks)


def densities(exacts: Mapping[str, Exact], label: str, xlim: tuple = (-1, 1)) -> Picture:
    """Exact densities: the first dashed, for reference, and the others solid."""
    picture = blank(f"Exact posterior densities of {label}: {'; '.join(exacts)}.", label, "density")
    styles = [(GREY, "--"), ("black", "-"), (RED, "-")]
    for (name, exact), (colour, style) in zip(exacts.items(), styles, strict=False):
        picture.ax.plot(exact.grid, exact.density, color=colour, linestyle=style, label=name)
    picture.ax.set(xlim=xlim, ylim=(0, None))
    picture.ax.locator_params(nbins=5)
    return legend(picture)


def side_by_side(fits: Mapping[str, xr.DataTree], name: str) -> Picture:
    """One chain from each fit, and the autocorrelation averaged over its chains."""
    alt = f"A chain of {name} from each sampler, and its autocorrelation."
    picture = blank(alt, ncols=len(fits) + 1)
    *traces, memory = picture.figure.axes
    for ax, (label, idata) in zip(traces, fits.items(), strict=True):
        draws, colour = scalars(idata)[name], _colour(idata)
        ax.plot(draws[0, :150], color=colour, linewidth=1.5)
        ax.set(title=label, xlabel="draw")
        ax.sharey(traces[0])
        ax.tick_params(labelleft=ax is traces[0])
        memory.plot(array_stats.autocorr(draws).mean(axis=0)[:21], "o-", color=colour, ms=5)
    traces[0].set_ylabel(name)
    memory.set(title="autocorrelation", xlabel="lag (draws)")
    return picture


def divergences(idata: xr.DataTree, x: np.ndarray, y: np.ndarray, labels: Sequence[str]) -> Picture:
    """Where the divergent draws lie among the others."""
    picture = blank("All draws, with the divergent ones marked by crosses.", labels[0], labels[1])
    bad = idata.sample_stats["diverging"].to_numpy()
    x, y = np.asarray(x), np.asarray(y)
    picture.ax.plot(x[~bad], y[~bad], ".", color=_colour(idata), alpha=0.25, label="draw")
    picture.ax.plot(x[bad], y[bad], "x", color=RED, ms=9, mew=2.5, label="divergent")
    return legend(picture)


def intervals(draws: np.ndarray, x: str, y: str, observed: ArrayLike | None = None) -> Picture:
    """The mean, 50% and 95% interval of each column of `draws`, on rows numbered from 1."""
    picture = blank(f"Intervals of {x} for each {y}.", x, y)
    ax, rows = picture.ax, np.arange(1, draws.shape[1] + 1)
    for share, width in (0.95, 2), (0.5, 8):
        ends = np.quantile(draws, [0.5 - share / 2, 0.5 + share / 2], axis=0)
        ax.hlines(rows, *ends, color=GREY, linewidth=width, label=f"{share:.0%}")
    points, label = (draws.mean(axis=0), "mean") if observed is None else (observed, "observed")
    ax.plot(points, rows, "o", color="black", ms=10, label=label)
    ax.set_yticks(rows)
    return legend(picture)


def predictive(replicated: np.ndarray, observed: float, label: str) -> Picture:
    """A statistic of the real data against the same statistic of data simulated from the fit."""
    alt = f"Histogram of {label} in simulated data sets, with the observed value marked."
    picture = blank(alt, label, "data sets")
    sns.histplot(
        x=replicated, bins=30, color=GREY, element="step", label="simulated", ax=picture.ax
    )
    picture.ax.locator_params(nbins=5)
    return _mark(picture, {"observed": observed})
