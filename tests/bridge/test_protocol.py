import gzip
import re

from playwright.sync_api import expect

from tests.bridge.harness import ROOT

STRICT = "default-src 'self'; img-src data: blob:; require-trusted-types-for 'script'"
FORGE = """async (changes) => {
  const canvas = new OffscreenCanvas(20, 10);
  canvas.getContext("2d");
  const png = await (await canvas.convertToBlob()).arrayBuffer();
  const keys = "x y width height document_x document_y scroll_x scroll_y viewport_width viewport_height";
  for (const change of changes) {
    const result = {
      type: "kandev-preview-capture-result", version: 1, kind: "screenshot", diagnostics: [],
      png: png.slice(),
      page: { route: "/", hash_route: null, title: change },
      rect: Object.fromEntries(`${keys} device_pixel_ratio`.split(" ").map((key) => [key, 1])),
    };
    new Function("result", change)(result);
    top.postMessage(result, "*");
  }
}"""
FAULTS = [
    "result.version = 2",
    "result.kind = 'constructor'",
    "result.task_id = 'theirs'",
    "result.rect.x = NaN",
    "result.rect.width = -1",
    "delete result.rect.y",
    "result.page.route = 'elsewhere'",
    "result.page.title = 'x'.repeat(1025)",
    "result.page.title = '\\0'",
    "result.page.title = '\\ud800'",
    "result.diagnostics = Array(1)",
    "result.diagnostics = [{ kind: 'system', text: '' }]",
    "new Uint8Array(result.png)[1] = 0",
    "new DataView(result.png).setUint32(16, 2e6)",
    "result.png = result.png.transfer(11e6)",
    "result.type = 'kandev-preview-capture-event'; result.name = 'constructor'",
]


def test_only_a_well_formed_result_that_was_asked_for_is_accepted(preview, page):
    errors = []
    page.on("pageerror", errors.append)
    preview.show("<iframe src=/short.html></iframe>")
    preview.frame.evaluate(FORGE, ["// not asked for"])
    preview.settle()
    preview.start("screenshot")
    preview.frame.child_frames[0].evaluate(FORGE, ["// from another window"])
    preview.frame.evaluate(FORGE, [*FAULTS, "// sound"])
    capture = preview.next("capture")
    assert (capture["page_title"], capture["width"], capture["height"]) == ("// sound", 20, 10)
    assert errors == []


def test_a_frame_that_went_to_another_origin_is_not_heard_and_can_be_brought_back(preview):
    preview.show("Home")
    preview.start("screenshot")
    with preview.frame.expect_navigation():
        preview.frame.evaluate("(url) => { location = url }", f"{preview.workbench.origin}/short.html")
    preview.frame.evaluate(FORGE, ["// from another origin"])
    preview.call("navigate", "/form.html")
    preview.next("page", route="/form.html")
    assert preview.seen("capture") == []


def test_the_bridge_obeys_only_its_parent(preview):
    preview.show("<body>")
    start = "{ type: 'kandev-preview-capture', version: 1, command: 'start', mode: 'element' }"
    preview.frame.evaluate(f"postMessage({start})")
    preview.settle()
    expect(preview.frame.locator("body")).to_have_css("cursor", "auto")
    preview.page.evaluate(f"frames[0].postMessage({start}, '*')")
    expect(preview.frame.locator("body")).to_have_css("cursor", "crosshair")


def test_outside_the_workbench_the_script_only_removes_itself(preview):
    preview.site.documents["/host"] = "<iframe src=/short.html></iframe>"
    preview.page.goto(f"{preview.site.origin}/host")
    for frame in preview.page.frames:
        assert "boot.js" not in frame.content()
        assert "native code" in frame.evaluate("String(console.error)")


def test_the_script_does_nothing_when_a_router_runs_it_again(preview):
    preview.show("<h1>Shop</h1>")
    run_again = """(origin) => new Promise((done) => {
      const [script, before] = [document.createElement("script"), fetch];
      Object.assign(script, { src: "/__kandev/bridge/boot.js", onload: () => done(fetch === before) });
      script.dataset.kandevParent = origin;
      document.head.append(script);
    })"""
    assert preview.frame.evaluate(run_again, preview.workbench.origin)


def test_a_pages_import_map_still_applies(preview):
    preview.site.documents["/shop.js"] = "document.title = 'Mapped'"
    preview.show("""<body><script type=importmap>{"imports": {"shop": "/shop.js"}}</script>
      <script type=module>import "shop"</script>""")
    assert preview.frame.title() == "Mapped"


def test_routes_and_titles_are_reported_and_history_stays_in_the_frame(preview):
    preview.show("An earlier visit")
    preview.frame.evaluate("history.pushState(null, '', '/earlier')")
    assert preview.show("<title>Home</title>") == {"route": "/", "hash_route": None, "title": "Home"}
    preview.frame.evaluate("history.pushState(null, '', '/?q=a%20b#section')")
    assert preview.next("page", route="/?q=a%20b")["hash_route"] is None
    preview.call("navigate", "/?q=a%20b#!/cart?coupon=1")
    preview.next("page", hash_route="#!/cart")
    preview.frame.evaluate("document.title = 'Cart'")
    preview.next("page", title="Cart", hash_route="#!/cart")
    for direction, route in [("back", "/?q=a%20b"), ("back", "/"), ("back", None), ("forward", "/?q=a%20b")]:
        preview.call("navigate", direction)
        if route:
            preview.next("page", route=route, title="Cart")


def test_a_closed_frame_reports_nothing(preview):
    preview.show("<title>Home</title>")
    preview.call("close")
    preview.page.evaluate("addEventListener('message', ({ data }) => (window.last = data.detail?.title))")
    preview.frame.evaluate("document.title = 'Later'")
    preview.page.wait_for_function("window.last === 'Later'")
    assert preview.seen("page") == []


def test_captures_and_markers_work_under_a_strict_content_policy(preview, page):
    violations = []
    page.on("console", lambda message: "Policy" in message.text and violations.append(message.text))
    preview.site.headers["Content-Security-Policy"] = STRICT
    preview.show("<h1>Strict</h1>")
    capture = preview.pick("h1")
    preview.call("project", [{"id": "a", "number": 1, **capture}])
    expect(preview.shape("badge")).to_have_css("position", "absolute")
    preview.start("screenshot")
    preview.drag((0, 0), (200, 100))
    preview.next("capture")
    assert preview.image().convert("L").getextrema() == (0, 255)
    assert violations == []


def test_a_capture_carries_the_last_errors_and_failed_requests(preview):
    preview.show("""<h1>Broken</h1><script>for (let n = 0; n < 20; n++) console.error("Old", n)</script>
      <script>console.error("Bad %s:%c", "key", "color: red", { id: 1 }); null.boom</script>
      <img src=/no.png>""")
    preview.frame.evaluate("""async () => {
      await fetch("/short.html");
      await fetch("/api?user=ada", { method: "post" });
      const xhr = new XMLHttpRequest();
      xhr.open("GET", "/old");
      await new Promise((done) => { xhr.onloadend = done; xhr.send(); });
    }""")
    diagnostics = [(entry["kind"], entry["text"]) for entry in preview.pick("h1")["diagnostics"]]
    assert len(diagnostics) == 10
    # Each browser has its own words for this.
    assert re.search("TypeError: .*boom", diagnostics.pop(6)[1])
    assert diagnostics[5:] == [
        ("console", 'Bad key: {"id":1}'),
        ("request", "GET /no.png 404"),
        ("request", "POST /api?user= 500"),
        ("request", "GET /old 404"),
    ]


def test_a_page_loads_under_15_kb_of_the_bridge_until_it_is_used(preview, page):
    paths = []
    page.on("request", lambda request: paths.extend(request.url.split("/__kandev/")[1:]))
    preview.show("Idle")
    preview.call("project", [])
    preview.settle()
    assert 0 < sum(len(gzip.compress((ROOT / "static" / path).read_bytes())) for path in paths) <= 15_000
