"""The live talk's kernel: it follows every edit, and survives what goes wrong in a room."""

import re
import time
from contextlib import closing

import nbformat
import pytest
from jupyter_core.utils import run_sync
from nbformat.v4 import new_code_cell, new_notebook

from tools.examples import EXAMPLES
from tools.execute import tags
from tools.slides.lesson import Lesson
from tools.slides.talk import slides_of

# These show no fit, but the likelihood or an exact posterior.
NO_FIT = r"plot\.densities|what_if|plot_log_likelihood"


def serve(lesson, position, edits=None, values=None):
    edits = {f"{lesson.path.name}/{at}": source for at, source in (edits or {}).items()}
    return lesson.request(position, edits, values)


@pytest.mark.parametrize("name", EXAMPLES)
def test_after_an_edit_every_later_figure_of_each_plan_shows_it(name):
    notebook = nbformat.read(path := EXAMPLES[name].path, 4)
    (settings,) = (cell for cell in notebook.cells if "parameters" in tags(cell))
    settings.source += "\nDRAWS = 200"
    ((at, source),) = [
        (i, c.source)
        for i, c in enumerate(notebook.cells)
        if "0, 1000**0.5" in c.source and "model" in tags(c)
    ]
    with closing(Lesson(path, notebook)) as lesson:

        def figures(plan, edits):
            found = {}
            for position in (i for slide in slides_of(path, notebook, plan) for i in slide.cells):
                cell = notebook.cells[position]
                if position > at and "image/png" in str(cell.get("outputs")):
                    assert "failed" not in serve(lesson, position, edits).result()
                    found[position] = cell.outputs[-1].data["image/png"]
            return found

        seen = figures(None, {})
        for sd, plan in enumerate([50, 75, None], 5):
            now = figures(plan, {at: source.replace("1000**0.5", str(sd))})
            for position, picture in now.items():
                shown = notebook.cells[position].source
                assert (picture == seen[position]) == bool(re.search(NO_FIT, shown)), (plan, shown)
            seen |= now


@pytest.fixture
def small(tmp_path):
    (tmp_path / "slow.py").write_text(
        "import os, time\nopen('began', 'w')\ntime.sleep(2)\nvalue = 42"
    )
    cells = [new_code_cell(source) for source in ("import slow", "x = slow.value", "print(x)")]
    with closing(Lesson(tmp_path / "mine.ipynb", new_notebook(cells=cells))) as lesson:
        yield lesson


def works(lesson, edits=None):
    return "<pre>42</pre>" in serve(lesson, 2, edits).result()["cells"]["mine.ipynb/2"]


def error(request):
    (html,) = request.result()["outputs"].values()
    return html


@pytest.mark.parametrize("warming", [True, False])
def test_an_interrupt_during_the_hidden_imports(small, tmp_path, warming):
    if warming:
        small.queue.submit(small.warm, 3)
    request = serve(small, 2)
    while not (tmp_path / "began").exists():
        time.sleep(0.02)
    small.interrupt()
    assert "Interrupted" in error(request)
    assert works(small)


def test_a_kernel_that_dies_in_a_cell_or_between_cells(small):
    assert "kernel died" in error(serve(small, 2, {2: "import os; os._exit(1)"}))
    assert works(small, {2: "print(x)"})
    run_sync(small.client.km.signal_kernel)(9)
    while run_sync(small.client.km.is_alive)():
        time.sleep(0.02)
    assert works(small)


@pytest.mark.parametrize("endless", ["print(x)", "display(x)", "print(x, end='')"])
def test_endless_output_is_cut_short(small, endless):
    request = serve(small, 2, {2: f"while True: {endless}"})
    assert (
        re.search("went on and on|would not stop", error(request))
        and len(str(request.result())) < 10_000
    )
    assert works(small, {2: "print(x)"})


def test_a_cell_that_ignores_the_interrupt_is_killed(small, tmp_path):
    deaf = "import signal\nsignal.signal(2, signal.SIG_IGN)\nopen('deaf', 'w')\nwhile True: pass"
    request = serve(small, 2, {2: deaf})
    while not (tmp_path / "deaf").exists():
        time.sleep(0.02)
    small.interrupt()
    assert "would not stop" in error(request)
    assert works(small, {2: "print(x)"})


def test_a_cell_that_swallows_the_interrupt_is_not_taken_as_done(small, tmp_path):
    swallows = """x = 'a part'
try:
    if not slow.os.path.exists('once'):
        open('once', 'w'), slow.time.sleep(60)
    x = 42
except KeyboardInterrupt:
    pass"""
    first = serve(small, 2, {1: swallows})
    while not (tmp_path / "once").exists():
        time.sleep(0.02)
    small.interrupt()
    assert works(small) and "Interrupted" in error(first)


def test_a_mistake_in_an_earlier_cell_never_leaves_an_old_result_on_show(small):
    assert works(small)
    assert re.search("An earlier cell stopped. NameError", error(serve(small, 2, {1: "x = y"})))
    assert works(small, {1: "x = 42"})


def test_a_slider_outlives_ipythons_memory(small):
    panel = """
get_ipython().displayhook.cache_size = 5
class Panel:
    def draw(self, step): return step
    def _repr_mimebundle_(self, **_):
        control = dict(name="step", label="", min=0, max=9, step=1, value=0, stepper=True)
        return {"text/plain": ""}, {"controls": [control]}
Panel()"""
    serve(small, 1, {1: panel, 2: "1"}).result()
    for step in range(20):
        serve(small, 2).result()
        assert error(serve(small, 1, values={"step": step})) == f"<pre>{step}</pre>"
