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


@pytest.mark.parametrize("committed", [False, True])
def test_an_update_that_would_lose_something_changes_nothing(course, committed):
    course({"data/x.csv": "new x", "notebooks/a.ipynb": "new a"})
    (run.ROOT / "data/x.csv").write_text("my x")
    if committed:
        course({}, run.ROOT)
    assert run.main(["update"]) == 1
    assert (run.ROOT / "data/x.csv").read_text() == "my x"
    assert (run.ROOT / "notebooks/a.ipynb").read_text() == "a"
