"""Write the course as a static site in build/site/, from the notebooks as they are stored."""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from sphinx.cmd.build import build_main

from tools import NOTEBOOKS, ROOT
from tools.stills import drop_widgets

SETTINGS = """
project = html_title = "MCMC Applications"
extensions = ["myst_nb", "sphinx-mathjax-offline"]
html_theme, html_show_copyright, html_copy_source = "furo", False, False
nb_execution_mode, nb_merge_streams = "off", True
myst_enable_extensions, myst_heading_anchors = ["dollarmath"], 3
myst_heading_slug_func = "tools.site.anchor"
"""
CONTENTS = """
```{toctree}
:hidden:
:glob:
:caption: The lecture

notebooks/*
docs/glossary
```

```{toctree}
:hidden:
:glob:
:caption: Manual

docs/*
data/README
CHANGELOG
```
"""


def anchor(heading: str) -> str:
    """A heading's anchor as JupyterLab makes it, so that one link serves both."""
    return heading.replace(" ", "-")


def build(paths: list[Path], folder: Path) -> int:
    with TemporaryDirectory() as scratch:
        source, site = Path(scratch, "source"), Path(scratch, "site")
        for name in "notebooks", "docs", "data":
            shutil.copytree(
                ROOT / name, source / name, ignore=shutil.ignore_patterns("*.ipynb", ".*")
            )
        shutil.copy(ROOT / "CHANGELOG.md", source)
        for path in paths:
            notebook = nbformat.read(path, 4)
            for cell in notebook.cells:
                drop_widgets(cell)
                for output in cell.get("outputs", []):
                    if alt := output.get("metadata", {}).get("image/png", {}).get("alt"):
                        cell.metadata["mystnb"] = {"image": {"alt": alt}}
            nbformat.write(notebook, source / "notebooks" / path.name)
        readme = (ROOT / "README.md").read_text(encoding="utf-8")
        manual = [
            f"docs/{each.stem}"
            for each in sorted(ROOT.glob("docs/*.md"))
            if each.stem != "glossary"
        ]
        (source / "index.md").write_text(
            readme + CONTENTS.replace("docs/*", "\n".join(manual)), encoding="utf-8"
        )
        (source / "conf.py").write_text(SETTINGS, encoding="utf-8")
        options = ["--quiet", "--fail-on-warning", "--doctree-dir", f"{scratch}/cache"]
        if failed := build_main([*options, str(source), str(site)]):
            print("The causes are above. The last site is unchanged.")
            return failed
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(site, folder)
    print(f"Wrote {folder.parent.name}/{folder.name}/. Open its index.html.")
    return 0


if __name__ == "__main__":
    sys.exit(build(NOTEBOOKS, ROOT / "build" / "site"))
