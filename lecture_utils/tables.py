"""Read a file, array or data frame into named columns of text, as people really save them."""

import csv
import re
import zipfile
from collections import Counter
from dataclasses import dataclass
from io import StringIO
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

MAX_BYTES = 100_000_000  # for a workbook, when unzipped
MAX_CELLS = 20_000_000
HEAD = 200  # the layout is worked out from this many rows
MISSING = ["", "na", "n/a", "#n/a", "nan", "null", "none", "<na>", ".", "-", "?"]
NUMERAL = r"[+\-−]?(?:[\d.,]*\d[\d.,]*(?:[eE][+-]?\d+)?|(?i:inf|infinity))"
POINT = r"[+-]?(?:[1-9]\d{0,2}(?:,\d{3})+|\d*)(?:\.\d*)?(?:[eE][+-]?\d+)?|[+-]?(?i:inf|infinity)"
SWAP = str.maketrans(",.", ".,")


class DataError(ValueError):
    """A fault in the user's data. The message names the cause and the remedy."""

    def _render_traceback_(self) -> list[str]:
        return [f"DataError: {self}"]  # what Jupyter shows in place of a traceback


@dataclass
class Table:
    """Cells indexed by their row in the source, and what is known about the decimal mark."""

    cells: pd.DataFrame
    source: str
    delimiter: str = ""

    def find(self, name: object) -> str:
        """The column of this name, whatever its case and spacing."""
        wanted = " ".join(str(name).split())
        names = list(self.cells.columns)
        found = [each for each in names if each == wanted]
        found = found or [each for each in names if each.casefold() == wanted.casefold()]
        if len(found) > 1:
            raise DataError(f"{self.source} has {len(found)} columns named {name!r}. Rename one.")
        if not found:
            raise DataError(f"{self.source} has no column {name!r}. Choose from {names}.")
        return found[0]

    def candidates(self) -> list[str]:
        """The columns that might be data: mostly numbers, and not row names."""
        head = self.cells.head(HEAD)
        names = [name for name, column in head.items() if _mostly_numbers(column.astype("str"))]
        first = head.columns[0]
        if first in names and len(names) > 1:
            counting = pd.to_numeric(head[first], errors="coerce") - np.arange(len(head))
            if counting.isin([0]).all() or counting.isin([1]).all():
                names.remove(first)
        labels = r"(?i)row[ ._]?(names?|number)?|unnamed: 0|index|id"
        return [name for name in names if not re.fullmatch(labels, name)]

    def numbers(self, name: str) -> pd.Series:
        """A column as floats, with NaN where a value is missing."""
        column = self.cells[name]
        if not pd.api.types.is_numeric_dtype(column):
            column = self._parse(column.astype("str").str.strip().str.replace("−", "-"))
        column = column.astype(float)
        if (infinite := np.isinf(column)).any():
            row = infinite.idxmax()
            raise DataError(f"Row {row} of {name!r} is infinite. Correct it or write NA.")
        return column

    def _parse(self, text: pd.Series) -> pd.Series:
        text = text.mask(_is_missing(text))
        point = text.str.fullmatch(POINT) | text.isna()
        commas = text.str.contains(",").any()
        if commas or self.delimiter == ";":
            swapped = text.str.translate(SWAP)
            comma = swapped.str.fullmatch(POINT) | text.isna()
            if comma.all() and point.all() and not swapped.equals(text):  # like 1,234 or 1.234
                others = (
                    self.cells.head(HEAD).stack().astype("str").str.fullmatch(r"-?\d+,\d+").any()
                )
                if (
                    commas != (self.delimiter == ";")
                    and others
                    or (commas and self.delimiter != ";")
                ):
                    row = text.str.contains("[.,]").idxmax()
                    raise DataError(
                        f"Row {row} of {text.name!r} holds {text[row]!r}, whose mark could be for "
                        "decimals or thousands. Save it with decimal points and no separators."
                    )
            if comma.sum() > point.sum() or (comma.all() and commas):
                point, original, text = comma, text, swapped
            else:
                original = text
        else:
            original = text
        valid = point & (text.isna() | text.str.contains(r"(?i)\d|inf"))
        if not valid.all():
            row = valid.idxmin()
            raise DataError(
                f"Row {row} of {text.name!r} holds {original[row][:40]!r}, which is not a number "
                "like the others. Correct it or write NA."
            )
        return pd.to_numeric(text.str.replace(",", ""))


def _is_missing(text: pd.Series) -> pd.Series:
    return text.isna() | text.str.lower().isin(MISSING)


def _mostly_numbers(text: pd.Series) -> bool:
    numerals = text[~_is_missing(text)].str.strip().str.fullmatch(NUMERAL)
    return bool(len(numerals) and numerals.mean() >= 0.5)


def read(source: Any, one_column: bool = False) -> Table:
    """A path, array or data frame. `one_column` says that 1,5 alone on a line can be one number."""
    if not isinstance(source, str | Path):
        if np.ndim(source) not in (1, 2) and not isinstance(source, dict):
            raise DataError("MY_DATA must be a path, a data frame or an array of rows.")
        frame = pd.DataFrame(source)
        if isinstance(source, pd.Series | pd.DataFrame) and frame.index.name is not None:
            frame = frame.reset_index()
        plain = isinstance(frame.columns, pd.RangeIndex)
        names = _names([""] * frame.shape[1] if plain else frame.columns)
        frame = frame.set_axis(names, axis=1).set_axis(pd.RangeIndex(1, len(frame) + 1))
        if frame.empty:
            raise DataError("The data has no rows.")
        return Table(frame, "The data")
    path = Path(source).expanduser()
    if not path.is_file():
        raise DataError(
            f"There is no file {str(source)!r}. A path starts at the notebook's folder."
        )
    _limit(path, path.stat().st_size)
    try:
        workbook = path.suffix.lower() == ".xlsx"
        grid, delimiter = (_sheet(path), "") if workbook else _text(path, one_column)
    except UnicodeDecodeError:
        raise DataError(f"{path.name} is not UTF-8 text. Save it as CSV UTF-8 or .xlsx.") from None
    except (zipfile.BadZipFile, KeyError, csv.Error, pd.errors.ParserError) as error:
        raise DataError(f"{path.name} is not a regular table ({str(error).strip()}).") from None
    return Table(_below_header(grid, path.name), path.name, delimiter)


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
    return sheet.set_axis(sheet.index + 1)[sheet.ne("").any(axis=1)]


def _text(path: Path, one_column: bool) -> tuple[pd.DataFrame, str]:
    text = path.read_text(encoding="utf-8-sig")
    # Blank lines and comments are skipped, but every row keeps its line number.
    kept = np.fromiter(
        (line.strip()[:1] not in ("", "#") or line[:4] == "#N/A" for line in StringIO(text)), bool
    )
    head = list(
        islice((line for line, keep in zip(StringIO(text), kept, strict=True) if keep), HEAD)
    )
    if not head:
        raise DataError(f"{path.name} is empty.")
    delimiter = _delimiter(head, one_column)
    spaced = [" ".join(line.split()) for line in head] if delimiter == " " else head
    width = max(map(len, csv.reader(spaced, delimiter=delimiter, skipinitialspace=True)))
    if width * kept.sum() > MAX_CELLS:
        raise DataError(
            f"{path.name} has over {MAX_CELLS:,} cells. Keep only the columns you need."
        )
    grid = pd.read_csv(
        StringIO("".join(line for line, keep in zip(StringIO(text), kept, strict=True) if keep)),
        sep=r"\s+" if delimiter == " " else delimiter,
        names=range(width),
        dtype="str",
        na_filter=False,
        skipinitialspace=True,
        skip_blank_lines=False,
    )
    lines = np.flatnonzero(kept) + 1
    return grid.set_axis(lines if len(lines) == len(grid) else lines[: len(grid)]), delimiter


def _delimiter(head: list[str], one_column: bool) -> str:
    """The mark between columns, judged on the later lines, which a title cannot disturb."""
    lines = [re.sub(r'"[^"]*"', "q", line.rstrip("\n")) for line in head]
    body = lines[len(lines) // 2 :]

    def mostly(pattern: str) -> bool:
        return 2 * sum(bool(re.search(pattern, line)) for line in body) > len(body)

    for mark in "\t;|":
        if mostly(re.escape(mark)) and not (mark == "\t" and mostly(r"^\s*\S+\s*$")):
            return mark
    if mostly(rf"^\s*(?:q|{NUMERAL})(?:(?<!,) +(?!,)(?:{NUMERAL}|NA))+\s*$") and not mostly(
        r"\..*,|, "
    ):
        return " "
    words = [
        line
        for line in lines
        if re.search(r"[^\W\d_]", line) and not re.fullmatch(NUMERAL, line.strip())
    ]
    decimals = all(
        re.fullmatch(rf"\s*(?:{NUMERAL}|NA|q)\s*", line) and line.count(",") < 2 for line in body
    )
    if one_column and decimals and words and "," not in words[0] and not mostly(r"\."):
        return ";"
    if mostly(","):
        return ","
    return (
        " "
        if mostly(r"\S\s+\S") and not mostly(r"^\s*\d{1,3}( \d{3})+\s*$")
        else ";"
        if one_column and decimals
        else "\t"
    )


def _names(header: Any) -> list[str]:
    return [" ".join(str(name).split()) or f"column {i + 1}" for i, name in enumerate(header)]


def _below_header(grid: pd.DataFrame, source: str) -> pd.DataFrame:
    """Drop titles and empty rows, and name the columns from the header, if there is one."""
    grid = grid.apply(lambda column: column.str.strip()).fillna("")
    if grid.shape[1] > 1:  # in a lone column, an empty cell is a missing value
        grid = grid[grid.ne("").any(axis=1)]
    head = grid.head(HEAD)
    numeric = head.loc[:, head.iloc[len(head) // 2 :].apply(_mostly_numbers)] if len(head) else head
    if numeric.empty:
        raise DataError(
            f"{source} has no column of numbers. Remove units and symbols from the cells."
        )
    numerals = numeric.apply(lambda column: column.str.fullmatch(NUMERAL))
    words = ~numerals & ~numeric.apply(_is_missing)
    first = (numerals.any(axis=1) & ~words.any(axis=1)).idxmax()
    # A header names every column of numbers, except perhaps a first one of row names.
    named = words.sum(axis=1).where(~numerals.any(axis=1), 0).loc[:first]
    headers = named.index[named >= max(1, numeric.shape[1] - 1)]
    if headers.empty:
        grid = grid.loc[numerals.any(axis=1).idxmax() :]
        header = [""] * grid.shape[1]
    else:
        header, grid = list(grid.loc[headers[-1]]), grid.loc[headers[-1] + 1 :]
    used = grid.ne("").any().to_numpy() | (np.array(header) != "")
    header, grid = (
        [name for name, keep in zip(header, used, strict=True) if keep],
        grid.loc[:, used],
    )
    if any(header) and not header[0]:
        header[0] = "row names"
    elif all(header[:-1]) and not header[-1] and len(header) > 1:  # as R's write.table leaves it
        header = ["row names", *header[:-1]]
    if len(grid) and grid.iloc[-1].str.fullmatch(r"(?i)(total|sum|mean|average):?").any():
        raise DataError(f"Row {grid.index[-1]} of {source} looks like a summary. Delete that row.")
    return grid.set_axis(_names(header), axis=1)
