import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support import captures
from tests.support.client import ok


def taken(kandev, *arguments, **options):
    return json.loads(kandev.command("inbox", "--json", *arguments, **options).stdout)["messages"]


def test_a_hand_off_session_is_always_idle_and_direct(session):
    assert session.state() == "IDLE"
    assert {ok(session.send(str(number)))["delivery"] for number in range(12)} == {"direct"}
    assert session.state() == "IDLE"


def test_the_inbox_gives_each_sent_message_once_and_nothing_pending(kandev, task, session, workspace):
    sent = ok(session.send("Look", feedback=[task.add(captures.screenshot(task.upload()))]))
    task.add(captures.element(comment="Not sent yet"))
    (workspace / "src").mkdir()
    [message] = taken(kandev, cwd=workspace / "src")
    assert (message["id"], message["task_id"]) == (sent["id"], task.id)
    assert message["content"] == session.messages()[0]["content"]
    assert Path(message["attachments"][0]["path"]).read_bytes() == captures.png()
    assert (session.messages()[0]["delivery"], taken(kandev)) == ("delivered", [])


def test_outside_a_tasks_folder_the_task_must_be_named(kandev, task, session, tmp_path):
    ok(session.send("Look \x1b[2J", attachment_ids=[task.upload()]))
    refused = kandev.command("inbox", cwd=tmp_path)
    assert (refused.returncode, refused.stdout, refused.stderr.count("\n")) == (1, "", 1)
    assert "No task works in" in refused.stderr
    printed = kandev.command("inbox", "--task", task.id, cwd=tmp_path).stdout
    assert printed.startswith("Look \ufffd[2J\n\n### Attached Files")
    assert printed.endswith("/shot.png\n")


def test_wait_returns_with_the_next_message(kandev, session):
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(taken, kandev, "--wait")
        assert taken(kandev) == []
        assert not waiting.done()
        ok(session.send("Now"))
        assert [message["content"] for message in waiting.result()] == ["Now"]


def test_readers_at_once_do_not_share_a_message(kandev, session):
    ok(session.send("Once"))
    with ThreadPoolExecutor() as pool:
        assert sorted(pool.map(lambda _: len(taken(kandev)), range(3))) == [0, 0, 1]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that refuses writes")
def test_a_message_that_could_not_be_printed_is_not_taken(kandev, session):
    ok(session.send("Keep"))
    with Path("/dev/full").open("w") as full:
        assert kandev.command(
            "inbox", capture_output=False, stdout=full, stderr=subprocess.DEVNULL
        ).returncode
    assert len(taken(kandev)) == 1


def test_a_taken_message_can_be_handed_off_again(kandev, session):
    sent = ok(session.send("Again"))
    taken(kandev)
    ok(session.request("POST", f"/messages/{sent['id']}/resend"))
    assert [message["content"] for message in taken(kandev)] == ["Again"]


def test_messages_taken_together_each_begin_a_turn_at_the_same_checkpoint(kandev, task, session, workspace):
    (workspace / "index.html").write_text("Before")
    sent = [ok(session.send(text))["id"] for text in ("One", "Two")]
    assert [message["id"] for message in taken(kandev)] == sent
    (workspace / "index.html").write_text("After")
    ok(session.request("POST", "/review"))
    turns = ok(task.request("GET", "/turns"))["turns"]
    assert [(turn["id"], turn["changed_files"]) for turn in turns] == [(each, 1) for each in reversed(sent)]
