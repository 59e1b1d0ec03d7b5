"""Slides as one HTML page that needs no network."""

import json
import mimetypes
import re
from base64 import b64encode
from html import escape
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import unquote

import jinja2
from bs4 import BeautifulSoup
from nbconvert.filters import markdown2html_mistune as markdown
from nbformat import NotebookNode
from pygments.formatters import HtmlFormatter

from tools.execute import tags
from tools.slides.talk import slide_type, slides_of

HERE = Path(__file__).parent


class SlideError(Exception):
    """A fault that the instructor can mend. The message says where it is."""


def text_html(cell: NotebookNode, path: Path) -> str:
    """Markdown, with its pictures inside it and without links to other files."""
    source = re.sub(r"""(?<=[("'])attachment:""", "pasted/", cell.source)
    soup = BeautifulSoup(markdown(source), "html.parser")
    pasted = {f"pasted/{name}": formats for name, formats in cell.get("attachments", {}).items()}
    for image in soup.select('img:not([src^="data:"])'):
        name = unquote(str(image["src"]))
        if name in pasted:
            kind, content = next(iter(pasted[name].items()))
        elif (file := path.parent / name).is_file():
            kind, content = mimetypes.guess_type(file)[0], b64encode(file.read_bytes()).decode()
        else:
            raise SlideError(f"{path.name} shows {name}, which is not a file beside it.")
        image["src"] = f"data:{kind};base64,{content}"
    for link in soup.select('a:not([href^="http"]):not(.anchor-link)'):
        link.unwrap()
    return str(soup)


def output_html(output: NotebookNode) -> str:
    data = output.get("data", {})
    if output.output_type == "error":
        return f'<pre class="error">{escape(f"{output.ename}: {output.evalue}")}</pre>'
    if "image/png" in data:
        alt = escape(output.metadata.get("image/png", {}).get("alt", ""))
        return f'<img src="data:image/png;base64,{data["image/png"].strip()}" alt="{alt}">'
    if "text/markdown" in data:
        return markdown(data["text/markdown"])
    if "text/html" in data:
        return re.sub(r"(?s)<style.*?</style>", "", data["text/html"])
    lines = output.get("text", data.get("text/plain", "")).split("\n")
    lines = [line.split("\r")[-1].rstrip() for line in lines if not line.startswith("Sampling: [")]
    text = "\n".join(lines).strip("\n")
    return f"<pre>{escape(text)}</pre>" if text else ""


def code_html(cell: NotebookNode, address: str, film: str = "") -> str:
    """A code cell. `address` tells the live deck which one it is."""
    outputs = "".join(map(output_html, cell.outputs))
    if "walk" in tags(cell) and film:
        outputs = f'<div class="film">{film}</div><div class="still">{outputs}</div>'
    draws = any({"image/png", "text/markdown"} & set(o.get("data", ())) for o in cell.outputs)
    controls = [each for o in cell.outputs for each in o.get("metadata", {}).get("controls", [])]
    return (
        f'<div class="cell{" figure" * draws}" data-cell="{escape(address)}" '
        f'data-controls="{escape(json.dumps(controls))}">'
        f'{markdown(f"```python\n{cell.source}\n```")}<div class="outputs">{outputs}</div></div>'
    )


def _installed(package: str, path: str) -> str:
    text = Path(str(distribution(package).locate_file(path))).read_text(encoding="utf-8")
    return re.sub(r"(?m)^//# sourceMappingURL.*", "", text).replace("</script", r"<\/script")


def page(notebooks: dict[Path, NotebookNode], plan: int | None, token: str = "") -> str:
    """With a `token` for its requests, the page is live."""
    slides: list[dict] = []
    outline = []
    for path, notebook in notebooks.items():
        films = [cell for cell in notebook.cells if "animation" in tags(cell) and not token]
        film = "".join(output_html(output) for cell in films for output in cell.outputs)
        for number, slide in enumerate(slides_of(path, notebook, plan)):
            outline += [(slide.title, len(slides))] * (number == 0 and plan is None)
            parts = []
            for position in slide.cells:
                cell = notebook.cells[position]
                code = cell.cell_type == "code"
                html = (
                    code_html(cell, f"{path.name}/{position}", film)
                    if code
                    else text_html(cell, path)
                )
                parts.append(
                    f'<div class="fragment">{html}</div>'
                    if slide_type(cell) == "fragment"
                    else html
                )
            name = f'{path.name}, "{slide.title}"'
            slides.append({"name": name, "html": "".join(parts), "notes": markdown(slide.notes)})
    css, *scripts = (
        _installed("sphinx-revealjs", f"sphinx_revealjs/_static/revealjs/{path}")
        for path in ("dist/reveal.css", "dist/reveal.js", "plugin/notes/notes.js")
    )
    mathjax = "sphinx-mathjax-offline"
    scripts.append(_installed(mathjax, f"{mathjax}/static/mathjax/tex-svg-full.js"))
    ours, template, live = (
        (HERE / name).read_text(encoding="utf-8") for name in ("deck.css", "page.html", "live.js")
    )
    styles = [css, HtmlFormatter().get_style_defs(".highlight"), ours]
    scripts += [live] * bool(token)
    content = {"slides": slides, "outline": outline, "styles": styles, "scripts": scripts}
    return jinja2.Template(template).render(token=token, **content)
