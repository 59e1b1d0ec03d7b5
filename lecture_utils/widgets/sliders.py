"""Controls for a figure, with a still for readers who have no running kernel."""

from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from html import escape
from typing import Any

import ipywidgets

from lecture_utils.plot import Picture


@contextmanager
def waiting(text: str) -> Iterator[None]:
    """Show a line during a short wait, and erase it afterwards."""
    print(text, end="\r", flush=True)
    yield
    print(" " * len(text), end="\r", flush=True)


@dataclass(repr=False)
class Panel:
    """Controls above a figure. `draw` gets the controls' values by name."""

    draw: Callable[..., Picture]
    controls: dict[str, ipywidgets.ValueWidget]
    buttons: tuple[ipywidgets.Widget, ...] = ()

    def __post_init__(self) -> None:
        self.image = ipywidgets.HTML()  # the Image widget does not display in JupyterLab 4.7
        self.redraw()
        for control in self.controls.values():
            control.observe(self.redraw, "value")
        row = ipywidgets.HBox([*self.buttons, *self.controls.values()])
        self.widget = ipywidgets.VBox([row, self.image])

    def redraw(self, _: object = None) -> None:
        picture = self.draw(**{name: control.value for name, control in self.controls.items()})
        self.png, self.alt = b64encode(picture.png()).decode(), picture.alt
        source = f"data:image/png;base64,{self.png}"
        self.image.value = f'<img src="{source}" alt="{escape(self.alt)}" style="max-width:100%">'

    def _repr_mimebundle_(self, **options: Any) -> tuple[dict, dict]:
        still = {"image/png": self.png, "text/plain": f"Figure with controls: {self.alt}"}
        controls = [  # for the live slides, which draw their own
            {"name": name, "label": each.description, "stepper": bool(self.buttons) and not i}
            | {key: getattr(each, key) for key in ("min", "max", "step", "value")}
            for i, (name, each) in enumerate(self.controls.items())
            if hasattr(each, "step")
        ]
        metadata = {"image/png": {"alt": self.alt}, "controls": controls}
        return self.widget._repr_mimebundle_(**options) | still, metadata


def slider(label: str, low: float, high: float, step: float, value: float) -> ipywidgets.Widget:
    """A slider that gives whole numbers if `step` is one."""
    kind = ipywidgets.IntSlider if isinstance(step, int) else ipywidgets.FloatSlider
    look = {"style": {"description_width": "initial"}, "layout": {"width": "21em"}}
    return kind(value=value, min=low, max=high, step=step, description=label, **look)


@waiting("Preparing the figure ...")
def explore(draw: Callable[..., Picture], **sliders: ipywidgets.Widget) -> Panel:
    """Redraw `draw(name=value, ...)` whenever a slider moves."""
    return Panel(draw, sliders)
