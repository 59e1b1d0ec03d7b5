"""Code that is written once and used, or shown, in several places."""

import ast
import inspect
import json
import textwrap
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path
from types import SimpleNamespace

from IPython.display import Markdown


def borrow(notebook: str | Path) -> SimpleNamespace:
    """Run the cells of a saved notebook that are tagged `model`, and return what they define."""
    path, names = Path(notebook).resolve(), {"__name__": "borrowed"}
    cells = json.loads(path.read_bytes())["cells"]  # nbformat takes a second to import
    with chdir(path.parent):
        for cell in cells:
            if "model" in cell["metadata"].get("tags", []):
                exec(compile("".join(cell["source"]), path.name, "exec"), names)
    return SimpleNamespace(**names)


def show_source(function: Callable) -> Markdown:
    """A function's own source, with the type annotations left out to save room."""
    source = inspect.getsource(function)
    definition = ast.parse(source).body[0]
    assert isinstance(definition, ast.FunctionDef)
    for argument in definition.args.args:
        argument.annotation = None
    body = "\n".join(source.splitlines()[definition.body[0].lineno - 1 :])
    opening = f"def {definition.name}("
    signature = f"{opening}{ast.unparse(definition.args)}):"
    signature = textwrap.fill(signature, 64, subsequent_indent=" " * len(opening))
    return Markdown(f"```python\n{signature}\n{body}\n```")
