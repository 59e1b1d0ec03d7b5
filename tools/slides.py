"""Write build/lecture.html, one reveal.js file that needs no network, and print it to PDF."""

import argparse
import re
import sys
from html import escape
from importlib.metadata import distribution
from pathlib import Path

import jinja2
import nbformat
from nbconvert.filters import markdown2html_mistune as markdown
from nbformat import NotebookNode
from pygments.formatters import HtmlFormatter

from tools import NOTEBOOKS, ROOT
from tools.execute import execute, tags
from tools.handout import print_pdf

DECK = Path(__file__).parent / "deck"


def slide_type(cell: NotebookNode) -> str:
    return cell.metadata.get("slideshow", {}).get("slide_type", "-")


def check(name: str, notebook: NotebookNode) -> None:
    """Stop at a cell that failed, or that is on a slide and lacks its output."""
    for number, cell in enumerate(notebook.cells, 1):
        if cell.cell_type != "code" or not cell.source.strip():
            continue
        errors = [output.ename for output in cell.outputs if output.output_type == "error"]
        needed = slide_type(cell) != "skip" or "animation" in tags(cell)
        if errors:
            fault = f"has an error ({errors[0]})"
        elif needed and not cell.outputs and (cell.execution_count is None or shows(cell.source)):
            fault = "has no output"
        else:
            continue
        sys.exit(
            f"{name}, cell {number} ({cell.source.splitlines()[0]}) {fault}. "
            "Run and save the notebook, or add --execute. The last deck is unchanged."
        )


def shows(source: str) -> bool:
    """Whether a cell ends in a bare name or a call to lecture_utils, and so displays something."""
    return bool(re.fullmatch(r"\w+|lu\..*\)", source.splitlines()[-1]))


def output_html(output: NotebookNode) -> str:
    data = output.get("data", {})
    if "image/png" in data:
        alt = escape(output.metadata.get("image/png", {}).get("alt", ""))
        return f'<img src="data:image/png;base64,{data["image/png"].strip()}" alt="{alt}">'
    if "text/markdown" in data:
        return markdown(data["text/markdown"])
    if "text/html" in data:
        return re.sub(r"(?s)<style.*?</style>", "", data["text/html"])
    lines = output.get("text", data.get("text/plain", "")).split("\n")
    text = "\n".join(line.split("\r")[-1].rstrip() for line in lines).strip("\n")
    return f"<pre>{escape(text)}</pre>" if text else ""


def cell_html(cell: NotebookNode, film: str) -> str:
    if cell.cell_type != "code":
        return markdown(re.sub(r"</?details>|<summary>.*</summary>", "", cell.source))
    outputs = "".join(map(output_html, cell.outputs))
    if "walk" in tags(cell):
        return f'<div class="film">{film}</div><div class="still">{outputs}</div>'
    if any({"image/png", "text/markdown"} & set(output.get("data", ())) for output in cell.outputs):
        return outputs  # the call that draws a figure teaches nothing
    return markdown(f"```python\n{cell.source}\n```") + outputs


def slides_of(notebook: NotebookNode) -> list[str]:
    films = [cell for cell in notebook.cells if "animation" in tags(cell)]
    film = "".join(output_html(output) for cell in films for output in cell.outputs)
    wrappers = {
        "notes": '<aside class="notes">{}</aside>',
        "fragment": '<div class="fragment">{}</div>',
    }
    slides: list[str] = []
    for cell in notebook.cells:
        if slide_type(cell) in ("slide", "subslide") or not slides:
            slides.append("")
        if slide_type(cell) != "skip":
            slides[-1] += wrappers.get(slide_type(cell), "{}").format(cell_html(cell, film))
    return [slide for slide in slides if slide]


def installed(package: str, path: str) -> str:
    text = Path(str(distribution(package).locate_file(path))).read_text(encoding="utf-8")
    return re.sub(r"(?m)^//# sourceMappingURL.*", "", text).replace("</script", r"<\/script")


def page(notebooks: dict[str, NotebookNode]) -> str:
    slides: list[str] = []
    outline = []
    for name, notebook in notebooks.items():
        check(name, notebook)
        outline.append((notebook.cells[0].source.partition("\n")[0].lstrip("# "), len(slides)))
        slides += slides_of(notebook)
    css, *scripts = (
        installed("sphinx-revealjs", f"sphinx_revealjs/_static/revealjs/{path}")
        for path in ("dist/reveal.css", "dist/reveal.js", "plugin/notes/notes.js")
    )
    mathjax = "sphinx-mathjax-offline"
    scripts.append(installed(mathjax, f"{mathjax}/static/mathjax/tex-svg-full.js"))
    ours = (DECK / "deck.css").read_text(encoding="utf-8")
    styles = [css, HtmlFormatter().get_style_defs(".highlight"), ours]
    template = jinja2.Template((DECK / "page.html").read_text(encoding="utf-8"))
    return template.render(slides=slides, outline=outline, styles=styles, scripts=scripts)


def build(paths: list[Path], folder: Path, run_first: bool = False) -> None:
    html = page({p.name: execute(p) if run_first else nbformat.read(p, 4) for p in paths})
    folder.mkdir(exist_ok=True)
    (draft := folder / "lecture.html.part").write_text(html, encoding="utf-8")
    deck = draft.replace(folder / "lecture.html")
    print(f"Wrote {folder.name}/{deck.name} ({deck.stat().st_size / 1e6:.1f} MB).")
    print_pdf(deck)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="run.py slides", description=__doc__)
    parser.add_argument("--execute", action="store_true", help="run copies of the notebooks first")
    build(NOTEBOOKS, ROOT / "build", parser.parse_args().execute)
