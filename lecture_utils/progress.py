"""One line of progress that erases itself, around work that an interrupt must stop."""

import signal
import threading
from time import perf_counter


class Progress:
    """Shows `label` while the work goes on. Call it with the share done, as often as you like.

    Python drops an interrupt that lands in one of the compiler's callbacks, so it is also noted
    here, and raised again at the next call.
    """

    def __init__(self, label: str) -> None:
        self.label, self.shown, self.interrupted = label, perf_counter(), False
        self.watching = threading.current_thread() is threading.main_thread()

    def _interrupt(self, *_: object) -> None:
        self.interrupted = True
        raise KeyboardInterrupt

    def __enter__(self) -> "Progress":
        print(f"\r{self.label} ...", end="", flush=True)
        if self.watching:
            self.handler = signal.signal(signal.SIGINT, self._interrupt)
        return self

    def __call__(self, done: float) -> None:
        if self.interrupted:
            raise KeyboardInterrupt
        if perf_counter() > self.shown + 0.25:
            self.shown = perf_counter()
            print(f"\r{self.label} {done:4.0%}", end="", flush=True)

    def __exit__(self, kind: type | None, *_: object) -> None:
        if self.watching:
            signal.signal(signal.SIGINT, self.handler)
        print("\r" + " " * (len(self.label) + 5), end="\r", flush=True)
        if self.interrupted and kind is not KeyboardInterrupt:
            raise KeyboardInterrupt
