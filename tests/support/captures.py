"""Valid feedback items of each kind, for tests to vary."""

import io
import uuid

from PIL import Image

VIEW = {
    "scroll_x": 0,
    "scroll_y": 120,
    "viewport_width": 1280,
    "viewport_height": 720,
    "device_pixel_ratio": 2,
}
RECT = {"x": 10, "y": 20, "width": 300, "height": 40, "document_x": 10, "document_y": 140, **VIEW}
HEADING = {"tag": "h1", "id": "title", "selector": "#title", "outer_html": '<h1 id="title">Welcom</h1>'}


def png(size=(64, 48), colour="tomato", image_format="PNG", mode="RGB"):
    encoded = io.BytesIO()
    Image.new(mode, size, colour).save(encoded, image_format)
    return encoded.getvalue()


def _item(kind, fields):
    page = {
        "source_kind": "browser",
        "source_label": "localhost:5173",
        "page_route": "/",
        "page_title": "Shop",
    }
    return {"id": str(uuid.uuid4()), "kind": kind, "comment": "Fix this", **page, **fields}


def element(**fields):
    return _item("element", {"element_snapshot": HEADING, "capture_rect": RECT, **fields})


def text(**fields):
    box = {"x": 10, "y": 140, "width": 80, "height": 20}
    start, end = ({"selector": "#title", "node_path": [0], "offset": offset} for offset in (0, 6))
    anchor = {
        "start": start,
        "end": end,
        "rects": [box],
        "union_rect": box,
        "containing_element": HEADING,
        **VIEW,
    }
    return _item("text", {"selected_text": "Welcom", "text_anchor": anchor, **fields})


def screenshot(attachment_id, **fields):
    return _item("screenshot", {"screenshot_attachment_id": attachment_id, "capture_rect": RECT, **fields})


def plan_comment(**fields):
    return {"id": str(uuid.uuid4()), "selected_text": "Step one", "comment": "Skip it", **fields}
