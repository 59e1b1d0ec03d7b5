"""Find the table in a source: its header, its columns, and the rows that hold data."""

import unicodedata
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lecture_utils.own import cells, files, summaries
from lecture_utils.own.files import HEAD, DataError

REMARK = r"#|(#[ #]|#\w[a-z]|//|% |(?i:sources?|notes?) ?:).*"


def _key(name: object) -> str:
    return unicodedata.normalize("NFKC", " ".join(str(name).split())).lstrip("# ").casefold()


@dataclass
class Table:
    """The cells under the header, by their row in the source. `left_out` gives rows by reason."""

    cells: pd.DataFrame
    source: str
    delimiter: str = ""
    left_out: dict[str, list[int]] = field(default_factory=dict)

    def find(self, name: object) -> str:
        """The column of this name, whatever its case and spacing."""
        names = list(self.cells.columns)
        found = [each for each in names if each == name]
        found = found or [each for each in names if _key(each) == _key(name)]
        if len(found) > 1:
            raise DataError(f"{self.source} has {len(found)} columns named {name!r}. Rename one.")
        if not found:
            raise DataError(f"{self.source} has no column {name!r}. {self.choices}")
        return found[0]

    @cached_property
    def head(self) -> pd.DataFrame:
        """The first rows that look like data, as text."""
        head = self.cells.head(HEAD).apply(cells.tidy)
        numerals = head.apply(cells.is_numeral).sum(axis=1)
        return head[numerals >= max(numerals.median(), 1)]

    @property
    def choices(self) -> str:
        numeric = list(self.cells.columns[_numeric(self.head)])
        others = [name for name in self.cells.columns if name not in numeric]
        return f"These hold numbers: {numeric}." + f" The others are {others}." * bool(others)

    def leave_out(self, rows: pd.Index, reason: str) -> None:
        self.left_out.setdefault(reason, []).extend(rows)
        self.cells = self.cells.drop(rows) if len(rows) else self.cells

    def numbers(self, names: list[str]) -> pd.DataFrame:
        """These columns, with NaN for gaps. Rows that are not data are left out of the table."""
        chosen = self.cells[names]
        errors = chosen.select_dtypes("str").apply(lambda text: text.str.match(r"#[A-Z]{3}"))
        data = chosen.apply(cells.is_numeral).any(axis=1) | errors.any(axis=1)
        if not data.any():
            raise DataError(f"There are no numbers under {names}. {self.choices}")
        # A row without numbers is a gap or a fault if its first cell is shaped like the data's.
        first, rest = self.cells.iloc[:, 0], chosen[~data]
        shapes = _shape(first[~data])
        usual = shapes.isin(_shape(first[data].iloc[:: 1 + len(data) // 2000]))
        missing = np.all([cells.is_missing(column) for _, column in rest.items()], axis=0)
        gap = missing & (usual | (first.name in names))
        above, below = ~data.cummax()[~data], ~data[::-1].cummax()[::-1][~data]
        fault = (usual & shapes.str.contains("0")) | (
            above & shapes.str.fullmatch(r"a? ?\W*0.*") & (first.name in names)
        )
        self.leave_out(rest.index[~gap & (missing | ((above | below) & ~fault))], "text")
        mark = cells.decimal_mark(self.head.stack()) or (";" if self.delimiter == ";" else "")
        frame = pd.DataFrame({name: cells.numbers(self.cells[name], mark) for name in names})
        labels = self.cells.drop(columns=names).select_dtypes("str")
        filled = frame.dropna(how="all")
        self.leave_out(summaries.find(filled, labels.loc[filled.index]), "a total or summary")
        return frame.loc[self.cells.index].rename_axis("row")


def _shape(column: pd.Series) -> pd.Series:
    text = cells.tidy(column).str.replace(r"[^\W\d]+( [^\W\d]+)*", "a", regex=True)
    return text.str.replace(r"-?\d+([.,]\d+)?", "0", regex=True)


def _numeric(head: pd.DataFrame) -> np.ndarray:
    """Which columns are mostly numbers, going by the rows that hold any."""
    numerals = head.apply(cells.is_numeral)
    rows = numerals.any(axis=1)
    present = ~head.apply(cells.is_missing)[rows]
    return (2 * numerals[rows].sum() > present.sum()).to_numpy()


def read(source: Any, names: list[str], one_column: bool) -> Table:
    """A path, or anything that pandas takes for a data frame."""
    if not isinstance(source, str | Path):
        return _from_frame(source, one_column)
    grids, delimiter = files.read(path := Path(source).expanduser(), one_column)
    grids = {name: grid.apply(cells.tidy).set_axis(grid.index + 1) for name, grid in grids.items()}
    grids = {name: grid for name, grid in grids.items() if grid.size}
    named = [sheet for sheet, grid in grids.items() if _named_row(grid.head(HEAD), names)]
    counts = {sheet: g.head(HEAD).apply(cells.is_numeral).sum().max() for sheet, g in grids.items()}
    sheets = [sheet for sheet in named or grids if counts[sheet] > 2 or len(named or grids) == 1]
    if len(sheets) != 1:
        found = f"tables on the sheets {sheets}" if sheets else "no table of numbers"
        raise DataError(f"{path.name} has {found}. Save the one that you want as a file by itself.")
    return _under_header(Table(grids[sheets[0]], path.name, delimiter), names)


def _named_row(head: pd.DataFrame, names: list[str]) -> int | None:
    """The fullest row that holds all of these names."""
    keys = head.map(_key)
    holds = np.all([keys.eq(_key(name)).any(axis=1) for name in names], axis=0)
    return head[holds].ne("").sum(axis=1).idxmax() if names and holds.any() else None


def _likely_row(head: pd.DataFrame, source: str) -> int | None:
    """The row that names the columns of numbers, or None if the data have no header."""
    numeric = head.loc[:, _numeric(head)]
    if numeric.empty:
        raise DataError(f"{source} has no column of numbers. It begins {list(head.iloc[0])}.")
    numerals = numeric.apply(cells.is_numeral)
    words = (~numerals & ~numeric.apply(cells.is_missing)).sum(axis=1)
    clean = numerals.any(axis=1) & (words == 0) & ~head.iloc[:, 0].str.fullmatch(REMARK)
    # Lines such as "Station,12" may stand above a header, which is then a row of words alone.
    wordy = head.apply(lambda text: text.str.fullmatch(r"\D+")).all(axis=1) & (words > 0)
    wordy &= (clean.cumsum() < min(10, clean.sum() / 3)) & (head.shape[1] > 1)
    first = clean.loc[wordy[::-1].idxmax() if wordy.any() else None :].idxmax()
    above = words.loc[: first - 1]
    if above.any() and above.max() >= numeric.shape[1] / 2 + (numeric.shape[1] == 2) / 2:
        best = above.index[above == above.max()]
        return best[np.flatnonzero(np.diff(best, prepend=-1) > 1)[-1]]  # the top of the last run
    if above.any() and (head.loc[above.index, numeric.columns[-1]] != "").any():
        return above[::-1].idxmax()
    row, rest = numeric.loc[first], numeric.loc[first + 1 :].replace(",", ".", regex=True)
    if row.str.fullmatch(r"\d+").all():
        rest, values = rest.apply(pd.to_numeric, errors="coerce"), row.astype(float)
        far = (values - rest.median()).abs() > 2 * (rest.max() - rest.min())
        counting = (values.diff().dropna() == 1).all() and values.iloc[0] in (0, 1)
        if far.any() or ((rest % 1 > 0).mean().min() > 0.7 and (len(row) > 1 or counting)):
            raise DataError(
                f"Row {first} of {source}, {list(row)}, may be names or data. If names, "
                "give them in MY_COLUMNS; if data, add a row of names above it."
            )
    return None


def _under_header(table: Table, names: list[str]) -> Table:
    filled = table.cells.ne("").any(axis=1)
    grid = table.cells = table.cells[filled].loc[:, table.cells.ne("").any()]
    if grid.empty:
        raise DataError(f"{table.source} is empty.")
    row = _named_row(grid.head(HEAD), names) or _likely_row(grid.head(HEAD), table.source)
    header = [name.lstrip("# ") or name for name in grid.loc[row]] if row else [""] * grid.shape[1]
    if table.delimiter == " " and header[0] == "#":
        header = [*header[1:], ""]
    table.leave_out(grid.index[grid.index < (row or 0)], "text")
    table.cells = table.cells.drop(row or [])
    remarks = table.cells.iloc[:, 0].str.fullmatch(REMARK)
    table.leave_out(table.cells.index[remarks], "text")
    if row:
        table.leave_out(
            table.cells.index[table.cells.eq(grid.loc[row]).all(axis=1)], "the header again"
        )
    if table.cells.empty or not _numeric(table.cells.head(HEAD)).any():
        raise DataError(f"{table.source} has no column of numbers under {header}.")
    used = table.cells.ne("").any().to_numpy()
    if table.delimiter:
        header = _lined_up(table, header, used)
    keep = used | (np.array(header) != "")
    table.cells = table.cells.set_axis(header, axis=1).loc[:, keep]
    table.cells.columns = _names(table.cells.columns)
    return table


def _lined_up(table: Table, header: list[str], used: np.ndarray) -> list[str]:
    """The header, once it is certain that each name stands over its own column."""
    named = max([0, *(i + 1 for i, name in enumerate(header) if name)])
    if table.delimiter != " " and not (named and used[named:].any()):
        return header
    numerals = table.cells.apply(cells.is_numeral)
    rows = table.cells[numerals.iloc[:, : named + (named == 1) or None].any(axis=1)]
    lengths = pd.Series(rows.shape[1] - rows.ne("").to_numpy()[:, ::-1].argmax(axis=1), rows.index)
    first = rows.iloc[:, 0]
    labels = first.is_unique and (cells.directions(first) or not cells.is_numeral(first).any())
    if named and labels and (lengths == named + 1).all():
        return ["row names", *header[:-1]]  # as R's write.table leaves it
    wanted = named or lengths.median()
    bad = lengths > wanted if table.delimiter != " " else (lengths != wanted) & (lengths > 1)
    if bad.any():
        raise DataError(
            f"Row {bad.idxmax()} of {table.source} has {lengths[bad.idxmax()]} cells under "
            f"{wanted:.0f} names, so no line names all the columns. Name each in one row, "
            "look for a stray comma or space, and save it as CSV."
        )
    return header


def _names(header: Any) -> list[str]:
    blank = "row names" if any(map(str, header)) else "column 1"
    names = [" ".join(str(name).split()) for name in header]
    return [name or (f"column {i + 1}" if i else blank) for i, name in enumerate(names)]


def _from_frame(source: Any, one_column: bool) -> Table:
    try:
        frame = pd.DataFrame(source)
    except ValueError:
        frame = pd.DataFrame()
    if frame.empty:
        raise DataError("MY_DATA must be a file's name, a data frame or rows of numbers.")
    unnamed = isinstance(frame.columns, pd.RangeIndex)
    frame = frame.set_axis(_names([""] * frame.shape[1] if unnamed else frame.columns), axis=1)
    labelled = frame.index.name or not pd.api.types.is_integer_dtype(frame.index)
    if labelled and (one_column or frame.index.dtype == "str"):
        frame = frame.reset_index(names=str(frame.index.name or "label"), allow_duplicates=True)
    real = pd.api.types.is_any_real_numeric_dtype
    frame = frame.apply(lambda column: column if real(column) else cells.tidy(column))
    return Table(frame.set_axis(pd.RangeIndex(1, len(frame) + 1)), "The data")
