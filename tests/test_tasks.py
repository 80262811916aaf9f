import pytest

from tests.support import captures
from tests.support.client import ok, refusal

pytestmark = pytest.mark.both_databases


def test_a_task_works_in_the_users_own_folder(kandev, workspace):
    created = ok(kandev.request("POST", "/tasks", {"title": " Fix\nit ", "path": str(workspace)}), 201)
    assert (created["title"], created["workspace_path"]) == ("Fix it", str(workspace))
    assert ok(kandev.request("GET", f"/tasks/{created['id']}")) == created
    assert ok(kandev.request("GET", "/tasks")) == {"tasks": [created]}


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
    assert ok(kandev.request("POST", "/tasks", {"path": "/", "title": r"a\u0000b"}))["title"] == r"a\u0000b"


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
