"""What all the figures share: size, colours and alt text."""

from collections.abc import Mapping
from dataclasses import dataclass
from io import BytesIO
from typing import Any

import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's colour-blind-safe palette.
COLOURS = {"nuts": "#0072B2", "mh": "#E69F00", "hmc": "#009E73", "textbook": "#CC79A7"}
RED, GREY = "#D55E00", "#777777"

_TEXT = ["font.size", "axes.labelsize", "axes.titlesize", "legend.fontsize"]
_TEXT += ["xtick.labelsize", "ytick.labelsize"]
sns.set_theme(
    style="ticks",
    palette="colorblind",
    rc=dict.fromkeys(_TEXT, 18)  # 24 pixels
    | {"axes.spines.top": False, "axes.spines.right": False, "lines.linewidth": 2.5}
    | {"legend.frameon": False, "legend.handlelength": 1.2, "legend.labelspacing": 0.3}
    | {"legend.borderaxespad": 0.1, "axes.formatter.useoffset": False},
)


@dataclass(repr=False)
class Picture:
    """A figure and its alt text. It shows itself as the last line of a cell."""

    figure: Figure
    alt: str

    @property
    def ax(self) -> Axes:
        return self.figure.axes[0]

    def png(self) -> bytes:
        file = BytesIO()
        self.figure.savefig(file, format="png", dpi=self.figure.dpi, metadata={"Software": None})
        return file.getvalue()

    def _repr_png_(self) -> tuple[bytes, dict]:
        return self.png(), {"alt": self.alt}

    def __repr__(self) -> str:
        return f"Figure: {self.alt}"


def blank(alt: str, x: str = "", y: str = "", **grid: Any) -> Picture:
    """Empty axes with literal labels. `grid` goes to Matplotlib's subplots."""
    figure = Figure(figsize=(9.8, 4.6), dpi=96, layout="constrained")
    figure.subplots(**grid)
    figure.axes[-1].set_xlabel(x, parse_math=False)
    figure.axes[0].set_ylabel(y, parse_math=False)
    return Picture(figure, alt)


def legend(picture: Picture, marks: Mapping[str, Any] | None = None) -> Picture:
    """Add named vertical lines, and put the key beside the axes, where it can hide nothing."""
    styles = [("black", ":"), (RED, "--")]
    for i, (label, at) in enumerate((marks or {}).items(), 1):
        colour, style = styles[i % 2]
        picture.ax.axvline(float(at), color=colour, linestyle=style, label=label)
    picture.figure.legend(loc="outside right center")
    return picture
