"""Your own data: read it, check that the model suits it, and find the scale for the priors.

Each function also takes the keywords missing, skip, decimal, sheet and anyway.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from lecture_utils import exact
from lecture_utils.own import cells, changes, rows, suits, tables
from lecture_utils.own.answers import Pairs, Readings, Series
from lecture_utils.own.causes import DataError, Doubt, Options, name_rows
from lecture_utils.own.columns import choose, find_time, label_rows
from lecture_utils.own.large import FEW

__all__ = ["FEW", "DataError", "pairs", "readings", "series"]


def pairs(source: Any, columns: Any = None, error_sd: Any = (0, 0), **keywords: Any) -> Pairs:
    """Two columns, for examples 1 and 2, scaled by their means and sds.

    `error_sd` gives each column's measurement error, by its name or in order.
    """
    options = Options(columns, **keywords)
    table = tables.read(source, options, one_column=False)
    names = choose(table, options.columns, 2)
    frame, notes, doubts = _complete(table, names, options, 5, 3_000_000)
    if 1 - abs(frame.corr().iloc[0, 1]) < 1e-9:
        raise DataError("constant", f"{names} lie in a perfect line, so r is 1 or -1.")
    if isinstance(error_sd, Mapping):
        by_name = {tables.key(name): sd for name, sd in error_sd.items()}
        error_sd = [by_name.get(tables.key(name)) for name in names]
    errors = np.asarray(pd.to_numeric(np.ravel(error_sd), errors="coerce"), dtype=float)
    if errors.shape != (2,) or not (np.isfinite(errors) & (errors >= 0)).all():
        example = ", ".join(f"{name!r}: ..." for name in names)
        raise DataError("error sd", f"Give each column's error as an sd: error_sd={{{example}}}")
    if errors.any():
        notes.append("Error sds: {:g} and {:g}.".format(*errors))
    doubts += suits.pairs(frame, options) + suits.errors(frame, errors)
    centre, spread = frame.mean().to_numpy(), frame.std().to_numpy()
    return Pairs(frame, notes, doubts, options.anyway, centre, spread, errors)


def readings(source: Any, columns: Any = None, **keywords: Any) -> Readings:
    """One column, for example 3, scaled by its median and MAD."""
    options = Options(columns, **keywords)
    table = tables.read(source, options, one_column=True)
    (name,) = choose(table, options.columns, 1)
    frame, notes, doubts = _complete(table, [name], options, 3, 100_000)
    doubts += suits.readings(frame[name])
    spread = np.array([suits.spread(frame[name].to_numpy())])
    return Readings(frame, notes, doubts, options.anyway, frame.median().to_numpy(), spread)


def series(source: Any, columns: Any = None, **keywords: Any) -> Series:
    """One column and an optional time, for example 4, scaled by its median and its noise."""
    options = Options(columns, **keywords)
    table = tables.read(source, options, one_column=True)
    *named, name = choose(
        table, options.columns, 2 if len(options.columns) == 2 else 1, series=True
    )
    frame, notes, doubts = _complete(table, [name], options, 8, 1_000_000)
    time = named[0] if named else find_time(table, frame[name], bool(options.columns))
    times = label_rows(table, time, frame[name], options)
    if times.index[0] > times.index[-1]:
        frame = frame[::-1]
        notes.append("The newest row came first, so the rows were reversed.")
    values = frame[name]
    # The differences measure the noise alone, whereas the series' own spread grows with the jump.
    noise = suits.spread(np.diff(values)) / np.sqrt(2)
    if noise < 1e-9 * values.std():
        noise = values.std()
    probability = exact.probability_of_change(values)
    doubts += changes.series(values, noise, probability, options)
    centre, spread = frame.median().to_numpy(), np.array([noise])
    return Series(frame, notes, doubts, options.anyway, centre, spread, times, probability)


def _complete(
    table: tables.Table, names: list[str], options: Options, least: int, most: int
) -> tuple[pd.DataFrame, list[str], list[Doubt]]:
    """The rows to use, notes that account for all the others, and any doubt about a value."""
    if len(table.cells) > most:
        fault = f"{table.source} has {len(table.cells):,} rows; the limit is {most:,}."
        raise DataError("too large", fault, "Take fewer with pandas, and give lu.own those.")
    every = rows.numbers(table, names, options)
    frame = every.dropna()
    if len(frame) < least:
        fault = f"Only {len(frame)} rows have numbers under {names}; this model needs {least}."
        raise DataError("too few", fault)
    notes, doubts = [f"{table.source}: {len(frame):,} rows used."], []
    for name, column in frame.items():
        if column.min() == column.max():
            raise DataError("constant", f"{name!r} is constant, so it has no spread to model.")
        doubts += cells.codes(column, options)
    gaps = {"for a missing value": list(every.index.difference(frame.index))}
    for reason, left in (table.left_out | gaps).items():
        if left:
            notes.append(f"Left out {reason}: {name_rows(left)}.")
    return frame, notes, doubts
