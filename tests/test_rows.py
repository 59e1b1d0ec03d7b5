"""No real row is lost, and no summary or code for missing passes for data."""

import numpy as np
import pandas as pd
import pytest
from sections import follow, stop

import lecture_utils as lu

PEOPLE = pd.DataFrame(
    np.random.default_rng(0).normal([170, 70], 8, (20, 2)).round(1),
    pd.Index(["Max", "Min", *"ABCDEFGHIJKLMOPQRS"], name="name"),
    ["h", "w"],
)
FIRST, SECOND = PEOPLE[:9], PEOPLE[9:]
WORDS = ["N", "Y", "SD", "Max", "Min", "total", "Average", "mean", "all", "Sum", "count", "", "-"]
NOTES = ["", "", "", "redo", "Total of 3 tries", "mean of two", "see note, p. 2", "n/a", "12", "#2"]


def summary(rows, **labels):
    return rows.agg(list(labels.values())).round(1).set_axis(list(labels))


@pytest.mark.parametrize(
    "parts",
    [
        [PEOPLE, PEOPLE.describe()],
        [summary(PEOPLE, Average="mean", SEM="sem"), PEOPLE[::-1]],
        [PEOPLE, summary(PEOPLE, **{"": "sum"})],
        [FIRST, summary(PEOPLE, World="sum"), SECOND],
        [FIRST, summary(FIRST, Mean="mean", SD="std"), SECOND, summary(SECOND, Mean="mean")],
        [
            FIRST,
            summary(FIRST, Subtotal="sum"),
            SECOND,
            summary(SECOND, Subtotal="sum"),
            summary(PEOPLE, Total="sum"),
        ],
    ],
)
def test_summaries_are_left_out_wherever_they_stand(parts):
    mine = lu.own.pairs(pd.concat(parts))
    assert np.array_equal(mine.frame.sort_values("h"), PEOPLE.sort_values("h"))
    assert "Left out as a total or summary" in repr(mine)


@pytest.mark.parametrize("name", ["Mean", "Total", "Mean Girls", "Above average", "SD", "N"])
def test_a_label_without_the_arithmetic_is_data(name):
    assert np.array_equal(lu.own.pairs(PEOPLE.rename({"F": name})).frame, PEOPLE)


@pytest.mark.parametrize("name", ["% fat", "# of cats", "#2", "Note: late"])
def test_a_label_that_looks_like_a_comment_is_data(name, tmp_path):
    PEOPLE.rename({"F": name}).to_csv(path := tmp_path / "mine.csv")
    assert np.array_equal(lu.own.pairs(path, ["h", "w"]).frame, PEOPLE)


def test_a_summary_that_slips_through_is_named_as_an_outlier():
    frame = pd.concat([PEOPLE, summary(PEOPLE, Mittel="mean", Streuung="std")])
    assert stop(lu.own.pairs, frame)[0] == "outliers"
    assert 22 not in follow(lu.own.pairs, frame)[0].frame.index


def survey(rng, n):
    """Ratings, beside answers that look like the labels of summaries."""
    frame = pd.DataFrame(rng.integers(1, rng.choice([6, 8]), (n, 2)), columns=["a", "b"])
    frame.insert(0, "age", rng.choice(["", "19", "20", "21"], n))
    frame.insert(rng.integers(2), "answer", rng.choice(rng.choice(WORDS, 4), n))
    return frame


def lab_sheet(rng, n):
    """Measurements, with a block of summaries to their right."""
    frame = pd.DataFrame(rng.gamma(9, 2, (n, 2)).round(rng.integers(3)), columns=["a", "b"])
    frame.insert(0, "sample", [rng.choice([f"S{i}", f"S{i}", *WORDS]) for i in range(n)])
    frame[""] = pd.Series(["Mean", "SD", "N"])
    frame[" "] = pd.Series([frame["a"].mean(), frame["a"].std(), n])
    return frame


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
@pytest.mark.parametrize("simulate", [survey, lab_sheet])
def test_the_rows_used_are_exactly_the_complete_ones(simulate, ending, tmp_path):
    rng, path = np.random.default_rng(0), tmp_path / f"mine.{ending}"
    for n in [12, 30] * 10:
        frame = simulate(rng, n).assign(notes=rng.choice(NOTES, n))
        frame[["a", "b"]] = frame[["a", "b"]].mask(rng.random((n, 2)) < 0.08)
        (frame.to_csv if ending == "csv" else frame.to_excel)(path, index=False)
        for read, names in (lu.own.pairs, ["a", "b"]), (lu.own.readings, ["a"]):
            complete, used = frame[names].dropna(), read(path, names).frame
            assert list(used.index) == list(complete.index + 2)
            assert np.array_equal(used, complete)


@pytest.mark.parametrize(
    ("rest", "codes"),
    [
        (np.tile([1, 2, 3, 4, 5], 6), [9]),
        (np.tile([1, 2, 3, 4, 5], 6), [-1, -1]),
        (np.tile([0, 2, 5, 7, 10], 6), [77, 88, 99]),
        (np.tile([95, 96, 97, 98, 99, 100], 5), [999]),
        (np.geomspace(150, 4000, 30), [-1, -1]),
        (np.geomspace(0.2, 3, 30), [-1, -1]),
        (np.linspace(150, 200, 30), [0]),
    ],
)
def test_codes_for_missing_are_named(rest, codes):
    mine, causes = follow(lu.own.readings, np.append(rest, codes))
    assert causes == ["code"] and np.array_equal(mine.frame.iloc[:, 0], rest)


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: rng.integers(0, 11, 40),
        lambda rng: rng.normal(85, 8, 40).round().clip(0, 100),
        lambda rng: rng.normal(97, 1.5, 40).round(),
        lambda rng: rng.normal(4, 4, 40).round(),
        lambda rng: rng.poisson(4, 40),
    ],
    ids=["ratings", "marks", "oxygen", "temperatures", "counts"],
)
def test_ordinary_nines_noughts_and_minus_ones_are_seldom_doubted(draw):
    rng = np.random.default_rng(0)
    assert np.mean([bool(lu.own.readings(draw(rng)).doubt) for _ in range(40)]) <= 0.05
