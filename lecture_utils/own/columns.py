"""Choose the columns, where the file leaves no choice, and put a series in order of time."""

import re

import numpy as np
import pandas as pd

from lecture_utils.own import cells
from lecture_utils.own.files import DataError
from lecture_utils.own.tables import Table

ROW_NAMES = r"(?i)row[ ._]?(names?|number)?|unnamed: 0|index|id|#|no\.?"
DATE = (
    r"(?i).*(\d[-/.: ]\d+[-/.: ]|\d{4}|\d:\d|\b(jan|feb|mar|apr|may|ju[nl]|aug|sep|oct|nov|dec)).*"
)
YEAR = r"(\d\d\.)?(1[6-9]|20)\d\d([01]\d([0-3]\d)?|\.\d+)?"  # also 01.2024 and 20240131
NOT_A_DATE = r"[^\w:/]*\d[\d, ']*(\.\d+(,\d+)?|(\.\d{3})+)?([eE]\W?\d+)?\W*"


def named(table: Table, names: list[str], *counts: int) -> list[str]:
    found = [table.find(name) for name in names]
    if len(found) not in counts or len(set(found)) < len(found):
        wanted = " or ".join(map(str, counts))
        raise DataError(f"Set MY_COLUMNS to a list of {wanted} names. {table.choices}")
    return found


def _values(text: pd.Series) -> pd.Series:
    return pd.to_numeric(text, errors="coerce").dropna()


def counts_up(text: pd.Series) -> bool:
    """Whether a column goes in equal steps, as years and row numbers do."""
    steps = np.diff(_values(text))
    if len(steps) < max(4, len(text) / 2):
        return False
    return bool(np.median(steps) and np.isclose(steps, np.median(steps)).mean() > 0.8)


def _is_date(text: pd.Series) -> bool:
    dates = text[text.str.fullmatch(DATE) & ~text.str.fullmatch(NOT_A_DATE)]
    in_full = dates.str.fullmatch(r"\d+[-/.]\w+[-/.]\d+\b.*").all()
    return 2 * len(dates) > len(text) and bool(in_full or cells.directions(dates))


def measurements(table: Table) -> list[str]:
    """The columns that may be meant as data, whether or not they can be read."""
    found = []
    for i, (name, text) in enumerate(table.head.items()):
        text = text[~cells.is_missing(text)]
        numeric = (text.str.match(r"\W*\d") | cells.is_numeral(text)).mean() >= 0.5
        numeric |= text.str.match(r"[\w.]+ -?\d").mean() >= 0.5 and not cells.directions(text)
        counter = i == 0 and counts_up(text) and list(_values(text)[:2]) in ([0, 1], [1, 2])
        if numeric and not (counter or _is_date(text) or re.fullmatch(ROW_NAMES, str(name))):
            found.append(str(name))
    return found


def readings(table: Table) -> list[str]:
    """The measurements that are not just a count or a year."""
    names, head = measurements(table), table.head
    steady = [name for name, text in head.items() if counts_up(text)]
    return [name for name in names if name not in steady]


def time_and_readings(table: Table, names: list[str]) -> tuple[str | None, str]:
    head = table.head.loc[:, ~table.cells.columns.duplicated()]
    if not names:
        found = readings(table)
        ordered = [name for name in found if cells.directions(head[name])]
        rest = [name for name in found if name not in ordered]
        (reading,) = named(table, rest if len(rest) == 1 else found, 1)
    elif len(names := named(table, names, 1, 2)) == 2:
        return names[0], names[1]
    else:
        reading = names[0]
    others = head.drop(columns=reading)
    times = [name for name, text in others.items() if _is_date(text)]
    times += [name for name, text in others.items() if text.str.fullmatch(YEAR).all()]
    if names:  # Labels were not asked for, but the direction of time still matters.
        times += [name for name, text in others.items() if counts_up(text)]
        times = [name for name in times if cells.directions(others[name]) == {-1}]
    else:
        labels = [name for name, text in others.items() if cells.directions(text)]
        dated = [name for name, text in others.items() if text.str.fullmatch(DATE).mean() > 0.5]
        times += sorted(dated + labels, key=lambda name: bool(re.fullmatch(ROW_NAMES, name)))
        times = [name for name in times if name != "row names" or name in dated]
    return (str(times[0]) if times else None), reading


def oldest_first(labels: pd.Series) -> bool:
    """Whether these times rise. If they neither rise nor fall, it is an error."""
    digits = labels.str.contains(r"\d")
    if digits.mean() > 0.5:
        cells.refuse(labels, ~digits, "which is not a time like the others. Correct or delete it.")
    found = cells.directions(labels)
    if len(found) != 1:
        sample = ", ".join(labels.iloc[[0, 1, -1]])
        fault = "could run in either direction" if found else "is not a time in order"
        raise DataError(
            f"{labels.name!r} ({sample}) {fault}. "
            "Give the time first in MY_COLUMNS, sort the rows by it, and write dates as "
            "2024-01-31. Or put the oldest row first and name only the readings."
        )
    return found == {1}
