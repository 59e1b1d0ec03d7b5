"""Which rows hold data. A row with numbers in the chosen columns does, unless it sums up others."""

from decimal import Decimal

import numpy as np
import pandas as pd

from lecture_utils.own import cells
from lecture_utils.own.causes import DataError, Options
from lecture_utils.own.tables import Table

MEASURED = r"(?i)([a-z]+\.? |\W*)\d|-?inf$"  # such as <0.5, or about 7
SUMMARY = r"(?i)\b(?:(?:sub)?totals?|sum|mean|average|avg)\b"
BESIDE_ONE = (
    r"(?i)\W*(median|min\w*|max\w*|s\W?[de]m?|st\w*\W*(dev|err)\w*|std|var\w*|n|count|\d\d%)\W*"
)
MOST = 200  # With more such labels than this, they are names for the data.
CHANCE = 1e-3  # A sum needs no label if its digits would match by chance less often than this.


def numbers(table: Table, names: list[str], options: Options) -> pd.DataFrame:
    """These columns, with NaN for gaps. Rows that are not data are left out of the table."""
    frame = table.cells[names].apply(cells.stored)
    texts = {name: _written(table.cells[name][frame[name].isna()], options) for name in names}
    measured = frame.notna().any(axis=1)
    for name, text in texts.items():
        if frame[name].isna().all() and not cells.is_numeral(text).any():
            others = f"Choose from {list(table.cells.columns)}, as columns=[...]."
            raise DataError("columns", f"There are no numbers under {name!r}.", others)
        measured[text.index[text.str.match(MEASURED) | cells.is_numeral(text)]] = True
    inside = measured.cummax() & measured[::-1].cummax()  # Units stand above, and sources below.
    words = {row for text in texts.values() for row in text.index[~inside[text.index]]}
    table.leave_out(sorted(words), "as text")
    codes = pd.to_numeric(options.missing, errors="coerce")
    for name, text in texts.items():
        text = text[inside[text.index]]
        if len(text):
            frame.loc[text.index, name] = cells.parse(text, _usual_mark(table, text), options)
    frame = frame.mask(frame.isin(codes))
    filled = frame.dropna(how="all")
    summaries = _labelled(filled, _labels(table, names)[filled.index])
    table.leave_out([*summaries, *_sum(filled.drop(summaries).dropna())], "as a total or summary")
    return frame.loc[table.cells.index].rename_axis("row")


def _written(column: pd.Series, options: Options) -> pd.Series:
    """The cells that are not missing, as text."""
    text = cells.tidy(column)
    return text[~cells.is_missing(text) & ~text.isin(map(str, options.missing))]


def _usual_mark(table: Table, text: pd.Series) -> str:
    """The decimal mark that the file proves; or a point, if nothing speaks for a comma."""
    if table.delimiter and (proven := cells.decimal_mark(table.head.stack())):
        return proven
    return "" if table.delimiter == ";" or text.str.contains(",").any() else "."


def _labels(table: Table, names: list[str]) -> pd.Series:
    """Each row's first cell of text, to the left of the chosen columns."""
    labels = pd.Series("", table.cells.index)
    left = table.cells.iloc[:, : min(map(table.cells.columns.get_loc, names))]
    for _, column in left.select_dtypes(exclude="number").items():
        text = cells.tidy(column)
        labels = labels.mask(labels.eq("") & text.str.contains(r"\D"), text)
    return labels


def last_place(value: float) -> float:
    """The size of the last digit that is not zero: 0.01 for 2.25, and 10 for 850."""
    return 10.0 ** int(Decimal(f"{value:.12g}").normalize().as_tuple().exponent)


def _labelled(values: pd.DataFrame, labels: pd.Series) -> list[int]:
    """The rows called a total or a mean that are one, and the other statistics beside them."""
    category = labels.isin(labels[labels == labels.shift()].unique())
    named = labels.str.contains(SUMMARY) & ~category
    if not 0 < named.sum() <= MOST:
        return []
    possible = named | (labels.str.fullmatch(BESIDE_ONE) & ~category)
    run = (~possible).cumsum()  # the same for all the rows of one block of summaries
    possible &= run.isin(run[named])
    part = (possible.shift(fill_value=False) & ~possible).cumsum()  # a group and its summaries
    borne_out = pd.Series(False, values.index)
    for row in values.index[possible]:
        groups = values[~possible], values[~possible & (part == part[row])]
        borne_out[row] = any(_matches(values.loc[row], group, named[row]) for group in groups)
    sure = named & borne_out.groupby(labels).transform("all")
    return list(values.index[sure | (borne_out & ~named & run.isin(run[sure]))])


def _matches(row: pd.Series, group: pd.DataFrame, total_or_mean: bool) -> bool:
    """Whether one statistic of the group gives every cell of the row, to the digits shown."""
    row = row.dropna()
    x, slack = group[row.index], row.map(last_place).clip(upper=1) / 2 + 1e-9 * abs(row)
    if total_or_mean:  # With few digits, such as a mean of 3 on a rating scale, it may be chance.
        found = [x.sum().where(abs(row) > 50 * slack), x.mean().where(x.std() > 10 * slack)]
    else:
        found = [x.count(), x.std(), x.std(ddof=0), x.var(), x.sem()]
        found += [x.quantile(share) for share in (0, 0.25, 0.5, 0.75, 1)]
    return len(x) > 2 and any((abs(each - row) <= slack).all() for each in found)


def _sum(values: pd.DataFrame) -> list[int]:
    """The row that adds up all the others, if that is beyond doubt."""
    if len(values) < 5 or (values < 0).any(axis=None):
        return []
    row = values.loc[values.iloc[:, 0].idxmax()]
    exact = (row > 0).all() and np.allclose(2 * row, values.sum(), rtol=1e-12, atol=0)
    return [row.name] if exact and (row.map(last_place) / row).prod() < CHANCE else []
