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
