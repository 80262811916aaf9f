"""Pages look for the items in the live preview and report what they see."""

import hashlib
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from kandev import pending
from kandev.core.changes import Topic, bump
from kandev.core.errors import NotFound
from kandev.core.languages import gettext as _
from kandev.core.schemas import Count, Schema, require_size
from kandev.feedback.captures import CaptureRect, ElementSnapshot, Label, Length
from kandev.feedback.markers import Page, anchor_of
from kandev.review import comparing, items
from kandev.review.models import Item, Outcome
from kandev.tasks import changing


class Sighting(Schema):
    """With neither an element nor an image, the item was not found."""

    round: Count
    viewport_width: Length
    element: ElementSnapshot | None = None
    rect: CaptureRect | None = None
    # Whether a text item's words are still there.
    quoted: bool = False
    # The properties that the element's :hover rules set. It was hovered when it was picked.
    hover_styles: Annotated[list[Label], Meta(max_length=200)] = []


def anchors_on(task_id: str, page: Page) -> list[dict[str, Any]]:
    return [
        {"id": item.id, "round": item.round, "due": not item.verdict, "outcome": item.outcome}
        | anchor_of(item.capture)
        for item in items.under_review(task_id)
        if page.shows(item.capture)
    ]


def record(task_id: str, item_id: str, sighting: Sighting, image: bytes | None) -> Item:
    seen: dict[str, Any] = msgspec.to_builtins(sighting)
    require_size(len(msgspec.json.encode(seen)), pending.MAX_QUOTE_BYTES, _("The captured element"))
    outcome = comparing.outcome_of(items.get_item(task_id, item_id), seen, image)
    digest = hashlib.sha256(image).hexdigest()[:16] if image else None
    with changing(task_id):
        item = items.get_item(task_id, item_id)
        is_due = item.round == sighting.round and not item.verdict
        is_news = (outcome, seen.get("element"), digest) != _known(item)
        if is_due and is_news and not _has_better(item, outcome, seen):
            item.outcome, item.sighting, item.image, item.image_digest = outcome, seen, image, digest
            bump(task_id, Topic.REVIEW)
    return item


def _known(item: Item) -> tuple[object, ...]:
    return item.outcome, (item.sighting or {}).get("element"), item.image_digest


def _has_better(item: Item, outcome: Outcome, seen: dict[str, Any]) -> bool:
    """Every open page reports, and again later, when the menu that held the item may be closed."""
    if item.sighting is None:
        return False
    was_as_wide, is_as_wide = (comparing.is_same_width(item, view) for view in (item.sighting, seen))
    if was_as_wide != is_as_wide:
        return was_as_wide
    return item.outcome == Outcome.CHANGED and outcome == Outcome.NOT_FOUND


def image_of(task_id: str, item_id: str) -> bytes:
    if image := items.get_item(task_id, item_id).image:
        return image
    raise NotFound(_("This item has no picture from after its turn."))
