"""Find the table in a file as people really save it. Cells stay text, indexed by their line."""

import csv
import re
import zipfile
from collections.abc import Iterable
from io import StringIO
from itertools import compress, islice
from pathlib import Path

import numpy as np
import pandas as pd

MAX_BYTES = 100_000_000  # for a workbook, when unzipped
MAX_CELLS = 10_000_000
HEAD = 200  # the layout is worked out from this many rows
MISSING = ["", "na", "n/a", "#n/a", "nan", "null", "none", "<na>", ".", "-", "?"]
NUMERAL = r"[+\-−]?(?:[.,]?\d+(?:[.,]\d{3})*(?:[.,]\d*)?(?:[eE][+-]?\d+)?|(?i:inf|infinity))"
DAMAGED = r"#[A-Z/0]+[!?]$|[^a-zA-Z]*\d[^a-zA-Z]*$|(?:.*\s)?-?\d+(?:[.,]\d+)?(?:\s.*)?$"


class DataError(ValueError):
    """A fault in the user's data. The message names the cause and the remedy."""

    def _render_traceback_(self) -> list[str]:
        return [f"DataError: {self}"]  # what Jupyter shows in place of a traceback


def is_missing(text: pd.Series) -> pd.Series:
    return text.isna() | text.str.lower().isin(MISSING)


def mostly_numbers(text: pd.Series) -> bool:
    numerals = text[~is_missing(text)].str.strip().str.fullmatch(NUMERAL)
    return bool(len(numerals) and numerals.mean() >= 0.5)


def tidy_names(header: Iterable) -> list[str]:
    return [" ".join(str(name).split()) or f"column {i + 1}" for i, name in enumerate(header)]


def read(path: Path, one_column: bool) -> tuple[pd.DataFrame, str]:
    """The named cells and their delimiter. With `one_column`, a lone 1,5 may be one number."""
    if not path.is_file():
        raise DataError(f"There is no file {str(path)!r}. A path starts at the notebook's folder.")
    _limit(path, path.stat().st_size)
    try:
        workbook = path.suffix.lower() == ".xlsx"
        grid, delimiter = (_sheet(path), "") if workbook else _text(path, one_column)
    except UnicodeDecodeError:
        raise DataError(f"{path.name} is not UTF-8 text. Save it as CSV UTF-8 or .xlsx.") from None
    except (OSError, zipfile.BadZipFile, KeyError, csv.Error, pd.errors.ParserError) as error:
        cause = str(error).strip()
        raise DataError(f"{path.name} is not a readable table ({cause}). Save it again.") from None
    return _below_header(grid, path.name), delimiter


def _limit(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise DataError(
            f"{path.name} holds {size / 1e6:,.0f} MB; the limit is {MAX_BYTES / 1e6:.0f} MB. "
            "Save only the columns that you need, as CSV."
        )


def _sheet(path: Path) -> pd.DataFrame:
    with zipfile.ZipFile(path) as archive:
        _limit(path, sum(member.file_size for member in archive.infolist()))
    sheets = pd.read_excel(path, None, header=None, dtype="str", na_filter=False, engine="openpyxl")
    filled = {name: sheet for name, sheet in sheets.items() if not sheet.empty}
    if len(filled) != 1:
        raise DataError(f"{path.name} has data on the sheets {list(filled)}. Keep exactly one.")
    (sheet,) = filled.values()
    sheet.index += 1
    return sheet[sheet.ne("").any(axis=1)]


def _text(path: Path, one_column: bool) -> tuple[pd.DataFrame, str]:
    text = path.read_text(encoding="utf-8-sig")
    if "\0" in text:
        raise DataError(f"{path.name} is not plain text. Save it as CSV UTF-8 or .xlsx.")
    filled = np.fromiter((not line.isspace() for line in StringIO(text)), bool)
    head = list(islice(compress(StringIO(text), filled), HEAD))
    if not head:
        raise DataError(f"{path.name} is empty.")
    delimiter = _delimiter(head, one_column)
    if delimiter == " ":
        head = [" ".join(line.split()) for line in head]
    width = max(map(len, csv.reader(head, delimiter=delimiter, skipinitialspace=True)))
    if width * len(filled) > MAX_CELLS:
        raise DataError(f"{path.name} has over {MAX_CELLS:,} cells. Keep only what you need.")
    grid = pd.read_csv(
        StringIO(text),
        sep=r"\s+" if delimiter == " " else delimiter,
        names=range(width),
        dtype="str",
        na_filter=False,
        skipinitialspace=True,
        skip_blank_lines=False,
    )
    grid.index += 1
    # In a lone column, "" is a missing value, whereas a blank line is only spacing.
    return (grid[filled] if len(filled) == len(grid) else grid), delimiter


def _delimiter(head: list[str], one_column: bool) -> str:
    """The mark between columns, judged on the later lines, which a title cannot disturb."""
    lines = [re.sub(r'"[^"]*"', "0", line.rstrip("\n")) for line in head]
    body = lines[len(lines) // 2 :]

    def mostly(pattern: str) -> bool:
        return 2 * sum(bool(re.search(pattern, line)) for line in body) > len(body)

    for mark in "\t;|":
        if mostly(re.escape(mark)):
            return mark
    if mostly(r"^\s*-?\d+(,\d+)?( +-?\d+(,\d+)?)+\s*$"):  # such as 0,8 102
        return " "
    if one_column and mostly(r"^\s*[+\-−]?\d+(,\d+([eE][+-]?\d+)?)?\s*$"):
        titles = [line for line in lines if re.search(r"[^\W\d]{2}|^[^\W\d]", line)]
        titles = [line for line in titles if line.strip().lower() not in MISSING]
        if "," not in (titles[-1] if titles else "") and (titles or not mostly(r"^\s*\d+,\d+\s*$")):
            return ";"  # one name, above numbers with decimal commas
    if mostly(","):
        return ","
    return " " if mostly(r"\S +\S") else "\t"


def _below_header(grid: pd.DataFrame, source: str) -> pd.DataFrame:
    """Drop titles, comments and empty rows, and name the columns from the header, if any."""
    grid = grid.apply(lambda column: column.str.strip()).fillna("")
    if grid.shape[1] > 1:
        grid = grid[grid.ne("").any(axis=1)]
    head = grid.head(HEAD)
    numeric = head[[name for name in head if mostly_numbers(head[name].iloc[len(head) // 2 :])]]
    if numeric.empty:
        raise DataError(f"{source} has no column of plain numbers, free of units and symbols.")
    numerals = numeric.apply(lambda column: column.str.fullmatch(NUMERAL))
    words = ~numerals & ~numeric.apply(is_missing)
    first = (numerals.any(axis=1) & ~words.any(axis=1)).idxmax()
    # A header names every column of numbers, except perhaps one of row names.
    named = words.sum(axis=1).where(~numerals.any(axis=1), 0).loc[:first]
    headers = named.index[named >= max(1, min(numeric.shape[1], 2), numeric.shape[1] - 1)]
    if headers.empty:
        headers = named.index[(named > 0) & ~words.iloc[:, 0].loc[:first]]
    # Under a header, the likes of "about 8" or #DIV/0! are faulty data, not a second header.
    damaged = numeric.loc[headers].apply(lambda column: column.str.match(DAMAGED)).all(axis=1)
    if len(headers) > 1 and damaged.iloc[-1]:
        headers = headers[:-1]
    if headers.empty:
        header, grid = [""] * grid.shape[1], grid.loc[numerals.any(axis=1).idxmax() :]
    else:
        header, grid = list(grid.loc[headers[-1]]), grid.loc[headers[-1] + 1 :]
    grid = grid[~grid.iloc[:, 0].str.match(r"#\s")]
    used = grid.ne("").any().to_numpy() | (np.array(header) != "")
    header, grid = list(compress(header, used)), grid.loc[:, used]
    if any(header) and not header[0]:
        header[0] = "row names"
    elif len(header) > 1 and all(header[:-1]) and not header[-1]:
        extra, labels = grid.iloc[:, -1].ne(""), grid.iloc[:, 0]
        rising = pd.to_numeric(labels, errors="coerce").dropna().is_monotonic_increasing
        if not (extra.all() and labels.is_unique and rising):
            raise DataError(
                f"Row {extra.idxmax()} of {source} has more cells than the header has names. "
                "Name every column, and look for a stray comma."
            )
        header = ["row names", *header[:-1]]  # as R's write.table leaves it
    if grid.tail(1).stack().str.fullmatch(r"(?i)(grand )?(totals?|sum|mean|average):?").any():
        raise DataError(f"Row {grid.index[-1]} of {source} looks like a summary. Delete that row.")
    return grid.set_axis(tidy_names(header), axis=1)
