"""The closed schema of a capture. A previewed page supplies these values, so each is bounded."""

from typing import Annotated, Literal

from msgspec import Meta

from kandev import pending
from kandev.core.schemas import Count, Id, Schema
from kandev.feedback import limits

Label = Annotated[str, Meta(max_length=limits.MAX_LABEL_CHARS)]
Selector = Annotated[str, Meta(max_length=limits.MAX_SELECTOR_CHARS)]
Route = Annotated[str, Meta(max_length=limits.MAX_ROUTE_CHARS)]
Offset = Annotated[float, Meta(ge=-1e9, le=1e9)]
Length = Annotated[float, Meta(ge=0, le=1e9)]


class Source(Schema):
    file: Label
    line: Count | None = None
    component: Label | None = None


class ElementSnapshot(Schema):
    tag: Annotated[str, Meta(min_length=1, max_length=limits.MAX_LABEL_CHARS)]
    outer_html: str
    id: Label | None = None
    classes: Annotated[list[Label], Meta(max_length=100)] | None = None
    role: Label | None = None
    accessible_label: Label | None = None
    visible_text: str | None = None
    selector: Selector | None = None
    styles: Annotated[dict[Label, Label], Meta(max_length=40)] | None = None
    source: Source | None = None

    @property
    def label(self) -> str:
        """The shortest useful identity."""
        return f"{self.tag}#{self.id}" if self.id else ".".join([self.tag, *(self.classes or [])[:2]])


class Box(Schema):
    x: Offset
    y: Offset
    width: Length
    height: Length


class View(Schema):
    scroll_x: Offset
    scroll_y: Offset
    viewport_width: Length
    viewport_height: Length
    device_pixel_ratio: Length


class CaptureRect(View):
    x: Offset
    y: Offset
    width: Length
    height: Length
    document_x: Offset
    document_y: Offset


class RangePoint(Schema):
    node_path: Annotated[list[Count], Meta(max_length=512)]
    offset: Count
    selector: Selector | None = None


class TextAnchor(View):
    start: RangePoint
    end: RangePoint
    rects: Annotated[list[Box], Meta(max_length=limits.MAX_RECTS)]
    union_rect: Box
    containing_element: ElementSnapshot
    prefix: Label = ""
    suffix: Label = ""


class Diagnostic(Schema):
    kind: Literal["console", "request"]
    text: Label


class NewFeedback(pending.NewItem):
    kind: Literal["text", "element", "screenshot"]
    source_kind: Literal["browser", "html_file"]
    source_label: Label
    page_route: Route
    page_title: Label = ""
    page_hash_route: Route | None = None
    source_session_id: Id | None = None
    source_path: Label | None = None
    selected_text: str | None = None
    text_anchor: TextAnchor | None = None
    element_snapshot: ElementSnapshot | None = None
    capture_rect: CaptureRect | None = None
    screenshot_attachment_id: Id | None = None
    diagnostics: Annotated[list[Diagnostic], Meta(max_length=20)] | None = None
