"""Fit checked data on its own scale, and report the answer in its units."""

import textwrap
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pymc as pm
import xarray as xr
from IPython.display import display

from lecture_utils import exact, plot
from lecture_utils.diagnostics import scalars, verdict
from lecture_utils.own.causes import Doubt, advice
from lecture_utils.own.large import FEW, condensed, stand_ins

SHAPE, RATE = 0.5, 1.0  # the prior on each scaled precision; docs/own-data.md gives its coverage
POWERS = {"r": 0, "tau": 0, "when": 0, "mu": 1, "sigma": 1, "lam": -2}  # of the data's units
LABEL = "exact, for the\nunedited model"


def _short(name: object, width: int = 28) -> str:
    return textwrap.fill(str(name), width, max_lines=2, placeholder="…")


@dataclass(repr=False)
class OwnData:
    """Checked data, indexed by row. With `anyway`, no doubt stops the fit."""

    frame: pd.DataFrame
    notes: list[str]
    doubts: list[Doubt]
    anyway: bool
    centre: np.ndarray
    spread: np.ndarray

    @property
    def doubt(self) -> Doubt | None:
        """The reason to give no answer, if there is one."""
        return next((each for each in self.doubts if each.stops and not self.anyway), None)

    @cached_property
    def scaled(self) -> np.ndarray:
        return ((self.frame.to_numpy() - self.centre) / self.spread).squeeze()

    def model(self, build: Callable[[np.ndarray], pm.Model]) -> pm.Model:
        """`build(scaled)`, condensed if there are many rows."""
        return condensed(build, self.scaled)

    def fit(self, sample_scaled: Callable[[np.ndarray], xr.DataTree]) -> xr.DataTree:
        """Sample the scaled data, and convert the draws to the data's own units.

        Where the data cannot answer, the result has a verdict and no posterior.
        """
        idata = self._decline(self.doubt) if self.doubt else self._sample(sample_scaled)
        idata["observed_data"] = xr.Dataset(
            {"values": (("row", "column"), self.frame.to_numpy())},
            {"row": self.frame.index.to_numpy(), "column": list(self.frame.columns)},
        )
        return idata

    def _decline(self, doubt: Doubt) -> xr.DataTree:
        lines = f"NO ANSWER. {doubt.text}", doubt.way_on, advice("To fit anyway", anyway=True)
        text = "\n".join(filter(None, lines))
        print(text)
        attrs = {"verdict": text, "trustworthy": 0, "cause": doubt.cause, "cautions": ""}
        return xr.DataTree(xr.Dataset(attrs=attrs))

    def _sample(self, sample_scaled: Callable[[np.ndarray], xr.DataTree]) -> xr.DataTree:
        idata = sample_scaled(self.scaled).drop_nodes("constant_data", errors="ignore")
        health = verdict(idata)  # It also covers what was drawn after the fit.
        idata.attrs |= {"verdict": str(health), "trustworthy": int(health.trustworthy)}
        idata["posterior"] = self._in_units(idata.posterior.to_dataset())
        cautions = [doubt.text for doubt in self.doubts]
        if added := [name for name in idata.posterior.data_vars if name not in POWERS]:
            cautions.append(f"The draws of {', '.join(added)} are still in standardised units.")
        idata.attrs["cautions"] = "\n".join(f"CAUTION. {text}" for text in cautions)
        return idata

    def _in_units(self, posterior: xr.Dataset) -> xr.Dataset:
        centre, spread = self.centre.squeeze(), self.spread.squeeze()
        for name, power in POWERS.items():
            if power and name in posterior:
                posterior[name] = posterior[name] * spread**power
        if "mu" in posterior:
            posterior["mu"] = posterior["mu"] + centre
        return posterior

    def show(self, idata: xr.DataTree) -> None:
        """The answer in numbers and figures; or, if there is none to trust, the data alone."""
        trusted = idata.attrs["trustworthy"]
        if "posterior" in idata and not trusted:
            print(f"There are no numbers to report, because the fit is {idata.attrs['verdict']}")
        display(self._data(idata if trusted else None))
        if not trusted:
            return
        names = [name for name in ("r", "mu", "sigma") if name in idata.posterior]
        for name, draws in scalars(idata, names).items():
            digits = int(np.ceil(np.log10(np.abs(draws).max() / draws.std()))) + 2
            mean, low, high = (
                np.format_float_positional(value, digits, fractional=False, trim="-")
                for value in (draws.mean(), *np.quantile(draws, [0.025, 0.975]))
            )
            print(f"{name}: {mean}, 95% in [{low}, {high}]")
        if idata.attrs["cautions"]:
            print(idata.attrs["cautions"])
        self._answer(idata)

    def _data(self, idata: xr.DataTree | None) -> plot.Picture:
        raise NotImplementedError

    def _answer(self, idata: xr.DataTree) -> None:
        raise NotImplementedError

    def _preview(self) -> pd.DataFrame:
        return self.frame

    def __repr__(self) -> str:
        ends = self._preview().to_string(max_rows=6, float_format="{:.10g}".format)
        return "\n".join([*self.notes, ends])


@dataclass(repr=False)
class Pairs(OwnData):
    error_sd: np.ndarray

    @property
    def scaled_error_sd(self) -> np.ndarray:
        return self.error_sd / self.spread

    @cached_property
    def exact(self) -> exact.Exact:
        return replace(exact.correlation(self.scaled, self.scaled_error_sd), label=LABEL)

    def _in_units(self, posterior: xr.Dataset) -> xr.Dataset:
        if "measure" in posterior.dims:
            posterior = posterior.assign_coords(measure=list(self.frame.columns))
        return super()._in_units(posterior)

    def _data(self, idata: xr.DataTree | None) -> plot.Picture:
        frame = self.frame.rename(columns=_short)
        return plot.scatter(frame, self.error_sd if self.error_sd.any() else None)

    def _answer(self, idata: xr.DataTree) -> None:
        label = _short("r of {} and {}".format(*self.frame.columns), 45)
        display(plot.posterior(idata, self.exact, label))


class Readings(OwnData):
    @cached_property
    def exact(self) -> exact.Exact:
        rows, counts = stand_ins(self.scaled) if len(self.scaled) > FEW else (self.scaled, 1)
        return exact.scientists(rows, SHAPE, RATE, counts)

    def _in_units(self, posterior: xr.Dataset) -> xr.Dataset:
        if "scientist" in posterior.dims:
            posterior = posterior.assign_coords(scientist=self.frame.index.to_numpy())
        return super()._in_units(posterior)

    def _data(self, idata: xr.DataTree | None) -> plot.Picture:
        values = self.frame.iloc[:, 0]
        marks = {"average": values.mean()}
        if idata is not None:
            marks["posterior\nmean"] = idata.posterior["mu"].mean()
        return plot.readings(values.rename(_short(values.name, 45)), marks)

    def _answer(self, idata: xr.DataTree) -> None:
        values, grid = self.frame.iloc[:, 0], self.centre + self.spread * self.exact.grid
        known = replace(exact.Exact.from_grid("mu", grid, self.exact.density), label=LABEL)
        display(plot.posterior(idata, known, _short(f"mu: {values.name}", 45)))
        trust = values.to_frame("reading")
        if "lam" in idata.posterior:
            lam = idata.posterior["lam"].median(["chain", "draw"]).to_numpy()
            trust["weight (best = 1)"] = [float(f"{each:.1g}") for each in lam / lam.max()]
        order = np.argsort(abs(values.to_numpy() - float(idata.posterior["mu"].mean())))
        print("Whom to trust, from the nearest to the estimate to the furthest:")
        print(trust.iloc[order].to_string(max_rows=12, float_format="{:.10g}".format))


@dataclass(repr=False)
class Series(OwnData):
    """`times` labels every row, oldest first, gaps included. `tau` counts those rows from 1."""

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
        """Each k worth summing over, thinned while that moves no probability by over 0.005."""
        chances = self.exact.density[::2]
        splits = np.flatnonzero(chances > 1e-9 / len(chances))
        for stride in range(len(splits) // 1000, 1, -1):
            kept = np.where(np.arange(len(splits)) % stride == 0, chances[splits], 0)
            if abs(kept.cumsum() / kept.sum() - chances[splits].cumsum()).max() < 0.005:
                return splits[::stride]
        return splits

    @property
    def tails(self) -> list[float]:
        """The quantiles of tau that hold the truth 95% of the time, among the series answered.

        A step that only just passed was probably sharpened by luck, so it needs wider ones.
        """
        return [0.025, 0.975] if self.probability > 0.995 else [0.001, 0.999]

    @cached_property
    def positions(self) -> np.ndarray:
        return 1 + self.times.index.get_indexer(self.frame.index)

    def _position(self, tau: Any) -> np.ndarray:
        """From a count of the readings present to one that includes the gaps."""
        return np.interp(tau, np.arange(len(self.frame) + 1), np.append(0, self.positions))

    def _label(self, position: float) -> str:
        return str(self.times.iloc[int(np.clip(position, 1, len(self.times))) - 1])

    def _in_units(self, posterior: xr.Dataset) -> xr.Dataset:
        tau = posterior["tau"].copy(data=self._position(posterior["tau"].to_numpy()))
        if (times := pd.to_numeric(self.times, errors="coerce")).notna().all():
            posterior["when"] = tau.copy(data=np.interp(tau, 1 + np.arange(len(times)), times))
        return super()._in_units(posterior.assign(tau=tau))

    def fit(self, sample_scaled: Callable[[np.ndarray], xr.DataTree]) -> xr.DataTree:
        idata = super().fit(sample_scaled)
        idata.attrs["probability_of_change"] = self.probability
        times = self.times[self.frame.index].to_numpy(dtype=object)
        idata.observed_data["time"] = xr.DataArray(times, dims="row")
        if not self.doubt:
            tau = idata.posterior["tau"].to_numpy().ravel()
            low, high = np.quantile(tau, self.tails)
            counts = self.positions.searchsorted(tau, side="right")  # of readings before the change
            last = self.positions[np.bincount(counts.clip(1)).argmax() - 1]
            idata.attrs["last_before_change"] = self._label(last)
            idata.attrs["change_between"] = [self._label(low), self._label(high + 1)]
        return idata

    def _preview(self) -> pd.DataFrame:
        return self.frame.set_axis(self.times[self.frame.index])

    def _data(self, idata: xr.DataTree | None) -> plot.Picture:
        values, step = self.frame.iloc[:, 0].set_axis(self.positions), None
        if idata is not None:
            mu, tau = idata.posterior["mu"].mean(["chain", "draw"]), idata.posterior["tau"].median()
            step = np.where(self.positions <= float(tau), *mu.to_numpy())
        return self._timed(plot.series(values.rename(_short(values.name)), step=step), "{}")

    def _answer(self, idata: xr.DataTree) -> None:
        name, (low, high) = self.times.name, idata.attrs["change_between"]
        print(f"Against no change, the probability of a step is {self.probability:.3f}.")
        print(f"Most probably the last {name} before it is {idata.attrs['last_before_change']}.")
        print(f"The 95% interval runs from {low} to {high}.")
        if self.tails[0] < 0.025:
            print("That is wider than the figure's, because the evidence is only just enough.")
        grid = self._position(self.exact.grid)
        heights = self.exact.density / np.repeat(np.diff(grid)[::2], 2)
        known = replace(exact.Exact.from_grid("tau", grid, heights), label=LABEL)
        display(self._timed(plot.posterior(idata, known), "when it changed ({})"))

    def _timed(self, picture: plot.Picture, title: str) -> plot.Picture:
        """Put the file's own times on the axis."""
        low, high = np.clip(picture.ax.get_xlim(), 1, len(self.times))
        count = 5 if len(self._label(low)) < 8 else 3
        ticks = np.unique(np.linspace(np.ceil(low), high, count).astype(int))
        labels = [_short(self._label(tick), 12) for tick in ticks]
        picture.ax.set_xticks(ticks, labels, parse_math=False)
        picture.ax.set_xlabel(_short(title.format(self.times.name), 45), parse_math=False)
        return picture
