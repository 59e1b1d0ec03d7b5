"""A file as grids of text, one for each sheet, indexed by the row's number in the file."""

import csv
import re
import zipfile
from io import BytesIO
from pathlib import Path

import pandas as pd
from bs4 import UnicodeDammit
from python_calamine import CalamineError

MAX_BYTES = 100_000_000  # for a workbook, when unzipped
MAX_CELLS = 10_000_000
HEAD = 200  # the layout is worked out from this many rows
WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}


class DataError(ValueError):
    """A fault in the user's data. The message names the cause and the remedy."""

    def _render_traceback_(self) -> list[str]:
        return [f"DataError: {self}"]  # what Jupyter shows in place of a traceback


def read(path: Path, one_column: bool) -> tuple[dict[str, pd.DataFrame], str]:
    """The grids and their delimiter. With `one_column`, a lone 1,5 may be one number."""
    if not path.is_file():
        folder = next(each for each in path.resolve().parents if each.is_dir())
        names = sorted(each.name for each in folder.iterdir() if each.name[0] != ".")
        raise DataError(
            f"There is no file {str(path)!r}. The folder {folder} holds: {', '.join(names[:30])}.\n"
            "To upload yours, drag it into JupyterLab's file list, beside this notebook."
        )
    try:
        _limit(path, path.stat().st_size)
        if path.suffix.lower() not in WORKBOOKS:
            return _text(path, one_column)
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                _limit(path, sum(member.file_size for member in archive.infolist()))
        options = {"header": None, "dtype": "str", "na_filter": False, "engine": "calamine"}
        return pd.read_excel(path, None, **options), ""
    except (OSError, zipfile.BadZipFile, CalamineError, csv.Error, pd.errors.ParserError) as error:
        cause = str(error).strip()
        raise DataError(f"{path.name} is not a readable table ({cause}). Save it again.") from None


def _limit(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise DataError(
            f"{path.name} holds {size / 1e6:,.0f} MB; the limit is {MAX_BYTES / 1e6:.0f} MB. "
            "Save only the columns that you need, as CSV."
        )


def _text(path: Path, one_column: bool) -> tuple[dict[str, pd.DataFrame], str]:
    raw = path.read_bytes() or b"\n"
    text = UnicodeDammit(raw, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
    if "\0" in text:
        raise DataError(f"{path.name} is not plain text. Save it as CSV or .xlsx.")
    text = text.rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")
    lines = [line for line in (text[:100_000] + "\n" + text[-10_000:]).split("\n") if line.strip()]
    if not lines:
        raise DataError(f"{path.name} is empty.")
    mark = _delimiter([line for line in text[:100_000].split("\n") if line.strip()], one_column)
    tidy = [" ".join(line.split()) for line in lines] if mark == " " else lines
    width = max(len(next(csv.reader([line], delimiter=mark))) for line in tidy)
    if width * text.count("\n") > MAX_CELLS:
        raise DataError(f"{path.name} has over {MAX_CELLS:,} cells. Keep only what you need.")
    options = {"dtype": "str", "na_filter": False, "skip_blank_lines": False}
    sep = r"\s+" if mark == " " else mark
    grid = pd.read_csv(
        BytesIO(text.encode()), sep=sep, names=range(width), skipinitialspace=True, **options
    )
    return {"": grid}, mark


def _unquoted(cell: re.Match) -> str:
    return re.sub(r'[\s,;|"]', "", cell[0])


def _delimiter(lines: list[str], one_column: bool) -> str:
    """The mark between columns, judged on the lines with digits, which are mostly data."""
    lines = [re.sub(r'"[^"]*"', _unquoted, line) for line in lines if not line.startswith("#")]
    body = [line for line in lines if re.search(r"\d", line)]

    def mostly(pattern: str) -> bool:
        return 2 * sum(bool(re.search(pattern, line)) for line in body) > len(body)

    for mark in "\t;|":
        if mostly(re.escape(mark)):
            return mark
    if mostly(r"^\s*-?\d+(,\d+)?( +-?\d+(,\d+)?)+\s*$"):  # such as 0,8 102
        return " "
    titles = [line for line in lines if re.match(r"\W*[^\W\d]", line)]
    one_name = bool(titles) and not any(re.search(r",\S", line) for line in titles)
    lone = mostly(r"^[^\w,]*\d+([. ]\d{3})*(,\d+([eE][+-]?\d+)?)?[^\d,]*$")
    if one_column and lone and any("," in line for line in body):
        if one_name or not (titles or mostly(r"^\s*\d+,\d+\s*$")):
            return "\t"  # one column, in which any comma belongs to a number
        if not titles:
            raise DataError(f"{body[0]!r} may be one number or two. Add a first row of names.")
    if mostly(","):
        return ","
    return " " if mostly(r"\S +[-+−.]?\d") else "\t"
