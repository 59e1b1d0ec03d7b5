"""One line of progress that erases itself."""

from time import perf_counter


class Progress:
    """Shows `label` while the work goes on. Call it with the share done, as often as you like."""

    def __init__(self, label: str) -> None:
        self.label, self.shown = label, perf_counter()

    def __enter__(self) -> "Progress":
        print(f"\r{self.label} ...", end="", flush=True)
        return self

    def __call__(self, done: float) -> None:
        if perf_counter() > self.shown + 0.25:
            self.shown = perf_counter()
            print(f"\r{self.label} {done:4.0%}", end="", flush=True)

    def __exit__(self, *_: object) -> None:
        print("\r" + " " * (len(self.label) + 5), end="\r", flush=True)
