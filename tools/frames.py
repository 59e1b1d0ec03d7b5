"""Every position of a slider, drawn beforehand by the notebook's own function.

The site and the offline deck show these frames. They are kept in build/frames/ until the code
that draws them changes.
"""

import hashlib
import json
from base64 import b64decode, b64encode
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from io import BytesIO
from itertools import product
from pathlib import Path

import nbformat
import numpy as np
from nbformat import NotebookNode
from PIL import Image

from tools import ROOT, LectureError
from tools.execute import client_for, is_needed

KEPT = ROOT / "build" / "frames"
MOST, FEW = 30, 3  # positions of a figure's first slider, and of each further one
ONE_BY_ONE, LEAPS = 20, 7  # A stepper takes this many single steps, and then speeds up.


def controls_of(cell: NotebookNode) -> list[dict]:
    """The cell's sliders, each with all of its `positions`."""
    found = []
    for output in cell.get("outputs", []):
        for control in output.get("metadata", {}).get("controls", []):
            count = 1 + round((control["max"] - control["min"]) / control["step"])
            steps = [round(control["min"] + i * control["step"], 10) for i in range(count)]
            found.append(control | {"positions": sorted({*steps, round(control["value"], 10)})})
    return found


def _thinned(control: dict, most: int) -> dict:
    every = control["positions"]
    kept = np.linspace(0, len(every) - 1, most)
    if control["stepper"] and len(every) > most:
        kept = np.append(range(ONE_BY_ONE), np.geomspace(ONE_BY_ONE, len(every), LEAPS) - 1)
    positions = {every[round(i)] for i in kept} | {round(control["value"], 10)}
    return control | {"positions": sorted(positions)}


def compact(png: str) -> str:
    """A picture in base 64, with a palette, which makes it a third of the size."""
    picture, file = Image.open(BytesIO(b64decode(png))).convert("RGB"), BytesIO()
    picture.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(file, "png")
    return b64encode(file.getvalue()).decode()


def _draw(path: Path, cells: list[NotebookNode], controls: list[dict]) -> list[dict]:
    names = [control["name"] for control in controls]
    grid = product(*(control["positions"] for control in controls))
    settings = [dict(zip(names, values, strict=True)) for values in grid]
    loop = f"panel = Out[max(Out)]\nfor values in {settings}:\n    display(panel.draw(**values))"
    notebook = nbformat.v4.new_notebook(cells=[*deepcopy(cells), nbformat.v4.new_code_cell(loop)])
    client_for(notebook, path).execute(transport_encryption="auto")
    for cell in notebook.cells:
        for error in (output for output in cell.outputs if output.output_type == "error"):
            raise LectureError(f"{path.name} fails before its slider is drawn: {error.evalue}")
    return [
        {"png": compact(output.data["image/png"]), "alt": output.metadata["image/png"]["alt"]}
        for output in notebook.cells[-1].outputs
        if "image/png" in output.get("data", {})
    ]


def _panel(path: Path, notebook: NotebookNode, position: int) -> dict:
    first, *others = controls_of(notebook.cells[position])
    controls = [_thinned(first, MOST), *(_thinned(control, FEW) for control in others)]
    cells = [cell for cell in notebook.cells[: position + 1] if is_needed(cell)]
    key = hashlib.sha256(json.dumps([controls, [cell.source for cell in cells]]).encode())
    for source in sorted([*ROOT.glob("lecture_utils/**/*.py"), *ROOT.glob("data/*.csv")]):
        key.update(source.read_bytes())
    file = KEPT / f"{path.stem}-{key.hexdigest()[:16]}.json"
    if not file.is_file():
        print(f"Drawing the frames of a slider in {path.name}, once.", flush=True)
        frames = _draw(path, cells, controls)
        KEPT.mkdir(parents=True, exist_ok=True)
        file.with_suffix(".part").write_text(json.dumps(frames))
        file.with_suffix(".part").replace(file)
    return {"controls": controls, "frames": json.loads(file.read_text())}


def panels(notebooks: dict[Path, NotebookNode]) -> dict[tuple[Path, int], dict]:
    """For each cell with sliders, its `controls`, and its `frames` with the last slider fastest."""
    with ThreadPoolExecutor(2) as pool:
        jobs = {
            (path, position): pool.submit(_panel, path, notebook, position)
            for path, notebook in notebooks.items()
            for position, cell in enumerate(notebook.cells)
            if controls_of(cell)
        }
        return {address: job.result() for address, job in jobs.items()}
