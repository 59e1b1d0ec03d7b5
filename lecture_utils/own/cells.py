"""What a column of text means: numbers, or times in some order."""

import calendar

import numpy as np
import pandas as pd

from lecture_utils.own.files import HEAD, DataError

MISSING = r"(?i)|n[./]?a\.?|#n/a|nan|nat|null|none|missing|<na>|[-–—.:?…]+"
CURRENCY = r"[A-Z]{0,2}[$€£¥₹]|USD|EUR|GBP|CHF|JPY"
DIGITS = r"(?:\d(?:[\d.,'’ ]*\d)?\.?|[.,]\d+)(?:[eE][+-]?\d+)?"
NUMERAL = (
    rf"[-+(]?(?:(?:{CURRENCY}) ?)?[-+(]?(?:{DIGITS}|(?i:inf|infinity))(?: ?[^\d:,;-]{{1,12}})?"
)
PLAIN = r"[+-]?(?:(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?"
CODES = [
    -1,
    -9,
    -9.99,
    *(sign * (10**n - end) for n in range(2, 8) for sign in (1, -1) for end in (1, 0.1, 0.01)),
]


def tidy(column: pd.Series) -> pd.Series:
    """Text with ordinary spaces and minus signs."""
    text = column.astype("str").fillna("")
    if text.str.contains("[^ -~]|  ").any():
        text = text.str.replace("[\\s\u00a0\u202f\u2009]+", " ", regex=True)
        text = text.str.replace("[−–]", "-", regex=True)
    return text.str.strip(" '\u200b\ufeff")


def is_numeral(column: pd.Series) -> pd.Series:
    if pd.api.types.is_any_real_numeric_dtype(column):
        return column.notna()
    return column.str.fullmatch(NUMERAL)


def is_missing(column: pd.Series) -> pd.Series:
    if pd.api.types.is_any_real_numeric_dtype(column):
        return column.isna()
    return column.str.fullmatch(MISSING)


def refuse(cells: pd.Series, bad: pd.Series, why: str) -> None:
    """Name the first bad cell, if there is one."""
    if bad.any():
        row = bad.idxmax()
        raise DataError(f"Row {row} of {cells.name!r} holds {str(cells[row])[:40]!r}, {why}")


def decimal_mark(text: pd.Series) -> str:
    """The mark that these cells prove to be for decimals, or "" if they prove neither."""
    pattern = r"-?(0{0}\d+|\d+{0}(\d{{1,2}}|\d{{4,}}))"
    marks = [mark for mark in ".," if text.str.fullmatch(pattern.format(f"[{mark}]")).any()]
    return marks[0] if len(marks) == 1 else ""


def numbers(cells: pd.Series, usual_mark: str) -> pd.Series:
    """Floats, with NaN where missing. `usual_mark` is the file's decimal mark, if that is known."""
    values = cells.mask(is_missing(cells)).dropna()
    if not pd.api.types.is_any_real_numeric_dtype(cells):
        values = _parse(values, usual_mark).str.removeprefix("+").astype("float64[pyarrow]")
    values = values.astype(float)
    refuse(cells, np.isinf(values), "which is infinite. Correct it or write NA.")
    coded = values.isin(np.round(CODES, 2))
    if coded.any() and len(rest := values[~coded]) > 2:
        beyond = np.maximum(rest.min() - values, values - rest.max()) > 3 * rest.std()
        advice = "Write NA there; or, if it is real, add 0.001 to it."
        refuse(cells, coded & beyond, f"which looks like a code for missing. {advice}")
    return values.reindex(cells.index)


def _parse(cells: pd.Series, usual_mark: str) -> pd.Series:
    odd, text = "which is not a number like the others. Correct it or write NA.", cells
    if not cells.str.fullmatch(PLAIN).all():
        refuse(cells, cells.str.fullmatch(r"[+-]?(?i:inf|infinity)"), "which is infinite.")
        refuse(cells, ~is_numeral(cells), odd)
        text = cells.str.replace(r"^([^\d(]*)\(([^()]*)\)$", r"-\1\2", regex=True)  # accountants
        units = text.str.replace(rf"{DIGITS}|[-+ ]", "", regex=True)
        refuse(cells, units != units.mode()[0], odd)
        usual_mark = "." if units.iloc[0] in ("$", "£") else usual_mark
        text = text.str.replace(rf"(?:{CURRENCY}) ?|[^\d.]\D*$", "", regex=True)
        text = text.str.replace(r"[ '’](\d{3})", r"\1", regex=True)
    elif decimal_mark(cells.head(HEAD)) == ".":
        return cells.str.replace(",", "")
    swapped = text.str.replace(",", "|").str.replace(".", ",").str.replace("|", ".")
    as_point, as_comma = text.str.fullmatch(PLAIN), swapped.str.fullmatch(PLAIN)
    marked = text.str.contains("[.,]")
    comma = as_comma.sum() > as_point.sum()
    if as_point.all() and as_comma.all() and marked.any():  # such as 2.448, or 1,234
        # Beside a bare 765, the mark in 2,448 parts the thousands; in 2.448 it may well do so.
        hundreds, commas = text.str.fullmatch(r"-?\d{3}").any(), text.str.contains(",").any()
        comma = usual_mark == "," and not (hundreds and commas)
        settled = usual_mark in (".", ",") or hundreds if commas else usual_mark in (".", "")
        if not settled or (hundreds and not commas and cells[marked].str.len().max() < 7):
            why = "whose mark could be for decimals or for thousands."
            refuse(cells, marked, f"{why} Save it with decimal points and no thousands marks.")
    refuse(cells, ~(as_comma if comma else as_point), odd)
    return (swapped if comma else text).str.replace(",", "")


def directions(labels: pd.Series) -> set[int]:
    """1 if some reading of these times runs oldest first, and -1 if one runs newest first."""
    steps = [np.diff(clock) for clock in _clocks(labels) if np.isfinite(clock).all()]
    return {sign for sign in (1, -1) for s in steps if s.any() and (sign * s >= 0).all()}


def _clocks(labels: pd.Series) -> list[np.ndarray]:
    """For each way to read the labels, numbers that grow with time."""
    plain = labels.str.replace(",", ".")
    if plain.str.fullmatch(PLAIN).all() and not plain.str.fullmatch(r"\d\d\.[12]\d{3}").all():
        return [plain.astype(float).to_numpy()]
    if (iso := pd.to_datetime(labels, format="ISO8601", errors="coerce", utc=True)).notna().all():
        return [(iso - iso.iloc[0]).dt.total_seconds().to_numpy()]
    text = labels.iloc[:: 1 + len(labels) // 20_000].str.lower()
    for number, month in enumerate(calendar.month_abbr[1:], 1):
        text = text.str.replace(rf"(?<![a-z]){month.lower()}[a-z]*", f" {number} ", regex=True)
    time = text.str.extract(r"(\d+):(\d+)(?::([\d.]+))? ?(?:([ap])\.?m)?")
    hour, minute, second = time[[0, 1, 2]].astype(float).fillna(0).to_numpy().T
    hour = np.where(time[3].isna(), hour, hour % 12 + 12 * time[3].eq("p"))
    day = (hour + minute / 60 + second / 3600) / 24
    fields = text.str.replace(r"\d+:.*", "", regex=True).str.extract(r"(\d+)\D*(\d+)?\D*(\d+)?")
    parts = fields.dropna(axis=1, how="all").astype(float).to_numpy().T
    orders = {1: [[0]], 2: [[0, 1], [1, 0]], 3: [[0, 1, 2], [2, 1, 0], [2, 0, 1]]}
    clocks = [] if len(parts) else [day]
    for order in orders.get(len(parts), []):
        year, *rest = parts[order]
        if len(rest) and year.max() < 100:
            year = (year + 50) % 100 if np.ptp(year) > 50 else year  # 99 comes before 00
        limits = [53] if len(rest) == 1 else [12, 31]
        if all(part.max() <= limit for part, limit in zip(rest, limits, strict=False)):
            clocks.append(np.polyval([year, *rest], 100) + day)
    return clocks
