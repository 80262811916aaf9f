"""Records this version's data folder, and what its API says about it, for later versions to open.

    unshare --map-root-user --mount sh -c 'mount -t tmpfs none /srv && .venv/bin/pytest tests/core/released/record.py'

The private /srv keeps this machine's paths out of the rows.
"""

import json
import shutil
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest
import requests

from kandev import __version__
from tests.core.released.folder import RECORDED_IN, TRANSCRIPT, answer
from tests.review.folders import HandOff, items
from tests.support import captures
from tests.support.client import TOKEN, eventually, ok
from tests.support.github import GITHUB_TOKEN

EDIT = {
    "sessionUpdate": "tool_call",
    "toolCallId": "edit",
    "title": "Edit index.html",
    "kind": "edit",
    "status": "completed",
    "content": [{"type": "diff", "path": "web/index.html", "oldText": "Shop", "newText": "Store"}],
}


@pytest.fixture
def tmp_path():
    RECORDED_IN.mkdir()
    return RECORDED_IN


def test_record(serve, environment, home, repository, agent, github):
    del environment["KANDEV_TOKEN"]
    (home / "token").write_text(TOKEN)
    (home / "github-token").write_text(GITHUB_TOKEN)
    server = serve()
    [cookie] = requests.get(f"{server.url}/?token={TOKEN}", allow_redirects=False).cookies.values()
    task = server.new_task("Fix the café’s shop 🌿")
    _review(task, repository)
    _converse(task, agent)
    _leave_pending(task)
    _add_other_tasks(server, repository)
    answers = {path: answer(server, path) for path in _paths(server)}
    server.process.terminate()
    server.process.wait()

    (home / "config.toml").write_text(
        '[agents.scripted]\nname = "My agent"\ncommand = ["my-agent", "--acp"]\n'
    )
    _pack(home, repository)
    recorded = json.dumps({"cookie": cookie, "answers": answers}, ensure_ascii=False, separators=",:")
    Path(__file__).with_name(f"{__version__}.json").write_text(recorded + "\n")


def _review(task, folder):
    session = task.new_session()
    with HandOff(session, [task.add(captures.screenshot(task.upload())), task.add(captures.text())]):
        (folder / "web/index.html").write_text("<h1>Store</h1>")
    region, text = sorted(items(task), key=lambda item: item["capture"]["kind"])
    sighting = {"sighting": json.dumps({"round": region["round"], "viewport_width": 1280})}
    picture = {"image": captures.png(colour="green")}
    ok(task.request("POST", f"/review/{region['id']}/sighting", data=sighting, files=picture))
    ok(task.request("POST", f"/review/{text['id']}/accept"))
    ok(session.send("Waiting in the inbox", client_message_id="sent-once"))


def _converse(task, agent):
    agent.plays(["Looking.", EDIT, "Renamed **the heading**."], [{"gate": "never"}])
    session = task.new_session("scripted")
    ok(session.send("Rename it", attachment_ids=[task.upload(b"line 1\r\n\xff\x00", "naïve notes.txt")]))
    ok(session.reaches("IDLE").request("POST", "/shares"), 201)
    ok(session.send("Take your time"))
    eventually(lambda: len(agent.prompts()) == 2)
    ok(session.send("Queued", attachment_ids=[task.upload()]))
    ok(session.request("POST", "/stop"))
    session.reaches("CANCELLED")


def _leave_pending(task):
    ok(task.request("PUT", "/plan", {"content": "# Plan\n\nStep one", "expected_version": 0}))
    task.add(captures.plan_comment(), "plan_comments")
    task.add(captures.text(comment="Schreibfehler: „Welcom“"))
    task.add(captures.element(page_route="/cart"))
    task.add(captures.screenshot(task.upload(captures.png(colour="navy"))))
    ok(task.request("POST", "/previews", {"path": "web/index.html"}))
    ok(task.request("POST", "/dev_server", {"command": "echo Nothing to serve"}))
    eventually(lambda: ok(task.request("GET", "/dev_server"))["state"] == "exited")


def _add_other_tasks(server, repository):
    branched = ok(
        server.request("POST", "/tasks", {"title": "Branch", "path": str(repository), "worktree": True})
    )
    ok(server.request("GET", f"/tasks/{branched['id']}/changes"))
    ok(server.request("PATCH", f"/tasks/{branched['id']}", {"archived": True}))
    lines = "".join(json.dumps(record) + "\n" for record in TRANSCRIPT)
    ok(server.request("POST", "/imports", files={"file": ("cart.jsonl", lines)}))


def _paths(server):
    def listed(path, key):
        return ok(server.request("GET", path))[key]

    yield from ("/tasks", "/shares")
    for task in (f"/tasks/{task['id']}" for task in listed("/tasks", "tasks")):
        parts = ("", "/plan", "/plan_comments", "/preview_feedback", "/sessions", "/turns", "/review")
        yield from (task + part for part in parts)
        files = [item["screenshot_attachment_id"] for item in listed(f"{task}/preview_feedback", "items")]
        if turns := listed(f"{task}/turns", "turns"):
            yield from (f"{task}/previews", f"{task}/dev_server", f"{task}/changes")
            yield from (f"{task}/changes?turn={turn['id']}" for turn in turns)
            pictured = [item for item in listed(f"{task}/review", "items") if item["outcome"]]
            yield from (f"{task}/review/{item['id']}/image" for item in pictured)
        for session in (f"{task}/sessions/{each['id']}" for each in listed(f"{task}/sessions", "sessions")):
            yield from (session + part for part in ("/messages", "/queue", "/shares"))
            messages = listed(f"{session}/messages", "messages") + listed(f"{session}/queue", "entries")
            files += [file["id"] for message in messages for file in message["attachments"]]
        yield from (f"/attachments/{file}/content" for file in files if file)


def _pack(home, repository):
    with closing(sqlite3.connect(home / "kandev.sqlite3")) as database:
        tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        assert [name for [name] in tables if not database.execute(f"SELECT 1 FROM {name}").fetchall()] == []
    for made_again in (home / "cache", home / "share-previews", repository / ".git/hooks"):
        shutil.rmtree(made_again, ignore_errors=True)
    with tarfile.open(Path(__file__).with_name(f"{__version__}.tar.xz"), "w:xz") as archive:
        for folder in (home, repository):
            archive.add(folder, folder.name)
