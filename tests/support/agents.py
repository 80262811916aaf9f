"""Agents for tests, each added to `config.toml`: a scripted one, and the real programs."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

SUPPORT = Path(__file__).parent
NODE_MODULES = SUPPORT.parent.parent / "node_modules"
PROGRAMS = SUPPORT.parent / "agents/programs/node_modules"
OWN_NETWORK = ["unshare", "--map-root-user", "--net"]


def configure(home, name, command):
    with (home / "config.toml").open("a") as config:
        config.write(f"[agents.{name}]\ncommand = {json.dumps([str(part) for part in command])}\n")


def json_lines(path):
    return [json.loads(line) for line in path.read_text().split("\n")[:-1]] if path.exists() else []


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class ScriptedAgent:
    """See scripted_agent.py for the steps of a turn. Turns past the script say "Done."."""

    def __init__(self, folder):
        self.folder = folder
        self._script = {"session": {}, "capabilities": {"promptCapabilities": {"image": True}}}
        self.command = [sys.executable, "-S", SUPPORT / "scripted_agent.py", folder]
        self.plays()

    def plays(self, *turns, **settings):
        self._script |= {"turns": turns, **settings}
        (self.folder / "script.json").write_text(json.dumps(self._script))

    def open_gate(self, name="gate"):
        (self.folder / name).touch()

    def received(self, method):
        return [m["params"] for m in json_lines(self.folder / "received.jsonl") if m.get("method") == method]

    def prompts(self):
        return [params["prompt"][0].get("text") for params in self.received("session/prompt")]

    def process(self):
        return json.loads((self.folder / "process.json").read_text())


@pytest.fixture
def agent(home, tmp_path):
    """The agent named `scripted`."""
    (folder := tmp_path / "agent").mkdir()
    agent = ScriptedAgent(folder)
    configure(home, "scripted", agent.command)
    return agent


class Model:
    """What a real agent talks to. See scripted_model.py."""

    def __init__(self, folder):
        self.folder = folder
        self.plays()

    def plays(self, *parts):
        """Each is a part of a model's answer: `{"text": …}` or `{"functionCall": {"name": …, "args": …}}`."""
        (self.folder / "steps.json").write_text(json.dumps(parts))

    def requests(self):
        return json_lines(self.folder / "requests.jsonl")

    def parts_seen(self):
        """What Gemini CLI gave the model in its last request."""
        return [part for content in self.requests()[-1]["contents"] for part in content["parts"]]


@pytest.fixture
def real_agent(home, tmp_path):
    """`real_agent(name)` runs with an empty environment and no network, so it cannot reach its vendor."""
    if not shutil.which("unshare") or subprocess.run([*OWN_NETWORK, "true"]).returncode:
        pytest.skip("this system does not allow the network namespace that real agents are tested in")

    def add(name):
        node = shutil.which("node", path=None if name == "gemini" else PROGRAMS / ".bin")
        assert node, "the agents are not installed: run bin/test --all"
        (folder := tmp_path / name).mkdir()
        configure(
            home, name, [*OWN_NETWORK, sys.executable, SUPPORT / "offline_agent.py", name, folder, node]
        )
        return Model(folder)

    return add


@pytest.fixture
def gemini(real_agent):
    return real_agent("gemini")
