"""What was captured with a feedback item, as the list that the agent reads."""

from collections.abc import Iterator, Sequence

import msgspec

from kandev.attachments.models import Attachment
from kandev.delivery.markup import block_bullet, bullet, code, fence, quote
from kandev.feedback.captures import Box, CaptureRect, ElementSnapshot, RangePoint, TextAnchor, View
from kandev.feedback.models import Feedback

MAX_LISTED_RECTS = 20


def describe(item: Feedback, attachments: Sequence[Attachment]) -> str:
    return "\n".join(_bullets(item, attachments))


def marked_element(item: Feedback) -> ElementSnapshot | None:
    fields = item.text_anchor["containing_element"] if item.text_anchor else item.element_snapshot
    return msgspec.convert(fields, ElementSnapshot) if fields else None


def _bullets(item: Feedback, attachments: Sequence[Attachment]) -> Iterator[str]:
    title = f"{code(item.page_title)} in " if item.page_title.strip() else ""
    file = f" (file {code(item.source_path)})" if item.source_path not in (None, item.source_label) else ""
    yield bullet("Page", f"{title}{code(item.source_label)}{file}")
    if item.selected_text:
        yield block_bullet("Selected text", quote(item.selected_text))
    for number, image in enumerate(attachments, 1):
        if image.id == item.screenshot_attachment_id:
            yield bullet("Image", f"attachment {number}, {code(image.name)}, {image.width}×{image.height} px")
    if element := marked_element(item):
        yield from _element(element, "Containing element" if item.text_anchor else "HTML")
    if item.text_anchor:
        yield from _range(msgspec.convert(item.text_anchor, TextAnchor))
    elif item.capture_rect:
        rect = msgspec.convert(item.capture_rect, CaptureRect)
        yield _position([Box(rect.document_x, rect.document_y, rect.width, rect.height)], rect)
    if item.diagnostics:
        problems = "\n".join(f"{problem['kind']}: {problem['text']}" for problem in item.diagnostics)
        yield block_bullet("Recent errors on the page", fence(problems, "text"))


def _element(element: ElementSnapshot, html_name: str) -> Iterator[str]:
    if source := element.source:
        place = code(f"{source.file}:{source.line}" if source.line else source.file)
        yield bullet("Source", f"{place}, component {code(source.component)}" if source.component else place)
    if element.selector:
        yield bullet("Selector", code(element.selector))
    # The markup usually shows these already.
    facts = {"Role": element.role, "Name": element.accessible_label, "Text": element.visible_text}
    yield from (
        bullet(name, code(fact)) for name, fact in facts.items() if fact and fact not in element.outer_html
    )
    yield block_bullet(html_name, fence(element.outer_html, "html"))
    if element.styles:
        yield bullet("Styles", code("; ".join(f"{name}: {value}" for name, value in element.styles.items())))


def _range(anchor: TextAnchor) -> Iterator[str]:
    yield bullet("Range", f"from {_point(anchor.start)} to {_point(anchor.end)}")
    yield _position(
        anchor.rects if 0 < len(anchor.rects) <= MAX_LISTED_RECTS else [anchor.union_rect], anchor
    )


def _point(point: RangePoint) -> str:
    return f"{code(point.selector or 'document')} node {point.node_path} offset {point.offset}"


def _position(boxes: Sequence[Box], view: View) -> str:
    places = ", ".join(f"{box.width:.0f}×{box.height:.0f} at ({box.x:.0f}, {box.y:.0f})" for box in boxes)
    return bullet(
        "Position",
        f"{places} in the document; scroll ({view.scroll_x:.0f}, {view.scroll_y:.0f}); "
        f"viewport {view.viewport_width:.0f}×{view.viewport_height:.0f} at {view.device_pixel_ratio:.3g}x",
    )
