import shutil
from datetime import timedelta

import pytest
import sqlalchemy as sa

from kandev.attachments.models import Attachment
from kandev.core.database import db, now, transaction
from tests.support import captures
from tests.support.client import ok, refusal


def content(kandev, attachment_id):
    return kandev.request("GET", f"/attachments/{attachment_id}/content")


def stored(home):
    return {folder.name for folder in (home / "attachments").iterdir()}


def test_an_image_is_served_as_what_it_is_whatever_its_name(kandev, task):
    response = content(kandev, task.upload(captures.png(), "page.html"))
    assert (response.content, response.headers["Content-Type"]) == (captures.png(), "image/png")


@pytest.mark.parametrize("name", ["page.html", "logo.svg", "fake.png"])
def test_anything_else_is_only_ever_downloaded(kandev, task, name):
    response = content(kandev, task.upload(b"<svg onload='alert(1)'/>", name))
    assert response.headers["Content-Type"] == "application/octet-stream"
    assert response.headers["Content-Disposition"] == f"attachment; filename={name}"


@pytest.mark.parametrize(
    ("name", "kept"),
    [
        ("../../up.txt", "up.txt"),
        ("..", "file"),
        ("-rf $(x).txt", "rf_x_.txt"),
        ("图" * 200 + ".md", "图" * 65 + ".md"),
    ],
    ids=["parent", "dots", "shell", "long"],
)
def test_a_file_name_stays_a_harmless_name(task, home, name, kept):
    assert (home / "attachments" / task.upload(b"x", name) / kept).read_bytes() == b"x"


def test_an_upload_needs_a_task_and_a_file(kandev, task):
    assert refusal(kandev.request("POST", "/attachments", data={"task_id": task.id})) == (
        400,
        "validation_error",
    )
    response = kandev.request("POST", "/attachments", data={"task_id": "none"}, files={"file": b"x"})
    assert refusal(response) == (404, "not_found")


def test_a_file_has_at_most_a_hundred_mebibytes(kandev, task):
    files = {"file": b"x" * (100 * 2**20 + 1)}
    response = kandev.request("POST", "/attachments", data={"task_id": task.id}, files=files)
    assert refusal(response) == (413, "limit_exceeded")


def test_an_image_is_claimed_once_and_only_by_its_own_task(kandev, task, session):
    image = task.upload()
    conflict = (409, "attachment_conflict")
    assert (
        refusal(kandev.new_task().request("POST", "/preview_feedback", captures.screenshot(image)))
        == conflict
    )
    task.add(captures.screenshot(image))
    assert refusal(task.request("POST", "/preview_feedback", captures.screenshot(image))) == conflict
    assert refusal(session.send(attachment_ids=[image])) == conflict
    assert refusal(kandev.request("DELETE", f"/attachments/{image}")) == conflict


def test_deleting_or_clearing_feedback_removes_its_images(kandev, task, home):
    first, second = (task.add(captures.screenshot(task.upload())) for _ in range(2))
    ok(task.request("DELETE", f"/preview_feedback/{first['id']}", {"expected_version": 1}))
    assert stored(home) == {second["screenshot_attachment_id"]}
    ok(task.request("DELETE", "/preview_feedback", {"expected_revision": 3}))
    assert stored(home) == set()
    assert refusal(content(kandev, second["screenshot_attachment_id"])) == (404, "not_found")


def test_a_failed_removal_is_finished_by_the_sweep(kandev, task, home, monkeypatch):
    def refuse(_path):
        raise PermissionError

    image = task.upload()
    monkeypatch.setattr(shutil, "rmtree", refuse)
    ok(kandev.request("DELETE", f"/attachments/{image}"))
    monkeypatch.undo()
    assert (stored(home), content(kandev, image).status_code) == ({image}, 404)
    assert kandev.command("sweep").stdout == "Attachments removed: 1\n"
    assert stored(home) == set()


def test_the_sweep_takes_only_what_has_been_staged_for_a_day(app, kandev, task, session, home):
    expired, claimed, sent, recent = (task.upload() for _ in range(4))
    task.add(captures.screenshot(claimed))
    ok(session.send(attachment_ids=[sent]))
    with app.app_context(), transaction():
        for attachment_id, hours in {expired: 25, claimed: 25, sent: 25, recent: 23}.items():
            which = sa.update(Attachment).where(Attachment.id == attachment_id)
            db.session.execute(which.values(created_at=now() - timedelta(hours=hours)))
    kandev.command("sweep")
    assert stored(home) == {claimed, sent, recent}
