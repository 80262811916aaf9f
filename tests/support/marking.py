"""Marks things in the workbench's preview as a person does, with a mouse or a finger, in any language."""

from playwright.sync_api import expect

from tests.support.client import ok
from tests.support.pages import DESKTOP

MODES = {"Text": "text", "Element": "element", "Screenshot region": "screenshot"}
SELECT_ALL_OF = "(element) => getSelection().selectAllChildren(element)"


def open_preview(visit, task, device=DESKTOP, **target):
    preview = ok(task.request("POST", "/previews", target), 201)
    return Marking(
        visit(task.client, f"/tasks/{task.id}?preview={preview['id']}", device), "has_touch" in device
    )


class Marking:
    def __init__(self, page, touch=False):
        self.page, self.touch = page, touch
        self.app = page.locator("#preview-stage > iframe").content_frame
        self.panel = page.locator("#feedback-panel")
        self.draft = page.locator("#draft")
        self.comment = page.locator("#draft-comment")
        self.markers = self.app.locator("kandev-overlay .badge").filter(visible=True)

    def press(self, target):
        target.tap() if self.touch else target.click()

    def start(self, mode):
        self.press(self.page.locator("#annotate"))
        self.press(self.panel.locator(f"[data-mode={MODES[mode]}]"))
        self.wait_for_mode()

    def wait_for_mode(self):
        expect(self.page.locator("#mode-bar")).to_be_visible()
        expect(self.page.locator("iframe.starting")).to_have_count(0)

    def element(self, selector):
        self.start("Element")
        x, y, width, height = self._box(selector)
        pointer = self.page.touchscreen.tap if self.touch else self.page.mouse.click
        pointer(x + min(width / 2, 30), y + height / 2)

    def text(self, selector):
        self.start("Text")
        if self.touch:
            # Emulated touch has no long press and no selection handles.
            self.app.locator(selector).evaluate(SELECT_ALL_OF)
            self.page.locator("#mode-confirm").tap()
        else:
            x, y, width, height = self._box(selector)
            self.drag((x + 1, y + height / 2), (x + width - 1, y + height / 2))

    def region(self, selector, size=(200, 100)):
        self.start("Screenshot region")
        x, y, _width, _height = self._box(selector)
        self.drag((x, y), (x + size[0], y + size[1]))

    def add(self, comment):
        self.comment.fill(comment)
        self.press(self.page.locator("#draft-add"))
        expect(self.draft).to_be_hidden()

    def _box(self, selector):
        box = self.app.locator(selector).bounding_box()
        return [round(box[name]) for name in ("x", "y", "width", "height")]

    def drag(self, start, end):
        if self.touch:
            middle = [(a + b) / 2 for a, b in zip(start, end, strict=True)]
            devtools = self.page.context.new_cdp_session(self.page)
            for kind, points in [("Start", [start]), ("Move", [middle]), ("Move", [end]), ("End", [])]:
                points = [{"x": x, "y": y} for x, y in points]
                devtools.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
        else:
            self.page.mouse.move(*start)
            self.page.mouse.down()
            self.page.mouse.move(*end, steps=3)
            self.page.mouse.up()
