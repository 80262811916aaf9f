"""Text on its way to git and to a terminal."""

import json
from pathlib import Path
from urllib.parse import quote

from tests.guards.texts import HOSTILE, TERMINAL_CONTROLS
from tests.guards.world import feedback
from tests.review.folders import HandOff, changes, git, repository, write
from tests.support.client import Task, ok


def test_no_name_that_begins_with_a_dash_becomes_an_option_of_gits(kandev, workspace):
    folder = repository(workspace / "--version", {"--help/-n": "0"}) / "--help"
    for name, value in {"user.name": "Test", "user.email": "test@localhost"}.items():
        git(folder, "config", name, value)
    created = ok(
        kandev.request("POST", "/tasks", {"path": str(folder), "title": "--detach -B x", "worktree": True})
    )
    task = Task(kandev, created["id"])
    with HandOff(task.new_session()):
        write(Path(created["workspace_path"]), {"-n": "1", "--output=stolen": "1"})
    assert changes(task) == {"-n": "modified", "--output=stolen": "added"}
    ok(task.request("POST", "/commits", {"message": "--amend"}))
    assert git(folder, "log", "--format=%s", created["branch"], "--").split() == [b"--amend", b"Begin"]
    assert created["branch"].startswith("kandev/detach-b-x-")
    ok(task.request("DELETE"))
    assert git(folder, "status", "--porcelain") == b""


def test_no_command_lets_text_drive_the_terminal(kandev, task, session):
    task.add(feedback(HOSTILE))
    printed = []
    for command in (["feedback", "list", task.id], ["inbox"]):
        for options in ([], ["--json"]):
            ok(session.send(HOSTILE, [task.add(feedback(HOSTILE))]))
            printed.append(kandev.command(*command, *options, check=True).stdout)
    printed.append(kandev.command("share", "export", "--out", "out", "--", HOSTILE).stderr)
    for text in printed:
        assert "7777777" in text or "data-injected" in text
        assert TERMINAL_CONTROLS.findall(text) == []
    assert json.loads(printed[1])["items"][0]["comment"] == HOSTILE


def test_the_servers_log_is_one_plain_line_for_each_event(kandev, caplog):
    kandev.request("POST", f"/tasks/{quote(HOSTILE.replace('/', chr(10)))}/turns/a/revert")
    kandev.request("DELETE", f"/shares/{quote(HOSTILE.replace('/', chr(10)))}")
    lines = [record.getMessage() for record in caplog.records if record.name.startswith("kandev")]
    assert "7777777" in lines[-1]
    assert all(line.isprintable() for line in lines)
