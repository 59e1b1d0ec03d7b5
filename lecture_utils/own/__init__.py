"""Your own data: choose its columns, check them, and find the scale that the priors suit."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import median_abs_deviation

from lecture_utils import exact
from lecture_utils.own import tables
from lecture_utils.own.answers import RATE, SHAPE, Pairs, Readings, Series
from lecture_utils.own.files import DataError
from lecture_utils.own.tables import Table

__all__ = ["RATE", "SHAPE", "pairs", "readings", "series"]

SURE = 0.95  # a change is located only if it is at least this probable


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
    if errors.any():
        notes.append("Error sds: {:g} and {:g}.".format(*errors))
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
    labels, remarks, rows = None, [], table.cells.index.to_numpy()
    if table.cells.shape[1] == 1 and len(set(steps := np.diff(rows))) > 1:
        raise DataError(
            f"Row {rows[np.argmax(steps > steps.min())] + 1} of {table.source} is blank, which in "
            "a lone series could be a missing reading. Write NA there if so, or delete the row."
        )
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
