import logging

import pytest
import sqlalchemy as sa

from kandev.core.database import db, transaction
from kandev.feedback.models import Feedback
from tests.support import captures
from tests.support.client import ok, refusal

PATH = "/preview_feedback"


def test_a_collection_starts_empty_at_revision_zero(task):
    assert task.pending() == {"task_id": task.id, "revision": 0, "items": []}


def test_each_kind_comes_back_as_captured_in_the_order_of_creation(task):
    items = [captures.text(id="z"), captures.element(id="m"), captures.screenshot(task.upload(), id="a")]
    for item in items:
        task.add(item)
    snapshot = task.pending()
    assert snapshot["revision"] == 3
    for item, stored in zip(items, snapshot["items"], strict=True):
        assert {name: stored[name] for name in item} == item
        assert stored["version"] == 1


def test_every_mutation_takes_the_next_revision(task):
    first, second = task.add(captures.element()), task.add(captures.element())
    edited = ok(task.request("PATCH", f"{PATH}/{first['id']}", {"expected_version": 1, "comment": "Better"}))
    assert edited["revision"] == 3
    assert [(item["comment"], item["version"]) for item in edited["items"]] == [
        ("Better", 2),
        ("Fix this", 1),
    ]
    assert ok(task.request("DELETE", f"{PATH}/{second['id']}", {"expected_version": 1}))["revision"] == 4
    assert ok(task.request("DELETE", PATH, {"expected_revision": 4})) == {
        "task_id": task.id,
        "revision": 5,
        "items": [],
    }


@pytest.mark.parametrize(("method", "body"), [("PATCH", {"comment": "Late"}), ("DELETE", {})])
def test_a_stale_version_is_refused_with_the_current_snapshot(task, method, body):
    path = f"{PATH}/{task.add(captures.element())['id']}"
    current = ok(task.request("PATCH", path, {"expected_version": 1, "comment": "First"}))
    response = task.request(method, path, {"expected_version": 1, **body})
    assert refusal(response) == (409, "preview_feedback_changed")
    assert response.json()["details"]["snapshot"] == current == task.pending()


def test_only_the_comment_can_change(task):
    path = f"{PATH}/{task.add(captures.text())['id']}"
    response = task.request("PATCH", path, {"expected_version": 1, "comment": "x", "selected_text": "Other"})
    assert refusal(response) == (400, "validation_error")


def test_clear_cannot_erase_what_was_added_since_it_was_shown(task):
    task.add(captures.element())
    task.add(captures.element())
    assert refusal(task.request("DELETE", PATH, {"expected_revision": 1})) == (
        409,
        "preview_feedback_changed",
    )
    assert len(task.pending()["items"]) == 2


def test_repeating_a_create_changes_nothing(task):
    item = captures.screenshot(task.upload())
    first = ok(task.request("POST", PATH, item))
    assert ok(task.request("POST", PATH, dict(reversed(item.items())))) == first


def test_reusing_an_id_for_something_else_is_a_conflict(kandev, task):
    item = captures.element()
    task.add(item)
    assert refusal(task.request("POST", PATH, item | {"comment": "Other"})) == (409, "conflict")
    assert refusal(kandev.new_task().request("POST", PATH, item)) == (409, "conflict")


def test_a_late_repeat_does_not_bring_back_what_was_sent(task, session):
    item = captures.element()
    ok(session.send(feedback=[task.add(item)]))
    assert ok(task.request("POST", PATH, item))["items"] == []


def test_another_task_cannot_touch_an_item(kandev, task):
    item, other = task.add(captures.element()), kandev.new_task()
    assert refusal(other.request("DELETE", f"{PATH}/{item['id']}", {"expected_version": 1})) == (
        404,
        "not_found",
    )
    assert other.pending()["items"] == []


@pytest.mark.parametrize(
    ("item", "cause"),
    [
        (captures.element(kind="video"), "kind"),
        (captures.element(comment=" \n"), "comment"),
        (captures.element(element_snapshot=None), "element_snapshot"),
        (captures.element(selected_text="x"), "selected_text"),
        (captures.element(screenshot_attachment_id="x"), "screenshot_attachment_id"),
        (captures.element(capture_rect={"x": 1}), "capture_rect"),
        (captures.element(owner="me"), "owner"),
        (captures.element(source_kind="html_file"), "source_path"),
        (captures.element(source_kind="html_file", source_path="../up.html"), "inside"),
        (captures.text(selected_text=""), "selected text"),
        (captures.text(text_anchor=None), "text_anchor"),
        (captures.screenshot(None), "screenshot_attachment_id"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_invalid_item_is_refused_with_its_cause(task, item, cause):
    response = task.request("POST", PATH, item)
    assert refusal(response) == (400, "validation_error")
    assert cause in response.json()["error"]
    assert task.pending()["revision"] == 0


@pytest.mark.parametrize(
    "change",
    [
        {"kind": "video"},
        {"kind": "text"},
        {"kind": "screenshot"},
        {"element_snapshot": None},
        {"selected_text": "x"},
        {"source_kind": "html_file"},
    ],
    ids=str,
)
def test_the_database_checks_the_fields_of_each_kind(app, task, change):
    task.add(captures.element())
    with app.app_context(), pytest.raises(sa.exc.IntegrityError), transaction():
        db.session.execute(sa.update(Feedback).values(change))


def test_the_database_lets_an_image_back_one_item_only(app, task):
    image = task.upload()
    task.add(captures.screenshot(image))
    task.add(captures.screenshot(task.upload()))
    with app.app_context(), pytest.raises(sa.exc.IntegrityError), transaction():
        db.session.execute(sa.update(Feedback).values(screenshot_attachment_id=image))


def test_a_source_file_is_stored_relative_to_the_workspace_or_not_at_all(task, workspace):
    def stored(file):
        element = captures.HEADING | {"source": {"file": file, "line": 3}}
        return task.add(captures.element(element_snapshot=element))["element_snapshot"].get("source")

    assert stored(f"{workspace}/src/App.jsx") == stored("src/App.jsx") == {"file": "src/App.jsx", "line": 3}
    assert stored(f"{workspace}-other/App.jsx") is None


def test_logs_name_ids_and_outcomes_but_no_content(task, session, caplog):
    caplog.set_level(logging.INFO, "kandev")
    item = task.add(captures.text(comment="private comment", selected_text="private text"))
    task.request("DELETE", f"{PATH}/{item['id']}", {"expected_version": 9})
    ok(session.send("private words", feedback=[item]))
    about = f"task_id={task.id} item_id={item['id']}"
    assert [record.message for record in caplog.records if record.name == "kandev.events"] == [
        f"event=preview_feedback.create outcome=ok {about} kind=text source_kind=browser",
        f"event=preview_feedback.delete {about} outcome=refused code=preview_feedback_changed",
        f"event=message.send outcome=ok task_id={task.id} session_id={session.id} "
        f"feedback_ids={item['id']} delivery=direct",
    ]
    assert "private" not in caplog.text
