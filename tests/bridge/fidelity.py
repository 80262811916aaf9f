"""How close the bridge's screenshot of a case page is to the browser's own."""

import io
from functools import reduce

from PIL import Image, ImageChops

from tests.bridge.harness import PAGES

CASES = sorted(path.stem for path in PAGES.glob("*.html"))
TOLERANCE = 16


def photograph(preview, case):
    """The browser's picture of the page's `RECT`, and the bridge's."""
    preview.open(f"{preview.site.origin}/{case}.html")
    preview.frame.evaluate("async () => { await window.setup?.(); await document.fonts.ready; }")
    rect = preview.frame.evaluate("RECT")
    start = rect["x"], rect["y"]
    preview.page.mouse.move(*start)
    truth = Image.open(io.BytesIO(preview.page.screenshot(clip=rect)))
    preview.start("screenshot")
    # A person is slower to start dragging than the renderer is to load.
    preview.frame.evaluate("import('/__kandev/bridge/screenshot/screenshot.js').then(() => {})")
    preview.drag(start, (rect["x"] + rect["width"], rect["y"] + rect["height"]))
    preview.next("capture")
    return truth.convert("RGB"), preview.image().convert("RGB")


def score(truth, taken):
    """The percentage of pixels that match, of those that are not white in both pictures."""
    assert taken.size == truth.size
    white = Image.new("RGB", truth.size, "white")
    inked = ImageChops.lighter(differing(truth, white, 0), differing(taken, white, 0))
    return 100 * (1 - differing(truth, taken, TOLERANCE).histogram()[255] / inked.histogram()[255])


def differing(first, second, tolerance):
    widest = reduce(ImageChops.lighter, ImageChops.difference(first, second).split())
    return widest.point(lambda gap: 255 if gap > tolerance else 0)
