"""Your own data: read it, check that the model suits it, and find the scale for the priors."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from lecture_utils.own import cells, changes, suits, tables
from lecture_utils.own import columns as choose
from lecture_utils.own.answers import Pairs, Readings, Series
from lecture_utils.own.files import DataError
from lecture_utils.own.large import FEW
from lecture_utils.own.tables import Table

__all__ = ["FEW", "DataError", "pairs", "readings", "series"]


def _open(source: Any, columns: Any, most: int, one_column: bool) -> tuple[Table, list[str]]:
    names = [] if columns is None else [str(name) for name in np.ravel(columns)]
    table = tables.read(source, names, one_column)
    if len(table.cells) > most:
        raise DataError(f"{table.source} has {len(table.cells):,} rows; the limit is {most:,}.")
    return table, names


def _complete(table: Table, names: list[str], least: int) -> tuple[pd.DataFrame, list[str]]:
    """The rows to use, and notes that account for all the others."""
    frame = table.numbers(names)
    gaps = frame.index[frame.isna().any(axis=1)]
    frame = frame.drop(gaps)
    if len(frame) < least:
        raise DataError(f"Too few complete rows: {len(frame)}. This model needs at least {least}.")
    for name, column in frame.items():
        if column.min() == column.max():
            raise DataError(f"{name!r} is constant, so it has no spread to model. Choose another.")
    notes = [f"{table.source}: {len(frame):,} rows used."]
    for reason, rows in (table.left_out | {"a missing value": list(gaps)}).items():
        notes += [f"Left out as {reason}: {suits.rows(rows)}."] if rows else []
    return frame, notes


def pairs(source: Any, columns: Any = None, error_sd: Any = (0, 0)) -> Pairs:
    """Two columns, for examples 1 and 2, scaled by their means and sds.

    `error_sd` gives each column's measurement error, by its name or in order.
    """
    table, names = _open(source, columns, 3_000_000, one_column=False)
    names = choose.named(table, names or choose.measurements(table), 2)
    frame, notes = _complete(table, names, 5)
    if 1 - abs(frame.corr().iloc[0, 1]) < 1e-9:
        raise DataError("The two columns lie in a perfect line, so r is 1 or -1. Choose others.")
    if isinstance(error_sd, Mapping):
        error_sd = [{str(k): sd for k, sd in error_sd.items()}.get(name) for name in names]
    errors = np.asarray(pd.to_numeric(np.ravel(error_sd), errors="coerce"), dtype=float)
    if errors.shape != (2,) or not (np.isfinite(errors) & (errors >= 0)).all():
        example = ", ".join(f'"{name}": ...' for name in names)
        raise DataError(f"These columns need their own error sds: MY_ERROR_SD = {{{example}}}.")
    if errors.any():
        notes.append("Error sds: {:g} and {:g}.".format(*errors))
    doubt = suits.pairs(frame) or suits.errors(frame, errors)
    return Pairs(frame, notes, frame.mean().to_numpy(), frame.std().to_numpy(), errors, doubt=doubt)


def readings(source: Any, columns: Any = None) -> Readings:
    """One column, for example 3, scaled by its median and MAD."""
    table, names = _open(source, columns, 100_000, one_column=True)
    frame, notes = _complete(table, choose.named(table, names or choose.readings(table), 1), 3)
    values = frame.iloc[:, 0]
    scale = np.array([[values.median()], [suits.spread(values.to_numpy())]])
    return Readings(frame, notes, scale[0], scale[1], doubt=suits.readings(values))


def series(source: Any, columns: Any = None) -> Series:
    """One column and an optional time, for example 4, scaled by its median and its noise."""
    table, names = _open(source, columns, 1_000_000, one_column=True)
    time, name = choose.time_and_readings(table, names)
    frame, notes = _complete(table, [name], 8)
    rows = table.cells.index
    steps = np.diff(
        rows.union(
            [row for each in table.left_out.values() for row in each if rows[0] < row < rows[-1]]
        )
    )
    if table.cells.shape[1] == 1 and np.ptp(steps):
        raise DataError(
            f"Row {rows[np.argmax(steps > steps.min())] + 1} of {table.source} is blank, which in "
            "a lone series could be a missing reading. Write NA there if so, or delete the row."
        )
    times = pd.Series(np.arange(1, len(rows) + 1), rows, name="reading").astype("str")
    if time:
        times = cells.tidy(table.cells[time])
        for ending in ".0", " 00:00:00":
            times = times.str.removesuffix(ending) if times.str.endswith(ending).all() else times
        if not choose.oldest_first(times[frame.index]):
            frame, times = frame[::-1], times[::-1]
            notes.append("The newest row came first, so the rows were reversed.")
    # The differences measure the noise alone, whereas the series' own spread grows with the jump.
    differences = np.diff(frame[name])
    noise = suits.spread(differences) / np.sqrt(2)
    noise = noise if noise > 1e-9 * frame[name].std() else frame[name].std()
    probability, doubt = changes.series(frame[name], noise)
    centre = frame.median().to_numpy()
    return Series(frame, notes, centre, np.array([noise]), times, probability, doubt=doubt)
