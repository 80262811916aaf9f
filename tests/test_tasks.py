import psutil
import pytest

from tests.support import captures
from tests.support.client import eventually, ok, refusal


def test_a_task_works_in_the_users_own_folder(kandev, workspace):
    created = ok(kandev.request("POST", "/tasks", {"title": " Fix\nit ", "path": str(workspace)}), 201)
    assert (created["title"], created["workspace_path"]) == ("Fix it", str(workspace))
    assert ok(kandev.request("GET", f"/tasks/{created['id']}")) == created
    assert ok(kandev.request("GET", "/tasks")) == {"tasks": [created | {"state": None, "pending": 0}]}


@pytest.mark.parametrize("typed", [" {} \r\n", '"{}"', "'{}'", "{}/", "{}/../shop", "~/shop"])
def test_a_folder_may_be_typed_as_people_paste_it(kandev, workspace, typed, monkeypatch):
    monkeypatch.setenv("HOME", str(workspace.parent))
    created = ok(kandev.request("POST", "/tasks", {"path": typed.format(workspace)}))
    assert (created["title"], created["workspace_path"]) == ("shop", str(workspace))


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"path": "/no/such/folder"}, "/no/such/folder"),
        ({"path": "."}, "full path"),
        ({"path": ""}, "full path"),
        ({"path": "/" + "x" * 5000}, "not a folder"),
        ({"title": "No path"}, "path"),
        ({"path": "/", "titel": "Typo"}, "titel"),
        ({"path": "/", "title": 5}, "title"),
        ({"path": "/", "title": "a\0b"}, "NUL"),
        ({"path": "/", "title": "\ud800"}, "not valid"),
    ],
)
def test_a_bad_task_is_refused_with_its_cause(kandev, body, cause):
    response = kandev.request("POST", "/tasks", body)
    assert refusal(response) == (400, "validation_error")
    assert cause in response.json()["error"]


def test_text_that_only_spells_an_escape_is_kept(kandev):
    assert ok(kandev.new_task(r"a\u0000b").request("GET"))["title"] == r"a\u0000b"


def test_deleting_a_task_removes_all_it_owns_and_none_of_the_users_files(task, session, home, workspace):
    (workspace / "index.html").write_text("mine")
    task.add(captures.screenshot(task.upload()))
    task.add(captures.plan_comment(), "plan_comments")
    ok(session.send("Look", attachment_ids=[task.upload()]))
    task.upload()
    ok(task.request("DELETE"), 204)
    for response in (task.request("GET"), session.request("GET"), task.request("GET", "/preview_feedback")):
        assert refusal(response) == (404, "not_found")
    assert list((home / "attachments").iterdir()) == []
    assert (workspace / "index.html").read_text() == "mine"


def test_deleting_a_session_removes_its_files_and_keeps_the_pending_feedback(task, session, home):
    image = task.upload()
    item = task.add(captures.screenshot(image, source_session_id=session.id))
    ok(session.send("Look", attachment_ids=[task.upload()]))
    ok(session.request("DELETE"), 204)
    assert task.pending()["items"] == [item]
    assert [folder.name for folder in (home / "attachments").iterdir()] == [image]


def test_a_session_is_not_reachable_through_another_task(kandev, session):
    assert refusal(kandev.new_task().request("GET", f"/sessions/{session.id}")) == (404, "not_found")


def test_a_task_is_renamed_and_moved_and_a_send_puts_it_in_progress(task, session):
    assert ok(task.request("GET"))["step"] == "backlog"
    edited = ok(task.request("PATCH", "", {"title": " New  name ", "step": "done"}))
    assert (edited["title"], edited["step"]) == ("New name", "done")
    for bad in ({"title": " "}, {"step": "later"}):
        assert refusal(task.request("PATCH", "", bad)) == (400, "validation_error")
    ok(session.send("One more thing"))
    assert ok(task.request("GET")) == edited | {"step": "in_progress"}


def test_the_list_has_states_and_pending_counts_and_is_searched_by_every_word(kandev, task, agent):
    agent.plays([{"ask": {"toolCallId": "1"}}])
    waiting = task.new_session("scripted")
    ok(waiting.send("Go"))
    waiting.reaches("WAITING_FOR_INPUT")
    task.new_session()
    task.add(captures.element())
    task.add(captures.plan_comment(), "plan_comments")
    kandev.new_task("Straße 100%")

    def found(words):
        listed = ok(kandev.request("GET", "/tasks", params={"search": words}))["tasks"]
        return [(each["title"], each["state"], each["pending"]) for each in listed]

    assert found("") == [("Straße 100%", None, 0), ("Fix the shop", "WAITING_FOR_INPUT", 2)]
    assert found("% STRASSE") == found("")[:1]
    assert found("fix nothing") == []


def test_an_archived_task_is_read_only_until_it_is_restored(kandev, task, session):
    item, sent = task.add(captures.element()), ok(session.send("Hello"))
    assert ok(task.request("PATCH", "", {"archived": True}))["archived_at"]
    for response in (
        session.send("More"),
        session.request("DELETE"),
        task.request("PATCH", "", {"title": "Other"}),
        task.request("POST", "/sessions", {"agent": "handoff"}),
        task.request("POST", "/preview_feedback", captures.element()),
        task.request("DELETE", "/preview_feedback", {"expected_revision": 1}),
        task.request("PUT", "/plan", {"content": "x", "expected_version": 0}),
    ):
        assert refusal(response) == (409, "conflict")
        assert "archived" in response.json()["error"]
    assert "archived" in kandev.command("inbox", "--task", task.id).stderr
    assert (task.pending()["items"], session.messages()[0]["id"]) == ([item], sent["id"])
    ok(task.request("PATCH", "", {"archived": False}))
    ok(session.send("More"), 201)


def test_an_archived_tasks_shares_can_be_revoked_and_it_can_be_deleted(kandev, task, session, github):
    ok(session.send("Hello"))
    share = ok(session.request("POST", "/shares"))
    ok(task.request("PATCH", "", {"archived": True}))
    ok(kandev.request("DELETE", f"/shares/{share['id']}"), 204)
    assert github.gists == {}
    ok(task.request("DELETE"), 204)


def test_archiving_waits_for_a_working_agent_and_ends_an_idle_one(task, agent, caplog):
    agent.plays([{"gate": "gate"}])
    session = task.new_session("scripted")
    ok(session.send("Go"))
    assert refusal(task.request("PATCH", "", {"archived": True})) == (409, "conflict")
    agent.open_gate()
    session.reaches("IDLE")
    ok(task.request("PATCH", "", {"archived": True}))
    eventually(lambda: not psutil.pid_exists(agent.process()["pid"]))
    ok(task.request("PATCH", "", {"archived": False}))
    ok(session.send("Again"))
    assert session.reaches("IDLE").messages(type="error") == []
    assert [
        record.message for record in caplog.records if "failed" in record.message or record.exc_info
    ] == []
