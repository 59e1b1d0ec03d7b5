"""Controls for a figure, with a still for readers who have no running kernel."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import ipywidgets

from lecture_utils.plot import Picture


@dataclass(repr=False)
class Panel:
    """Controls above a figure. `draw` gets the controls' values by name."""

    draw: Callable[..., Picture]
    controls: dict[str, ipywidgets.ValueWidget]
    buttons: tuple[ipywidgets.Widget, ...] = ()

    def __post_init__(self) -> None:
        self.image = ipywidgets.Image(format="png", layout={"max_width": "100%"})
        self.redraw()
        for control in self.controls.values():
            control.observe(self.redraw, "value")
        row = ipywidgets.HBox([*self.buttons, *self.controls.values()])
        self.widget = ipywidgets.VBox([row, self.image], layout={"align_items": "flex-start"})

    def redraw(self, _: object = None) -> None:
        picture = self.draw(**{name: control.value for name, control in self.controls.items()})
        self.image.value, self.image.tooltip = picture.png(), picture.alt

    def _repr_mimebundle_(self, **options: Any) -> tuple[dict, dict]:
        alt = self.image.tooltip
        still = {"image/png": bytes(self.image.value), "text/plain": f"Figure with controls: {alt}"}
        return self.widget._repr_mimebundle_(**options) | still, {"image/png": {"alt": alt}}


def slider(label: str, low: float, high: float, step: float, value: float) -> ipywidgets.Widget:
    """A slider that gives whole numbers if `step` is one."""
    kind = ipywidgets.IntSlider if isinstance(step, int) else ipywidgets.FloatSlider
    look = {"style": {"description_width": "initial"}, "layout": {"width": "21em"}}
    return kind(value=value, min=low, max=high, step=step, description=label, **look)


def explore(draw: Callable[..., Picture], **sliders: ipywidgets.Widget) -> Panel:
    """Redraw `draw(name=value, ...)` whenever a slider moves."""
    return Panel(draw, sliders)
