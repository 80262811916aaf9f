"""Says whether an item has changed, and how."""

import difflib
import io
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from kandev.attachments import images
from kandev.core.errors import Invalid
from kandev.core.languages import gettext as _
from kandev.core.schemas import require_size
from kandev.feedback import limits
from kandev.review.items import picture_before
from kandev.review.models import Item, Outcome

if TYPE_CHECKING:
    from PIL.Image import Image

# Of 255. The same page is drawn alike each time, but for the smoothing of edges.
PIXEL_TOLERANCE = 16
# Matching words takes quadratic time at worst.
MAX_COMPARED_WORDS = 2000

Element = dict[str, Any]
# A stretch of text, and whether the other side lacks it.
Stretch = tuple[str, bool]


@dataclass(frozen=True)
class Sides:
    before: list[Stretch]
    after: list[Stretch]


def outcome_of(item: Item, seen: dict[str, Any], image: bytes | None) -> Outcome:
    if image is not None and item.capture["kind"] != "screenshot":
        raise Invalid(_("Only a screenshot item has a picture."))
    if image is not None:
        with images.decoding:
            return _outcome_of_region(item, seen, _decoded(image))
    if item.element_before and "element" in seen:
        return _outcome_of_element(item, seen, item.element_before, seen["element"])
    return Outcome.NOT_FOUND


def _decoded(png: bytes) -> "Image":
    require_size(len(png), limits.MAX_SCREENSHOT_BYTES, _("The screenshot"))
    with suppress(images.Unreadable), images.opened(io.BytesIO(png), ["PNG"]) as image:
        if image.width * image.height <= limits.MAX_SCREENSHOT_PIXELS:
            return image.convert("RGB")
    raise Invalid(_("The screenshot is not a whole PNG image. Capture it again."))


def _outcome_of_region(item: Item, seen: dict[str, Any], after: "Image") -> Outcome:
    from PIL import ImageChops

    before = _decoded(picture_before(item))
    if before.size != after.size:
        return Outcome.UNSURE
    if not ImageChops.difference(before, after).point(lambda level: level > PIXEL_TOLERANCE).getbbox():
        return Outcome.UNCHANGED
    return Outcome.CHANGED if is_same_width(item, seen) else Outcome.UNSURE


def _outcome_of_element(item: Item, seen: dict[str, Any], before: Element, after: Element) -> Outcome:
    # A long element's snapshot is cut short, perhaps before the quote.
    unquoted = item.capture["kind"] == "text" and not seen.get("quoted")
    if unquoted or before["outer_html"] != after["outer_html"]:
        return Outcome.CHANGED
    styles = style_changes(before, after)
    # What is visible can depend on the width; the markup cannot, unless a script makes it so.
    reworded = before.get("visible_text") not in (None, after.get("visible_text"))
    if not styles and not reworded:
        return Outcome.UNCHANGED
    hovered = tuple(seen.get("hover_styles", []))
    certain = reworded or any(not _is_among(name, hovered) for name in styles)
    return Outcome.CHANGED if certain and is_same_width(item, seen) else Outcome.UNSURE


def _is_among(name: str, longhands: tuple[str, ...]) -> bool:
    return any(longhand == name or longhand.startswith(f"{name}-") for longhand in longhands)


def is_same_width(item: Item, seen: dict[str, Any]) -> bool:
    return item.width_before in (None, seen["viewport_width"])


def style_changes(before: Element, after: Element) -> dict[str, tuple[str, str]]:
    """A style that is left out has its default. A capture made without styles says nothing of them."""
    old, new = before.get("styles"), after.get("styles") or {}
    if not old:
        return {}
    return {
        name: (old.get(name, ""), new.get(name, "")) for name in old | new if old.get(name) != new.get(name)
    }


def sides(before: str, after: str) -> Sides:
    """Both texts, with the words that differ marked."""
    old, new = (re.findall(r"\w+|\s+|\W", text) for text in (before, after))
    if max(len(old), len(new)) > MAX_COMPARED_WORDS:
        return Sides([(before, False)], [(after, False)])
    steps = difflib.SequenceMatcher(None, old, new).get_opcodes()
    return Sides(
        [
            ("".join(old[start:end]), kind != "equal")
            for kind, start, end, _start, _end in steps
            if start < end
        ],
        [
            ("".join(new[start:end]), kind != "equal")
            for kind, _start, _end, start, end in steps
            if start < end
        ],
    )
