"""The bounds of a capture. Those that feedback shares with plan comments are in `pending`."""

from kandev import pending
from kandev.core.schemas import MIB

MAX_SCREENSHOTS = 10
MAX_SCREENSHOT_BYTES = 10 * MIB
MAX_SCREENSHOT_PIXELS = 16_000_000
MAX_LABEL_CHARS = 1024
MAX_SELECTOR_CHARS = 4096
MAX_ROUTE_CHARS = 8192
MAX_RECTS = 200

FOR_BROWSER = {
    "text_bytes": pending.MAX_QUOTE_BYTES,
    "screenshot_bytes": MAX_SCREENSHOT_BYTES,
    "screenshot_pixels": MAX_SCREENSHOT_PIXELS,
    "label_chars": MAX_LABEL_CHARS,
    "route_chars": MAX_ROUTE_CHARS,
    "rects": MAX_RECTS,
}
