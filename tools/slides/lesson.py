"""A notebook and its kernel, kept in step with the instructor's edits."""

import re
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from threading import Thread, Timer
from typing import Any

import nbformat
from jupyter_client import AsyncKernelManager
from jupyter_core.utils import run_sync
from nbclient import NotebookClient
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode

from tools.execute import is_needed, tidy
from tools.frames import controls_of
from tools.slides.page import code_html, error_html, output_html

MOST_OUTPUTS, MOST_TEXT = 200, 400_000  # from one cell; the second is in characters
KEPT_TEXT = 2000  # of each output. nbclient takes minutes to tidy a very long line.
GRACE = 5  # seconds for a cell to heed an interrupt, before its kernel is killed


class Stopped(Exception):
    """A cell did not run to its end. The message is for the slide."""


class Client(NotebookClient):
    """Can stop any cell, and does stop one whose output has no end."""

    km: AsyncKernelManager
    running: NotebookNode | None = None
    flooded, size = False, 0

    def run(self, source: str, remember: bool) -> NotebookNode:
        self.running, self.flooded, self.size = nbformat.v4.new_code_cell(source), False, 0
        try:
            return tidy(self.execute_cell(self.running, 0, store_history=remember))
        except DeadKernelError:
            raise Stopped("The kernel died, or would not stop. Press R to restart it.") from None
        finally:
            self.running = None

    def stop(self) -> None:
        def kill(cell: NotebookNode) -> None:
            if self.running is cell:
                run_sync(self.km.provisioner.kill)()  # type: ignore[union-attr]

        if cell := self.running:
            run_sync(self.km.interrupt_kernel)()
            timer = Timer(GRACE, kill, [cell])
            timer.daemon = True
            timer.start()

    def output(self, outs: list, msg: dict, display_id: str | None, cell_index: int) -> Any:
        if "text" in msg["content"]:
            self.size += len(msg["content"]["text"])
            msg["content"]["text"] = msg["content"]["text"][:KEPT_TEXT]
        if (self.size > MOST_TEXT or len(outs) > MOST_OUTPUTS) and not self.flooded:
            self.flooded = True
            Thread(target=self.stop).start()
        return None if self.flooded else super().output(outs, msg, display_id, cell_index)


def new_client() -> Client:
    scratch = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell()])
    manager = AsyncKernelManager(transport_encryption="auto")
    return Client(scratch, manager, timeout=None, allow_errors=True, coalesce_streams=True)


class Lesson:
    """The kernel has run the cells before `ready` as they now read. Later ones run when wanted.

    `shown` has the stored outputs until a cell is run again. All work goes through `queue`.
    """

    def __init__(self, path: Path, shown: NotebookNode) -> None:
        self.path, self.shown, self.ready = path, shown, 0
        self.queue = ThreadPoolExecutor(1)
        self.client = new_client()
        self.interrupts, self.closed = 0, False
        self.serving: int | None = None  # how many interrupts there had been at the request

    @property
    def interrupted(self) -> bool:
        return self.serving is not None and self.serving < self.interrupts

    def _start(self) -> None:
        """Start a kernel, unless there is a live one."""
        if self.client.km.has_kernel and run_sync(self.client.km.is_alive)():
            return
        self._shut_down()
        self.client, self.ready = new_client(), 0
        self.client.start_new_kernel(cwd=str(self.path.parent))
        self.client.start_new_kernel_client()

    def _shut_down(self) -> None:
        if self.client.km.has_kernel:
            run_sync(self.client.km.shutdown_kernel)(now=True)

    def _run(self, position: int, news: dict) -> None:
        cell = self.shown.cells[position]
        if self.interrupted:
            raise Stopped("Interrupted. Press R to go on.")
        done = self.client.run(cell.source, remember=True)
        cell.outputs = done.outputs
        news["cells"][self._address(position)] = code_html(cell, self._address(position))
        errors = [f"{out.ename}: {out.evalue}" for out in done.outputs if "ename" in out]
        if self.interrupted:  # pm.sample returns part of a run, with no error.
            if re.search(r"(?m)^(import|from) ", cell.source):  # Half an import cannot be redone.
                self._shut_down()
            raise Stopped("Interrupted. Press R to go on.")
        if self.client.flooded:
            raise Stopped("Stopped, because the output went on and on.")
        if errors:
            raise Stopped(errors[0])
        if controls_of(cell):  # IPython forgets old results.
            self.client.run(f"_panel_{position} = Out[{done.execution_count}]", remember=False)

    def _catch_up(self, end: int, news: dict) -> None:
        while self.ready < end:
            if is_needed(self.shown.cells[self.ready]):
                self._run(self.ready, news)
            self.ready += 1

    def _address(self, position: int) -> str:
        return f"{self.path.name}/{position}"

    def warm(self, end: int) -> None:
        """Run one more cell, so that a request never waits long behind the warm-up."""
        self._start()
        self._catch_up(min(self.ready + 1, end), {"cells": {}})

    def request(self, position: int, edits: dict[str, str], values: dict | None) -> Future[dict]:
        """Run a cell, or redraw it for its sliders' `values`, after any that are out of date."""
        return self.queue.submit(self._serve, position, edits, values, self.interrupts)

    def _serve(self, position: int, edits: dict, values: dict | None, interrupts: int) -> dict:
        for at, cell in enumerate(self.shown.cells):
            if edits.get(self._address(at), cell.source) != cell.source:
                cell.source, self.ready = edits[self._address(at)], min(self.ready, at)
        address, self.serving = self._address(position), interrupts
        news: dict = {"cells": {}, "outputs": {}}
        try:
            self._start()
            reached = self.ready  # A cell that runs again unchanged outdates nothing.
            if values is None:
                self.ready = min(self.ready, position)
            self._catch_up(position + 1, news)
            self.ready = max(self.ready, reached)
            if values is not None:
                drawn = self.client.run(f"display(_panel_{position}.draw(**{values!r}))", False)
                news["cells"].pop(address, None)  # That would put the sliders back.
                news["outputs"][address] = "".join(map(output_html, drawn.outputs))
        except Stopped as cause:
            earlier = "An earlier cell stopped. " * (self.ready < position)
            news["outputs"][address], news["failed"] = error_html(f"{earlier}{cause}"), True
        finally:
            self.serving = None
        return news

    def interrupt(self) -> None:
        """Stop the request. If it is still waiting, the warm-up ahead of it is left to finish."""
        self.interrupts += 1
        if self.interrupted:
            self.client.stop()

    def close(self) -> None:
        self.interrupts, self.closed = self.interrupts + 1, True
        self.client.stop()
        self.queue.shutdown(cancel_futures=True)
        self._shut_down()
