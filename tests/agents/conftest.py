import pytest

from tests.support.agents import configure


@pytest.fixture
def started(task, agent, home):
    """A session of the scripted agent, which can stand in for a preset."""

    def start(*turns, preset=None, **settings):
        agent.plays(*turns, **settings)
        if preset:
            configure(home, preset, agent.command)
        return task.new_session(preset or "scripted")

    return start


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """The only folder on PATH."""
    (folder := tmp_path / "programs").mkdir()
    monkeypatch.setenv("PATH", str(folder))
    return folder


@pytest.fixture
def program(programs):
    """Puts a shell script on PATH."""

    def add(name, script=""):
        (programs / name).write_text(f"#!/bin/sh\nPATH=/usr/bin:/bin\n{script}\n")
        (programs / name).chmod(0o755)

    return add
