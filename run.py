"""Build the environment in .venv/ if needed, then run a command.

python3 run.py           open the lecture in JupyterLab
python3 run.py update    fetch the newest lecture, and keep your own work
python3 run.py present   show the slides with live code (--plan 50 or --plan 75 for fewer)
python3 run.py site      write the course as a static site in build/site/
python3 run.py homework  write the students' edition of the homework to build/homework/
python3 run.py mark DIR  mark the homework in a folder; this runs the students' code
python3 run.py test      run the tests (further arguments go to pytest)
python3 run.py lint      run ruff and mypy
python3 run.py slides    write build/lecture.html and build/lecture.pdf
python3 run.py bench     time the examples against CmdStan, JAGS and plain PyMC
python3 run.py coverage  simulate how often the own-data intervals hold the truth
python3 run.py execute   write freshly run copies of the notebooks to build/notebooks/
"""

from __future__ import annotations

import hashlib
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENV = ROOT / ".venv"
STAMP = ENV / "built-from.txt"
MARKING = ENV / "marking"
BIN = "Scripts" if os.name == "nt" else "bin"
FIRST = "notebooks/00_bayes_and_metropolis.ipynb"
ENCRYPT = "--MappingKernelManager.transport_encryption=auto"
STILLS = "--FileContentsManager.pre_save_hook=tools.stills.before_save"
COMMANDS = {
    "lab": [["jupyterlab", "--ip=127.0.0.1", "--ServerApp.root_dir=.", ENCRYPT, STILLS, FIRST]],
    "present": [["tools.slides.present"]],
    "site": [["tools.site"]],
    "homework": [["tools.homework.edition"]],
    "mark": [["tools.homework.mark"]],
    "test": [["pytest"]],
    "lint": [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"]],
    "slides": [["tools.slides"]],
    "bench": [["tools.bench"]],
    "coverage": [["tools.coverage"]],
    "execute": [["tools.execute"]],
}
INTEL_MAC = (
    "Numba, which compiles the models, has no current release for Intel Macs.\n"
    "Use Binder or a JupyterHub (docs/install.md), or read the notebooks without running them.\n"
    "On Apple silicon, this message means that your Python is an Intel one: install an arm64 one."
)


def call(*command: str | Path) -> None:
    subprocess.run([str(part) for part in command], cwd=ROOT, check=True)


def conda() -> str | None:
    """A conda-family tool. Shells often know them only as functions, and set these variables."""
    names = ["micromamba", "mamba", "conda", os.getenv("MAMBA_EXE"), os.getenv("CONDA_EXE")]
    return next(filter(None, (shutil.which(name) for name in names if name)), None)


def python() -> str | None:
    return shutil.which("python", path=os.pathsep.join([str(ENV / BIN), str(ENV)]))


def install() -> None:
    if tool := conda():
        call(tool, "env", "create", "--yes", "--prefix", ENV, "--file", "environment.yml")
        return
    with tempfile.TemporaryDirectory() as scratch:
        uv: str | Path | None = shutil.which("uv")
        if not uv:
            print("Fetching uv. If this fails, install uv or Miniforge, and run this again.")
            call(sys.executable, "-m", "venv", scratch)
            call(Path(scratch, BIN, "python"), "-m", "pip", "install", "--quiet", "uv")
            uv = Path(scratch, BIN, "uv")
        call(uv, "venv", "--python", "3.13", ENV)
        packages = ["-c", "constraints.txt", "-e", ".[lecture,test]"]
        call(uv, "pip", "install", "--compile-bytecode", "--python", ENV, *packages)


def build() -> None:
    """The stamp is written last, so that an interrupted or outdated build is made afresh."""
    files = [ROOT / name for name in ("pyproject.toml", "constraints.txt", "environment.yml")]
    wanted = hashlib.sha256(os.fsencode(ROOT) + b"".join(map(Path.read_bytes, files))).hexdigest()
    if python() and STAMP.is_file() and STAMP.read_text() == wanted:
        return
    if (sys.platform, platform.machine()) == ("darwin", "x86_64"):
        sys.exit(INTEL_MAC)
    print("Building the environment in .venv/. This takes a few minutes, once.", flush=True)
    if ENV.exists():
        STAMP.unlink(missing_ok=True)
        shutil.rmtree(ENV)
    install()
    call(python() or "", "-m", "tools.warm")
    STAMP.write_text(wanted)


def add_nbgrader() -> None:
    """It gets a folder of its own, where JupyterLab will not find its menus and extensions."""
    if not MARKING.is_dir():
        print("Fetching nbgrader, once.", flush=True)
        packages = ["nbgrader", "alembic", "mako", "rapidfuzz"]  # .venv has the rest that we use.
        partial = MARKING.with_suffix(".partial")
        options = ["--quiet", "--no-deps", "--upgrade", "-c", "constraints.txt"]
        call(python() or "", "-m", "pip", "install", *options, "--target", str(partial), *packages)
        partial.rename(MARKING)
    folders = [str(MARKING), os.getenv("PYTHONPATH")]
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, folders))


def git(*arguments: str, check: bool = True) -> str:
    """What git prints. Without `check`, a failure is silent and gives nothing."""
    command = ["git", "--literal-pathspecs", *arguments]
    errors = None if check else subprocess.DEVNULL
    done = subprocess.run(command, cwd=ROOT, check=check, stdout=subprocess.PIPE, stderr=errors)
    return os.fsdecode(done.stdout).rstrip("\n") if done.returncode == 0 else ""


def git_names(*arguments: str) -> set[str]:
    return set(git(*arguments).split("\0")) - {""}


def is_folder(path: Path) -> bool:
    """To git, a link to a folder is a file."""
    return (ROOT / path).is_dir() and not (ROOT / path).is_symlink()


def in_the_way(name: str, untouched: set[str]) -> Path | None:
    """What the student would lose if this file were written, whether git ignores it or not."""
    for path in [*reversed(Path(name).parents), Path(name)]:
        if os.path.lexists(ROOT / path) and (path == Path(name) or not is_folder(path)):
            return None if path.as_posix() in untouched else path
    return None


def set_aside(paths: list[Path]) -> None:
    """Notebooks need their neighbours, so that folder is copied whole. Other files are renamed."""
    now = time.strftime("%Y-%m-%d-%H%M%S")
    inside = [path for path in paths if Path("notebooks") in path.parents]
    if inside:
        shutil.copytree(ROOT / "notebooks", ROOT / f"notebooks-{now}", symlinks=True)
    for path in paths:
        if path in inside:
            kept = Path(f"notebooks-{now}", *path.parts[1:])
            shutil.rmtree(ROOT / path) if is_folder(path) else (ROOT / path).unlink()
        else:
            kept = path.with_name(f"{path.stem}-{now}{path.suffix}")
            if os.path.lexists(ROOT / kept):
                raise FileExistsError(f"{kept} exists already")
            (ROOT / path).rename(ROOT / kept)
        print(f"The update replaces {path.as_posix()}. Yours is kept as {kept.as_posix()}.")


def update() -> int:
    """Take the newest lecture. Nothing is merged, and nothing of the student's is lost."""
    if not (shutil.which("git") and (ROOT / ".git").exists()):
        print("This needs a git clone. Otherwise, download the lecture into a new folder.")
        return 1
    if not git("rev-parse", "@{upstream}", check=False):
        print("This copy is not on a branch that follows the lecture, so nothing was changed.")
        print('Run "git switch main", and then update again.')
        return 1
    git("fetch", "--quiet")
    if not git("rev-list", "HEAD..@{upstream}"):
        print("The lecture is up to date.")
        return 0
    # A commit that the lecture once had, and has since amended, is not the student's.
    published = git("merge-base", "--fork-point", "@{upstream}", check=False)
    if git("rev-list", "@{upstream}..HEAD") and published != git("rev-parse", "HEAD"):
        print("This copy has commits that the lecture has not, so nothing was changed.")
        print('Merge them with "git pull --no-rebase".')
        return 1
    changed = ["diff", "--name-only", "--no-renames", "-z"]
    tracked = git_names("ls-tree", "-r", "--name-only", "-z", "HEAD")
    edited = git_names(*changed, "HEAD") | git_names(*changed, "--cached")
    missing = git_names(*changed, "--diff-filter=D", "HEAD")
    written = git_names(*changed, "HEAD", "@{upstream}") | missing
    set_aside(sorted({path for name in written if (path := in_the_way(name, tracked - edited))}))
    for name in written & edited:
        git("restore", "--source=HEAD", "--staged", "--worktree", name)
    git("switch", "--quiet", "-C", git("branch", "--show-current"), "@{upstream}")
    print("The lecture is updated.")
    return 0


def main(arguments: list[str]) -> int:
    if arguments == ["update"]:
        try:
            return update()
        except subprocess.CalledProcessError as error:  # git has said why
            return error.returncode
        except OSError as error:
            print(f"The update stopped, and lost nothing: {error}")
            return 1
    if not arguments or (arguments[0].startswith("--") and arguments[0] != "--help"):
        arguments = ["lab", *arguments]
    if arguments[0] not in COMMANDS:
        print(__doc__)
        return 0 if arguments[0] in ("-h", "--help") else 2
    if arguments[0] == "mark":  # The commands run in ROOT, and the user may be elsewhere.
        arguments[1:2] = map(os.path.abspath, arguments[1:2])
    try:
        build()
        if arguments[0] in ("homework", "mark", "test"):
            add_nbgrader()
        folders = [ENV / BIN, ENV, ENV / "Library" / "bin"]
        os.environ["PATH"] = os.pathsep.join([*map(str, folders), os.environ.get("PATH", "")])
        os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"
        for module in COMMANDS[arguments[0]]:
            command = [python() or "", "-m", *module, *arguments[1:]]
            if arguments[0] in ("lab", "present") and os.name != "nt":  # Jupyter handles Ctrl+C.
                os.chdir(ROOT)
                os.execv(command[0], command)
            call(*command)
    except subprocess.CalledProcessError as error:
        if not STAMP.is_file():
            print("The install failed; the cause is above. Run this again to retry.")
        return error.returncode
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
