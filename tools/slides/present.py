"""Show the deck with live code. It runs on throw-away copies, and saves nothing.

Options that are not listed here, such as --port, go to Jupyter's server.
"""

import argparse
import asyncio
import shutil
import sys
from concurrent.futures import CancelledError
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

import nbformat
from jupyter_server.base.handlers import JupyterHandler
from jupyter_server.serverapp import ServerApp
from tornado.web import authenticated

from tools import NOTEBOOKS, ROOT, LectureError
from tools.slides.lesson import Lesson, Stopped
from tools.slides.page import page
from tools.slides.talk import PLANS, report_lost_notes, slides_of


class Deck(JupyterHandler):
    def initialize(self, lessons: dict[str, Lesson], plan: int | None) -> None:
        self.lessons, self.plan = lessons, plan

    @authenticated
    def get(self) -> None:
        shown = {lesson.path: lesson.shown for lesson in self.lessons.values()}
        self.finish(page(shown, self.plan, self.xsrf_token.decode()))

    @authenticated
    async def post(self) -> None:
        """Run a cell, redraw it for its sliders' `values`, or `interrupt` it."""
        request = self.get_json_body() or {}
        name, position = request["cell"].split("/")
        lesson = self.lessons[name]
        if request.get("interrupt"):
            await asyncio.to_thread(lesson.interrupt)
            self.finish({})
            return
        work = lesson.request(int(position), request["edits"], request.get("values"))
        self.finish(await asyncio.wrap_future(work))


def warm_up(lessons: list[Lesson], plan: int | None) -> None:
    """The notebooks take turns, so that the first is ready soonest."""
    for lesson in lessons:
        end = 1 + slides_of(lesson.path, lesson.shown, plan)[-1].cells[-1]
        try:
            while lesson.ready < end:
                lesson.queue.submit(lesson.warm, end).result()
            print(f"{lesson.path.name} is ready.", flush=True)
        except Stopped as cause:
            if not lesson.closed:
                print(f"{lesson.path.name} is not ready. {cause}", flush=True)
        except (CancelledError, RuntimeError):  # The talk is over.
            return


def present(paths: list[Path], plan: int | None, options: list[str]) -> None:
    notebooks = {path: nbformat.read(path, 4) for path in paths}
    page(notebooks, plan)  # to fail at once
    report_lost_notes(notebooks)
    lessons = {
        path.name: Lesson(path, notebook)
        for path, notebook in notebooks.items()
        if slides_of(path, notebook, plan)
    }
    server = ServerApp(ip="127.0.0.1", root_dir=str(paths[0].parent), default_url="/deck")
    server.answer_yes = True  # One Ctrl+C ends the talk.
    server.initialize(options, find_extensions=False)
    server.web_app.add_handlers(".*", [("/deck", Deck, {"lessons": lessons, "plan": plan})])
    Thread(target=warm_up, args=([*lessons.values()], plan), daemon=True).start()
    try:
        server.start()
    finally:
        for lesson in reversed(lessons.values()):  # so that the warm-up cannot move on to another
            lesson.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="run.py present", description=__doc__)
    parser.add_argument("--plan", type=int, choices=PLANS, help="the talk's length in minutes")
    arguments, options = parser.parse_known_args()
    with TemporaryDirectory() as scratch:
        for name in "notebooks", "notes", "data":
            shutil.copytree(ROOT / name, Path(scratch, name))
        try:
            present(
                [Path(scratch, "notebooks", p.name) for p in NOTEBOOKS], arguments.plan, options
            )
        except LectureError as error:
            sys.exit(str(error))
