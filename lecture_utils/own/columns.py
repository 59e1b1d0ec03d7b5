"""Choose the columns, where the file leaves no choice, and label a series' rows with its times."""

import re

import numpy as np
import pandas as pd

from lecture_utils.own import cells
from lecture_utils.own.causes import DataError, Options, advice, name_rows
from lecture_utils.own.tables import HEAD, Table, key
from lecture_utils.own.times import directions

ROW_NAMES = r"(?i)row[ ._]?(names?|number)?|unnamed: 0|index|id|#|no\.?"
WANTED = {1: "one column of numbers", 2: "two columns of numbers"}
MONTH = r"\b(jan|feb|mar|apr|may|ju[nl]|aug|sep|oct|nov|dec)"
DATE = rf"(?i).*(\d[-/.]\d+[-/.]\d|\d:\d\d|\d{{4}}\W?[-/mqw]\d|\d/\d{{4}}|{MONTH}\w*\W*\d).*"
YEAR = r"(\d\d\.)?(1[6-9]|20)\d\d([01]\d([0-3]\d)?|\.\d+)?"  # also 01.2024 and 20240131


def choose(table: Table, names: list[str], count: int, series: bool = False) -> list[str]:
    """The `count` columns that have these names, or else the only ones that can be meant."""
    everything = list(table.cells.columns)
    found: list[str] = []
    for name in names:
        alike = [each for each in everything if key(each) == key(name)]
        found += [name] if name in everything else alike
    likely = _measurements(table)
    if count == 1 and len(everything) > 1:
        likely = [name for name in likely if not _counts_up(table.head[name])]
    if series and len(likely) > 1:  # A column that is in order is the time.
        likely = [name for name in likely if directions(table.head[name]) != {1}] or likely
    found = found if names else likely
    if len(set(found)) == len(found) == count and len(names) in (0, count):
        return found
    wanted = "a column of numbers, or a time and one" if series else WANTED[count]
    lines = [f"This model takes {wanted}" + (f", and you named {names}." if names else ".")]
    lines.append(f"{table.source} has the columns {everything}.")
    if len(likely) >= count:
        lines.append(advice("To choose, for example", columns=likely[:count]))
    else:
        lines.append("Name the ones that you mean, as columns=[...].")
    raise DataError("columns", *lines)


def _counts_up(text: pd.Series) -> bool:
    """Whether a column goes in equal steps, as years and row numbers do."""
    steps = np.diff(pd.to_numeric(text, errors="coerce").dropna())
    if len(steps) < max(4, len(text) / 2):
        return False
    return bool(np.median(steps) and np.isclose(steps, np.median(steps)).mean() > 0.8)


def _is_date(text: pd.Series) -> bool:
    return text.str.fullmatch(DATE).mean() > 0.5


def _measurements(table: Table) -> list[str]:
    """The columns that may be meant as data, whether or not they can be read."""
    found = []
    for place, (name, text) in enumerate(table.head.items()):
        text = text[~cells.is_missing(text)]
        digits = text.str.match(r"\W*\d") | cells.is_numeral(text)
        numeric = digits.sum() >= max(2, len(text) / 2)
        counter = place == 0 and list(text[:2]) in (["0", "1"], ["1", "2"]) and _counts_up(text)
        if numeric and not (counter or _is_date(text) or re.fullmatch(ROW_NAMES, name)):
            found.append(name)
    return found


def find_time(table: Table, values: pd.Series, named: bool) -> str:
    """The column that times these readings, or "". If they were `named`, it must be in order."""
    times, counters = [], []
    for name, column in table.cells.loc[values.index[:HEAD]].drop(columns=values.name).items():
        text = cells.tidy(column)
        text = text[text.str.contains(r"\d")]
        if 2 * len(text) <= min(len(values), HEAD):
            continue
        order = directions(text)
        counted = _counts_up(text) or not cells.is_numeral(text).any()  # 3, 2, 1, or Week 3
        if _is_date(text) or text.str.fullmatch(YEAR).all():
            times += [name] if len(order) == 1 or not named else []
        elif order == {1} or (order == {-1} and counted):
            counters.append(name)
    counters.sort(key=lambda name: bool(re.fullmatch(ROW_NAMES, name)))
    return [*times, *counters, ""][0]


def label_rows(table: Table, time: str, values: pd.Series, options: Options) -> pd.Series:
    """The time of each reading and of each gap, oldest first. `values` holds the readings."""
    if not time:
        return table.cells.index.to_series(name="row").astype("str")
    labels = cells.tidy(table.cells[time])
    digits = labels.str.contains(r"\d")
    if digits[values.index].mean() > 0.5 and len(odd := values.index[~digits[values.index]]):
        way_on = options.advise_skip(odd)
        raise DataError("time", f"{time!r} holds no time in {name_rows(odd)}.", way_on)
    shapes = labels.str.replace(r"[^\W\d]+", "a", regex=True).str.replace(r"\d+", "0", regex=True)
    labels = labels[shapes.isin(shapes[values.index].unique())]  # A footnote is not a gap.
    for name in table.cells.columns[table.cells.columns.get_loc(time) + 1 :]:
        if name == values.name or labels.is_unique:
            break
        joined = labels + " " + cells.tidy(table.cells[name])[labels.index]  # a year and a month
        if joined.nunique() > labels.nunique() and directions(joined[values.index]):
            labels = joined.rename(f"{labels.name} and {name}")
    order = directions(labels[values.index])
    if len(order) != 1:
        sample = ", ".join(labels.iloc[[0, 1, -1]])
        raise DataError(
            "time",
            f"The times in {time!r} ({sample}) do not run in one clear order.",
            advice("If the rows are oldest first as they stand", columns=[values.name]),
            "If not, sort them with pandas, and give lu.own the data frame.",
        )
    rows = " (row " + labels.index.astype("str") + ")"
    labels = labels.mask(labels.duplicated(keep=False), labels + rows)
    return labels[:: order.pop()]
