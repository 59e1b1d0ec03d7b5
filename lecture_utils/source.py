"""Run a saved notebook's cells, and show a function's source."""

import ast
import inspect
import json
import textwrap
from collections.abc import Callable, Collection
from contextlib import chdir
from pathlib import Path
from types import SimpleNamespace

from IPython.display import Markdown


def borrow(
    notebook: str | Path, tags: Collection[str] | None = ("model",), **parameters: object
) -> SimpleNamespace:
    """Run the cells that have one of these tags (None means all), and return what they define.

    `parameters` override what the cell tagged "parameters" sets.
    """
    path, found = Path(notebook).resolve(), SimpleNamespace(__name__="borrowed")
    with chdir(path.parent):
        for cell in json.loads(path.read_bytes())["cells"]:  # nbformat takes a second to import
            has = set(cell["metadata"].get("tags", []))
            if cell["cell_type"] == "code" and (tags is None or has & set(tags)):
                exec(compile("".join(cell["source"]), path.name, "exec"), vars(found))
                vars(found).update(parameters if "parameters" in has else {})
    return found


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
