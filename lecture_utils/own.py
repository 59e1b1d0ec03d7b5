"""Your own data: check it, put it on the scale that the priors suit, and report in its units."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from IPython.display import display
from scipy.stats import median_abs_deviation

from lecture_utils import exact, plot, tables
from lecture_utils.diagnostics import compare, scalars
from lecture_utils.files import DataError
from lecture_utils.tables import Table

SHAPE, RATE = 0.5, 1.0  # the prior on each scaled precision; docs/own-data.md gives its coverage
SURE = 0.95  # a change is located only if it is at least this probable


@dataclass(repr=False)
class OwnData:
    """Checked data. `doubt`, if any, says why it cannot answer the question."""

    frame: pd.DataFrame
    notes: list[str]
    centre: np.ndarray
    spread: np.ndarray
    doubt: str = field(default="", kw_only=True)

    @cached_property
    def scaled(self) -> np.ndarray:
        return ((self.frame.to_numpy() - self.centre) / self.spread).squeeze()

    @cached_property
    def exact(self) -> exact.Exact:
        """The exact posterior for the scaled data."""
        raise NotImplementedError

    def fit(self, sample_scaled: Callable[[np.ndarray], xr.DataTree]) -> xr.DataTree:
        """Sample the scaled data, check the draws, and convert them to the data's own units.

        Where the data cannot answer, the result has a verdict and no posterior.
        """
        if self.doubt:
            idata = xr.DataTree(xr.Dataset(attrs={"verdict": f"NO ANSWER. {self.doubt}"}))
            print(idata.attrs["verdict"])
        else:
            idata = sample_scaled(self.scaled)
            known = replace(
                self.exact, mean={k: v for k, v in self.exact.mean.items() if k != "lam"}
            )
            if compare(idata, known)["gap"].abs().max() > 5:
                idata.attrs["verdict"] = (
                    "NOT trustworthy. The draws miss the exact posterior.\n"
                    "Unless you changed the model, they have missed one of several peaks."
                )
                print("However:", idata.attrs["verdict"])
            idata["posterior"] = self._in_units(idata.posterior.to_dataset())
        idata["observed_data"] = xr.Dataset(
            {"values": (("row", "column"), self.frame.to_numpy())},
            {"row": self.frame.index.to_numpy(), "column": list(self.frame.columns)},
        )
        return idata

    def _in_units(self, posterior: xr.Dataset) -> xr.Dataset:
        centre, spread = self.centre.squeeze(), self.spread.squeeze()
        posterior["mu"] = posterior["mu"] * spread + centre
        for name, power in ("sigma", 1), ("lam", -2):
            if name in posterior:
                posterior[name] = posterior[name] * spread**power
        return posterior

    def show(self, idata: xr.DataTree) -> None:
        """The answer in numbers and figures."""
        answered = "posterior" in idata.children
        if answered:
            if idata.attrs["verdict"].startswith("NOT"):
                print("Do not trust these numbers; the verdict above says why.")
            shown = idata.posterior.to_dataset().drop_vars("lam", errors="ignore")
            for name, draws in scalars(xr.DataTree.from_dict({"posterior": shown})).items():
                digits = int(np.ceil(np.log10(np.abs(draws).max() / draws.std()))) + 2
                mean, low, high = (
                    np.format_float_positional(value, digits, fractional=False, trim="-")
                    for value in (draws.mean(), *np.quantile(draws, [0.025, 0.975]))
                )
                print(f"{name:<9}{mean}, 95% in [{low}, {high}]")
        for picture in self._pictures(idata if answered else None):
            picture.figure.suptitle("")  # a stamp speaks of the lecture's data, not of this
            display(picture)

    def _pictures(self, idata: xr.DataTree | None) -> list[plot.Picture]:
        raise NotImplementedError

    def __repr__(self) -> str:
        return "\n".join([*self.notes, self.frame.head(3).to_string(float_format="{:.10g}".format)])


@dataclass(repr=False)
class Pairs(OwnData):
    error_sd: np.ndarray

    @property
    def scaled_error_sd(self) -> np.ndarray:
        return self.error_sd / self.spread

    @cached_property
    def exact(self) -> exact.Exact:
        return exact.correlation(self.scaled, self.scaled_error_sd)

    def _pictures(self, idata: xr.DataTree | None) -> list[plot.Picture]:
        data = plot.scatter(self.frame, self.error_sd if self.error_sd.any() else None)
        label = "r of {} and {}".format(*self.frame.columns)
        return [data] if idata is None else [data, plot.posterior(idata, self.exact, label)]


class Readings(OwnData):
    @cached_property
    def exact(self) -> exact.Exact:
        return exact.scientists(self.scaled, SHAPE, RATE)

    def _pictures(self, idata: xr.DataTree | None) -> list[plot.Picture]:
        values, (centre,), (spread,) = self.frame.iloc[:, 0], self.centre, self.spread
        known = exact.Exact.from_grid("mu", centre + spread * self.exact.grid, self.exact.density)
        data = plot.readings(
            values, {"average": values.mean(), "posterior\nmean": known.mean["mu"]}
        )
        return [data, plot.posterior(idata, known, f"mu: {values.name}")]


@dataclass(repr=False)
class Series(OwnData):
    """`frame` is indexed by position from 1, counting gaps; `times` labels every position."""

    times: pd.Series
    probability: float

    @property
    def prior_sd(self) -> float:
        """The lecture's prior on the means, widened if the jump dwarfs the noise."""
        return exact.PRIOR_SD * max(1, self.scaled.std())

    @cached_property
    def exact(self) -> exact.Exact:
        return exact.changepoint(self.scaled, self.prior_sd)

    @property
    def splits(self) -> np.ndarray:
        """Each k worth summing over. Together the rest have a probability below 1e-9."""
        return np.flatnonzero(self.exact.density[::2] > 1e-9 / len(self.frame))

    def fit(self, sample_scaled: Callable[[np.ndarray], xr.DataTree]) -> xr.DataTree:
        idata = super().fit(sample_scaled)
        idata.attrs["probability_of_change"] = self.probability
        if not self.doubt:
            last = self._position(self.exact.density[::2].argmax())
            idata.attrs["last_before_change"] = str(self.times.get(int(last), "none"))
        return idata

    def _position(self, tau: Any) -> np.ndarray:
        """From a count of the readings present to one that includes the gaps."""
        return np.interp(tau, np.arange(len(self.frame) + 1), np.append(0, self.frame.index))

    def _in_units(self, posterior: xr.Dataset) -> xr.Dataset:
        posterior["tau"] = posterior["tau"].copy(data=self._position(posterior["tau"].to_numpy()))
        return super()._in_units(posterior)

    def show(self, idata: xr.DataTree) -> None:
        if not self.doubt:
            print(f"Probability of a change: {self.probability:.3f}.")
            print(f"Most probably the last {self.times.name} before it is", end=" ")
            print(f"{idata.attrs['last_before_change']}.")
        super().show(idata)

    def _pictures(self, idata: xr.DataTree | None) -> list[plot.Picture]:
        values = self.frame.iloc[:, 0]
        if idata is None:
            pictures = [plot.series(values)]
        else:
            mu, tau = idata.posterior["mu"].mean(["chain", "draw"]), idata.posterior["tau"].median()
            grid = self._position(self.exact.grid)
            widths = np.repeat(np.diff(grid)[::2], 2)
            known = exact.Exact.from_grid("tau", grid, self.exact.density / widths)
            step = np.where(values.index <= float(tau), *mu.to_numpy())
            pictures = [plot.series(values, step=step), plot.posterior(idata, known)]
        for picture, label in zip(pictures, ["{}", "tau: when it changed ({})"], strict=False):
            ends = np.clip(picture.ax.get_xlim(), 1, len(self.times))
            ticks = np.unique(np.linspace(np.ceil(ends[0]), ends[1], 4).astype(int))
            picture.ax.set_xticks(ticks, self.times[ticks].astype("str"), parse_math=False)
            picture.ax.set_xlabel(label.format(self.times.name), parse_math=False)
        return pictures


def _choose(table: Table, columns: Sequence[str] | str | None, *counts: int) -> list[str]:
    chosen = table.candidates() if columns is None else np.ravel(columns).tolist()
    names = [table.find(name) for name in chosen]
    if len(names) not in counts or len(set(names)) < len(names):
        wanted = " or ".join(map(str, counts))
        raise DataError(f"Set MY_COLUMNS to a list of {wanted} of {list(table.cells.columns)}.")
    return names


def _complete(table: Table, names: list[str], least: int, most: int) -> tuple[pd.DataFrame, list]:
    if len(table.cells) > most:
        raise DataError(f"{table.source} has {len(table.cells):,} rows; the limit is {most:,}.")
    frame = pd.DataFrame({name: table.numbers(name) for name in names}).dropna().rename_axis("row")
    if len(frame) < least:
        raise DataError(f"Too few complete rows: {len(frame)}. This model needs at least {least}.")
    for name, column in frame.items():
        if column.min() == column.max():
            raise DataError(f"{name!r} is constant, so it has no spread to model. Choose another.")
    dropped = len(table.cells) - len(frame)
    span = f"rows {table.cells.index.min()} to {table.cells.index.max():,}"
    return frame, [f"{table.source}, {span}: {len(frame):,} used, {dropped:,} dropped as missing."]


def _robust_spread(values: np.ndarray) -> float:
    """1.4826 x MAD, or the sd where over half of the values are tied."""
    mad = median_abs_deviation(values, scale="normal")
    tied = mad <= 1e-9 * np.quantile(np.abs(values - np.median(values)), 0.75)  # up to rounding
    return values.std(ddof=1) if tied else mad


def pairs(source: Any, columns: Sequence[str] | None = None, error_sd: Any = (0, 0)) -> Pairs:
    """Two columns, for examples 1 and 2, scaled by their means and sds."""
    table = tables.read(source)
    frame, notes = _complete(table, _choose(table, columns, 2), 5, 3_000_000)
    errors = np.asarray(pd.to_numeric(np.ravel(error_sd), errors="coerce"), dtype=float)
    if errors.shape != (2,) or not np.isfinite(errors).all() or (errors < 0).any():
        raise DataError(f"MY_ERROR_SD must be two sds, neither of them negative, not {error_sd!r}.")
    values = frame.to_numpy()
    mine = Pairs(frame, notes, values.mean(axis=0), values.std(axis=0, ddof=1), errors)
    if 1 - abs(np.dot(*mine.scaled.T)) / (len(frame) - 1) < 1e-9:
        raise DataError("The two columns lie in a perfect line, so r is 1 or -1. Choose others.")
    for name, error, spread in zip(frame.columns, errors, mine.spread, strict=True):
        if error >= spread * (1 - 1e-9):
            mine.doubt = (
                f"The error sd of {name!r}, {error:.3g}, is as large as its spread, {spread:.3g}.\n"
                "It may all be noise, and the prior would decide r. Check the error's units."
            )
    return mine


def readings(source: Any, columns: Sequence[str] | None = None) -> Readings:
    """One column, for example 3, scaled by its median and MAD."""
    table = tables.read(source, one_column=True)
    frame, notes = _complete(table, _choose(table, columns, 1), 3, 100_000)
    values = frame.to_numpy()[:, 0]
    return Readings(frame, notes, np.array([np.median(values)]), np.array([_robust_spread(values)]))


def _direction(table: Table, name: str) -> str:
    """Whether a column is "rising", "falling", "unordered", or "text" with no clear order."""
    try:
        time = table.numbers(name).dropna()
    except DataError:  # Only ISO dates are read as dates, since 01/02/2024 is ambiguous.
        text = table.cells[name].astype("str")
        time = pd.to_datetime(text, format="ISO8601", errors="coerce", utc=True).dropna()
        if 2 * len(time) <= len(text):
            return "text"
    if time.is_monotonic_increasing:
        return "rising"
    return "falling" if time.is_monotonic_decreasing else "unordered"


def series(source: Any, columns: Sequence[str] | None = None) -> Series:
    """One column and an optional time, for example 4, scaled by its median and its noise."""
    table = tables.read(source, one_column=True)
    names = _choose(table, columns, 1, 2)
    if columns is None and len(names) == 1:
        names += table.date_like()[:1]
    labels, remarks = None, []
    if len(names) == 2:
        directions, numeric = {name: _direction(table, name) for name in names}, table.candidates()
        names.sort(key=lambda name: (name in numeric, directions[name] == "unordered"))
        if directions[names[0]] == "unordered":
            raise DataError(
                f"{names[0]!r} is not a time in order. Sort the rows by time, "
                "or name only the readings in MY_COLUMNS."
            )
        if directions[names[0]] == "text":
            remarks.append(f"{names[0]!r} gives the labels; the rows are taken as oldest first.")
        if directions[names[0]] == "falling":
            table.cells = table.cells[::-1]
            remarks.append("The newest row came first, so the rows were reversed.")
        labels = (
            table.cells[names[0]].astype("str").str.replace(r"( 00:00:00|\.0)$", "", regex=True)
        )
    frame, notes = _complete(table, names[-1:], 8, 1_000_000)
    positions = pd.RangeIndex(1, len(table.cells) + 1, name="reading")
    frame.index = positions[table.cells.index.get_indexer(frame.index)]
    times = positions.to_series() if labels is None else labels.set_axis(positions)
    values = frame.to_numpy()[:, 0]
    # The differences measure the noise alone, whereas the series' own MAD grows with the jump.
    noise = _robust_spread(np.diff(values)) / np.sqrt(2)
    spread = noise if noise > 1e-9 * values.std() else values.std()
    probability = exact.probability_of_change(values)
    doubt = f"The probability of any change is {probability:.1%}.\nLocating one needs {SURE:.0%}."
    centre, doubt = np.array([np.median(values)]), doubt if probability < SURE else ""
    return Series(
        frame, notes + remarks, centre, np.array([spread]), times, probability, doubt=doubt
    )
