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


def stop(read, source, **keywords):
    """The cause and the message of whatever stops an answer, or None."""
    try:
        mine = read(source, **keywords)
    except lu.DataError as error:
        return error.cause, str(error)
    if mine.doubt:
        attrs = mine.fit(None).attrs
        return attrs["cause"], attrs["verdict"]
    return None


def ways_on(message):
    """Each set of keywords that a message offers, as a student would type it."""
    return [eval(f"dict({typed})") for typed in re.findall(r"call of lu\.own: (.*)", message)]


def follow(read, source, **keywords):
    """Take the first way on at every stop. Returns the checked data, and the causes met."""
    causes = []
    while found := stop(read, source, **keywords):
        causes.append(found[0])
        assert ways_on(found[1]) and len(causes) < 5, found[1]
        keywords |= ways_on(found[1])[0]
    return read(source, **keywords), causes
