"""Draw Metropolis step by step, and a Hamiltonian path."""

from base64 import b64encode
from functools import cache, partial
from io import BytesIO

import ipywidgets
import numpy as np
import pandas as pd
from arviz_stats.base import array_stats
from IPython.display import HTML
from matplotlib.axes import Axes
from PIL import Image

from lecture_utils import exact, plot
from lecture_utils.widgets.sliders import Panel, slider, waiting
from lecture_utils.widgets.steps import SHAPE, STEPS, Step, Surface

TRAIL = 60  # the steps on show
WIDTH = 0.25
COLOUR = plot.COLOURS["textbook"]


def question(step: Step) -> str:
    """a and u, with enough digits to tell which is larger."""
    a = np.exp(min(step.log_a, 50))
    digits = next((d for d in range(2, 16) if f"{a:.{d}g}" != f"{step.u:.{d}g}"), 16)
    return f"a = {a:.{digits}g}, u = {step.u:.{digits}g}: move or stay?"


class Walk:
    def __init__(self, pairs: pd.DataFrame, seed: int | None = None) -> None:
        self.surface, self.exact = Surface(pairs), exact.correlation(pairs)
        self.mesh = np.meshgrid(np.linspace(-0.995, 0.6, 70), np.linspace(0.12, 0.8, 50))
        self.heights = np.vectorize(lambda *point: self.surface.log_posterior(point))(*self.mesh)
        self.steps = cache(partial(self.surface.walk, seed=seed))

    def _contours(self, ax: Axes) -> None:
        levels = self.heights.max() - np.array([6, 4, 2, 0.7])
        ax.contour(*self.mesh, self.heights, levels, colors="#999999", linestyles="-", linewidths=1)
        ax.set(xlabel="correlation r", ylabel="sd of time (s)", xticks=[-1, -0.5, 0, 0.5])

    def draw(self, step: int, width: float) -> plot.Picture:
        """The proposal of this step, and the outcome of the last one."""
        steps = self.steps(width)
        chain, now = np.array([each.current for each in steps]), steps[step - 1]
        alt = "Metropolis steps on the posterior's contours, and a histogram of the draws of r."
        picture = plot.blank(alt, ncols=2, width_ratios=[5, 2])
        picture.figure.set_layout_engine(None)  # so that the axes stay put from step to step
        picture.figure.subplots_adjust(0.1, 0.16, 0.99, 0.85, wspace=0.08)
        walk, histogram = picture.figure.axes
        self._contours(walk)
        trail = chain[max(step - TRAIL, 0) : step]
        low = np.minimum([-1, 0.12], trail.min(axis=0))
        high = np.maximum([0.6, 0.8], trail.max(axis=0))
        walk.set(xlim=(low[0] - 0.06, high[0] + 0.06), ylim=(low[1] - 0.04, high[1] + 0.04))
        walk.plot(*trail.T, ".-", color=COLOUR, linewidth=1.5, ms=9)
        title = question(now)
        if step > 1:
            last = steps[step - 2]
            title = f"The last proposal was {'accepted' if last.accepted else 'rejected'}.\n{title}"
            if not last.accepted:
                walk.plot(*last.proposed.clip(low, high), "X", color=plot.RED, ms=14)
        pinned = now.proposed.clip(low, high)  # A far proposal is shown at the edge.
        walk.plot(*np.transpose([now.current, pinned]), "o:", color="black", ms=11, markevery=[0])
        walk.plot(*pinned, marker="$?$", color="black", ms=20)
        walk.set_title(title)

        r = chain[:, 0]
        accepted = np.mean([each.accepted for each in steps])
        ess = array_stats.ess(r[None], method="bulk") if np.ptp(r) else 0
        counts, edges = np.histogram(r[:step], 40, (-1, 1))
        histogram.stairs(counts / max(step, 30) / 0.05, edges, fill=True, color=COLOUR)
        histogram.plot(self.exact.grid, self.exact.density, color="black")
        histogram.set(xlim=(-1.05, 0.6), xticks=[-1, 0], yticks=[], xlabel="r so far")
        histogram.set_title(f"ESS {ess:.0f} of {STEPS}\n{accepted:.0%} accepted")
        return picture

    def u_turn(self) -> plot.Picture:
        """A path that runs too long, and the point at which it starts to come back."""
        path = self.surface.roll(start=(-0.8, 0.3), push=(2.4, 0.9), leaps=29)
        distance = np.linalg.norm((path - path[0]) / SHAPE, axis=1)
        turn = np.argmax(np.diff(distance) < 0)
        alt = "A Hamiltonian path on contours. Its distance from the start rises and falls."
        picture = plot.blank(alt, "leapfrog step", ncols=2)
        left, right = picture.figure.axes
        self._contours(left)
        for ax, points in (left, path), (right, np.column_stack([range(len(path)), distance])):
            ax.plot(*points[turn:].T, ".:", color=plot.GREY)
            ax.plot(*points[: turn + 1].T, "o-", color=plot.COLOURS["nuts"], ms=5)
            ax.plot(*points[0], "o", color="black", ms=11)
            ax.plot(*points[turn], "*", color=plot.RED, ms=22)
        right.set(ylabel="distance from start", yticks=[])
        return picture

    def panel(self) -> Panel:
        """Step, play, and sliders for the step and the proposal's width."""
        step, width = slider("step", 1, STEPS, 1, 12), slider("width", 0.01, 1.5, 0.01, WIDTH)
        step.layout.width = width.layout.width = "16em"
        play = ipywidgets.Play(value=12, min=1, max=STEPS, interval=400, show_repeat=False)
        ipywidgets.link((play, "value"), (step, "value"))
        once = ipywidgets.Button(description="Step", layout={"width": "4em", "flex": "none"})
        once.on_click(lambda _: step.set_trait("value", step.value + 1))
        return Panel(self.draw, {"step": step, "width": width}, (once, play))

    @waiting("Drawing the film ...")
    def film(self) -> HTML:
        """The walk as a looping animation that needs no kernel."""
        steps = [*range(1, 21), 50, 100, 200, 500, 1000, STEPS]
        frames = [Image.open(BytesIO(self.draw(at, WIDTH).png())).convert("RGB") for at in steps]
        first, *rest = (frame.quantize(32, Image.Quantize.FASTOCTREE) for frame in frames)
        file = BytesIO()
        first.save(file, "gif", save_all=True, append_images=rest, duration=1500, loop=0)
        source = f"data:image/gif;base64,{b64encode(file.getvalue()).decode()}"
        return HTML(f'<img src="{source}" alt="Animation of the Metropolis walk, step by step.">')
