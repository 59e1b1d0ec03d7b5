"""Traces and densities of any ArviZ result."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
import seaborn as sns
import xarray as xr
from arviz_stats.base import array_stats
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from lecture_utils.diagnostics.results import is_discrete, samplers, scalars
from lecture_utils.exact import Exact
from lecture_utils.plot.picture import COLOURS, GREY, RED, Picture, blank, legend

CHAIN_COLOURS = ["#332288", "#DDAA33", "#44AA99", "#BB5566"]  # Paul Tol's; no sampler has them
MAX_PANELS = 24


def _colour(idata: xr.DataTree) -> str:
    return COLOURS[(samplers(idata) or ["textbook"])[0]]


def _one(idata: xr.DataTree, name: str) -> np.ndarray:
    found = scalars(idata, np.ravel(name).tolist())
    if len(found) > 1:
        raise ValueError(f"{name} has {len(found)} entries. Name one, such as {[*found][0]!r}.")
    return found.popitem()[1]


def _finite(ax: Axes, draws: np.ndarray) -> np.ndarray:
    """The draws that can be drawn. The title owns up to any others."""
    finite = np.isfinite(draws)
    if not finite.all():
        ax.set_title(f"left out: {(~finite).sum():,} draws that are not finite", loc="right")
    return draws[finite]


def _panels(alt: str, count: int, x: str, **grid: Any) -> Picture:
    if count > MAX_PANELS:
        raise ValueError(f'That is {count} panels. Name up to {MAX_PANELS}, such as "mu[0]".')
    picture = blank(alt, x, nrows=count, **grid)
    picture.figure.set_figheight(max(4.6, 1.5 * count))
    return picture


def trace(ax: Axes, draws: np.ndarray, colour: str = COLOURS["textbook"]) -> None:
    """Draw one chain in this colour, or several in colours of their own."""
    for chain, each in zip(draws, cycle(CHAIN_COLOURS if len(draws) > 1 else [colour])):
        ax.plot(chain, color=each, linewidth=1.5, alpha=0.85)


def chains(idata: xr.DataTree, *names: Any, first: int = 500, log: bool = False) -> Picture:
    """The first draws of each chain, for whole variables ("mu") or their entries ("mu[0]")."""
    wanted = [str(name) for each in names for name in np.ravel(each)]
    found = {name: draws[:, :first] for name, draws in scalars(idata, wanted).items()}
    alt = f"Trace plot of {', '.join(found)}."
    picture = _panels(alt, len(found), "draw (one colour for each chain)", sharex=True, sharey=log)
    for ax, (name, draws) in zip(picture.figure.axes, found.items(), strict=True):
        trace(ax, draws, _colour(idata))
        _finite(ax, draws)
        ax.set_yscale("log" if log else "linear")
        ax.set_ylabel(name.replace("[", "\n[", len(name) > 8), parse_math=False)
    if log:  # a few tiny draws would squash the rest
        picture.ax.set_ylim(*np.nanquantile(list(found.values()), [0.02, 1]))
    picture.figure.align_ylabels()
    return picture


def posterior(
    draws: xr.DataTree | ArrayLike,
    exact: Exact | str | list[str] | None = None,
    label: str = "",
    marks: Mapping[str, Any] | None = None,
) -> Picture:
    """A histogram with its 95% interval. Give variables' names, or an exact posterior."""
    wanted, curve = (exact.name, exact) if isinstance(exact, Exact) else (exact or [], None)
    names = np.ravel(wanted).tolist()
    if isinstance(draws, xr.DataTree):
        colour, found = _colour(draws), scalars(draws, names)
    else:
        colour, found = COLOURS["textbook"], {", ".join(names): np.asarray(draws, dtype=float)}
    alt = f"Histogram of the draws of {', '.join(found)}"
    picture = _panels(alt + (", under an exact density." if curve else "."), len(found), "")
    for ax, (name, values) in zip(picture.figure.axes, found.items(), strict=True):
        _histogram(ax, values, curve, colour)
        ax.set_xlabel(label if label and len(found) == 1 else name, parse_math=False)
    if len(found) > 1:
        return picture
    shown = [*picture.ax.get_xlim(), *map(float, (marks or {}).values())]
    picture.ax.set_xlim(min(shown) - 0.03 * np.ptp(shown), max(shown) + 0.03 * np.ptp(shown))
    return legend(picture, marks)


def posteriors(fits: Mapping[str, xr.DataTree], exact: Exact, label: str = "") -> Picture:
    """A histogram from each fit, under the same exact density."""
    alt = f"Histograms of {exact.name} from {' and '.join(fits)}, under an exact density."
    picture = blank(alt, ncols=len(fits), sharex=True, sharey=True)
    for ax, (title, idata) in zip(picture.figure.axes, fits.items(), strict=True):
        _histogram(ax, _one(idata, exact.name), exact, _colour(idata))
        ax.set_title(title, parse_math=False)
        ax.set_xlabel(label or exact.name, parse_math=False)
        ax.locator_params(nbins=4)
        ax.label_outer()
    labels = [exact.label.replace("\n", " "), "95% interval"]
    picture.figure.legend(picture.ax.lines, labels, loc="outside lower center", ncols=2)
    return picture


def _histogram(ax: Axes, draws: np.ndarray, curve: Exact | None, colour: str) -> None:
    draws = _finite(ax, draws)
    if not draws.size:
        return
    tails = [0.004, 0.996]
    ends = np.append(np.quantile(draws, tails), curve.quantile(tails) if curve else [])
    low, high = ends.min(), ends.max()
    edges = np.histogram_bin_edges(draws, 50, (low, high))
    whole = is_discrete(draws)
    if whole or (curve and curve.stepped):  # The bars must not straddle whole numbers.
        width = 1 + (high - low) // 60
        edges = np.arange(low // 1, high + 1 + width, width) - whole / 2
    heights = np.histogram(draws, edges)[0] / draws.size / np.diff(edges)
    ax.stairs(heights, edges, fill=True, color=colour, alpha=0.7, label="draws")
    if curve:
        ax.plot(curve.grid, curve.density, color="black", label=curve.label)
    interval = np.quantile(draws, [0.025, 0.975])
    ax.plot(interval, [-0.04 * heights.max()] * 2, color=GREY, linewidth=6, label="95% interval")
    ax.set(xlim=(edges[0], edges[-1]), ylabel="density")
    ax.locator_params(nbins=5)


def densities(exacts: Mapping[str, Exact], label: str, xlim: tuple = (-1, 1)) -> Picture:
    """Exact densities: the first dashed, for reference, and the others solid."""
    picture = blank(f"Exact posterior densities of {label}: {'; '.join(exacts)}.", label, "density")
    styles = cycle([(GREY, "--"), ("black", "-"), (RED, "-")])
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
        draws, colour = _one(idata, name), _colour(idata)
        ax.plot(draws[0, :150], color=colour, linewidth=1.5)
        ax.set_title(label, parse_math=False)
        ax.set_xlabel("draw")
        ax.sharey(traces[0])
        ax.tick_params(labelleft=ax is traces[0])
        memory.plot(array_stats.autocorr(draws).mean(axis=0)[:21], "o-", color=colour, ms=5)
    traces[0].set_ylabel(name, parse_math=False)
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
    """The median, 50% and 95% interval of each column of `draws`, on rows numbered from 1."""
    picture = blank(f"Intervals of {x} for each {y}.", x, y)
    ax, rows = picture.ax, np.arange(1, draws.shape[1] + 1)
    for share, width in (0.95, 2), (0.5, 8):
        ends = np.quantile(draws, [0.5 - share / 2, 0.5 + share / 2], axis=0)
        ax.hlines(rows, *ends, color=GREY, linewidth=width, label=f"{share:.0%}")
    points = np.median(draws, axis=0) if observed is None else observed
    ax.plot(points, rows, "o", color="black", label="median" if observed is None else "observed")
    ax.set_yticks(rows)
    return legend(picture)


def predictive(replicated: ArrayLike, observed: float, label: str) -> Picture:
    """A statistic of the real data against the same statistic of data simulated from the fit."""
    alt = f"Histogram of {label} in simulated data sets, with the observed value marked."
    picture = blank(alt, label, "data sets")
    values = np.ravel(replicated)
    sns.histplot(x=values, bins=30, color=GREY, element="step", label="simulated", ax=picture.ax)
    picture.ax.locator_params(nbins=5)
    return legend(picture, {"observed": observed})
