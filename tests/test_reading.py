import re

import numpy as np
import pandas as pd
import pytest

import lecture_utils as lu
from lecture_utils.own import files

PAIRS = lu.load_pairs().set_axis(["time", "iq"], axis=1)
CLEAN = PAIRS.to_csv(index=False, lineterminator="\n")
BODY = CLEAN.partition("\n")[2]
SAVED = {
    "clean": CLEAN,
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": PAIRS.to_csv(index=False, decimal=",", lineterminator="\n"),
    "spaces and decimal commas": CLEAN.replace(",", " ").replace(".", ","),
    "padded": PAIRS.to_string(index=False),
    "title": "Study of 11 people, 2014\n\n" + CLEAN,
    "title from Excel": "Study,\n,\n" + CLEAN + ",\n,\n",
    "no header": BODY,
    "title and no header": "Our study\n" + BODY,
    "blank rows": CLEAN.replace("\n", "\n\n"),
    "stray spaces": CLEAN.replace(",", " , "),
    "pandas index": PAIRS.to_csv(lineterminator="\n"),
    "write.csv": PAIRS.set_axis(range(3, 36, 3)).to_csv(quoting=2, lineterminator="\n"),
    "write.table": PAIRS.to_csv(sep=" ", index_label=False, quoting=2, lineterminator="\n"),
}


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (path := tmp_path / "mine.csv").write_bytes(
            text.encode() if isinstance(text, str) else text
        )
        return path

    return save


@pytest.mark.parametrize("form", SAVED)
def test_saved_forms_read_alike(saved, form):
    path = saved(SAVED[form])
    assert np.array_equal(lu.own.pairs(path).frame, PAIRS)
    if "no header" not in form:
        assert np.array_equal(lu.own.pairs(path, [" IQ", "Time"]).frame, PAIRS[["iq", "time"]])
    assert path.read_bytes() == SAVED[form].encode()


def test_workbooks_arrays_and_frames(tmp_path):
    PAIRS.to_excel(path := tmp_path / "mine.xlsx", startrow=2, startcol=1)
    for source in path, PAIRS, PAIRS.to_numpy(), PAIRS.to_numpy().tolist():
        assert np.array_equal(lu.own.pairs(source).frame, PAIRS)


@pytest.mark.parametrize(
    "text",
    [
        "x\n1,5\n-2,25\n3\n1000,5\n",
        "  1.5\n -2.25\n  3\n 1.0005e+3\n",
        'x\n1.5\n-2.25\n3\n"1,000.5"\n',
        "who;x\na;1,5\nb;-2,25\nc;3\nd;1.000,5\n",
    ],
)
def test_one_column(saved, text):
    assert list(lu.own.readings(saved(text)).frame.iloc[:, 0]) == [1.5, -2.25, 3, 1000.5]


def test_missing_values_are_dropped_and_counted(saved):
    mine = lu.own.pairs(saved(CLEAN.replace("0.8,", "NA,").replace(",98.0", ",")))
    assert np.array_equal(mine.frame, PAIRS[2:])
    assert "9 used, 2 dropped" in repr(mine)


@pytest.mark.parametrize(
    ("text", "columns", "message"),
    [
        (CLEAN, ["time", "age"], "no column 'age'. Choose from ['time', 'iq']"),
        (CLEAN, ["time", "time"], "Set MY_COLUMNS"),
        (PAIRS.assign(age=PAIRS.iq**2).to_csv(), None, "Set MY_COLUMNS"),
        (PAIRS[["iq"]].to_csv(), None, "Set MY_COLUMNS"),
        ("a,a\n" + BODY, None, "2 columns named 'a'"),
        (CLEAN.replace("0.5,", "slow,"), None, "Row 4 of 'time' holds 'slow'"),
        (CLEAN.replace("0.8,", "slow,"), None, "Row 2 of 'time' holds 'slow'"),
        (CLEAN.replace("0.5,", "-Inf,"), None, "Row 4 of 'time' is infinite"),
        (CLEAN.replace("0.5,", "0,5,"), None, "Row 4 of mine.csv has more cells"),
        (PAIRS.assign(iq=7).to_csv(), None, "'iq' is constant"),
        (PAIRS.assign(iq=32 + 1.8 * PAIRS.time).to_csv(), None, "perfect line"),
        (PAIRS[:2].to_csv(index=False), None, "Too few"),
        (PAIRS.to_csv() + "Total,9.9,1099\n", None, "Row 13 of mine.csv looks like a summary"),
        ("a\tb\n" + "1,234\t5\n2,345\t6\n" * 3, None, "decimals or for thousands"),
        (CLEAN.encode("utf-16"), None, "UTF-8"),
        ("", None, "empty"),
    ],
)
def test_faults_are_named(saved, text, columns, message):
    with pytest.raises(lu.DataError, match=re.escape(message)):
        lu.own.pairs(saved(text), columns)


def test_a_faulty_first_reading_is_not_taken_for_a_header(saved):
    with pytest.raises(lu.DataError, match="Row 2 of 'x' holds '#DIV/0!'"):
        lu.own.readings(saved("x\n#DIV/0!\n2\n3\n4\n"))


@pytest.mark.parametrize("error_sd", [(-1, 5), 5, (1, np.nan), ("a", "b"), None])
def test_bad_error_sds(error_sd):
    with pytest.raises(lu.DataError, match="MY_ERROR_SD"):
        lu.own.pairs(PAIRS, None, error_sd)


def test_missing_and_oversized_files(tmp_path):
    with pytest.raises(lu.DataError, match="no file"):
        lu.own.pairs(path := tmp_path / "mine.csv")
    with path.open("wb") as file:
        file.truncate(files.MAX_BYTES + 1)
    with pytest.raises(lu.DataError, match="limit is 100 MB"):
        lu.own.pairs(path)
    with pytest.raises(lu.DataError, match="limit is 100,000"):
        lu.own.readings(np.arange(100_001.0))


def test_a_blank_line_in_a_lone_series_is_ambiguous_unless_all_are_double_spaced(saved):
    text = PAIRS.iq.to_csv(index=False, lineterminator="\n")
    assert list(lu.own.series(saved(text.replace("\n", "\n\n"))).frame.index) == [*range(1, 12)]
    assert 3 not in lu.own.series(saved(text.replace("100.0", "NA"))).frame.index
    with pytest.raises(lu.DataError, match="Row 4 of mine.csv is blank"):
        lu.own.series(saved(text.replace("100.0", "")))


def test_time_columns():
    dates = pd.date_range("2020-01-01", periods=11)
    frame = pd.DataFrame({"iq": PAIRS.iq, "day": dates})
    for source in frame, frame[::-1], frame.astype("str"), PAIRS.iq.set_axis(dates):
        mine = lu.own.series(source)
        assert (list(mine.frame["iq"]), mine.times[3]) == (list(PAIRS.iq), "2020-01-03")
    with pytest.raises(lu.DataError, match="not a time in order"):
        lu.own.series(PAIRS)
