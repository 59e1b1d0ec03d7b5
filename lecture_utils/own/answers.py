"""Fit checked data on its own scale, and report the answer in its units."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from IPython.display import display

from lecture_utils import exact, plot
from lecture_utils.diagnostics import compare, scalars

SHAPE, RATE = 0.5, 1.0  # the prior on each scaled precision; docs/own-data.md gives its coverage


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
