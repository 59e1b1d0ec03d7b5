"""What a column of cells means as numbers."""

import numpy as np
import pandas as pd

from lecture_utils.own.causes import SHOWN, DataError, Doubt, Options, advice

SHEET_ERROR = r"#(n/a|null!|div/0!|value!|ref!|name\?|num!)"
MISSING = rf"(?i)|n[./]?a\.?|nan|nat|null|none|missing|<na>|[-—.:?…]+|{SHEET_ERROR}"
CURRENCY = r"(?:[A-Z]{0,2}[$€£¥₹]|USD|EUR|GBP|CHF|JPY) ?"
DIGITS = r"(?:\d(?:[\d.,'’ ]*\d)?\.?|[.,]\d+)(?:[eE][+-]?\d+)?"
UNIT = r" ?[^\d:,;-]{1,12}| / \d+"
NUMERAL = rf"[-+(]?(?:{CURRENCY})?[-+(]?{DIGITS}(?:{UNIT})?"
PLAIN = r"[+-]?(?:(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?"
_NINES = [10**digits - less for digits in range(2, 8) for less in (3, 2, 1, 0.1, 0.01)]
_CODES = np.round([9, 9.99, 77, 88, 777, 888, 7777, 8888, *_NINES], 2)
CODES = [0, -1, -7, -8, *_CODES, *-_CODES]  # what people write for a missing value
APART = 2.5, 1, 0  # how many sds beyond the rest a code must lie, given 0, 1 or 2 other hints


def tidy(column: pd.Series) -> pd.Series:
    """The cells as text, with ordinary spaces and minus signs."""
    text = column.astype("str").fillna("")
    if column.dtype != "str":
        text = text.str.replace(r"(\d)(\.0| 00:00:00)$", r"\1", regex=True)
    if text.str.contains("[^ -~]|  ").any():
        text = text.str.replace("[\\s\u00a0\u202f\u2009]+", " ", regex=True)
        text = text.str.replace("[−–]", "-", regex=True)
    return text.str.strip(" '\u200b\ufeff")


def is_numeral(text: pd.Series) -> pd.Series:
    return text.str.fullmatch(NUMERAL)


def is_missing(text: pd.Series) -> pd.Series:
    return text.str.fullmatch(MISSING)


def stored(column: pd.Series) -> pd.Series:
    """The cells that a workbook or a data frame holds as finite numbers, and NaN for the others."""
    if column.dtype == object:
        column = column.where(column.map(type).isin([int, float])).astype(float)
    if not pd.api.types.is_any_real_numeric_dtype(column):
        return pd.Series(np.nan, column.index)
    return column.astype(float).replace([np.inf, -np.inf], np.nan)


def refuse(bad: pd.Series, options: Options) -> None:
    """Stop at these cells, if there are any."""
    if bad.empty:
        return
    cell = f"Row {bad.index[0]} of {bad.name!r} holds {bad.iloc[0][:40]!r}"
    values = [*options.missing, *bad.unique()[:SHOWN]]
    raise DataError(
        "not a number",
        f"{cell}, which is not a number like the others.",
        advice("To leave such cells out", missing=values),
        "If that row holds the columns' names, give them as columns=[...].",
    )


def decimal_mark(text: pd.Series) -> str:
    """The mark that these cells prove to be for decimals, or "" if they prove neither."""
    pattern = r"-?(0{0}\d+|\d+{0}(\d{{1,2}}|\d{{4,}}))"
    marks = [mark for mark in ".," if text.str.fullmatch(pattern.format(f"[{mark}]")).any()]
    return marks[0] if len(marks) == 1 else ""


def parse(text: pd.Series, usual_mark: str, options: Options) -> pd.Series:
    """Cells of text as floats. `usual_mark` is the file's decimal mark, if that is known."""
    digits = text if text.str.fullmatch(PLAIN).all() else _without_units(text, options)
    swapped = digits.str.replace(",", "|").str.replace(".", ",").str.replace("|", ".")
    readings = {".": digits, ",": swapped}
    fits = {mark: each.str.fullmatch(PLAIN) for mark, each in readings.items()}
    mark = options.decimal or max(fits, key=lambda each: fits[each].sum())
    marked = digits[digits.str.contains("[.,]") & fits["."] & fits[","]]
    if not options.decimal and len(marked) and fits["."].equals(fits[","]):
        mark = usual_mark
        # Beside a bare 765, the point in 2.448 may well part the thousands.
        hundreds = digits.str.fullmatch(r"-?\d{3}").any() and marked.str.len().max() < 7
        if not mark or (hundreds and mark in marked.iloc[0]):
            cell = f"Row {marked.index[0]} of {text.name!r} holds {text[marked.index[0]]!r}"
            raise DataError(
                "decimal",
                f"{cell}, whose mark could be for decimals or for thousands.",
                advice("If decimals follow a point", decimal="."),
                advice("If they follow a comma", decimal=","),
            )
    if options.decimal and fits[mark].mean() < 0.5:
        raise DataError("keyword", f"The numbers in {text.name!r} do not suit decimal={mark!r}.")
    refuse(text[~fits[mark]], options)
    values = readings[mark].str.replace(",", "").astype(float)
    refuse(text[np.isinf(values)], options)
    return values


def _without_units(text: pd.Series, options: Options) -> pd.Series:
    refuse(text[~is_numeral(text)], options)
    signed = text.str.replace(r"^([^\d(]*)\(([^()]*)\)$", r"-\1\2", regex=True)  # (30) is -30.
    units = signed.str.replace(DIGITS, "", n=1, regex=True).str.replace("[-+ ]", "", regex=True)
    refuse(text[units != units.mode()[0]], options)
    bare = signed.str.replace(rf"^([-+]?)(?:{CURRENCY})?([-+]?{DIGITS}).*", r"\1\2", regex=True)
    return bare.str.replace(r"[ '’](\d{3})", r"\1", regex=True)


def codes(values: pd.Series, options: Options) -> list[Doubt]:
    """Doubt any usual code for missing that stands apart from the rest of its column."""
    counts = values[values.isin(CODES)].value_counts()
    rest = values[~values.isin(CODES)]
    if rest.nunique() < 2:
        return []
    low, high, apart = rest.min(), rest.max(), []
    for code in sorted(counts.index, key=lambda each: abs(each - rest.median())):
        gap = max(low - code, code - high)
        hints = int(counts[code] > 1) + int(code < 0 < low)  # It repeats; it alone is negative.
        if gap > 1 and gap > APART[hints] * rest.std():
            apart.append(int(code) if code.is_integer() else code)
        else:
            low, high = min(low, code), max(high, code)
    if not apart:
        return []
    text = (
        f"{values.name!r} holds {' and '.join(map(str, apart))}, which may be a code for missing: "
        f"the rest run from {low:g} to {high:g}."
    )
    return [Doubt("code", text, advice("If so", missing=[*options.missing, *apart]))]
