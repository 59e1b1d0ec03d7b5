"""A file, array or data frame as named columns, and a column as numbers."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lecture_utils.own import files
from lecture_utils.own.files import HEAD, DataError, is_missing, mostly_numbers, tidy_names

# A number with a decimal point, and perhaps commas between its thousands.
NUMBER = r"[+-]?(?:(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?"
NUMBER += r"|[+-]?(?i:inf|infinity)"
ROW_NAMES = r"(?i)row[ ._]?(names?|number)?|unnamed: 0|index|id"


@dataclass
class Table:
    """Cells indexed by their row in the source."""

    cells: pd.DataFrame
    source: str
    delimiter: str = ""

    def find(self, name: object) -> str:
        """The column of this name, whatever its case and spacing."""
        (wanted,), names = tidy_names([name]), list(self.cells.columns)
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
        numeric = [mostly_numbers(column.astype("str")) for _, column in head.items()]
        offsets = pd.to_numeric(head.iloc[:, 0], errors="coerce") - np.arange(len(head))
        if sum(numeric) > 1 and (offsets.eq(0).all() or offsets.eq(1).all()):
            numeric[0] = False  # it only counts the rows
        return [name for name in head.columns[numeric] if not re.fullmatch(ROW_NAMES, name)]

    def date_like(self) -> list[str]:
        """The text columns that could label a series: no repeats, and a digit in every cell."""
        head = self.cells.head(HEAD).astype("str")
        return [
            name
            for name, column in head.items()
            if column.is_unique and column.str.contains(r"\d").all() and not mostly_numbers(column)
        ]

    def numbers(self, name: str) -> pd.Series:
        """A column as floats, with NaN where a value is missing."""
        column = self.cells[name]
        if not pd.api.types.is_any_real_numeric_dtype(column):
            column = self._parse(column.astype("str").str.strip().str.replace("−", "-"))
        column = column.astype(float)
        if (infinite := np.isinf(column)).any():
            row = infinite.idxmax()
            raise DataError(f"Row {row} of {name!r} is infinite. Correct it or write NA.")
        return column

    def _parse(self, cells: pd.Series) -> pd.Series:
        text = cells = cells.mask(is_missing(cells))
        if self._has_decimal_commas(cells.dropna()):
            text = _swap_marks(cells)
        if not (valid := text.isna() | text.str.fullmatch(NUMBER)).all():
            row = valid.idxmin()
            raise DataError(
                f"Row {row} of {cells.name!r} holds {cells[row][:40]!r}, which is not a number "
                "like the others. Correct it or write NA."
            )
        return text.str.replace(",", "")

    def _has_decimal_commas(self, text: pd.Series) -> bool:
        """A column usually fits one convention only. For the likes of 1,234, the file must say."""
        commas = text.str.contains(",").any()
        if not commas and self.delimiter in ("", ","):
            return False
        as_point, as_comma = (
            each.str.fullmatch(NUMBER).sum() for each in (text, _swap_marks(text))
        )
        marked = text.str.contains("[.,]")
        if as_point != as_comma or not marked.any():
            return as_comma > as_point
        head = self.cells.head(HEAD).stack().astype("str")
        elsewhere = head.str.fullmatch(r"-?(0,\d+|\d+,(\d{1,2}|\d{4,}))").any()
        if commas and (elsewhere or self.delimiter == ";" and self.cells.shape[1] > 1):
            return True
        if not commas and not elsewhere:
            return False
        row = marked.idxmax()
        raise DataError(
            f"Row {row} of {text.name!r} holds {text[row]!r}, whose mark could be for decimals "
            "or for thousands. Save it with decimal points and no thousands separators."
        )


def _swap_marks(text: pd.Series) -> pd.Series:
    return text.str.replace(",", "\0").str.replace(".", ",").str.replace("\0", ".")


def read(source: Any, one_column: bool = False) -> Table:
    """A path, or anything that pandas takes for a data frame."""
    if isinstance(source, str | Path):
        cells, delimiter = files.read(path := Path(source).expanduser(), one_column)
        return Table(cells, path.name, delimiter)
    try:
        frame = pd.DataFrame(source)
    except ValueError as error:
        raise DataError(
            f"MY_DATA must be a path, a data frame or rows of numbers: {error}"
        ) from None
    if frame.empty:
        raise DataError("MY_DATA has no rows. Give a path, a data frame or rows of numbers.")
    unnamed = isinstance(frame.columns, pd.RangeIndex)
    frame = frame.set_axis(tidy_names([""] * frame.shape[1] if unnamed else frame.columns), axis=1)
    if one_column and (frame.index.name or isinstance(frame.index, pd.DatetimeIndex)):
        frame = frame.reset_index(names=str(frame.index.name or "date"))
    return Table(frame.set_axis(pd.RangeIndex(1, len(frame) + 1)), "The data")
