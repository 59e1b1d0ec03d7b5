"""Which way a column of times runs, whatever their spelling."""

import calendar

import numpy as np
import pandas as pd

MOST = 20_000  # Dates in other spellings than ISO's are judged on this many.
# For one, two or three numbers in a date, where the year, the month and the day may stand.
ORDERS = {1: [[0]], 2: [[0, 1], [1, 0]], 3: [[0, 1, 2], [2, 1, 0], [2, 0, 1]]}


def directions(labels: pd.Series) -> set[int]:
    """1 if some reading of these times runs oldest first, and -1 if one runs newest first."""
    found = set()
    for clock in _clocks(labels) if len(labels) else []:
        signs = set(np.unique(np.sign(np.diff(clock)))) - {0}
        if signs in ({1}, {-1}):
            found.add(int(signs.pop()))
    return found


def _clocks(labels: pd.Series) -> list[np.ndarray]:
    """For each way to read the labels, numbers that grow with time."""
    plain = pd.to_numeric(labels.str.replace(",", "."), errors="coerce")
    if plain.notna().all() and not labels.str.fullmatch(r"\d\d\.[12]\d{3}").all():  # 01.2024
        return [plain.to_numpy()]
    iso = pd.to_datetime(labels, format="ISO8601", errors="coerce", utc=True)
    if iso.notna().all():
        return [(iso - iso.iloc[0]).dt.total_seconds().to_numpy()]
    text = labels.iloc[:: 1 + len(labels) // MOST].str.lower()
    for number, month in enumerate(calendar.month_abbr[1:], 1):
        text = text.str.replace(rf"(?<![a-z]){month.lower()}[a-z]*", f" {number} ", regex=True)
    day = _time_of_day(text)
    fields = text.str.replace(r"\d+:.*", "", regex=True).str.extract(r"(\d+)\D*(\d+)?\D*(\d+)?")
    parts = fields.dropna(axis=1, how="all").astype(float).to_numpy().T
    if not len(parts):
        return [day, np.unwrap(day, period=1)]  # A clock may pass midnight.
    clocks = []
    for order in ORDERS[len(parts)]:
        year, *rest = parts[order]
        if rest and year.max() < 100 and np.ptp(year) > 50:
            year = (year + 50) % 100  # 99 comes before 00.
        limits = [53] if len(rest) == 1 else [12, 31]  # a week, or a month and a day
        if all(part.max() <= limit for part, limit in zip(rest, limits, strict=False)):
            clocks.append(np.polyval([year, *rest], 100) + day)
    return clocks


def _time_of_day(text: pd.Series) -> np.ndarray:
    time = text.str.extract(r"(\d+):(\d+)(?::(\d+(?:\.\d+)?))? ?(?:([ap])\.?m)?")
    hour, minute, second = time[[0, 1, 2]].astype(float).fillna(0).to_numpy().T
    hour = np.where(time[3].isna(), hour, hour % 12 + 12 * time[3].eq("p"))
    return (hour + minute / 60 + second / 3600) / 24
