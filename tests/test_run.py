"""run.py's decisions, with the installers replaced."""

import ast
import re
import subprocess
import tomllib

import pytest

import run
from tools import ROOT


@pytest.fixture
def installs(tmp_path, monkeypatch):
    for name in "pyproject.toml", "constraints.txt", "environment.yml":
        (tmp_path / name).write_text(name)
    env, done = tmp_path / ".venv", []
    stand_ins = {
        "ROOT": tmp_path,
        "ENV": env,
        "STAMP": env / "stamp",
        "install": lambda: done.append(env.mkdir()),
        "python": lambda: "python" if env.exists() else None,
        "call": lambda *command: None,
    }
    for name, value in stand_ins.items():
        monkeypatch.setattr(run, name, value)
    return done


def test_it_builds_once_and_again_when_a_dependency_changes(installs):
    run.build()
    run.build()
    assert len(installs) == 1
    (run.ROOT / "constraints.txt").write_text("numpy==9")
    run.build()
    assert len(installs) == 2


def test_an_interrupted_build_is_made_again(installs, monkeypatch, capsys):
    def fail(*command):
        raise subprocess.CalledProcessError(1, command)

    with monkeypatch.context() as patch:
        patch.setattr(run, "call", fail)
        assert run.main(["test"]) == 1
    assert "again" in capsys.readouterr().out
    run.build()
    assert len(installs) == 2


def test_an_unknown_command_gets_the_help_and_builds_nothing(installs, capsys):
    assert (run.main(["slide"]), installs) == (2, [])
    assert "run.py slides" in capsys.readouterr().out


def test_it_is_python_39():
    assert ast.parse((ROOT / "run.py").read_text(), feature_version=(3, 9)).body


def test_every_dependency_is_pinned_by_name_and_version():
    pins = dict(line.split("==") for line in (ROOT / "constraints.txt").read_text().splitlines())
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    wanted = sum(project["optional-dependencies"].values(), project["dependencies"])
    assert {re.match(r"[\w-]+", each)[0] for each in wanted} <= set(pins)


def test_an_intel_mac_is_told_at_once(installs, monkeypatch):
    monkeypatch.setattr(run.sys, "platform", "darwin")
    monkeypatch.setattr(run.platform, "machine", lambda: "x86_64")
    with pytest.raises(SystemExit, match="Intel Macs"):
        run.build()
    assert installs == []


@pytest.fixture
def course(tmp_path, monkeypatch):
    """A student's clone, and a function that publishes files to the course's repository."""
    origin, clone = tmp_path / "origin", tmp_path / "clone"

    def publish(files, folder=origin):
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        who = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        for command in ["init"], ["add", "."], [*who, "commit", "-m", "change"]:
            subprocess.run(["git", *command], cwd=folder, check=True, capture_output=True)

    publish({"notebooks/a.ipynb": "a", "notebooks/b.ipynb": "b", "data/x.csv": "x"})
    subprocess.run(["git", "clone", "-q", origin, clone], check=True)
    monkeypatch.setattr(run, "ROOT", clone)
    return publish


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_an_update_keeps_the_students_work_whole(course):
    mine = {"a.ipynb": "my a", "b.ipynb": "my b", "c é.ipynb": "my c", "own.csv": "1"}
    for name, text in mine.items():
        (run.ROOT / "notebooks" / name).write_text(text)
    course({"notebooks/a.ipynb": "new a", "notebooks/c é.ipynb": "new c"})
    assert run.main(["update"]) == run.main(["update"]) == 0
    (kept,) = run.ROOT.glob("notebooks-*")
    assert contents(kept) == mine
    assert contents(run.ROOT / "notebooks") == mine | {"a.ipynb": "new a", "c é.ipynb": "new c"}


def git(*command, folder=None):
    who = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    subprocess.run(["git", *who, *command], cwd=folder or run.ROOT, check=True, capture_output=True)


def everything():
    files = (path for path in run.ROOT.rglob("*") if ".git" not in path.parts and path.is_file())
    return {path.relative_to(run.ROOT).as_posix(): path.read_text() for path in files}


@pytest.mark.parametrize(
    ("mine", "theirs"),
    [
        ("data/x.csv", "data/x.csv"),
        ("fit.nc", "fit.nc"),
        ("notebooks/fit.nc", "notebooks/fit.nc"),
        ("extra", "extra/new.txt"),
        ("extra/fit.nc", "extra"),
        ("notebooks/extra/fit.nc", "notebooks/extra"),
    ],
)
def test_a_file_in_the_way_is_kept_and_named_even_if_git_ignores_it(course, capsys, mine, theirs):
    (run.ROOT / ".git/info/exclude").write_text("*.nc")
    (run.ROOT / mine).parent.mkdir(exist_ok=True)
    (run.ROOT / mine).write_text("mine")
    course({theirs: "theirs"})
    assert run.main(["update"]) == 0
    (kept,) = (name for name, text in everything().items() if text == "mine")
    assert everything()[theirs] == "theirs"
    assert kept.startswith(re.search(r"kept as (\S+)\.\n", capsys.readouterr().out)[1])


@pytest.mark.parametrize("moved", ["data/x.csv", "notebooks"])
@pytest.mark.parametrize("linked", [False, True])
def test_what_was_moved_away_comes_back_new(course, moved, linked):
    (run.ROOT / "notebooks/a.ipynb").write_text("my a")
    (run.ROOT / moved).rename(run.ROOT / "moved")
    if linked:
        (run.ROOT / moved).symlink_to(run.ROOT / "moved")
    course(new := {"data/x.csv": "new x", "notebooks/a.ipynb": "new a"})
    assert run.main(["update"]) == 0
    assert everything().items() >= (new | {"notebooks/b.ipynb": "b"}).items()
    assert "my a" in everything().values()


def test_dangling_links_are_kept(course):
    for name in "a.ipynb", "link":
        (run.ROOT / "notebooks" / name).unlink(missing_ok=True)
        (run.ROOT / "notebooks" / name).symlink_to("nowhere")
    course({"notebooks/a.ipynb": "new a"})
    assert run.main(["update"]) == 0
    assert everything()["notebooks/a.ipynb"] == "new a"
    assert (next(run.ROOT.glob("notebooks-*")) / "a.ipynb").is_symlink()


@pytest.mark.parametrize("fetched", [False, True])
def test_an_amended_commit_is_not_taken_for_the_students(course, fetched):
    (origin := run.ROOT.with_name("origin")).joinpath("data/x.csv").write_text("amended")
    git("commit", "--amend", "-am", "again", folder=origin)
    if fetched:
        git("fetch")
    assert run.main(["update"]) == 0
    assert everything()["data/x.csv"] == "amended"
    course({"data/x.csv": "later"})
    assert run.main(["update"]) == 0 and everything()["data/x.csv"] == "later"


@pytest.mark.parametrize("state", ["commits that the lecture has not", "not on a branch"])
def test_where_it_cannot_update_it_says_why_and_changes_nothing(course, capsys, state):
    course({"data/x.csv": "new x"})
    (run.ROOT / "data/x.csv").write_text("my x")
    git("commit", "-am", "mine") if "commits" in state else git("switch", "--detach")
    before = everything()
    assert run.main(["update"]) == 1
    assert state in capsys.readouterr().out and everything() == before
