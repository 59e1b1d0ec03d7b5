# This cell fetches the lecture into a folder beside the notebook, and installs its packages.
import importlib.metadata
import io
import subprocess
import sys
import urllib.request
import zipfile
from pathlib import Path

SITE = ""
VERSION = ""

lecture = Path(f"lecture-{VERSION}")
if not lecture.is_dir():
    SITE = SITE or input("The address of the course's site, up to its index.html: ")
    bundle = SITE.strip().removesuffix("index.html").rstrip("/") + "/downloads/lecture.zip"
    zipfile.ZipFile(io.BytesIO(urllib.request.urlopen(bundle).read())).extractall(lecture)
sys.path.append(str(lecture.resolve()))


def installed() -> set[tuple[str, str]]:
    return {(each.name, each.version) for each in importlib.metadata.distributions()}


if ("lecture-utils", VERSION) not in (before := installed()):
    print("Installing. This takes a few minutes, once.")
    wanted = ["-c", str(lecture / "pins.txt"), *map(str, lecture.glob("*.whl"))]
    command = [sys.executable, "-m", "pip", "install", "--quiet", *wanted]
    pip = subprocess.run(command, capture_output=True, text=True)
    if pip.returncode:
        raise RuntimeError(f"The install failed. It needs Python 3.12 or later.\n{pip.stderr}")
    importlib.invalidate_caches()
    if {name for name, _ in before - installed()} & set(sys.modules):
        raise RuntimeError("Installed. Now restart the kernel, and run all cells again.")
