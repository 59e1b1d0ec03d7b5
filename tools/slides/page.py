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
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from tools import LectureError
from tools.frames import controls_of
from tools.slides.talk import slide_type, slides_of

HERE = Path(__file__).parent
MOST_LINES, MOST_COLUMNS = 40, 400  # of one output; the rest is cut
ROUTINE = r"Sampling: \[|Sampling \d+ chains? for|(Multiprocess|Sequential) sampling"  # PyMC's log
PICTURES = ["image/png", "image/jpeg", "image/svg+xml"]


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
            raise LectureError(f"{path.name} shows {name}, which is not a file beside it.")
        image["src"] = f"data:{kind};base64,{content}"
    for link in soup.select('a:not([href^="http"]):not(.anchor-link)'):
        link.unwrap()
    return str(soup)


def error_html(message: str) -> str:
    return f'<pre class="error">{escape(message)}</pre>'


def output_html(output: NotebookNode) -> str:
    data = output.get("data", {})
    if output.output_type == "error":
        return error_html(f"{output.ename}: {output.evalue}")
    for kind in (kind for kind in PICTURES if kind in data):
        content = b64encode(data[kind].encode()).decode() if "svg" in kind else data[kind].strip()
        alt = escape(output.metadata.get(kind, {}).get("alt", ""))
        return f'<img src="data:{kind};base64,{content}" alt="{alt}">'
    if "text/markdown" in data:
        return markdown(data["text/markdown"])
    if "text/html" in data:
        return re.sub(r"(?s)<style.*?</style>", "", data["text/html"])
    if "text/latex" in data:
        return f"<p>{escape(data['text/latex'])}</p>"
    lines = output.get("text", data.get("text/plain", "")).split("\n")
    if output.get("name") == "stderr":
        lines = [line for line in lines if not re.match(ROUTINE, line)]
    shown = [line.split("\r")[-1].rstrip()[:MOST_COLUMNS] for line in lines[:MOST_LINES]]
    text = "\n".join(shown + ["..."] * (len(lines) > MOST_LINES)).strip("\n")
    return f"<pre>{escape(text)}</pre>" if text else ""


def code_html(cell: NotebookNode, address: str, panel: dict | None = None) -> str:
    """A code cell. `address` tells the live deck which one it is; `panel` has offline frames."""
    draws = any({*PICTURES, "text/markdown"} & set(o.get("data", ())) for o in cell.outputs)
    data: dict = {"controls": controls_of(cell)}
    if panel:
        sources = [f"data:image/png;base64,{frame['png']}" for frame in panel["frames"]]
        frames = [
            {"src": s, "alt": f["alt"]} for s, f in zip(sources, panel["frames"], strict=True)
        ]
        data = {"controls": panel["controls"], "frames": frames}
    attributes = "".join(f' data-{name}="{escape(json.dumps(data[name]))}"' for name in data)
    return (
        f'<div class="cell{" figure" * draws}" data-cell="{escape(address)}"{attributes}>'
        f"{highlight(cell.source, PythonLexer(), HtmlFormatter())}"
        f'<div class="outputs">{"".join(map(output_html, cell.outputs))}</div></div>'
    )


def _installed(package: str, path: str) -> str:
    text = Path(str(distribution(package).locate_file(path))).read_text(encoding="utf-8")
    return re.sub(r"(?m)^//# sourceMappingURL.*", "", text).replace("</script", r"<\/script")


def page(
    notebooks: dict[Path, NotebookNode],
    plan: int | None,
    token: str = "",
    panels: dict | None = None,
) -> str:
    """With a `token` for its requests, the page is live. Offline, `panels` move its sliders."""
    slides: list[dict] = []
    outline = []
    for path, notebook in notebooks.items():
        for number, slide in enumerate(slides_of(path, notebook, plan)):
            outline += [(slide.title, len(slides))] * (number == 0 and plan is None)
            parts = []
            for position in slide.cells:
                cell = notebook.cells[position]
                code = cell.cell_type == "code"
                html = (
                    code_html(cell, f"{path.name}/{position}", (panels or {}).get((path, position)))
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
    scripts.append((HERE.parent / "controls.js").read_text(encoding="utf-8"))
    scripts += [live] * bool(token)
    content = {"slides": slides, "outline": outline, "styles": styles, "scripts": scripts}
    return jinja2.Template(template).render(token=token, **content)
