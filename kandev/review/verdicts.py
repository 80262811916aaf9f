"""The user accepts an item, or reopens it as a new pending one."""

import io
from contextlib import suppress
from typing import Any

import msgspec

from kandev.attachments import claims, staging
from kandev.core.changes import Topic, bump
from kandev.core.database import new_id
from kandev.core.errors import Conflict, KandevError
from kandev.core.languages import gettext as _
from kandev.core.schemas import Schema, refusing_malformed
from kandev.feedback.captures import NewFeedback
from kandev.feedback.collection import PreviewFeedback
from kandev.feedback.models import Feedback
from kandev.review import items
from kandev.review.models import Item, Outcome, Verdict
from kandev.tasks import Task, changing


class FollowUp(Schema):
    comment: str


def accept(task_id: str, item_id: str) -> Item:
    with changing(task_id):
        return _decide(task_id, item_id, Verdict.ACCEPTED)


def _decide(task_id: str, item_id: str, verdict: Verdict) -> Item:
    item = items.get_item(task_id, item_id)
    if item.verdict == Verdict.REOPENED:
        raise Conflict(_("This item was already reopened. Edit its follow-up among the pending feedback."))
    item.verdict = verdict
    bump(task_id, Topic.REVIEW)
    return item


def reopen(task_id: str, item_id: str, comment: str) -> Item:
    item = items.get_item(task_id, item_id)
    if item.follow_up == comment:
        return item
    fields = _present_capture(item) | {"id": new_id(), "task_id": task_id, "comment": comment}
    with refusing_malformed():
        new = msgspec.convert(fields, NewFeedback)
    try:
        _Reopening(item_id).create(new)
    except KandevError:
        if new.screenshot_attachment_id:
            with suppress(KandevError):
                claims.unstage(task_id, new.screenshot_attachment_id)
        raise
    return items.get_item(task_id, item_id)


def _present_capture(item: Item) -> dict[str, Any]:
    """A follow-up is about the page as it is now, as far as that was seen."""
    capture, seen = item.capture | {"diagnostics": None}, item.sighting or {}
    place = {"capture_rect": seen["rect"]} if "rect" in seen else {}
    if capture["kind"] == "screenshot":
        png = item.image or items.picture_before(item)
        copy = staging.stage(item.task_id, f"screenshot-{item.id[:8]}.png", io.BytesIO(png))
        return capture | place | {"screenshot_attachment_id": copy.id}
    if item.outcome == Outcome.UNCHANGED or "element" not in seen:
        return capture
    unquoted = {"kind": "element", "selected_text": None, "text_anchor": None}
    return capture | place | unquoted | {"element_snapshot": seen["element"]}


class _Reopening(PreviewFeedback):
    """Gives the verdict in the transaction that creates the follow-up."""

    def __init__(self, item_id: str):
        super().__init__()
        self._item_id = item_id

    def build(self, task: Task, new: NewFeedback) -> Feedback:
        _decide(task.id, self._item_id, Verdict.REOPENED).follow_up = new.comment
        return super().build(task, new)
