"""Find the table in a source: its sheet, its header, and the cells under each name."""

import unicodedata
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lecture_utils.own import cells, files
from lecture_utils.own.causes import DataError, Options, advice, name_rows
from lecture_utils.own.files import Grid

HEAD = 200  # The layout is worked out from this many rows.
COMMENT = r"#|(#[ #]+|//|% )\D.*"


@dataclass
class Table:
    """The cells under the header, by their row in the source. `left_out` gives rows by reason."""

    cells: pd.DataFrame
    source: str
    delimiter: str = ""
    left_out: dict[str, list[int]] = field(default_factory=dict)

    @cached_property
    def head(self) -> pd.DataFrame:
        """The first rows that hold a number, as text."""
        head = _head(self.cells)
        return head[head.apply(cells.is_numeral).any(axis=1)]

    def leave_out(self, rows: Any, reason: str) -> None:
        if len(rows):
            self.left_out.setdefault(reason, []).extend(rows)
            self.cells = self.cells.drop(rows)


def key(name: object) -> str:
    """A name, whatever its case and spacing."""
    return unicodedata.normalize("NFKC", " ".join(str(name).split())).lstrip("# ").casefold()


def read(source: Any, options: Options, one_column: bool) -> Table:
    """A path, or anything that pandas takes for a data frame."""
    is_file = isinstance(source, str | Path)
    if is_file:
        grids = files.read(Path(source).expanduser(), one_column, options.decimal)
        grid = _sheet(grids, options)
    else:
        grid = _from_frame(source, one_column)
    if strays := [row for row in options.skip if row not in grid.cells.index]:
        raise DataError("keyword", f"There is no row {strays[0]!r} to skip.")
    table = Table(grid.cells, grid.source, grid.delimiter)
    table.leave_out(sorted(set(options.skip)), "as you asked")
    if is_file:
        _take_header(table, grid.widths, options)
    if table.cells.empty or table.head.empty:
        raise DataError("unreadable", f"{table.source} has no column of numbers.")
    return table


def _head(grid: pd.DataFrame) -> pd.DataFrame:
    return grid.head(HEAD).apply(cells.tidy)


def _sheet(grids: dict[str, Grid], options: Options) -> Grid:
    heads = {name: _head(grid.cells) for name, grid in grids.items() if grid.cells.size}
    filled = [name for name, head in heads.items() if head.apply(cells.is_numeral).sum().max() > 2]
    named = [name for name in filled if _named_row(heads[name], options.columns)]
    found = named or filled or list(heads)
    if not found:
        raise DataError("unreadable", "The workbook has no visible sheet with anything on it.")
    if options.sheet in heads:
        return grids[options.sheet]
    if "" in grids:
        raise DataError("keyword", "A text file has no sheets, so leave out sheet=.")
    if options.sheet or len(found) > 1:
        way_on = advice("To read the first", sheet=found[0])
        raise DataError("sheet", f"Choose one of the sheets {found}.", way_on)
    return grids[found[0]]


def _named_row(head: pd.DataFrame, names: list[str]) -> int:
    """The fullest row that holds all of these names, or 0."""
    keys = head.map(key)
    holds = np.all([keys.eq(key(name)).any(axis=1) for name in names], axis=0)
    return head[holds].ne("").sum(axis=1).idxmax() if names and holds.any() else 0


def _comments(grid: pd.DataFrame) -> pd.Index:
    """The rows that begin as comments do. A label such as "% fat" has a number beside it."""
    marked = grid[cells.tidy(grid.iloc[:, 0]).str.fullmatch(COMMENT)].astype("str")
    numbers = marked.apply(cells.is_numeral).any(axis=1)
    return marked.index[~numbers | marked.iloc[:, 0].eq("#")]


def _likely_row(head: pd.DataFrame, options: Options) -> int:
    """The row of words above the numbers, or 0."""
    numerals = head.apply(cells.is_numeral)
    words = ~numerals & ~head.apply(cells.is_missing)
    numeric = numerals.sum() > words[numerals.any(axis=1)].sum()
    numerals, count = numerals.loc[:, numeric], words.loc[:, numeric].sum(axis=1)
    comment = head.index.to_series().isin(_comments(head))
    title = head.iloc[:, 1:].eq("").all(axis=1) & (head.shape[1] > 1)
    data = numerals.any(axis=1) & (count == 0) & ~comment
    above = count[~data.cummax() & ~title & (count > numerals.sum(axis=1))]
    if not comment[above.index].all():
        above = above[~comment[above.index]]
        best = above.index[above == above.max()]
        return best[~(best - 1).isin(best)][-1]  # Names stand above their units, but below a gap.
    if len(above):
        return above.index[-1]
    if data.any() and not any(name.startswith("column ") for name in options.columns):
        first = data.idxmax()
        _doubt_first_row(head.loc[first:, numerals.columns[numerals.loc[first]]])
    return 0


def _doubt_first_row(head: pd.DataFrame) -> None:
    """Whole numbers, such as years, may be names if they are unlike the numbers below them."""
    values = head.replace(",", ".", regex=True).apply(pd.to_numeric, errors="coerce")
    first, rest = values.iloc[0], values.iloc[1:]
    far = abs(first - rest.median()) > 2 * (rest.max() - rest.min())
    fractions = (rest % 1 > 0).mean() > 0.7
    if head.iloc[0].str.fullmatch(r"\d+").all() and (far.any() or fractions.all()):
        raise DataError(
            "header",
            f"Row {head.index[0]}, {list(head.iloc[0])}, may be names or data.",
            advice("If names", columns=list(head.iloc[0])),
            advice("If data", columns=[f"column {i + 1}" for i in head.columns]),
            "If the names are in a later row, give those as columns=[...].",
        )


def _take_header(table: Table, widths: pd.Series, options: Options) -> None:
    filled = table.cells.ne("")
    grid = table.cells = table.cells.loc[filled.any(axis=1), filled.any()]
    if grid.empty:
        return
    head = _head(grid)
    row = _named_row(head, options.columns) or _likely_row(head, options)
    header = head.loc[row] if row else pd.Series("", grid.columns)
    comments = grid.index.isin(_comments(grid))
    again = grid.eq(grid.loc[row]).all(axis=1) if row else False
    table.cells = grid.drop(row or [])
    text = grid.index[(grid.index < row) | comments | again]
    table.leave_out(text.drop(row, errors="ignore"), "as text")
    if table.delimiter and len(table.cells):
        header = _lined_up(table, header, widths, options)
    used = table.cells.ne("").any() | header.ne("")
    table.cells = table.cells.loc[:, used].set_axis(_names(header[used]), axis=1)


def _lined_up(table: Table, header: pd.Series, widths: pd.Series, options: Options) -> pd.Series:
    """The header, once it is certain that each name stands over its own column."""
    row, spaced = header.name, table.delimiter == " "
    wanted = widths[row] if row else int(widths[table.cells.index].median())
    if spaced and header.iloc[0] == "#":
        header, wanted = header.shift(-1, fill_value=""), wanted - 1
    within = table.cells.columns < wanted
    bad = table.cells.loc[:, ~within].ne("").any(axis=1)
    if spaced:
        bad |= widths[table.cells.index].between(2, wanted - 1)
    data = table.cells.iloc[:, : max(within.sum(), 2)].apply(cells.is_numeral).any(axis=1)
    bad = bad[data]
    if not bad.any():
        return header
    rows = bad.index[bad]
    fault = f"{table.source} has {wanted} columns, which does not fit {name_rows(rows)}."
    if row and bad.mean() > 0.5:
        skip = [*options.skip, *range(1, row + 1)]
        raise DataError("ragged", fault, advice("To go without names", skip=skip, columns=None))
    raise DataError("ragged", fault, options.advise_skip(rows))


def _names(header: pd.Series) -> list[str]:
    """A name for every column, and none twice. `header` is indexed by position."""
    names = header.str.replace(r"^#[# ]*(.)", r"\1", regex=True)
    places = pd.Series([f"column {i + 1}" for i in header.index], header.index)
    if names.iloc[0] == "" and names.ne("").any():
        names.iloc[0] = "row names"
    names = names.mask(names == "", places)
    return list(names.mask(names.duplicated(keep=False), names + " (" + places + ")"))


def _from_frame(source: Any, one_column: bool) -> Grid:
    try:
        frame = pd.DataFrame(source)
    except ValueError:
        frame = pd.DataFrame()
    if frame.empty:
        raise DataError("unreadable", "Give a file's name, a data frame or rows of numbers.")
    unnamed = isinstance(frame.columns, pd.RangeIndex)
    header = pd.Series(["" if unnamed else str(name) for name in frame.columns])
    frame = frame.set_axis(_names(header), axis=1)
    labelled = frame.index.name or not pd.api.types.is_integer_dtype(frame.index)
    label = str(frame.index.name or "label")
    if labelled and label not in frame and (one_column or frame.index.dtype == "str"):
        frame = frame.set_axis(frame.index.to_flat_index()).reset_index(names=label)
    return Grid(frame.set_axis(pd.RangeIndex(1, len(frame) + 1)), "The data")
