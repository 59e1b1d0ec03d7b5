"""A file as grids of cells, one for each sheet, indexed by the row's number in the file."""

import csv
import re
import zipfile
from contextlib import closing
from dataclasses import dataclass, field
from io import StringIO
from pathlib import Path

import openpyxl
import pandas as pd
from bs4 import UnicodeDammit
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from lecture_utils.own.causes import DataError, advice
from lecture_utils.own.cells import tidy

MAX_BYTES = 100_000_000  # for a workbook, when unzipped
MAX_CELLS = 10_000_000
SAMPLE = 100_000  # The delimiter is worked out from this many characters.
WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
BY_PANDAS = "Read what you need with pandas, and give lu.own the data frame."


@dataclass
class Grid:
    """A text file also has a delimiter, and `widths`, the number of cells on each line."""

    cells: pd.DataFrame
    source: str
    delimiter: str = ""
    widths: pd.Series = field(default_factory=pd.Series)


def read(path: Path, one_column: bool, decimal: str) -> dict[str, Grid]:
    """With `one_column`, a line such as 1,5 may be one number."""
    if not path.is_file():
        folder = next(each for each in path.resolve().parents if each.is_dir())
        names = sorted(each.name for each in folder.iterdir() if each.name[0] != ".")
        raise DataError(
            "no file",
            f"There is no file {str(path)!r}. The folder {folder} holds: {', '.join(names[:30])}.",
            "To upload yours, drag it into JupyterLab's file list, beside this notebook.",
        )
    try:
        if _size(path) > MAX_BYTES:
            raise DataError("too large", f"{path.name} is over {MAX_BYTES // 10**6} MB.", BY_PANDAS)
        if path.suffix.lower() in WORKBOOKS:
            return _workbook(path)
        return {"": _text(path, one_column, decimal)}
    except (OSError, zipfile.BadZipFile, CalamineError, csv.Error, pd.errors.ParserError) as error:
        raise DataError("unreadable", f"{path.name} is not a table: {error}", BY_PANDAS) from None


def _size(path: Path) -> int:
    if not zipfile.is_zipfile(path):
        return path.stat().st_size
    with zipfile.ZipFile(path) as archive:
        return sum(member.file_size for member in archive.infolist())


def _workbook(path: Path) -> dict[str, Grid]:
    grids = {}
    with CalamineWorkbook.from_path(path) as book:
        for sheet in book.sheets_metadata:
            if sheet.visible != SheetVisibleEnum.Visible:
                continue
            found = book.get_sheet_by_name(sheet.name, load_merged_cells=False)
            cells = pd.DataFrame(found.to_python(skip_empty_area=False), dtype=object)
            cells.index += 1
            if cells.size and path.suffix.lower() in (".xlsx", ".xlsm"):
                _show_per_cents(cells, path, sheet.name)
            grids[sheet.name] = Grid(cells, f"{path.name}, sheet {sheet.name!r}")
    return grids


def _show_per_cents(cells: pd.DataFrame, path: Path, sheet: str) -> None:
    """A cell that shows 4.5% stores 0.045. Make it 4.5, as in a text file."""
    with closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book:
        for row in book[sheet].iter_rows(max_row=len(cells), max_col=cells.shape[1]):
            for cell in row:
                unquoted = re.sub(r'".*?"|\\.', "", cell.number_format or "")
                if "%" in unquoted and isinstance(cell.value, int | float):
                    cells.at[cell.row, cell.column - 1] = round(100 * cell.value, 12)


def _text(path: Path, one_column: bool, decimal: str) -> Grid:
    raw = path.read_bytes() or b"\n"
    text = UnicodeDammit(raw, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
    if "\0" in text or not text.strip():
        raise DataError("unreadable", f"{path.name} is empty, or is not text or a workbook.")
    text = re.sub(r"\r\n?", "\n", text.rstrip("\x1a"))
    mark = _delimiter(text[:SAMPLE], one_column, decimal)
    if mark == " ":
        text = "\n".join(" ".join(line.split()) for line in text.split("\n"))
    dialect: dict = {"delimiter": mark, "skipinitialspace": True}
    widths = pd.Series(map(len, csv.reader(StringIO(text), **dialect)))
    if widths.max() * len(widths) > MAX_CELLS:
        raise DataError("too large", f"{path.name} has over {MAX_CELLS:,} cells.", BY_PANDAS)
    as_text: dict = {"dtype": "str", "na_filter": False, "skip_blank_lines": False}
    cells = pd.read_csv(StringIO(text), names=range(widths.max()), **dialect, **as_text)
    cells.index += 1
    widths.index += 1
    return Grid(cells.apply(tidy), path.name, mark, widths)


def _delimiter(text: str, one_column: bool, decimal: str) -> str:
    """The mark between columns, judged on the lines with digits, which are mostly data."""
    text = re.sub(r'"[^"]*"', lambda quoted: re.sub(r'[\s,;|"]', "", quoted[0]), text)
    lines = [line for line in text.split("\n") if not line.startswith("# ")]
    body = [line for line in lines if re.search(r"\d", line)]
    titles = [line for line in lines if re.match(r"\W*[^\W\d]", line)]

    def mostly(pattern: str) -> bool:
        return 2 * sum(bool(re.search(pattern, line)) for line in body) > len(body)

    for mark in "\t;|":
        if mostly(re.escape(mark)):
            return mark
    if mostly(r"^\s*-?\d+(,\d+)?( +-?\d+(,\d+)?)+\s*$"):  # such as 0,8 102
        return " "
    if one_column and mostly(r"^[^\w,]*\d+([. ]\d{3})*(,\d+([eE][+-]?\d+)?)?[^\d,]*$"):
        if not titles and not decimal and mostly(r"^\s*\d+,\d+\s*$"):
            one, two = advice("If one", decimal=","), advice("If two", decimal=".")
            raise DataError("decimal", f"{body[0]!r} may be one number or two.", one, two)
        two_names = any(re.search(r",\S", line) for line in titles)
        if mostly(",") and not two_names and (titles or decimal != "."):
            return "\t"  # one column, in which any comma belongs to a number
        if not mostly(",") and not mostly(r"\d \d"):
            return "\t"
    if mostly(","):
        return ","
    return " " if mostly(r"\S +[-+−.]?\d") else "\t"
