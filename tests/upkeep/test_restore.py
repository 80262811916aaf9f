import json
import os
import random
import shlex
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from urllib.parse import urlsplit

import pytest
import requests
from playwright.sync_api import expect

from kandev.core import pausing
from tests.review.folders import contents
from tests.support import captures
from tests.support.agents import has_ended
from tests.support.apps import is_listening
from tests.support.client import TOKEN, Session, Task, eventually, ok
from tests.support.commands import complaint, run, succeeds
from tests.support.pages import composer
from tests.support.servers import running


def titles(server):
    return [task["title"] for task in ok(server.request("GET", "/tasks"))["tasks"]]


def test_a_restore_can_be_undone_and_leaves_links_revocable(environment, home, workspace, github, tmp_path):
    with running(environment, workspace) as server:
        kept = server.new_task("Kept")
        kept.add(captures.screenshot(first := kept.upload()))
        succeeds(environment, "backup", tmp_path / "b.zip")
        ok(kept.request("DELETE", "/preview_feedback", {"expected_revision": 1}))
        later = server.new_task("Later")
        second = later.upload(b"notes", "notes.txt")
        share = ok(later.new_session().request("POST", "/shares"))

    undo = succeeds(environment, "restore", tmp_path / "b.zip").stderr.partition("To undo this: kandev ")[2]
    assert [path.name for path in home.glob("attachments/*")] == [first]
    with running(environment, workspace) as server:
        assert titles(server) == ["Kept"]
        snapshot = Task(server, kept.id).pending()
        assert (len(snapshot["items"]), snapshot["revision"]) == (1, 3)
        assert server.request("GET", f"/attachments/{first}/content").content == captures.png()
        ok(server.request("DELETE", f"/shares/{share['id']}"))
        assert github.gists == {}

    succeeds(environment, *shlex.split(undo))
    with running(environment, workspace) as server:
        assert (titles(server), ok(server.request("GET", "/shares"))["shares"]) == (["Later", "Kept"], [])
        assert server.request("GET", f"/attachments/{second}/content").content == b"notes"


def test_a_running_server_ends_its_agents_for_a_restore_and_goes_on_with_the_restored_data(
    kandev, task, environment, workspace, agent, tmp_path
):
    agent.plays(["First."], ["Second.", {"gate": "never"}], ["Third."])
    session = task.new_session("scripted")
    ok(session.send("One"))
    eventually(lambda: session.messages(content="First.") and session.state() == "IDLE")
    item = task.add(captures.screenshot(image := task.upload()))
    (workspace / "index.html").write_text("<h1>Shop</h1>")
    preview = ok(task.request("POST", "/previews", {"path": "index.html"}))["url"]
    succeeds(environment, "backup", tmp_path / "b.zip")
    ok(task.request("DELETE", "/preview_feedback", {"expected_revision": 1}))
    later = kandev.new_task("Later")
    ok(session.send("Two"))
    eventually(lambda: session.messages(content="Second."))
    working = agent.process()["pid"]

    with kandev.socket() as socket:
        for followed in (task, later):
            socket.ask("task.subscribe", task_id=followed.id)
        undo = succeeds(environment, "restore", tmp_path / "b.zip").stderr.partition("undo this: kandev ")[2]
        assert has_ended(working)
        assert is_listening(urlsplit(preview).port)
        assert [each["id"] for each in socket.notified("task.preview_feedback.changed")["items"]] == [
            item["id"]
        ]
        assert socket.notified("task.deleted") == {"task_id": later.id}
    assert kandev.request("GET", f"/attachments/{image}/content").content == captures.png()
    ok(session.send("Three"))
    eventually(lambda: session.messages(content="Third."))
    *said, notice, answer = [message["content"] for message in session.messages()]
    assert (said, answer) == (["One", "First.", "Three"], "Third.")
    assert "could not resume" in notice
    assert ">Shop</h1>" in requests.get(preview, headers={"Authorization": f"Bearer {TOKEN}"}).text

    succeeds(environment, *shlex.split(undo))
    assert (sorted(titles(kandev)), len(session.messages(content="Second."))) == (
        ["Fix the shop", "Later"],
        1,
    )


def test_a_task_that_comes_back_from_deletion_shows_nothing_of_its_lost_future(
    task, session, environment, tmp_path
):
    item = task.add(captures.element())
    succeeds(environment, "backup", tmp_path / "b.zip")
    ok(session.send("Lost"))
    task.add(captures.text())
    assert "Lost" in session.request("POST", "/shares?dry_run=true").text
    ok(task.request("DELETE"))
    succeeds(environment, "restore", tmp_path / "b.zip")
    ok(session.send("Anew", feedback=[item]))
    assert task.pending()["items"] == []
    assert "Lost" not in session.request("POST", "/shares?dry_run=true").text


def test_an_open_page_follows_a_restore(kandev, session, environment, visit, tmp_path):
    ok(session.send("Before the backup"))
    succeeds(environment, "backup", tmp_path / "b.zip")
    ok(session.send("After the backup"))
    page = visit(kandev, f"/tasks/{session.task.id}")
    composer(page).fill("Half a thought")
    expect(page.locator("#messages")).to_contain_text("After the backup")
    succeeds(environment, "restore", tmp_path / "b.zip")
    expect(page.locator("#messages")).not_to_contain_text("After the backup")
    expect(page.locator("#messages")).to_contain_text("Before the backup")
    expect(composer(page)).to_have_value("Half a thought")


def test_a_restore_from_another_home_is_refused_beside_a_server(kandev, task, environment, saved, tmp_path):
    elsewhere = environment | {"KANDEV_HOME": str(tmp_path / "other")}
    assert "cannot pause" in complaint(elsewhere, "restore", saved)
    assert titles(kandev) == ["Fix the shop"]


def test_a_restore_is_refused_beside_a_server_that_does_not_pause(
    kandev, task, environment, saved, monkeypatch
):
    monkeypatch.setattr(pausing, "is_asked_for", lambda: False)
    monkeypatch.setattr(pausing, "WAIT_SECONDS", 0.5)
    assert f":{kandev.url.rpartition(':')[2]}, and cannot pause" in complaint(environment, "restore", saved)
    assert titles(kandev) == ["Fix the shop"]


def test_what_was_about_to_run_does_not_run_after_a_restore(environment, workspace, agent, tmp_path):
    agent.plays(**{"session/new": [{"gate": "start"}]})
    with running(environment, workspace) as server:
        session = server.new_task().new_session("scripted")
        ok(session.send("Delete the old pages"))
        ok(session.task.request("POST", "/dev_server", {"command": "true"}))
        succeeds(environment, "backup", tmp_path / "b.zip")
        agent.open_gate("start")
        eventually(agent.prompts)
        session.reaches("IDLE")
    altered(tmp_path / "b.zip", sql="UPDATE dev_servers SET state = 'requested', command = 'touch ran'")

    succeeds(environment, "restore", tmp_path / "b.zip")
    with running(environment, workspace) as server:
        session = Session(Task(server, session.task.id), session.id)
        assert (session.state(), session.messages(role="user")[0]["delivery"]) == ("FAILED", "failed")
        assert ok(session.task.request("GET", "/dev_server"))["state"] == "stopped"
    assert (agent.prompts(), list(workspace.iterdir())) == (["Delete the old pages"], [])


@pytest.mark.parametrize(
    "end", ["raise PermissionError(13, 'Denied', 'x')", "os.kill(os.getpid(), 9)"], ids=["error", "kill"]
)
def test_a_restore_that_ends_before_its_commit_leaves_the_data(environment, workspace, saved, end):
    with running(environment, workspace) as server:
        attachment = server.new_task("Mine").upload()
    code = (
        "import os, sys, kandev.cli; from kandev.upkeep import restore\n"
        f"def cut_short(*arguments, add=restore._add_files): add(*arguments); print('cut', flush=True); {end}\n"
        "restore._add_files = cut_short; kandev.cli.main()"
    )
    result = subprocess.run(
        [sys.executable, "-c", code, "restore", saved], env=os.environ | environment, capture_output=True
    )
    assert (result.returncode != 0, result.stdout) == (True, b"cut\n")
    with running(environment, workspace) as server:
        assert titles(server) == ["Mine"]
        assert server.request("GET", f"/attachments/{attachment}/content").content == captures.png()


def _overwrite(file, offset):
    with file.open("r+b") as opened:
        opened.seek(offset)
        opened.write(b"\xff" * 4096)


def _execute(file, sql):
    with closing(sqlite3.connect(file)) as database:
        database.executescript(sql)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda file: _overwrite(file, 0),
        lambda file: _overwrite(file, 4096 * 20),
        lambda file: _execute(file, "UPDATE alembic_version SET version_num = '9999'"),
    ],
    ids=["header", "page", "newer"],
)
def test_a_database_that_cannot_be_read_is_set_aside(recorded, saved, workspace, tmp_path, spoil):
    home = tmp_path / "earlier/home"
    spoil(home / "kandev.sqlite3")
    spoilt, environment = (home / "kandev.sqlite3").read_bytes(), {"KANDEV_HOME": str(home)}
    assert f"{home}/backups/set-aside-" in succeeds(environment, "restore", saved).stderr
    assert [file.read_bytes() for file in home.glob("backups/set-aside-*/kandev.sqlite3")] == [spoilt]
    with running(environment, workspace) as server:
        assert len(titles(server)) == 3


def altered(file, sql="", add=None, drop=(), **manifest):
    with zipfile.ZipFile(file) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    (database := file.with_suffix(".sqlite3")).write_bytes(members["kandev.sqlite3"])
    _execute(database, sql)
    members |= {"kandev.sqlite3": database.read_bytes(), **(add or {})}
    described = json.loads(members.pop("kandev-backup.json")) | {"members": len(members), **manifest}
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in (members | {"kandev-backup.json": json.dumps(described)}).items():
            if not name.endswith(drop):
                archive.writestr(name, content)


def _claiming_a_petabyte(file):
    with zipfile.ZipFile(file, "a") as archive:
        archive.getinfo("kandev.sqlite3").file_size = 2**50
        archive.comment = b"rewritten"


ENDLESS = "CREATE VIEW receipts AS WITH RECURSIVE n(task_id) AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT * FROM n"
BAD_BACKUPS = {
    "absent": (lambda file: file.unlink(), "No such file"),
    "empty": (lambda file: file.write_bytes(b""), "not a whole backup"),
    "cut off": (lambda file: file.write_bytes(file.read_bytes()[:-300]), "not a whole backup"),
    "overwritten": (lambda file: _overwrite(file, 2000), "damaged"),
    "another zip": (lambda file: altered(file, drop=".json"), "not a whole backup"),
    "a file short": (lambda file: altered(file, drop=".txt"), "not a whole backup"),
    "another database": (
        lambda file: (file.unlink(), _execute(file, "CREATE TABLE a (b)")),
        "not a whole backup",
    ),
    "no database": (lambda file: altered(file, add={"kandev.sqlite3": b"text" * 99}), "damaged"),
    "newer format": (lambda file: altered(file, format=2), "newer Kandev"),
    "newer rows": (
        lambda file: altered(file, "UPDATE alembic_version SET version_num = '9999'"),
        "newer Kandev",
    ),
    "too large": (_claiming_a_petabyte, "Free some space"),
    "path upwards": (lambda file: altered(file, add={"attachments/../../out": "x"}), "damaged"),
    "config": (lambda file: altered(file, add={"config.toml": "x"}), "damaged"),
    "git settings": (lambda file: altered(file, add={"checkpoints/a/config": "x"}), "damaged"),
    "option as baseline": (
        lambda file: altered(file, add={"checkpoints/a/baseline": "--output=x"}),
        "damaged",
    ),
    "option in a row": (
        lambda file: altered(file, "UPDATE review_turns SET checkpoint_after = '-x'"),
        "damaged",
    ),
    "path in a row": (lambda file: altered(file, "UPDATE attachments SET name = '../../token'"), "damaged"),
    "orphans": (lambda file: altered(file, "DELETE FROM task_sessions"), "damaged"),
    "bad value": (lambda file: altered(file, "UPDATE messages SET data = '{'"), "damaged"),
    "endless view": (lambda file: altered(file, f"DROP TABLE receipts; {ENDLESS}"), "not a whole backup"),
}


@pytest.mark.parametrize("name", BAD_BACKUPS)
def test_a_bad_backup_is_refused_and_nothing_changes(saved, tmp_path, name):
    spoil, explanation = BAD_BACKUPS[name]
    spoil(saved)
    before = contents(tmp_path)
    assert explanation in complaint({"KANDEV_HOME": str(tmp_path / "earlier/home")}, "restore", saved)
    assert _data(contents(tmp_path)) == _data(before)


def _data(entries):
    return {name: entry for name, entry in entries.items() if not name.endswith(".lock")}


@pytest.mark.slow
def test_a_backup_with_one_wrong_byte_is_refused_or_whole(saved, tmp_path):
    whole, chance, restored = saved.read_bytes(), random.Random(8), []
    for number in range(150):
        spoilt = bytearray(whole)
        # Every other one is in the zip file's directory, which no checksum covers.
        spoilt[-chance.randrange(1, 3000 if number % 2 else len(whole))] ^= 1 << chance.randrange(8)
        saved.write_bytes(spoilt)
        result = run({"KANDEV_HOME": str(home := tmp_path / str(number))}, "restore", saved)
        assert result.stderr.count("\n") == 1
        if result.exit_code == 0:
            restored.append({path.relative_to(home) for path in home.glob("*/**/*")})
    assert 0 < len(restored) < 150
    assert all(files == restored[0] for files in restored)
