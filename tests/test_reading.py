"""From a file to the numbers in it, or to a stop that has a way on."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
from sections import follow, stop, ways_on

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
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "old line ends": CLEAN.replace("\n", "\r"),
    "all quoted": PAIRS.to_csv(index=False, quoting=1),
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "settings above": "Station,12\nHeight,300\n" + CLEAN,
    "comments": "# made in 2014, by hand\n#" + CLEAN.replace("\n0.7", "\n# a break\n0.7"),
    "header again": CLEAN.replace("\n0.7", "\ntime,iq\n0.7"),
    "units and source": CLEAN.replace("iq\n", "iq\n(s),points\n")
    + "\nFrom a book, adapted, 2014\n",
    "units in cells": CLEAN.replace(",", " s,").replace("time s", "time"),
    "markdown": "|time|iq|\n|---|---|\n" + "".join(f"|{t}|{q}|\n" for t, q in PAIRS.to_numpy()),
}


@pytest.fixture
def saved(tmp_path):
    def save(text):
        path = tmp_path / "mine.csv"
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return path

    return save


@pytest.mark.parametrize("form", SAVED)
def test_saved_forms_read_alike(saved, form):
    path = saved(SAVED[form])
    before = path.read_bytes()
    assert np.array_equal(lu.own.pairs(path).frame, PAIRS)
    if "no header" not in form:
        assert np.array_equal(lu.own.pairs(path, [" IQ", "Time"]).frame, PAIRS[["iq", "time"]])
    assert path.read_bytes() == before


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
    assert "9 rows used.\nLeft out for a missing value: rows 2, 3." in repr(mine)


@pytest.mark.parametrize(
    ("text", "keywords", "cause", "rows"),
    [
        (CLEAN, {"columns": ["time", "age"]}, "columns", 11),
        (CLEAN, {"columns": ["time", "time"]}, "columns", 11),
        (PAIRS.assign(age=PAIRS.iq**2)[["age", "time", "iq"]].to_csv(), {}, "columns", 11),
        ("a,a\n" + BODY, {"columns": ["a", "a"]}, "columns", 11),
        (CLEAN.replace("0.5,", "slow,"), {}, "not a number", 10),
        (CLEAN.replace("0.8,", "slow,"), {}, "not a number", 10),
        (CLEAN.replace("0.8,102.0", "<0.5,<70"), {}, "not a number", 10),
        (BODY.replace("0.8,", "<0.5,"), {}, "not a number", 10),
        (CLEAN.replace("0.5,", "-Inf,"), {}, "not a number", 10),
        (CLEAN.replace("0.5,", "0.5%,"), {}, "not a number", 10),
        (CLEAN.replace("0.5,", "0,5,"), {}, "ragged", 10),
        (PAIRS.to_csv(sep=" ", index_label=False, quoting=2), {}, "ragged", 11),  # write.table
        ("reaction time iq\n" + BODY.replace(",", " "), {}, "ragged", 11),
        (CLEAN.replace("0.5,", "-999.0,"), {}, "code", 10),
        (CLEAN.replace("0.5,", "-9,").replace(",87.0", ",999"), {}, "code", 9),
        (CLEAN.replace("0.5,", "50,"), {}, "outliers", 10),
        ("0,1\n" + BODY.replace(".0", ".5"), {}, "header", 11),
        (PAIRS.to_csv(sep=";", float_format="%.3f").replace("0.", "1."), {}, "decimal", 11),
    ],
)
def test_each_stop_has_a_way_on(saved, text, keywords, cause, rows):
    path = saved(text)
    mine, causes = follow(lu.own.pairs, path, **keywords)
    assert (causes[0], len(mine.frame)) == (cause, rows)
    for way in ways_on(stop(lu.own.pairs, path, **keywords)[1]):
        assert follow(lu.own.pairs, path, **keywords | way)[0].doubt is None


@pytest.mark.parametrize(
    ("text", "keywords", "cause"),
    [
        (PAIRS[["iq"]].to_csv(), {}, "columns"),
        (PAIRS.assign(iq=7).to_csv(), {}, "constant"),
        (PAIRS.assign(iq=32 + 1.8 * PAIRS.time).to_csv(), {}, "constant"),
        (PAIRS[:2].to_csv(index=False), {}, "too few"),
        (PAIRS.assign(name="Ann").to_csv(), {"columns": ["iq", "name"]}, "columns"),
        ("time,iq\n", {}, "unreadable"),
        (",\n,\n", {}, "unreadable"),
        (b"PK\0\0\3", {}, "unreadable"),
        ("", {}, "unreadable"),
        (CLEAN.replace("0.5,", '"0.5,'), {}, "unreadable"),
        (CLEAN, {"skip": [13]}, "keyword"),
        (CLEAN, {"skip": "last"}, "keyword"),
        (CLEAN, {"decimal": "comma"}, "keyword"),
        (CLEAN, {"decimal": ","}, "keyword"),
        (CLEAN, {"sheet": "Data"}, "keyword"),
    ],
)
def test_what_cannot_be_fitted_is_named(saved, text, keywords, cause):
    assert stop(lu.own.pairs, saved(text), **keywords)[0] == cause


def test_a_message_names_the_cell(saved):
    _, message = stop(lu.own.readings, saved("x\n<0.5\n2\n3\n4\n"))
    assert "Row 2 of 'x' holds '<0.5'" in message
    assert ways_on(message) == [{"missing": ["<0.5"]}]


def test_settings_above_the_header_are_passed_over_by_naming_the_columns(saved):
    path = saved("Station,12\nHeight,300\nwho,x\nAnn,1.5\nBob,2.5\nCy,2.25\n")
    assert "columns=[...]" in stop(lu.own.readings, path)[1]
    assert list(lu.own.readings(path, ["x"]).frame["x"]) == [1.5, 2.5, 2.25]


def test_a_comma_without_names_is_asked_about(saved):
    path = saved("1,5\n2,25\n3,1\n4,7\n5,5\n")
    one, two = ways_on(stop(lu.own.readings, path)[1])
    assert list(lu.own.readings(path, **one).frame.iloc[:, 0]) == [1.5, 2.25, 3.1, 4.7, 5.5]
    assert list(lu.own.readings(path, **two).frame.iloc[:, 0]) == [5, 25, 1, 7, 5]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, frame in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "hidden" else "visible"
        for row in [list(frame), *frame.to_numpy().tolist()]:
            sheet.append(row)
    book.save(path)
    return book


def test_hidden_sheets_are_not_data_and_the_sheet_is_named(tmp_path):
    workbook(path := tmp_path / "mine.xlsx", Now=PAIRS, hidden=PAIRS + 1)
    assert "mine.xlsx, sheet 'Now'" in repr(lu.own.pairs(path))
    workbook(path, Old=PAIRS + 1, Now=PAIRS, hidden=PAIRS + 2)
    assert follow(lu.own.pairs, path)[1] == ["sheet"]
    assert stop(lu.own.pairs, path, sheet="hidden")[0] == "sheet"
    assert np.allclose(lu.own.pairs(path, sheet="Now").frame, PAIRS)


def test_errors_and_per_cents_are_alike_in_text_and_workbooks(saved, tmp_path):
    cells = pd.DataFrame({"rate": ["#DIV/0!", 0.045, 0.04125, "#NULL!", 0.07, "5%"]})
    book = workbook(path := tmp_path / "mine.xlsx", Rates=cells)
    for (cell,) in book["Rates"]["A2:A6"]:
        cell.number_format = "0.0%"
    book.save(path)
    for source in path, saved("rate\n#DIV/0!\n4.5%\n4.125%\n#NULL!\n7%\n5%\n"):
        assert lu.own.readings(source).frame["rate"].to_dict() == {3: 4.5, 4: 4.125, 6: 7, 7: 5}


def test_a_stored_number_is_never_ambiguous(tmp_path):
    frame = pd.DataFrame({"x": [2.448, 765, 1.115, 2.023]})
    workbook(path := tmp_path / "mine.xlsx", Data=frame)
    for source in path, frame, frame.astype(object):
        assert np.array_equal(lu.own.readings(source).frame, frame)


@pytest.mark.parametrize("error_sd", [(-1, 5), 5, (1, np.nan), ("a", "b"), None, {"wing": 1}])
def test_bad_error_sds(error_sd):
    cause, message = stop(lu.own.pairs, PAIRS, error_sd=error_sd)
    assert cause == "error sd" and "error_sd={'time': ..., 'iq': ...}" in message


def test_error_sds_go_by_name():
    assert list(lu.own.pairs(PAIRS, None, {"IQ": 5, "time": 0.03}).error_sd) == [0.03, 5]


def test_missing_and_oversized_files(tmp_path):
    assert stop(lu.own.pairs, path := tmp_path / "mine.csv")[0] == "no file"
    with path.open("wb") as file:
        file.truncate(files.MAX_BYTES + 1)
    assert stop(lu.own.pairs, path)[0] == "too large"
    path.write_text("," * 4000 + "\n" + "1,2\n" * 3000)
    assert stop(lu.own.pairs, path)[0] == "too large"
    assert stop(lu.own.readings, np.arange(100_001.0) ** 2)[0] == "too large"


def test_a_lone_series_goes_by_the_files_rows_so_a_blank_line_shifts_nothing(saved):
    text = PAIRS.iq.to_csv(index=False, lineterminator="\n")
    for gap in "", "NA":
        mine = lu.own.series(saved(text.replace("100.0", gap)))
        assert list(mine.times[mine.frame.index]) == [str(row) for row in [2, 3, *range(5, 13)]]


def test_time_columns():
    dates = pd.date_range("2020-01-01", periods=11)
    frame = pd.DataFrame({"iq": PAIRS.iq, "day": dates})
    for source in frame, frame[::-1], frame.astype("str"), PAIRS.iq.set_axis(dates):
        mine = lu.own.series(source)
        assert (list(mine.frame["iq"]), mine.times.iloc[2]) == (list(PAIRS.iq), "2020-01-03")
    assert follow(lu.own.series, PAIRS, columns=["time", "iq"])[1][0] == "time"
    assert stop(lu.own.series, frame, columns=["iq", "day"])[0] == "columns"  # never swapped


SPELLINGS = {
    "D": ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%m/%d/%y", "%d-%b-%y", "%B %d, %Y", "%Y%m%d"],
    "MS": ["%b %Y", "%b-%y", "%YM%m", "%m/%Y", "%m.%Y", "%Y-%m", "%d/%m/%Y"],
    "5h": ["%m/%d/%Y %I:%M %p", "%Y-%m-%dT%H:%M:%SZ", "%a %d %b %Y %H:%M", "%d.%m.%Y %H:%M"],
    "min": ["%H:%M", "%I:%M:%S %p"],
    "30min": ["%H:%M", "%I:%M %p"],  # These pass midnight.
}


@pytest.mark.parametrize("order", [1, -1], ids=["oldest first", "newest first"])
@pytest.mark.parametrize(("every", "spelling"), [(k, v) for k in SPELLINGS for v in SPELLINGS[k]])
def test_dates_in_any_spelling(saved, every, spelling, order):
    times = pd.date_range("1999-12-20 12:40", periods=40, freq=every).strftime(spelling)
    frame = pd.DataFrame({"when": times, "level": np.random.default_rng(0).normal(size=40)})
    path = saved(frame[::order].to_csv(index=False))
    for columns in None, ["when", "level"], ["level"]:
        assert np.allclose(lu.own.series(path, columns).frame["level"], frame["level"]), columns
    assert list(lu.own.series(path).times) == list(times)


@pytest.mark.parametrize("spelling", ["Q{q} {year}", "{year}-Q{q}", "Week {i}"])
def test_numbered_periods_may_run_newest_first(spelling):
    when = [spelling.format(i=i, q=1 + i % 4, year=2000 + i // 4) for i in range(11)]
    mine = lu.own.series(pd.DataFrame({"when": when, "iq": PAIRS.iq})[::-1])
    assert list(mine.times) == when and list(mine.frame["iq"]) == list(PAIRS.iq)


def test_dates_out_of_order_are_refused(saved):
    days = pd.date_range("2021-01-25", periods=20).strftime("%d/%m/%Y")
    frame = pd.DataFrame({"day": sorted(days), "level": np.random.default_rng(0).normal(size=20)})
    assert stop(lu.own.series, saved(frame.to_csv(index=False)))[0] == "time"


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(("month", "last"), [("%b", "2022 Aug"), ("%m", "2022 08"), ("", "2022")])
def test_a_year_that_repeats_does_not_date_the_change_alone(saved, month, last, order):
    dates = pd.date_range("2021-01", periods=36, freq="MS")
    count = np.random.default_rng(0).normal(np.repeat([20, 40], [20, 16])).round(1)
    frame = pd.DataFrame({"Year": dates.year, "Month": dates.strftime(month), "Count": count})
    mine = lu.own.series(saved(frame[::order].to_csv(index=False)), ["Year", "Count"])
    row = mine.frame.index[19]
    assert mine.times[row] == (last if month else f"{last} (row {row})")
    assert list(mine.frame["Count"]) == list(count)


@pytest.mark.parametrize("footer", ["Source: bank 2021,", "Total,{:.1f}", "Note,,12"])
@pytest.mark.parametrize("columns", [None, ["level"], ["year", "level"]])
def test_a_footer_does_not_hide_that_the_newest_is_first(saved, footer, columns):
    frame = pd.DataFrame({"year": range(2000, 2011), "level": PAIRS.iq})
    path = saved(frame[::-1].to_csv(index=False) + footer.format(PAIRS.iq.sum()))
    mine, _ = follow(lu.own.series, path, columns=columns, anyway=True)
    assert list(mine.frame["level"]) == list(PAIRS.iq)
    assert list(mine.times) == list(frame["year"].astype(str))


def test_a_time_that_starts_at_zero_is_kept(saved):
    mine = lu.own.series(saved(PAIRS[["iq"]].rename_axis("second").to_csv()))
    assert (mine.times.name, mine.times.iloc[0]) == ("second", "0")


@pytest.mark.parametrize(
    "cells",
    [
        ["$1,200", "-$30.50", "$765"],
        ["1,200", "(30.5)", "765"],
        ["1 200,00 €", "−30,50 €", "765,00 €"],
        ["CHF 1'200", "CHF -30.5", "CHF 765"],
        ["1200%", "-30.5 %", "765%"],
        ["1.2E+03", "-3.05e1", "+765"],
        ["1200.", "-.305E2", "0765"],
    ],
)
def test_numbers_as_people_write_them(saved, cells):
    text = pd.DataFrame({"year": [2001, 2002, 2003], "x": cells}).to_csv(index=False)
    assert list(lu.own.readings(saved(text), ["x"]).frame["x"]) == [1200, -30.5, 765]


def test_an_unreadable_column_is_not_replaced_by_another(saved):
    text = "year,rate\n" + "".join(f"{1990 + i},{i % 4}-{i % 4 + 1}\n" for i in range(12))
    for read in lu.own.readings, lu.own.series:
        assert "'rate'" in stop(read, saved(text))[1]
