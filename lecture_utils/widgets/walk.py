"""Metropolis and a Hamiltonian trajectory, step by step, on the posterior of r and sigma[0]."""

from base64 import b64encode
from functools import cache
from io import BytesIO

import ipywidgets
import numpy as np
import pandas as pd
from arviz_stats.base import array_stats
from IPython.display import HTML
from matplotlib.axes import Axes
from PIL import Image
from scipy.interpolate import RectBivariateSpline
from scipy.optimize import approx_fprime

from lecture_utils import exact, plot
from lecture_utils.sampling.textbook import metropolis
from lecture_utils.widgets.sliders import Panel, slider

STEPS = 2000
LEAPS = 25
START = np.array([0.1, 0.6])
SHAPE = np.array([1, 0.5])  # r is about twice as uncertain as sigma[0]
COLOUR = plot.COLOURS["textbook"]


class Walk:
    """Example 1's posterior with the other three parameters integrated out, to fit a page."""

    def __init__(self, pairs: pd.DataFrame, seed: int | None = None) -> None:
        (z, log_sigma, _), weights, _ = exact.correlation_grid(pairs)
        self.spline = RectBivariateSpline(z, log_sigma, np.log(weights.sum(axis=2) + 1e-300))
        self.exact, self.seed = exact.correlation(pairs), seed
        self.mesh = np.meshgrid(np.linspace(-0.995, 0.5, 70), np.linspace(0.12, 0.75, 50))
        self.heights = np.vectorize(lambda *point: self.log_posterior(point))(*self.mesh)
        self.run, self.trajectory = cache(self._run), cache(self._trajectory)

    def log_posterior(self, point: np.ndarray | tuple) -> float:
        r, sigma = point
        if abs(r) >= 1 or sigma <= 0:
            return -np.inf
        return float(self.spline.ev(np.arctanh(r), np.log(sigma)) - np.log((1 - r * r) * sigma))

    def _run(self, width: float) -> tuple[np.ndarray, list[tuple]]:
        rng, steps = np.random.default_rng(self.seed), []
        chain = metropolis(
            self.log_posterior,
            START,
            lambda point: rng.normal(point, width * SHAPE),
            STEPS,
            rng,
            watch=lambda *step: steps.append(step),
        )
        return chain, steps

    def _trajectory(self, push: tuple[float, float], leaps: int = LEAPS) -> np.ndarray:
        """Leapfrog steps after one push: the slope bends the momentum, which moves the point."""
        momentum, path, size = np.array(push), [np.array([-0.45, 0.42])], 0.025 * SHAPE
        for leap in range(leaps):
            slope = approx_fprime(path[-1], self.log_posterior)
            momentum += size * slope * (1 if leap else 0.5)
            if self.log_posterior(point := path[-1] + size * momentum) == -np.inf:
                break
            path.append(point)
        return np.array(path)

    def _contours(self, ax: Axes) -> None:
        levels = self.heights.max() - np.array([6, 4, 2, 0.7])
        ax.contour(*self.mesh, self.heights, levels, colors="#999999", linestyles="-", linewidths=1)
        ax.set(xlim=(-1.05, 0.5), ylim=(0.1, 0.75), xticks=[-1, -0.5, 0], yticks=[0.2, 0.6])

    def draw(self, step: int, width: float) -> plot.Picture:
        chain, steps = self.run(width)
        current, proposed, log_a, u = steps[step - 1]
        alt = "Metropolis steps and a Hamiltonian path on contours, with r's trace and histogram."
        picture = plot.blank(alt, nrows=2, ncols=2, height_ratios=[3, 2])
        picture.figure.set_layout_engine(None)
        picture.figure.set_size_inches(9.8, 5.2)
        picture.figure.subplots_adjust(0.1, 0.14, 0.99, 0.93, wspace=0.1, hspace=0.55)
        walk, roll, trace, histogram = picture.figure.axes

        a = np.exp(log_a)
        outcome = "< a: accept" if u < a else "> a: reject"
        self._contours(walk)
        walk.plot(*np.vstack([START, chain[: step - 1]])[-150:].T, ".-", color=COLOUR, linewidth=1)
        walk.plot(*np.transpose([current, proposed]), "o:", color="black", ms=10, markevery=[0])
        walk.plot(*proposed, "*" if u < a else "X", color="black" if u < a else plot.RED, ms=16)
        walk.set(title=f"a = {a:.3g}, u = {u:.2f} {outcome}", ylabel="sigma[0] (s)")

        turn, leap = divmod(step - 1, LEAPS)
        push = np.random.default_rng([self.seed or 0, turn]).standard_normal(2)
        path = self.trajectory(tuple(push))[: leap + 2]
        self._contours(roll)
        roll.plot(*path.T, ".-", color=plot.COLOURS["hmc"], linewidth=1.5, ms=8)
        roll.plot(*path[0], "o", color="black", ms=10)
        roll.set(title="HMC: one push, one path", yticks=[])
        for ax in walk, roll:
            ax.set_xlabel("r", loc="right", labelpad=-20)

        r = chain[:, 0]
        accepted = np.mean(np.diff(r) != 0)
        ess = array_stats.ess(r[None], method="bulk") if accepted else 0
        trace.plot(
            range(1, step + 1), r[:step], color=COLOUR, linewidth=1.5, drawstyle="steps-post"
        )
        trace.set(
            xlim=(0, max(step, 30)), ylim=(-1, 0.5), xlabel="step", ylabel="r", yticks=[-1, 0]
        )
        trace.set_title(f"all {STEPS}: accept {accepted:.0%}, ESS {ess:.0f}")
        counts, edges = np.histogram(r[:step], 30, (-1, 0.5))
        histogram.stairs(counts / max(step, 30) / 0.05, edges, fill=True, color=COLOUR)
        histogram.plot(self.exact.grid, self.exact.density, color="black")
        histogram.set(xlim=(-1.05, 0.5), xticks=[-1, -0.5, 0], yticks=[], xlabel="r")
        histogram.set_title("draws so far, and exact")
        return picture

    def u_turn(self) -> plot.Picture:
        """A path that runs too long, and the point at which it starts to come back."""
        path = self.trajectory((-0.8, 0.9), 45)
        distance = np.linalg.norm((path - path[0]) / SHAPE, axis=1)
        turn = np.argmax(np.diff(distance) < 0)
        alt = "A Hamiltonian path on contours. Its distance from the start rises and falls."
        picture = plot.blank(alt, "leapfrog step", "sigma[0] (s)", ncols=2)
        left, right = picture.figure.axes
        self._contours(left)
        for ax, points in (left, path), (right, np.column_stack([range(len(path)), distance])):
            ax.plot(*points[turn:].T, ".:", color=plot.GREY)
            ax.plot(*points[: turn + 1].T, "o-", color=plot.COLOURS["nuts"], ms=5)
            ax.plot(*points[0], "o", color="black", ms=11)
            ax.plot(*points[turn], "*", color=plot.RED, ms=22)
        left.set_xlabel("r")
        right.set(ylabel="distance from start", yticks=[])
        return picture

    def panel(self) -> Panel:
        """Step, play, and sliders for the step and the proposal's width."""
        step, width = slider("step", 1, STEPS, 1, 120), slider("width", 0.01, 1.5, 0.01, 0.25)
        step.layout.width = width.layout.width = "16em"
        play = ipywidgets.Play(value=120, min=1, max=STEPS, interval=400, show_repeat=False)
        ipywidgets.link((play, "value"), (step, "value"))
        once = ipywidgets.Button(description="Step", layout={"width": "4em", "flex": "none"})
        once.on_click(lambda _: step.set_trait("value", step.value + 1))
        return Panel(self.draw, {"step": step, "width": width}, (once, play))

    def film(self) -> HTML:
        """The walk as a looping animation that needs no kernel."""
        steps = [*range(1, LEAPS + 1), *(LEAPS * np.array([2, 4, 8, 16, 32, STEPS // LEAPS]))]
        frames = [Image.open(BytesIO(self.draw(step, 0.25).png())).convert("RGB") for step in steps]
        palette = frames[-1].quantize(32, Image.Quantize.FASTOCTREE)
        first, *rest = (
            frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames
        )
        first.save(
            file := BytesIO(), "gif", save_all=True, append_images=rest, duration=900, loop=0
        )
        source = f"data:image/gif;base64,{b64encode(file.getvalue()).decode()}"
        return HTML(f'<img src="{source}" alt="Animation of the Metropolis walk, step by step.">')
