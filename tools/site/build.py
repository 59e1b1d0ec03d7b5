"""Write the course as a static site in build/site/, from the notebooks as they are stored."""

import argparse
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from sphinx.cmd.build import build_main

from tools import NOTEBOOKS, ROOT, LectureError
from tools.frames import panels
from tools.site import downloads, pages

SETTINGS = """
project = html_title = "MCMC Applications"
extensions = ["myst_nb", "sphinx-mathjax-offline"]
html_theme, html_show_copyright, html_copy_source = "furo", False, False
nb_execution_mode, nb_merge_streams = "off", True
myst_enable_extensions, myst_heading_anchors = ["dollarmath"], 3
myst_heading_slug_func = "tools.site.build.anchor"
nb_code_prompt_show, nb_code_prompt_hide = "Show the code that draws", "Hide the code that draws"
html_static_path, html_extra_path = ["static"], ["extra"]
html_css_files, html_js_files = ["site.css"], ["controls.js"]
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


def build(paths: list[Path], folder: Path, address: str = "") -> int:
    notebooks = {path: nbformat.read(path, 4) for path in paths}
    frames = panels(notebooks)
    with TemporaryDirectory() as scratch:
        source, site = Path(scratch, "source"), Path(scratch, "site")
        unwanted = shutil.ignore_patterns("*.ipynb", "*.nc", ".*")
        for name in "notebooks", "docs", "data":
            shutil.copytree(ROOT / name, source / name, ignore=unwanted)
        shutil.copy(ROOT / "CHANGELOG.md", source)
        (source / "static").mkdir()
        for name in "site/site.css", "controls.js":
            shutil.copy(ROOT / "tools" / name, source / "static")
        (offered := Path(scratch, "downloads")).mkdir()
        downloads.write_bundle(offered, [*notebooks.values()])
        shutil.copytree(ROOT / "notebooks" / "figures", source / "extra" / "notebooks" / "figures")
        for path, notebook in notebooks.items():
            pages.write(path, notebook, frames, source)
            nbformat.write(downloads.standalone(notebook, address), offered / path.name)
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
        shutil.copytree(offered, folder / "downloads")
    print(f"Wrote {folder.parent.name}/{folder.name}/. Open its index.html.")
    return 0


def main() -> None:
    parser = argparse.ArgumentParser(prog="run.py site", description=__doc__)
    where = "where the site will be; without it, a downloaded notebook asks the student"
    parser.add_argument("--address", default="", metavar="https://...", help=where)
    address = parser.parse_args().address.removesuffix("index.html")
    if address and not address.startswith(("http://", "https://")):
        parser.error(f"give the whole address, such as https://{address}")
    try:
        sys.exit(build(NOTEBOOKS, ROOT / "build" / "site", address))
    except LectureError as error:
        sys.exit(f"{error}\nThe last site is unchanged.")
