"""Which pending items belong on the page that a preview is showing."""

from collections import defaultdict
from typing import Any

from kandev.core.schemas import Schema
from kandev.feedback import locations
from kandev.feedback.captures import Label, Route
from kandev.feedback.collection import preview_feedback

_ANCHOR_FIELDS = ("id", "kind", "selected_text", "text_anchor", "element_snapshot", "capture_rect")


class Page(Schema):
    source_label: Label
    route: Route
    hash_route: Route | None = None


def anchors_on(task_id: str, page: Page) -> list[dict[str, Any]]:
    here = (page.source_label, locations.page_route(page.route), locations.hash_route(page.hash_route))
    return [
        {"number": number} | {name: item[name] for name in _ANCHOR_FIELDS if item[name] is not None}
        for number, item in enumerate(preview_feedback.snapshot(task_id).items, 1)
        if (item["source_label"], item["page_route"], item["page_hash_route"]) == here
    ]


def by_page(items: list[dict[str, Any]]) -> dict[tuple[str, str], list[tuple[int, dict[str, Any]]]]:
    """The numbered items of each source and route, in the order of their first item."""
    pages = defaultdict(list)
    for number, item in enumerate(items, 1):
        route = locations.whole_route(item["page_route"], item["page_hash_route"])
        pages[item["source_label"], route].append((number, item))
    return pages
