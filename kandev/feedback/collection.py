"""A task's pending preview feedback."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
import sqlalchemy as sa

from kandev import pending
from kandev.attachments import claims
from kandev.attachments.models import Attachment, Owner
from kandev.core.changes import Topic
from kandev.core.database import db
from kandev.core.errors import Invalid, LimitExceeded
from kandev.core.languages import gettext as _
from kandev.core.schemas import require_size, require_text
from kandev.feedback import limits, locations
from kandev.feedback.captures import ElementSnapshot, NewFeedback
from kandev.feedback.models import Feedback
from kandev.tasks import Task

_REQUIRED = {
    "text": {"selected_text", "text_anchor"},
    "element": {"element_snapshot"},
    "screenshot": {"screenshot_attachment_id", "capture_rect"},
}
_EXCLUSIVE = {"selected_text", "text_anchor", "screenshot_attachment_id"}


class PreviewFeedback(pending.Collection[Feedback, NewFeedback]):
    topic = Topic.FEEDBACK
    model = Feedback
    schema = NewFeedback

    def build(self, task: Task, new: NewFeedback) -> Feedback:
        fields: dict[str, Any] = msgspec.to_builtins(new)
        _require_fields_of_kind(new.kind, set(fields))
        if new.selected_text is not None:
            require_text(new.selected_text, pending.MAX_QUOTE_BYTES, _("The selected text"))
        if new.element_snapshot:
            fields["element_snapshot"] = _element(task, new.element_snapshot)
        if new.text_anchor:
            fields["text_anchor"]["containing_element"] = _element(task, new.text_anchor.containing_element)
        if new.screenshot_attachment_id:
            _claim_screenshot(task, new.screenshot_attachment_id)
        return Feedback(**fields | _location(new))

    def release(self, rows: Sequence[Feedback]) -> None:
        if images := [row.screenshot_attachment_id for row in rows if row.screenshot_attachment_id]:
            claims.discard(Attachment.id.in_(images))

    def log_fields(self, new: NewFeedback) -> dict[str, object]:
        return {"kind": new.kind, "source_kind": new.source_kind}


preview_feedback = PreviewFeedback()


def _require_fields_of_kind(kind: str, given: set[str]) -> None:
    if missing := _REQUIRED[kind] - given:
        raise Invalid(_("Feedback of kind %(kind)s needs %(field)s.", kind=kind, field=min(missing)))
    if foreign := (given & _EXCLUSIVE) - _REQUIRED[kind]:
        raise Invalid(_("Feedback of kind %(kind)s cannot have %(field)s.", kind=kind, field=min(foreign)))


def _element(task: Task, element: ElementSnapshot) -> dict[str, Any]:
    for text in (element.outer_html, element.visible_text or ""):
        require_size(len(text.encode()), pending.MAX_QUOTE_BYTES, _("The captured element"))
    fields: dict[str, Any] = msgspec.to_builtins(element)
    if source := fields.pop("source", None):
        file = locations.workspace_file(Path(task.workspace_path), source["file"])
        fields |= {"source": source | {"file": file}} if file else {}
    return fields


def _claim_screenshot(task: Task, attachment_id: str) -> None:
    [image] = claims.owned_by(Owner.STAGED, task.id, [attachment_id])
    require_size(image.size, limits.MAX_SCREENSHOT_BYTES, _("The screenshot"))
    if image.media_type != "image/png":
        raise Invalid(_("The screenshot is not a whole PNG image. Capture it again."))
    if not image.width or not image.height or image.width * image.height > limits.MAX_SCREENSHOT_PIXELS:
        megapixels = limits.MAX_SCREENSHOT_PIXELS // 10**6
        raise LimitExceeded(
            _("The screenshot is too large: the limit is %(count)d megapixels.", count=megapixels)
        )
    held = sa.select(sa.func.count()).where(Feedback.task_id == task.id, Feedback.kind == "screenshot")
    if db.session.execute(held).scalar_one() >= limits.MAX_SCREENSHOTS:
        raise LimitExceeded(
            _(
                "A task holds at most %(count)d screenshots. Send or delete some.",
                count=limits.MAX_SCREENSHOTS,
            )
        )
    image.owner = Owner.FEEDBACK


def _location(new: NewFeedback) -> dict[str, str | None]:
    from_file = new.source_kind == "html_file"
    if from_file != bool(new.source_path):
        raise Invalid(_("Feedback has a source_path if, and only if, it comes from an HTML file."))
    return {
        "source_label": new.source_label if from_file else locations.source_label(new.source_label),
        "source_path": locations.html_path(new.source_path) if new.source_path else None,
        "page_route": locations.page_route(new.page_route),
        "page_hash_route": locations.hash_route(
            new.page_hash_route or "#" + new.page_route.partition("#")[2]
        ),
        "page_title": new.page_title,
    }
