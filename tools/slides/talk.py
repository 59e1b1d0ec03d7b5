"""Which cells make which slides, and the notes that go with them."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from nbformat import NotebookNode

from tools.execute import tags

PLANS = {50: {"plan-50"}, 75: {"plan-50", "plan-75"}}  # minutes, and the tags of their slides


@dataclass
class Slide:
    """`cells` are positions in the notebook."""

    title: str
    notes: str
    cells: list[int] = field(default_factory=list)


def slide_type(cell: NotebookNode) -> str:
    return cell.metadata.get("slideshow", {}).get("slide_type", "-")


def notes_for(path: Path) -> dict[str, str]:
    """The sections of notes/<the notebook's name>.md, by heading."""
    file = path.parent.parent / "notes" / f"{path.stem}.md"
    text = file.read_text(encoding="utf-8") if file.is_file() else ""
    parts = re.split(r"(?m)^## (.*)\n", text)[1:]
    return dict(zip(parts[::2], parts[1::2], strict=True))


def slides_of(path: Path, notebook: NotebookNode, plan: int | None = None) -> list[Slide]:
    slides: list[Slide] = []
    notes, wanted = notes_for(path), False
    for position, cell in enumerate(notebook.cells):
        if slide_type(cell) == "skip":
            continue
        if slide_type(cell) in ("slide", "subslide") or position == 0:
            title = cell.source.partition("\n")[0].lstrip("# ")
            if wanted := plan is None or bool(tags(cell) & PLANS[plan]):
                slides.append(Slide(title, notes.get(title, "")))
        if wanted and slide_type(cell) == "notes":
            slides[-1].notes += "\n\n" + re.sub(
                r"</?details>|<summary>.*</summary>", "", cell.source
            )
        elif wanted:
            slides[-1].cells.append(position)
    return slides


def report_lost_notes(notebooks: dict[Path, NotebookNode]) -> None:
    for path, notebook in notebooks.items():
        for title in notes_for(path).keys() - {slide.title for slide in slides_of(path, notebook)}:
            print(f'notes/{path.stem}.md has notes for "{title}", but no slide has that heading.')
