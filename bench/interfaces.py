"""Every page, fragment, API call, socket action and command, at usual and at ten times usual size."""

import json
import statistics
import sys
import tempfile
import threading
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path

from bench import tour, transcripts
from bench.figures import rounded
from bench.launch import launch_ms
from bench.serving import app_beside, served
from bench.shares import conversation
from bench.stopwatch import Stopwatch, interfaces
from tests.agents import offers
from tests.review import folders
from tests.support import crowd
from tests.support.agents import ScriptedAgent, configure
from tests.support.client import ok
from tests.support.github import GITHUB_TOKEN, GitHub

ROUNDS = 3


def main():
    (usual, names), (large, _names) = measure(1), measure(10)
    print("| Interface | Usual, ms | Ten times, ms |\n|---|---|---|")
    for name in sorted(large, key=large.get, reverse=True):
        print(f"| `{name}` | {rounded(usual[name])} | {rounded(large[name])} |")
    if untimed := sorted(names - large.keys()):
        sys.exit(f"Add to bench/tour.py: {', '.join(untimed)}")


def measure(scale):
    """Each interface's median time, and the names of all that there are."""
    with tempfile.TemporaryDirectory() as scratch, stand_in_github() as github:
        folder = Path(scratch)
        with served(folder, KANDEV_GITHUB_API_URL=github.url, GH_TOKEN=GITHUB_TOKEN) as (client, _server):
            app = app_beside(client)
            watch = Stopwatch(app, client)
            visit(app, watch, folder, scale)
        watch.times["kandev serve"].append(launch_ms(folder))
        watch.times["kandev demo"].append(launch_ms(folder, "demo"))
        client.environment["KANDEV_HOME"] = str(folder / "restored")
        watch.command("restore", folder / "backup")
    return {name: statistics.median(times) for name, times in watch.times.items()}, interfaces(app)


def visit(app, watch, folder, scale):
    add_agents(folder)
    # One short of the limit, which the tour then reaches.
    rows, pending = fill(app, watch.client, scale), 10 * scale - 1
    rows.add_pending(pending)
    (transcript := folder / ".claude/projects/shop/session.jsonl").parent.mkdir(parents=True)
    transcripts.write(transcript, 0.5 * scale)
    repository = folders.repository(folder / "repository", {f"{n}.js": f"// {n}" for n in range(100 * scale)})
    (folder / ".gitconfig").write_text("[user]\nname = Bench\nemail = bench@localhost\n")
    for address in [*rows.addresses(app).values()] * ROUNDS:
        watch.page("GET", address)
    for _ in range(ROUNDS):
        tour.take(watch, rows, repository)
    tour.imports(watch, transcript)
    tour.commands(watch, rows, transcript, folder)
    tour.clearing(watch, rows, pending)
    with watch.timing("DELETE /api/v1/T, the full task"):
        ok(rows.task.request("DELETE"))


def fill(app, client, scale):
    rows, lines = crowd.Crowd.begin(client), list(conversation(client.workspace))
    rows.grow(2 * scale)
    crowd.add_tasks(app, client.workspace, 100 * scale)
    crowd.add_messages(app, rows.session, islice(cycle(lines), 2000 * scale))
    crowd.add_messages(app, rows.shared, lines[: 200 * scale])
    return rows


def add_agents(folder):
    """Two scripted ones, and a Claude Code that lacks its adapter and whose npm fails at once."""
    turns = {"scripted": [{"gate": "never"}], "asking": [{"ask": {"toolCallId": "1"}}, {"gate": "never"}]}
    for name, turn in turns.items():
        (folder / name).mkdir()
        agent = ScriptedAgent(folder / name)
        agent.plays(*[turn] * ROUNDS, session=offers.modes())
        configure(folder / "home", name, agent.command)
    (programs := folder / "claude").mkdir()
    for name, script in {"claude": "", "node": "echo v22.1.0", "npm": "exit 1"}.items():
        (programs / name).write_text(f"#!/bin/sh\n{script}\n")
        (programs / name).chmod(0o700)
    with (folder / "home/config.toml").open("a") as config:
        config.write(f"[agents.claude]\nenv = {{ PATH = {json.dumps(str(programs))} }}\n")


@contextmanager
def stand_in_github():
    with GitHub() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
