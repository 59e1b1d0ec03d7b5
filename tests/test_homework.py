"""The homework: its edition, what right and wrong work earn, and the marking of a folder."""

import csv
import inspect
import os
import shutil
import subprocess
import sys
from pathlib import Path

import arviz as az
import nbformat
import numpy as np
import pytest
from bs4 import BeautifulSoup

pytest.importorskip("nbgrader", reason="needs nbgrader, which `python3 run.py test` fetches")

from nbgrader.api import Gradebook
from nbgrader.utils import is_grade, is_solution

import run
from tools.homework import KIT, SOURCE, edition, mark, submission
from tools.homework.source import homework_kit

CELLS = {cell.id: cell for cell in nbformat.read(SOURCE, as_version=4).cells}
TESTS = [name for name, cell in CELLS.items() if is_grade(cell) and not is_solution(cell)]
FITS = {"2-centred", "2-figure", "2-answer", "3a-answer", "3b-answer"}


def answered(student_id, parts=("",), **sources):
    """The students' edition, with the source's solutions to the parts that start so."""
    notebook = edition.edition()
    for cell in notebook.cells:
        if is_solution(cell) and cell.id.startswith(("id", *parts)):
            cell.source = CELLS[cell.id].source.replace('"example"', repr(student_id))
        cell.source = sources.get(cell.id, cell.source)
    return notebook


def attempt(names, before, old="", new=""):
    """Run these cells here, with one edit. Give what they define, and why any test failed."""
    found, lost = dict(before), {}
    assert not old or sum(old in CELLS[name].source for name in names if name not in TESTS) == 1
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "homework_kit", homework_kit)
        for name in names:
            if name not in TESTS:
                exec(CELLS[name].source.replace(old, new), found)
                continue
            try:
                exec(CELLS[name].source, found)
            except AssertionError as error:
                lost[name.split("-")[0]] = str(error)
    return found, lost


def code(*starts):
    return [
        name for name, cell in CELLS.items() if cell.cell_type == "code" and name.startswith(starts)
    ]


@pytest.fixture(scope="module")
def right(one_core):
    found, lost = attempt(code(""), {})
    assert not lost
    return found


def test_the_edition_has_no_solution_or_test_and_never_replaces_work(tmp_path):
    edition.write(tmp_path)
    edition.write(tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {SOURCE.name, KIT.name}
    text = (path := tmp_path / SOURCE.name).read_text(encoding="utf-8")
    for secret in "SOLUTION", "assert", "sigma * z", "log_a", "Exact", "lapses":
        assert secret in SOURCE.read_text(encoding="utf-8") and secret not in text
    path.write_text("my work")
    with pytest.raises(SystemExit, match="Move it"):
        edition.write(tmp_path)
    assert path.read_text() == "my work"


def test_each_id_has_data_of_its_own():
    everyone = [vars(homework_kit.data_for(f"{number:07}")) for number in range(1000)]
    for name in "waits", "estimates", "levels":
        assert len({tuple(data[name]) for data in everyone}) == 1000
    assert (homework_kit.data_for(" AB1 ").waits == homework_kit.data_for("ab1").waits).all()
    for bad in 12345, " ":
        with pytest.raises(ValueError, match="in quotes"):
            homework_kit.data_for(bad)


HASTINGS = "log_q(current, proposed) - log_q(proposed, current)"
CHAINS = "np.array([run_chain(start, 5500)[500:] for start in [0.5, 1.0, 3.0, 8.0]])"


@pytest.mark.parametrize(
    ("old", "new", "parts"),
    [
        ("log_likelihood + log_prior", "log_likelihood + log_prior + 7", ""),
        ("log_likelihood + log_prior", "log_likelihood", "1a 1d"),
        ("-np.log(theta) - np.log", "-np.log", "1a 1d"),
        ("return -np.inf", "return 0", "1a"),
        (" - 4 * np.log(start)", "", "1b 1d"),
        ("def log_q(to, start):\n    #", "def log_q(start, to):\n    #", "1b 1d"),
        (HASTINGS, "0", "1c 1d"),
        (HASTINGS, f"-({HASTINGS})", "1c 1d"),
        ("np.log(rng.random())", "rng.random()", "1c 1d"),
        ("else current", "else mh_step(current, log_density, propose, log_q, rng)", "1c 1d"),
        ("log_density(proposed) - log_density(current)", "log_density(proposed)", "1c 1d"),
        ("5500", "700", "1d"),
        (CHAINS, "np.array([run_chain(1.0, 20_000)])", "1d"),
        (CHAINS, f"np.full((4, 5000), {CHAINS}.mean())", "1d"),
        (CHAINS, f"rng.permuted({CHAINS}[:, ::40], axis=1)", "1d"),
        ("waits = my_data.waits", "waits = 2 * my_data.waits", "1a 1d"),
    ],
)
@pytest.mark.filterwarnings("ignore:overflow:RuntimeWarning")  # A wrong chain may run away.
def test_a_slip_in_the_step_loses_its_marks_and_no_others(old, new, parts):
    _, lost = attempt(code("id", "imports", "1"), {}, old, new)
    assert list(lost) == parts.split()


NON_CENTRED = """z = pm.Normal("z", 0, 1, dims="lab")
    theta = pm.Deterministic("theta", mu + sigma * z, dims="lab")"""


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (NON_CENTRED, 'theta = pm.Normal("theta", mu, sigma, dims="lab")', "Non-centre"),
        ("mu + sigma * z,", "mu + z,", "mu + sigma * z"),
        ('HalfNormal("sigma", 10)', 'Gamma("sigma", 10, 1)', "Monte Carlo errors"),
        ("target_accept=0.99", "target_accept=0.3", "Divergences"),
    ],
)
def test_a_false_repair_loses_the_marks(right, old, new, cause):
    assert cause in attempt(["2-answer", "2-repair"], right, old, new)[1]["2"]


def test_the_model_to_repair_does_diverge(right):
    assert right["diverging_idata"].sample_stats["diverging"].any()


@pytest.mark.parametrize(
    ("refit", "old", "new", "parts"),
    [
        (("3a-answer", "3b-answer"), "16**0.5", "16", "3a 3b"),
        (("3b-answer",), "3000, step", "200, step", "3b"),
        (("3b-answer",), " step=pm.Metropolis(blocked=True),", "", "3b 3c 3d"),
        ((), "ess_ratio = az", "ess_ratio = 1 / 12_000 * az", "3c"),
        ((), "error = np.hypot(", "error = np.add(", "3d"),
    ],
)
def test_a_slip_with_two_samplers_loses_its_marks_and_no_others(right, refit, old, new, parts):
    names = [name for name in code("3") if name in refit or name not in FITS]
    assert list(attempt(names, right, old, new)[1]) == parts.split()


def test_draws_made_up_from_the_exact_posterior_earn_nothing(right):
    shares = np.random.default_rng(0).random((4, 3000))
    exacts = right["_exact_hearing"](right["my_data"])
    forged = az.from_dict({"posterior": {each.name: each.quantile(shares) for each in exacts}})
    homework_kit.check_draws(forged, *exacts)
    _, lost = attempt(TESTS, right | {"nuts_idata": forged, "mh_idata": forged})
    assert list(lost) == ["3a", "3b", "3c", "3d"]


def test_a_friends_results_earn_only_the_marks_that_need_no_data(right, monkeypatch):
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")  # The id is now a folder's name.
    assert list(attempt(TESTS, right)[1]) == ["1a", "1d", "2", "3a", "3b", "3c", "3d"]


def test_names_that_a_student_reuses_do_not_reach_the_tests(right):
    reused = ["STUDENT_ID", "my_data", "estimates", "errors", "levels", "heard", "homework_kit"]
    assert not attempt(TESTS, right | dict.fromkeys([*reused, "stats", "az", "lu", "pm"]))[1]


def test_given_cells_are_restored_and_the_students_own_are_kept_in_order(tmp_path):
    notebook = answered("1", ["2"], **{"2-centred": "edited", "2-repair": "print('Passed.')"})
    at = [cell.id for cell in notebook.cells].index("2-answer")
    pasted = nbformat.v4.new_code_cell("pasted", metadata=CELLS["2-centred"].metadata)
    notebook.cells[at : at + 1] = [pasted, nbformat.v4.new_code_cell("added")]
    nbformat.write(notebook, path := tmp_path / "1.ipynb")
    sources = [cell.source for cell in submission.merge(path).cells]
    given = [CELLS[name].source for name in ("2-centred", "2-figure", "2-task", "2-repair")]
    start = sources.index(given[0])
    assert sources[start : start + 6] == [*given[:3], "pasted", "added", given[3]]


def read(out):
    with open(out / "marks.csv", encoding="utf-8-sig", newline="") as file:
        return {row["id"]: row for row in csv.DictReader(file)}


def test_a_folder_is_marked_whatever_is_in_it(tmp_path, capsys):
    script = "<script>alert(1)</script>"
    good = answered("007", paragraph=script)
    good.cells = [cell for cell in good.cells if cell.id != "1c-step"]
    good.cells.insert(4, nbformat.v4.new_code_cell("import os\nos.getcwd()"))
    crash = answered("crash", ["1a"], **{"1b-answer": "import os\nlog_q = lambda *_: os._exit(1)"})
    notebooks = {
        "007": good,
        "=1+1": answered("=1+1", []),
        "crash": crash,
        "5": answered(5, ["1c"]),
    }
    notebooks["other"] = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("1")])
    for name, notebook in notebooks.items():
        nbformat.write(notebook, tmp_path / f"{name}.ipynb")
    for name, text in {"cut.ipynb": '{"cells": [', "empty.ipynb": "", "9.pdf": "%PDF"}.items():
        (tmp_path / name).write_text(text)
    (earlier := tmp_path / "marks-2000-01-01-000000").mkdir()
    (earlier / "marks.csv").write_text("entered by hand")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}

    mark.main([str(tmp_path), "600"])
    assert {path: path.read_bytes() for path in before} == before
    assert "9.pdf" in capsys.readouterr().out
    (out,) = set(tmp_path.iterdir()) - {*before, earlier}
    assert {name: (row["status"], row["automatic"]) for name, row in read(out).items()} == {
        '="007"': ("ran", "20"),
        '="=1+1"': ("blank", "0"),
        '="5"': ("errors", "3"),
        '="crash"': ("crashed", "2"),
        '="cut"': ("unreadable", "0"),
        '="empty"': ("unreadable", "0"),
        '="other"': ("unreadable", "0"),
    }
    assert len(list(out.glob("*.html"))) == 7
    assert "Give your id in quotes" in (out / "5.html").read_text(encoding="utf-8")
    page = BeautifulSoup((out / "007.html").read_text(encoding="utf-8"), "html.parser")
    assert page.blockquote.text == script and not page.script
    assert "20 of 20" in page.text and "Exact threshold" in page.text
    assert "hidden_test" not in page.text


@pytest.mark.parametrize(
    ("source", "status", "after"),
    [
        ("1 / 0", "errors", True),
        ("while True: pass", "timed out", True),
        (
            "import signal, time\nsignal.signal(2, signal.SIG_IGN)\ntime.sleep(99)",
            "timed out",
            False,
        ),
    ],
)
def test_a_broken_or_endless_cell_is_named_and_the_run_goes_on_if_it_can(source, status, after):
    cells = [nbformat.v4.new_code_cell(text) for text in (source, "print(1)")]
    seconds = 3 if status == "timed out" else 600
    assert submission.run(nbformat.v4.new_notebook(cells=cells), "id", seconds) == status
    assert bool(cells[1].outputs) == after


@pytest.mark.parametrize("arguments", [[], ["no such folder"], [".", "soon"], [".", "0"]])
def test_bad_arguments_are_explained(arguments):
    with pytest.raises(SystemExit, match="ID.ipynb"):
        mark.main(arguments)


def test_an_nbgrader_course_can_take_the_source(tmp_path, monkeypatch):
    scripts = Path(inspect.getfile(Gradebook)).parents[1] / "bin"  # The gradebook calls alembic.
    monkeypatch.setenv("PATH", str(scripts), prepend=os.pathsep)

    def nbgrader(*arguments):
        subprocess.run([sys.executable, "-m", "nbgrader", *arguments], cwd=tmp_path, check=True)

    shutil.copytree(SOURCE.parent, tmp_path / "source" / "mcmc")
    nbgrader("generate_assignment", "mcmc")
    (handed_in := tmp_path / "submitted" / "007" / "mcmc").mkdir(parents=True)
    nbformat.write(answered("007", ["1"]), handed_in / SOURCE.name)
    nbgrader("autograde", "mcmc", "--Execute.timeout=600")
    with Gradebook(f"sqlite:///{tmp_path / 'gradebook.db'}") as book:
        marked = book.find_submission("mcmc", "007")
        assert (marked.score, marked.max_score) == (8, 25)


def test_run_fetches_nbgrader_once_and_only_for_marking(tmp_path, monkeypatch):
    def call(*command):
        calls.append(command)
        if "--target" in command:
            os.mkdir(command[command.index("--target") + 1])

    calls = []
    for name, value in {"call": call, "build": list, "MARKING": tmp_path / "marking"}.items():
        monkeypatch.setattr(run, name, value)
    monkeypatch.setattr(os, "environ", {})
    monkeypatch.chdir(tmp_path)
    run.main(["site"])
    assert len(calls) == 1 and "PYTHONPATH" not in os.environ
    run.main(["homework"])
    run.main(["mark", "class"])
    assert ["nbgrader" in command for command in calls] == [False, True, False, False]
    assert calls[-1][-1] == str(tmp_path / "class")
    assert os.environ["PYTHONPATH"].startswith(str(run.MARKING))
