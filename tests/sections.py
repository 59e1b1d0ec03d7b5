"""Notebook 07's models, and its "Your own data" cells run on other data."""

import re
from contextlib import chdir
from functools import cache

from helpers import cells

import lecture_utils as lu
from tools import ROOT

PATH = ROOT / "notebooks" / "07_faster_and_your_own_data.ipynb"
OWN = [cell for cell in cells(PATH) if "own" in cell.metadata.get("tags", [])]
SECTIONS = dict(zip(["correlation", "error", "scientists", "changepoint"], OWN, strict=True))


@cache
def notebook():
    return lu.borrow(PATH, {"parameters", "model"})


def run(section, *arguments, **keywords):
    """The names that a section's cell leaves. Any arguments replace those that it gives lu.own."""
    names, code = vars(notebook()), SECTIONS[section].source
    if arguments:
        names.update(arguments=arguments, keywords=keywords)
        code = re.sub(r"(lu\.own\.\w+)\(.*\)", r"\1(*arguments, **keywords)", code)
    with chdir(PATH.parent):
        exec(code, names)
    return notebook()


def fit(section, *arguments, **keywords):
    return run(section, *arguments, **keywords).my_idata
