"""A workbench and a preview on two loopback origins, with the bridge added as the proxy adds it."""

import base64
import io
import mimetypes
import re
import threading
from functools import cached_property
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

from PIL import Image

ROOT = Path(__file__).parents[2]
PAGES = Path(__file__).parent / "pages"
WINDOW = {"width": 800, "height": 640}
LIMITS = {
    "text_bytes": 262144,
    "screenshot_bytes": 10485760,
    "screenshot_pixels": 16000000,
    "label_chars": 1024,
    "route_chars": 8192,
    "rects": 200,
}
WORKBENCH = """<!doctype html><body style="margin:0">
<iframe style="display:block;border:0;width:100vw;height:calc(100vh - 40px)"></iframe>
<button>Annotate</button>"""
CONNECT = """async (limits) => {
  const { CaptureFrame } = await import("/static/js/capture/frame.js");
  window.frame = new CaptureFrame(document.querySelector("iframe"), limits);
  window.events = [];
  for (const name of "page started candidate rendering capture cancelled failed markers marker shortcut".split(" "))
    frame.addEventListener(name, ({ detail }) => events.push({ name, detail }));
}"""
NEXT_EVENT = """([name, wanted]) => {
  const same = (detail) => Object.keys(wanted).every((key) => String(detail[key]) === String(wanted[key]));
  const index = events.findIndex((event) => event.name === name && same(event.detail));
  return index >= 0 && events.splice(index, 1)[0].detail;
}"""
SELECT = """(element, words) => {
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (texts.nextNode() && !texts.currentNode.data.includes(words));
  const node = texts.currentNode, start = node.data.indexOf(words);
  getSelection().setBaseAndExtent(node, start, node, start + words.length);
}"""
READ_PNG = """({ png }) => new Promise((resolve) => {
  const reader = new FileReader();
  reader.onload = () => resolve(reader.result.split(",")[1]);
  reader.readAsDataURL(png);
})"""


class Site(ThreadingHTTPServer):
    """Serves `documents`, then the case pages; with a `parent`, its HTML gets the bridge."""

    def __init__(self, parent=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.parent = parent
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.documents = {}
        self.headers = {}
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A browser that closes mid-request is no failure."""

    def content(self, path):
        if path in self.documents:
            return self.documents[path].encode(), mimetypes.guess_type(path)[0] or "text/html"
        static = re.match(r"/(?:__kandev|static)/(.*)", path)
        file = ROOT / "static" / static[1] if static else PAGES / path[1:]
        return (file.read_bytes(), mimetypes.guess_type(file)[0]) if file.is_file() else (None, None)

    def with_bridge(self, html):
        tag = (
            f'<script src="/__kandev/bridge/boot.js" data-kandev-parent="{self.parent}"'
            ' data-kandev-file="index.html"></script>'
        )
        return re.sub(rb"(?i)^(<!doctype html>)?", lambda match: match[0] + tag.encode(), html, count=1)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body, kind = self.server.content(urlsplit(self.path).path)
        if kind == "text/html" and self.server.parent:
            body = self.server.with_bridge(body)
        self.send_response(404 if body is None else 200)
        for name, value in {"Content-Type": f"{kind}; charset=utf-8", **self.server.headers}.items():
            self.send_header(name, value)
        if kind == "text/javascript":
            self.send_header("Cache-Control", "max-age=600")
        self.end_headers()
        self.wfile.write(body or b"")

    def do_POST(self):
        self.send_error(500)

    def log_message(self, *_):
        pass


class Preview:
    """Drives `CaptureFrame` as the workbench does. The frame is at the page's top left corner."""

    def __init__(self, page, workbench, site):
        self.page, self.workbench, self.site = page, workbench, site
        workbench.documents["/"] = WORKBENCH

    def show(self, html, **limits):
        self.site.documents["/"] = f"<!doctype html>{html}"
        return self.open(f"{self.site.origin}/", **limits)

    def open(self, url, **limits):
        self.page.goto(self.workbench.origin)
        load = "(iframe, url) => new Promise((done) => { iframe.onload = done; iframe.src = url; })"
        self.page.locator("iframe").evaluate(load, url)
        self.page.evaluate(CONNECT, LIMITS | limits)
        self.frame = self.page.main_frame.child_frames[0]
        return self.next("page")

    def call(self, method, *arguments):
        self.page.evaluate("([method, values]) => frame[method](...values)", [method, list(arguments)])

    def start(self, mode):
        self.call("start", mode)
        self.settle()

    def next(self, name, **wanted):
        """Waits for an event whose detail has the wanted values, and takes it off the list."""
        self.detail = self.page.wait_for_function(NEXT_EVENT, arg=[name, wanted])
        return self.detail.json_value()

    def seen(self, name):
        return self.page.evaluate("(name) => events.filter((event) => event.name === name)", name)

    def centre(self, target):
        box = (self.frame.locator(target) if isinstance(target, str) else target).bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def pick(self, target):
        self.start("element")
        self.page.mouse.click(*self.centre(target))
        return self.next("capture")

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=2)
        self.page.mouse.up()

    def image(self):
        """The PNG of the capture that `next` last gave."""
        return Image.open(io.BytesIO(base64.b64decode(self.detail.evaluate(READ_PNG))))

    def settle(self):
        """Returns once all that was posted so far has been acted on, in both directions."""
        # A load makes the frame greet the bridge again, and the answer queues behind everything else.
        self.page.evaluate("events = events.filter((event) => event.name !== 'page')")
        self.page.locator("iframe").dispatch_event("load")
        self.next("page")

    def shape(self, name):
        return self.frame.locator(f"kandev-overlay .{name}")

    def touch(self, kind, *point):
        """One step of a finger: `Start`, `Move`, `End` or `Cancel`."""
        points = [{"x": point[0], "y": point[1]}] if point else []
        self.devtools.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})

    def swipe(self, start, end):
        self.touch("Start", *start)
        for step in range(1, 5):
            self.touch("Move", *(a + (b - a) * step / 4 for a, b in zip(start, end, strict=True)))
        self.touch("End")

    @cached_property
    def devtools(self):
        return self.page.context.new_cdp_session(self.page)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def select(self, words, within="body"):
        """Captures the words' first occurrence in an element, selected as a finger leaves them."""
        self.start("text")
        self.frame.locator(within).evaluate(SELECT, words)
        self.call("confirm")
        return self.next("capture")
