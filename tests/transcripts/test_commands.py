import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing

from kandev.redaction import redactor
from kandev.shares import publishing
from tests.shares.conversations import texts, token
from tests.support.client import ok
from tests.transcripts.samples import CLAUDE, CODEX, FOLDER, GEMINI, OPENCODE, chat, claude, result, use

EXPORT = """
import sys
from kandev.cli import main
main(["share", "export", *sys.argv[1:]], standalone_mode=False)
assert not {"sqlalchemy", "flask", "babel", "kandev.server"} & set(sys.modules)
"""


def test_exporting_a_file_redacts_it_without_a_home_or_a_database(saved, tmp_path):
    key = token("ghp_")
    file = saved(
        [
            *chat(f"Use {key} in {FOLDER}/a.css, /Users/ada/notes and /tmp/-Users-ada-shop/x"),
            claude("assistant", use("1", "Read", file_path=f"{FOLDER}/.env"), "a", "m0"),
            claude("user", result("1", "COLOUR=teal-ish"), "b", "a"),
        ]
    )
    environment = os.environ | {"KANDEV_HOME": str(tmp_path / "unused")}
    subprocess.run(
        [sys.executable, "-c", EXPORT, file, "--out", tmp_path / "out"], env=environment, check=True
    )
    written = "".join(path.read_text() for path in (tmp_path / "out").iterdir())
    assert "Use [redacted] in a.css, ~/notes" in written
    assert [private for private in (key, "Users", "teal-ish") if private in written] == []
    assert not (tmp_path / "unused").exists()


def test_a_secret_is_followed_through_a_conversation_that_is_redacted_in_parts(
    run, saved, tmp_path, monkeypatch
):
    monkeypatch.setattr(redactor, "BATCH_CHARS", 10)
    run(
        "share", "export", saved(chat("Try Zq8vLm2Xw7Rt", "password=Zq8vLm2Xw7Rt")), "--out", tmp_path / "out"
    )
    assert texts(json.loads((tmp_path / "out/snapshot.json").read_text())) == [
        "Try [redacted]",
        "password=[redacted]",
    ]


def test_a_published_file_can_be_revoked(run, saved, github):
    link = run("share", "publish", saved(chat("One", "Two")), "--yes").stdout.strip()
    [share] = json.loads(run("share", "list", "--json").stdout)["shares"]
    assert (share["url"], texts(github.snapshot())) == (link, ["One", "Two"])
    run("share", "revoke", share["id"])
    assert github.gists == {}


def test_declining_to_publish_a_file_imports_nothing(run, saved, github, kandev):
    assert "Nothing was published" in run("share", "publish", saved(chat("One")), input="n\n").stderr
    assert (github.gists, ok(kandev.request("GET", "/tasks"))["tasks"]) == ({}, [])


def test_a_file_is_published_under_the_name_that_its_import_was_given(run, saved, github, kandev):
    file = saved(chat("Says too much"))
    task_id = json.loads(run("import", file, "--json").stdout)["task_id"]
    ok(kandev.request("PATCH", f"/tasks/{task_id}", {"title": "Discreet"}))
    run("share", "publish", file, "--yes")
    assert github.snapshot()["task"]["title"] == "Discreet"


def test_a_conversation_past_the_cap_is_published_as_a_range_that_says_so(run, saved, github, monkeypatch):
    monkeypatch.setitem(publishing.MAX_BYTES, "snapshot.json", 2000)
    file = saved(chat("One", "word " * 500, "Three", "Four", "Five"))
    assert "--first" in run("share", "publish", file, "--yes").stderr
    assert "from 1 to 5" in run("share", "publish", file, "--yes", "--first", 9).stderr
    run("share", "publish", file, "--yes", "--first", 3, "--last", 4)
    assert texts(github.snapshot()) == ["Three", "Four"]
    assert github.snapshot()["task"]["title"] == "One (messages 3–4 of 5)"


def test_import_reports_what_it_skipped_and_why_it_failed(run, saved, tmp_path):
    imported = run("import", saved([*CLAUDE, {"type": "novelty"}]), "--json")
    assert json.loads(imported.stdout).items() >= {"messages": 3, "skipped": 1}.items()
    assert "cut off: 1" in imported.stderr
    for file, cause in [(tmp_path / "gone.jsonl", "No such file"), (tmp_path, "Is a directory")]:
        assert cause in run("import", file).stderr


def test_the_picker_lists_each_agents_conversations_newest_first(run, saved, tmp_path, agents_folders):
    assert "No agent has left" in run("import").stderr
    files = [
        saved(chat("Blue \x1b[2J"), "agents/projects/shop/a.jsonl"),
        saved(CLAUDE[:1], "agents/projects/shop/empty.jsonl"),
        saved(CODEX, "agents/sessions/2026/01/05/rollout-a.jsonl"),
        saved(GEMINI, "agents/.gemini/tmp/shop/chats/session-a.jsonl"),
    ]
    for age, file in enumerate(files):
        os.utime(file, (9000 - age, 9000 - age))
    write_opencode_database(tmp_path / "agents/opencode")
    listed = json.loads(run("import", "--list", "--json").stdout)["conversations"]
    assert [each["agent"] for each in listed] == ["claude", "codex", "gemini", "opencode"]
    picked = run("import", "--json", input="4\n")
    assert json.loads(picked.stdout.splitlines()[-1])["messages"] == 3
    assert "Blue \ufffd[2J" in picked.stderr


def write_opencode_database(folder):
    folder.mkdir()
    with closing(sqlite3.connect(folder / "opencode.db")) as database, database:
        database.executescript("""
            CREATE TABLE session (id, parent_id, title, directory, revert, time_updated);
            CREATE TABLE message (id, session_id, time_created, data);
            CREATE TABLE part (id, message_id, data);
            INSERT INTO session VALUES ('s1', NULL, 'Blue', '/shop', '{"messageID": "d"}', 1000);
        """)
        for message in OPENCODE[0]["messages"]:
            info = message["info"]
            database.execute("INSERT INTO message VALUES (?, 's1', 0, ?)", (info["id"], json.dumps(info)))
            parts = [(place, info["id"], json.dumps(part)) for place, part in enumerate(message["parts"])]
            database.executemany("INSERT INTO part VALUES (?, ?, ?)", parts)
