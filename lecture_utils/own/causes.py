"""Why there is no answer, as a value and in words, and the keywords that are the way on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

type FileCause = Literal["no file", "unreadable", "too large", "sheet", "header", "ragged"]
type CellCause = Literal["keyword", "columns", "not a number", "decimal", "time", "code"]
type PairsCause = Literal["too few", "constant", "error sd", "outliers", "curve", "bend", "ties"]
type SeriesCause = Literal["no change", "gradual", "two changes", "autocorrelation"]
type Cause = FileCause | CellCause | PairsCause | SeriesCause

SHOWN = 8  # the most rows or values that a message lists
MOST_SKIPPED = 50


class DataError(ValueError):
    """The data cannot be read. The message gives the cause and a way on."""

    def __init__(self, cause: Cause, *lines: str) -> None:
        super().__init__(cause, *lines)
        self.cause = cause

    def __str__(self) -> str:
        return "\n".join(self.args[1:])

    def _render_traceback_(self) -> list[str]:
        return [f"DataError: {self}"]  # what Jupyter shows in place of a traceback


@dataclass
class Doubt:
    """The model may not suit the data. A doubt that does not stop is shown with the answer."""

    cause: Cause
    text: str
    way_on: str = ""
    stops: bool = True


@dataclass
class Options:
    """The keywords of lu.own, which docs/own-data.md describes."""

    columns: Any = None
    missing: Any = None
    skip: Any = None
    decimal: str = ""
    sheet: str = ""
    anyway: bool = False

    def __post_init__(self) -> None:
        self.columns = [str(name) for name in _listed(self.columns)]
        self.missing = _listed(self.missing)
        self.skip = _listed(self.skip)
        if self.decimal not in ("", ".", ","):
            raise DataError("keyword", f'decimal must be "." or ",", not {self.decimal!r}.')

    def advise_skip(self, numbers: Sequence) -> str:
        skip = [*self.skip, *sorted(map(int, numbers))[:MOST_SKIPPED]]
        return advice("To leave such rows out", skip=skip)


def _listed(given: Any) -> list:
    return [] if given is None else np.ravel(np.array(given, dtype=object)).tolist()


def advice(when: str, **keywords: object) -> str:
    typed = ", ".join(f"{name}={value!r}" for name, value in keywords.items())
    return f"{when}, put this in the call of lu.own: {typed}"


def name_rows(numbers: Sequence) -> str:
    shown = ", ".join(map(str, sorted(numbers)[:SHOWN]))
    if len(numbers) > SHOWN:
        return f"rows {shown} and {len(numbers) - SHOWN:,} more"
    return f"row {shown}" if len(numbers) == 1 else f"rows {shown}"
