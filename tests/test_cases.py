"""The files in cases/. The answers come from the exact posteriors, so nothing is sampled."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from sections import follow, stop, ways_on

import lecture_utils as lu

FOLDER = Path(__file__).with_name("cases")
CASES = json.loads((FOLDER / "cases.json").read_bytes())
READERS = {1: lu.own.pairs, 3: lu.own.readings, 4: lu.own.series}
STOPS = {
    "years-as-names.csv": "header",
    "thousands-points.csv": "decimal",
    "semicolon-three-decimals.txt": "decimal",
    "missing-code-pairs.csv": "code",
    "missing-code-series.csv": "code",
    "timeouts-minus-one.csv": "code",
    "rating-98-99.csv": "code",
    "comment-above-columns.txt": "ragged",
    "one-wild-pair.csv": "outliers",
    "wild-last-reading.csv": "outliers",
    "curve.csv": "curve",
    "trend.csv": "gradual",
    "wandering.csv": "autocorrelation",
    "pulse.csv": "two changes",
    "rival-changes.csv": "two changes",
}
# What the file's owner knows, where that is not the first way on.
KNOWN = {
    "thousands-points.csv": {"decimal": ","},
    "comment-above-columns.txt": {"skip": [1, 2, 3, 4], "columns": ["column 4"]},
}


def means(mine):
    found = dict(mine.exact.mean)
    found["mu"] = mine.centre + mine.spread * found["mu"]
    if "tau" in found:
        found["tau"] = np.interp(found["tau"], 1 + np.arange(len(mine.frame)), mine.positions)
    return found | {f"mu[{i}]": value for i, value in enumerate(found["mu"])}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_files_that_go_wrong(case):
    read, path, columns = READERS[case["notebook"]], FOLDER / case["file"], case["columns"]
    cause, message = stop(read, path, columns=columns) or (None, "")
    assert cause == (STOPS.get(case["file"]) if "cause" in case else None)
    for way in ways_on(message):
        assert follow(read, path, **{"columns": columns} | way)[0].doubt is None
    mine, _ = follow(read, path, **{"columns": columns} | KNOWN.get(case["file"], {}))
    for name, (value, allowed) in case.get("answer", {}).items():
        assert means(mine)[name] == pytest.approx(value, abs=allowed)
    if "rows" in case:
        assert len(mine.frame) == case["rows"]
    if "names" in case:
        cautions = [doubt.text for doubt in mine.doubts]
        times = list(getattr(mine, "times", []))
        assert re.search(case["names"], message or " ".join(cautions + times))
