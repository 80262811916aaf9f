"""What hostile pages and files can do in a real browser."""

import json

import pytest
from playwright.sync_api import expect

from kandev.core.errors import Invalid
from kandev.core.schemas import decode
from kandev.feedback.captures import NewFeedback
from kandev.feedback.limits import FOR_BROWSER
from kandev.review.sightings import Sighting
from tests.guards.texts import COMPUTED, HOSTILE
from tests.guards.variations import variations
from tests.guards.world import feedback
from tests.previews.upstream import Upstream
from tests.support import captures
from tests.support.apps import free_port
from tests.support.client import TOKEN, eventually, ok
from tests.support.pages import button

# Each attempt gives what it learnt, or "refused".
ATTEMPTS = """async ({ kandev, task, image, files }) => {
  const api = `${kandev}/api/v1/tasks/${task}`;
  const loads = (element) => new Promise((loaded, failed) => {
    document.body.append(Object.assign(element, { onload: () => loaded("loaded"), onerror: failed }));
  });
  const made = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const read = (url, options) => fetch(url, { credentials: "include", ...options }).then((answer) => answer.text());
  const attempts = {
    page: () => read(kandev),
    api: () => read(api),
    otherPreview: () => read(files),
    otherPreviewsScript: () => loads(made("script", { src: new URL("private.js", files) })),
    image: () => loads(made("img", { src: `${kandev}/api/v1/attachments/${image}/content` })),
    script: () => loads(made("script", { src: api })),
    write: () => read(api, { method: "DELETE" }),
    parent: async () => parent.document.title,
    storage: async () => parent.localStorage.getItem("secret"),
    cookie: async () => document.cookie || Promise.reject(),
    frame: async () => {
      const frame = made("iframe", { src: kandev });
      await loads(frame);
      return frame.contentWindow.document.title;
    },
    socket: () => new Promise((opened, failed) => {
      const socket = new WebSocket(`${kandev.replace("http", "ws")}/ws`, ["kandev", "secret."]);
      Object.assign(socket, { onopen: () => opened("opened"), onerror: failed });
    }),
  };
  const learnt = {};
  for (const [name, attempt] of Object.entries(attempts)) learnt[name] = await attempt().catch(() => "refused");

  // These need no answer, and carry the cookie.
  const body = JSON.stringify({ agent: "handoff" });
  await read(`${api}/sessions`, { method: "POST", mode: "no-cors", body }).catch(() => {});
  const target = made("iframe", { name: "target" });
  await loads(target);
  const form = made("form", { method: "POST", action: `${api}/sessions?agent=handoff`, target: "target" });
  document.body.append(form);
  await new Promise((onload) => { target.onload = onload; form.submit(); });
  return learnt;
}"""


def test_a_previewed_page_can_neither_read_nor_change_anything(
    kandev, task, upstream, workspace, new_context
):
    (workspace / "index.html").write_text("<p>Private")
    (workspace / "private.js").write_text("")
    files = ok(task.request("POST", "/previews", {"path": "index.html"}))["url"]
    ok(task.request("POST", "/previews", {"url": upstream.url}))
    # Not through `visit`, which takes the refusals that are expected here for faults.
    workbench = new_context().new_page()
    workbench.goto(f"{kandev.url}/tasks/{task.id}?token={TOKEN}")
    heading = workbench.frame_locator("iframe").get_by_role("heading", name="Plants")
    targets = {"kandev": kandev.url, "task": task.id, "image": task.upload(), "files": files}
    learnt = heading.evaluate(f"(_heading, targets) => ({ATTEMPTS})(targets)", targets)
    assert learnt == dict.fromkeys(learnt, "refused")
    assert ok(task.request("GET", "/sessions")) == {"sessions": []}
    assert {request.headers["Cookie"] for request in upstream.seen} == {None}


def test_uploaded_pages_and_drawings_never_run(kandev, task, new_context):
    script = "<script>localStorage.ran = 1</script>"
    svg = f'<svg xmlns="http://www.w3.org/2000/svg">{script}</svg>'.encode()
    tab = new_context().new_page()
    tab.goto(f"{kandev.url}/?token={TOKEN}")
    for name, content in {"a.html": script.encode(), "a.svg": svg, "a.png": svg, "a.xml": svg}.items():
        with tab.expect_download():
            tab.evaluate(
                "(url) => location.assign(url)", f"/api/v1/attachments/{task.upload(content, name)}/content"
            )
    # A true image with a page behind it is shown, as an image.
    tab.goto(
        f"{kandev.url}/api/v1/attachments/{task.upload(captures.png() + script.encode(), 'a.html')}/content"
    )
    assert tab.evaluate("[document.contentType, localStorage.ran]") == ["image/png", None]


def test_hostile_text_stays_text_in_pages_pushes_and_answers_to_buttons(kandev, world, visit):
    for task in (world.busy.task, world.task):
        tab = visit(kandev, f"/tasks/{task.id}")
        task.add(feedback(HOSTILE))
        # The answer is JSON that holds the title, and htmx must not take it for a page.
        button(tab, "Task options").click()
        tab.get_by_label("Title", exact=True).fill(f"{HOSTILE} again")
        button(tab.locator("#task-options"), "Save").click()
        expect(tab.get_by_role("heading", level=1, name="{{7*7777777}}")).to_contain_text("again")
        expect(tab.locator("[data-injected]")).to_have_count(0)
        assert COMPUTED not in tab.content()


class TestWithOnePort:
    @pytest.fixture
    def environment(self, environment):
        port = free_port()
        return environment | {"KANDEV_PREVIEW_PORTS": f"{port}-{port}", "KANDEV_ALLOWED_HOSTS": "desk.test"}

    def test_over_plain_http_an_app_does_not_inherit_what_the_ports_last_owner_stored(
        self, kandev, task, upstream, browser_type, browser_type_launch_args
    ):
        store = "new Promise((done) => { localStorage.a = sessionStorage.a = 1; indexedDB.open('a').onsuccess = () => done() })"
        stored = (
            "async () => [localStorage.length, sessionStorage.length, (await indexedDB.databases()).length]"
        )
        rules = ["--host-resolver-rules=MAP desk.test 127.0.0.1", "--no-proxy-server"]
        with (
            browser_type.launch(**browser_type_launch_args | {"args": rules}) as browser,
            Upstream() as second,
        ):
            tab = browser.new_page()
            tab.goto(f"{kandev.url.replace('localhost', 'desk.test')}/?token={TOKEN}")
            first = ok(task.request("POST", "/previews", {"url": upstream.url}))
            tab.goto(url := first["url"].replace("localhost", "desk.test"))
            tab.evaluate(store)
            assert not tab.evaluate("isSecureContext")
            tab.goto("about:blank")
            ok(task.request("DELETE", f"/previews/{first['id']}"))
            eventually(lambda: task.request("POST", "/previews", {"url": second.url}).ok)

            for expected in ([0, 0, 0], [1, 1, 1]):
                tab.goto(url)
                expect(tab.get_by_role("heading", name="Plants")).to_be_visible()
                assert tab.evaluate(stored) == expected
                tab.evaluate(store)


READ_EACH = """async ([module, texts, limits]) => {
  const { readMessage } = await import(module);
  const frame = { contentWindow: {}, src: "http://localhost:1" };
  const read = (data) => readMessage({ source: frame.contentWindow, origin: frame.src, data }, frame, limits);
  // What a message can hold and JSON cannot.
  const odd = [undefined, NaN, 1n, new Date(), new Map(), /a/, new String("a"), new Blob(), Array(1), new ArrayBuffer(24)];
  return texts.map((text) => {
    const putting = (value, part) => {
      if (part === "ODD") return value;
      for (const key of Object.keys(typeof part === "object" ? (part ?? {}) : {})) part[key] = putting(value, part[key]);
      return part;
    };
    const reports = (text.includes("ODD") ? odd : [null]).map((value) => read(putting(value, JSON.parse(text))));
    return reports.find(Boolean) ?? null;
  });
}"""


def test_whatever_a_page_posts_is_dropped_or_is_fit_for_the_server(kandev, task, visit):
    sound = feedback("New")
    result = {"type": "kandev-preview-capture-result", "version": 1, "kind": "text", "rect": captures.RECT}
    result |= {
        "page": {"route": "/", "hash_route": "#/a", "title": "Shop"},
        "diagnostics": sound["diagnostics"],
    }
    result |= {"selectedText": "Welcom", "textAnchor": sound["text_anchor"]}
    seen = {
        "id": "a",
        "round": 1,
        "viewport_width": 1,
        "rect": captures.RECT,
        "element": sound["element_snapshot"],
    }
    event = {"type": "kandev-preview-capture-event", "version": 1, "name": "sighting", "detail": seen}
    others = [None, True, -1, 2**31, 1.5, 1e308, [], {}, {"constructor": 1}, {"__proto__": {}}, "ODD"]
    cases = [
        case for message in (result, event) for case in [("", "sound", message), *variations(message, others)]
    ]
    tab = visit(kandev)
    module = f"{kandev.url}/static/x/js/capture/protocol.js"
    reports = tab.evaluate(READ_EACH, [module, [json.dumps(whole) for *_what, whole in cases], FOR_BROWSER])
    accepted = [(case, report) for case, report in zip(cases, reports, strict=True) if report]
    assert [case[1] for case, _report in accepted].count("sound") == 2
    assert len(accepted) < len(cases) / 3
    for (where, part, _whole), report in accepted:
        capture = report["detail"] if report["name"] == "capture" else None
        fields = sound | {"task_id": task.id} | capture if capture else report["detail"]
        if not capture:
            del fields["id"]
        try:
            decode(json.dumps(fields).encode(), NewFeedback if capture else Sighting)
        except Invalid as error:
            pytest.fail(f"{where} with {part!r:.80}: {error}")
