"""Which pending items belong on the page that a preview is showing."""

from collections import defaultdict
from functools import cached_property
from typing import Any

from kandev.core.schemas import Schema
from kandev.feedback import locations
from kandev.feedback.captures import Label, Route
from kandev.feedback.collection import preview_feedback

_ANCHOR_FIELDS = ("kind", "selected_text", "text_anchor", "element_snapshot", "capture_rect")


class Page(Schema, dict=True):
    source_label: Label
    route: Route
    hash_route: Route | None = None

    @cached_property
    def _place(self) -> tuple[str, str, str | None]:
        return self.source_label, locations.page_route(self.route), locations.hash_route(self.hash_route)

    def shows(self, capture: dict[str, Any]) -> bool:
        return (capture["source_label"], capture["page_route"], capture.get("page_hash_route")) == self._place


def anchors_on(task_id: str, page: Page) -> list[dict[str, Any]]:
    return [
        {"id": item["id"], "number": number} | anchor_of(item)
        for number, item in enumerate(preview_feedback.snapshot(task_id).items, 1)
        if page.shows(item)
    ]


def anchor_of(capture: dict[str, Any]) -> dict[str, Any]:
    return {name: capture[name] for name in _ANCHOR_FIELDS if capture.get(name) is not None}


def by_page(items: list[dict[str, Any]]) -> dict[tuple[str, str], list[tuple[int, dict[str, Any]]]]:
    """The numbered items of each source and route, in the order of their first item."""
    pages = defaultdict(list)
    for number, item in enumerate(items, 1):
        route = locations.whole_route(item["page_route"], item["page_hash_route"])
        pages[item["source_label"], route].append((number, item))
    return pages
