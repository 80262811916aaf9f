"""Times the preview of a long conversation through the API, the dialog and the CLI: python -m bench.shares"""

import os
import random
import statistics
import tempfile
import time
from pathlib import Path

import psutil
import requests

from bench import targets
from bench.figures import report
from bench.serving import served
from kandev.conversations import messages
from kandev.conversations.models import Kind, Message, Role
from kandev.conversations.sessions import changing_session
from kandev.conversations.shapes import Diff, ToolCall
from kandev.core.settings import Settings
from kandev.server import create_app
from tests.support.client import TOKEN, ok

MESSAGES = 2_000
RUNS = 15
COMMAND_RUNS = 3


def main():
    with tempfile.TemporaryDirectory() as folder, served(Path(folder)) as (client, server):
        session = client.new_task().new_session()
        app = create_app(Settings.from_environment(client.environment))
        with app.app_context(), changing_session(session.task.id, session.id) as stored:
            messages.append(stored, *conversation(client.workspace))
        measure(session, server)


def conversation(workspace):
    """Prompts, prose, reads, commands and edits, cut from Python's own documentation and library."""
    from pydoc_data.topics import topics

    chance = random.Random(1)
    prose = "".join(topics.values())
    code = "".join(path.read_text() for path in sorted(Path(os.__file__).parent.glob("[a-h]*.py")))

    def some(text, length):
        start = chance.randrange(len(text) - length)
        return text[start : start + length]

    for number in range(MESSAGES):
        path = f"{workspace}/src/part{number % 90}.py"
        if number % 2 == 0:
            leak = " It logs in with correct-horse-42." * (number % 100 == 0)
            yield Message(role=Role.ASSISTANT if number % 10 else Role.USER, content=some(prose, 380) + leak)
            continue
        call = ToolCall(
            "Read", f"Read {path}", "read", "completed", {"file_path": path}, output=some(code, 850)
        )
        if number % 6 == 1:
            call = ToolCall(
                "Bash", "pytest -q", "execute", "completed", {"command": "pytest -q"}, [], call.output
            )
        elif number % 6 == 3:
            diff = Diff.between(path, some(code, 250), some(code, 250))
            call = ToolCall("Edit", f"Edit {path}", "edit", "completed", call.args, diffs=[diff])
        yield Message(role=Role.ASSISTANT, type=Kind.TOOL_CALL, content=call.title, data=call.stored())


def measure(session, server):
    client = session.task.client

    def api():
        return session.request("POST", "/shares?dry_run=true")

    def dialog(**form):
        url = f"{client.url}/tasks/{session.task.id}/sessions/{session.id}/share/previews"
        return requests.post(url, form, headers={"Authorization": f"Bearer {TOKEN}"}, timeout=60)

    def grow():
        ok(session.send("And one more thing."))

    started = time.perf_counter()
    size = len(api().content)
    report(f"The first preview after a start, {size / 1e6:.1f} MB", (time.perf_counter() - started) * 1000)
    workers = [server, *server.children()]
    row(targets.SHARE_PREVIEW, workers, api, grow)
    row(targets.SHARE_REPEATED, workers, api)
    row("Share dialog, after a new message", workers, dialog, grow)
    row("Share dialog, repeated", workers, dialog)
    row("Share dialog, Show all", workers, lambda: dialog(whole="on"), runs=COMMAND_RUNS)
    export = ("share", "export", session.id, "--out", str(client.workspace.parent / "out"))
    for name, arguments, before in [
        ("kandev share export, new message", export, grow),
        ("kandev share export, repeated", export, None),
    ]:
        row(
            name, [psutil.Process()], lambda a=arguments: client.command(*a, check=True), before, COMMAND_RUNS
        )


def row(name, processes, action, before=None, runs=RUNS):
    def cpu():
        return sum(sum(process.cpu_times()[:4]) for process in processes)

    seconds, spent = [], 0
    for _ in range(runs):
        if before:
            before()
        started, used = time.perf_counter(), cpu()
        assert action(), "the request failed"
        seconds.append(time.perf_counter() - started)
        spent += cpu() - used
    report(name, statistics.median(seconds) * 1000)
    report("  of which CPU time", spent / runs * 1000)


if __name__ == "__main__":
    main()
