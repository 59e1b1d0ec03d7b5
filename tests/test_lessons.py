"""Exercises, sliders and the stored form of each notebook."""

import re
from contextlib import chdir

import ipywidgets
import pytest
from checks import EXERCISES
from helpers import cells, evaluate, run

import lecture_utils as lu
from lecture_utils.widgets.sliders import Panel
from tools import NOTEBOOKS
from tools.execute import tags

WRONG = {
    "0.1": ("low", "tiny step"),
    "0.2": (0.75, "below"),
    "0.3": (0.231, "old posterior"),
    "1.1": ("yes", "above zero"),
    "1.2": (0.69, "closer to -1"),
    "1.3": (-0.22, "Normal model"),
    "2.1": ("narrower", "noise"),
    "2.2": (0.86, "Square"),
    "2.3": (-0.79, "flat prior"),
    "3.1": ("yes", "weight"),
    "3.2": (0.23, "high precision"),
    "3.3": (9.91, "lecture's answer"),
    "4.1": (732, "counts from 1"),
    "4.2": (1.0, "Wrong"),
    "4.3": (1.0, "earlier"),
    "4.4": (30.0, "three levels"),
    "5.1": (["small", "peaks", "large", "warm-up"], "rejections"),
}
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


@pytest.fixture(scope="module", params=NOTEBOOKS, ids=lambda path: path.stem)
def lesson(request):
    yield request.param, *run(request.param)
    lu.plot.stamp("")


def test_solutions_pass_and_usual_mistakes_get_their_hints(lesson):
    path, names, _ = lesson
    exercises = [cell.source for cell in cells(path) if "exercise" in tags(cell)]
    solutions = [cell.source for cell in cells(path) if "solution" in tags(cell)]
    assert len(exercises) == sum(key[0] == path.name[1] for key in EXERCISES)
    for exercise, solution in zip(exercises, solutions, strict=True):
        number = re.search(r'check\("(.*?)"', exercise)[1]
        code = re.search(r"(?s)```python\n(.*)```", solution)[1]
        wrong, hint = WRONG[number]
        with chdir(path.parent):
            blank, right, mistaken, nonsense = (
                evaluate(exercise.replace("answer = None", line), dict(names))
                for line in ("answer = None", code, f"answer = {wrong!r}", "answer = [1, 2]")
            )
        assert (blank.right, right.right) == (None, True), (number, right)
        assert (mistaken.right, nonsense.right) == (False, False), number
        assert hint in mistaken.message, number


def test_every_control_redraws_at_both_ends_without_compiling(lesson):
    path, _, values = lesson
    panels = [value for value in values if isinstance(value, Panel)]
    assert len(panels) == (path != NOTEBOOKS[-1])
    for panel in panels:
        for button in panel.buttons:
            image = panel.image.value
            button.click() if isinstance(button, ipywidgets.Button) else button.set_trait(
                "value", 7
            )
            assert panel.image.value != image
        for control in panel.controls.values():
            for end in control.max, control.min, control.max:
                image, control.value = panel.image.value, end
                assert panel.image.value != image


@each_notebook
def test_slides_have_headings_and_notes_and_no_exercises(path):
    kinds = [cell.metadata.slideshow.slide_type for cell in cells(path)]
    assert kinds.count("slide") == kinds.count("notes")
    for cell, kind in zip(cells(path), kinds, strict=True):
        assert kind != "slide" or cell.source.startswith("#")
        assert kind == "skip" or not tags(cell) & {"exercise", "solution", "parameters"}
