import pytest
from websockets.exceptions import ConnectionClosed

from tests.support import captures
from tests.support.client import ok

CHANGED = "task.preview_feedback.changed"


@pytest.fixture
def socket(kandev):
    with kandev.socket() as socket:
        yield socket


@pytest.fixture
def watcher(kandev, task):
    with kandev.socket() as socket:
        assert socket.ask("task.subscribe", task_id=task.id)["type"] == "response"
        yield socket


@pytest.mark.parametrize(
    ("topic", "make"), [("preview_feedback", captures.element), ("plan_comments", captures.plan_comment)]
)
def test_each_action_answers_with_the_snapshot_that_others_are_pushed(task, socket, watcher, topic, make):
    first, second = make(), make()
    steps = [
        ("create", first, ["1"]),
        ("create", second, ["1", "1"]),
        ("update", {"id": first["id"], "expected_version": 1, "comment": "New"}, ["2", "1"]),
        ("delete", {"id": second["id"], "expected_version": 1}, ["2"]),
        ("clear", {"expected_revision": 4}, []),
    ]
    for revision, (verb, payload, versions) in enumerate(steps, 1):
        frame = socket.ask(f"task.{topic}.{verb}", task_id=task.id, **payload)
        snapshot = frame["payload"]
        assert (frame["type"], frame["action"], snapshot["revision"]) == (
            "response",
            f"task.{topic}.{verb}",
            revision,
        )
        assert [str(item["version"]) for item in snapshot["items"]] == versions
        assert watcher.notified(f"task.{topic}.changed") == snapshot
        assert socket.ask(f"task.{topic}.list", task_id=task.id)["payload"] == snapshot
    assert socket.notifications == []


def test_a_refusal_is_an_error_frame_with_the_apis_code(task, socket):
    task.add(captures.element())
    frame = socket.ask("task.preview_feedback.clear", task_id=task.id, expected_revision=0)
    assert (frame["type"], frame["payload"]["code"]) == ("error", "preview_feedback_changed")
    assert frame["payload"]["message"]
    assert frame["payload"]["details"]["snapshot"] == task.pending()


@pytest.mark.parametrize(
    ("action", "payload", "code"),
    [
        ("task.subscribe", {"task_id": "none"}, "not_found"),
        ("task.preview_feedback.list", {"task_id": "none"}, "not_found"),
        ("task.preview_feedback.list", {}, "validation_error"),
        ("task.preview_feedback.create", captures.element(task_id="t", comment="\0"), "validation_error"),
        ("task.preview_feedback.create", captures.element(task_id="t", comment="\ud800"), "validation_error"),
        ("no.such.action", {}, "validation_error"),
    ],
    ids=["subscribe", "list", "no task", "NUL", "surrogate", "unknown"],
)
def test_a_bad_request_is_answered_under_its_id(socket, action, payload, code):
    assert socket.ask(action, **payload)["payload"]["code"] == code


@pytest.mark.parametrize(
    "frame", ["", "not json", "[]", '{"action": 5}', b"\xff", "[" * 100_000], ids=lambda f: repr(f[:9])
)
def test_a_frame_that_is_no_request_leaves_the_socket_usable(task, socket, frame):
    socket.connection.send(frame)
    assert socket.receive()["payload"]["code"] == "validation_error"
    assert socket.ask("task.preview_feedback.list", task_id=task.id)["type"] == "response"


def test_an_oversized_frame_closes_the_socket(serve):
    with serve().socket() as socket:
        socket.connection.send("x" * (7 * 2**20 + 1))
        with pytest.raises(ConnectionClosed, match="1009"):
            socket.receive()


def test_a_subscriber_hears_only_of_its_own_task(kandev, task, watcher):
    kandev.new_task().add(captures.element())
    task.add(captures.element())
    assert watcher.receive()["payload"]["task_id"] == task.id


def test_send_pushes_the_emptied_collection_and_the_message(task, session, watcher):
    ok(session.send("Go", feedback=[task.add(captures.element())]))
    assert watcher.notified("task.messages.changed")["messages"][0]["content"].startswith("Go")
    assert watcher.notified(CHANGED, lambda snapshot: snapshot["revision"] == 2)["items"] == []


def test_a_change_by_a_command_is_pushed(kandev, session, watcher):
    ok(session.send("Go"))
    watcher.notified("task.messages.changed")
    kandev.command("inbox")
    assert watcher.notified("task.messages.changed")["messages"][0]["delivery"] == "delivered"


def test_deleting_the_task_is_pushed(task, watcher):
    ok(task.request("DELETE"))
    assert watcher.notified("task.deleted") == {"task_id": task.id}
