"""Exercises, sliders and the stored form of each notebook."""

import os
import re

import ipywidgets
import numpy as np
import pytest
from checks import EXERCISES, check
from helpers import cells

import lecture_utils as lu
from lecture_utils.widgets.sliders import Panel
from lecture_utils.widgets.steps import Step
from lecture_utils.widgets.walk import question
from tools import NOTEBOOKS
from tools.execute import tags

SEEDS = range(1, 1 + int(os.environ.get("LECTURE_SEEDS", "1")))
WRONG = {
    "0.1": [("'low'", "tiny step")],
    "0.2": [
        ("np.mean(chain < 0.3)", "below"),
        (0.3, "threshold"),
        (2 / 11, "the people"),
        ("np.mean(np.unique(chain) > 0.3)", "repeats"),
    ],
    "0.3": [(0.231, "old posterior"), (6 / 19, "the peak")],
    "1.1": [("'yes'", "above zero")],
    "1.2": [
        ("(idata.posterior.r > -0.8).mean()", "closer to -1"),
        (0.22, "too low"),
        (0.38, "too high"),
    ],
    "1.3": [(-0.14, "Normal model")],
    "1.4": [(0.05, "Turn it over"), (41, "1/2"), (207, "window's width")]
    + [(far, "too low") for far in (-5, 0, 1, 5)]
    + [(30, "too high")],
    "2.1": [("'narrower'", "noise")],
    "2.2": [("(1 / (1 + 5 * idata.posterior.lam[..., 1])).mean()", "Square")],
    "2.3": [(-0.79, "flat prior")],
    "3.1": [("'yes'", "weight")],
    "3.2": [("(idata.posterior.lam[..., 3] < idata.posterior.lam[..., 4]).mean()", "precision")],
    "3.3": [(9.91, "lecture's answer"), (9.06, "too low"), (9.6, "too high")],
    "3.4": [
        (1.33, "a precision"),
        (0.87, "average last"),
        (0.24, "scientist A"),
        (2.2, "too high"),
    ],
    "4.1": [(732, "counts from 1")],
    "4.2": [("(idata.posterior.tau < 733).mean()", "Off by one")],
    "4.3": [(0.95, "earlier")],
    "4.4": [(30.0, "three levels")],
    "5.1": [(["small", "peaks", "large", "warm-up"], "rejections")],
}
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def exercises(path):
    """Each one's number, its set-up, its call of check, and its solution's code."""
    asked = [cell.source for cell in cells(path) if "exercise" in tags(cell)]
    solved = [cell.source for cell in cells(path) if "solution" in tags(cell)]
    for exercise, solution in zip(asked, solved, strict=True):
        setup, _, call = exercise.rpartition("\n")
        code = re.search(r"(?s)```python\n(.*)```", solution)[1]
        yield re.search(r'check\("(.*?)"', call)[1], setup, call, code


def mark(names, setup, answer, call):
    exec(f"{setup}\n{answer}", names)
    return eval(call, names)


@pytest.fixture(
    scope="module", params=[p for p in NOTEBOOKS if any(exercises(p))], ids=lambda path: path.stem
)
def lesson(request, one_core):
    panels, build = [], Panel.__post_init__
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Panel, "__post_init__", lambda panel: panels.append(panel) or build(panel))
        patch.setattr("matplotlib.pyplot.show", lambda: None)
        names = vars(lu.borrow(request.param, None))
    return request.param, names, panels


def test_solutions_pass_slips_get_their_hints_and_the_lesson_is_left_alone(lesson):
    path, names, _ = lesson
    kept = {k: names[k] for k in ("model", "idata", "chain", "log_posterior", "x") if k in names}
    for number, setup, call, code in exercises(path):
        assert mark(names, setup, "", call).right is None
        assert mark(names, setup, "answer = [1, 2]", call).right is False
        for wrong, hint in WRONG.get(number, []):
            refused = mark(names, setup, f"answer = {wrong}", call)
            assert refused.right is False and hint in refused.message, (number, wrong, refused)
        exec(f"{setup}\n{code}", names)  # the student's own attempt
        assert (passed := mark(names, "", code, call)).right, (number, passed)
    assert all(names[name] is value for name, value in kept.items())
    assert "model" not in names or not names["model"].potentials


def test_every_exercise_is_in_a_notebook():
    assert {number for path in NOTEBOOKS for number, *_ in exercises(path)} == set(EXERCISES)


@pytest.mark.skipif(len(SEEDS) == 1, reason="slow; set LECTURE_SEEDS")
def test_solutions_pass_for_every_seed(lesson):
    path, names, _ = lesson
    for seed in SEEDS:
        fresh = names | {"SEED": seed}
        for number, setup, call, code in exercises(path):
            assert (passed := mark(fresh, setup, code, call)).right, (number, seed, passed)


@pytest.mark.parametrize(
    ("right", "wrong", "hint"),
    [
        ("        recorded.append", "            recorded.append", "record the current point"),
        ("np.log(rng.random()) <", "0 <", "hardly moves"),
        ("np.log(rng.random()) <", "np.log(rng.random()) >", "impossible points"),
        ("rng.normal(current,", "rng.normal(start,", "another distribution"),
        ("    return recorded", "", "gives nothing back"),
        ("current, width)", "current, 1)", "steps have an sd of 0.7"),
        ("current, width)", "current, width**0.5)", "steps have an sd of 0.03"),
    ],
)
def test_faulty_samplers_are_refused(right, wrong, hint):
    *_, (_, setup, call, code) = exercises(NOTEBOOKS[0])
    refused = mark({"np": np, "check": check}, setup, code.replace(right, wrong), call)
    assert refused.right is False and hint in refused.message


def test_every_control_redraws_at_both_ends(lesson):
    path, _, panels = lesson
    asked = [cell for cell in cells(path) if re.match(r"lu\.explore|\w+\.panel", cell.source)]
    assert len(panels) == len(asked)
    for panel in panels:
        for button in panel.buttons:
            image = panel.image.value
            if isinstance(button, ipywidgets.Button):
                button.click()
            else:
                button.value = 7
            assert panel.image.value != image
        for control in panel.controls.values():
            for end in control.max, control.min, control.max:
                image, control.value = panel.image.value, end
                assert panel.image.value != image


@pytest.mark.parametrize("width", [0.01, 0.25, 1.5])
@pytest.mark.parametrize("seed", range(3))
def test_the_walk_stays_in_view(seed, width):
    walk = lu.Walk(lu.load_pairs(), seed)
    farthest = 1 + np.argmax([step.current[1] for step in walk.steps(width)])
    for step in 1, 2, 15, farthest, 2000:
        ax = walk.draw(step, width).ax
        points = ax.transLimits.transform(np.vstack([line.get_xydata() for line in ax.lines]))
        assert ((points > 0) & (points < 1)).all()


def test_the_walk_asks_without_telling():
    assert question(Step(0, 0, np.log(0.3771), 0.3768)) == "a = 0.3771, u = 0.3768: move or stay?"


@each_notebook
def test_the_stored_notebook_is_for_students(path):
    text = path.read_text(encoding="utf-8")
    assert not re.search(r"Speaker notes|borrow\(|widget-view|site-packages|\"ename\"", text)
    for cell in cells(path):
        for output in cell.get("outputs", []):
            assert "image/png" not in output.get("data", {}) or output.metadata["image/png"]["alt"]
