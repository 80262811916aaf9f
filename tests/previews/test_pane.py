import json
import shlex
import sys

import pytest
from playwright.sync_api import expect

from tests.previews.upstream import PAGE, Upstream
from tests.previews.workbench import address_bar, frame_of, mark, show, type_address
from tests.support.apps import copy_app, free_port, is_listening
from tests.support.client import Client, Task, eventually, ok
from tests.support.pages import PHONE

LINKED = "<!doctype html><title>Shop</title><h1>{}</h1><a href='{}'>Next</a>"


def tool(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_the_address_bar_and_its_buttons_move_the_page(visit, task, upstream):
    upstream.serve("/cart", LINKED.format("Cart", "/"))
    page, label = visit(task.client, f"/tasks/{task.id}"), upstream.url.removeprefix("http://")
    heading = frame_of(page).locator("h1")
    type_address(page, "not an address")
    expect(page.get_by_role("alert").filter(has_text="is not a web address")).to_be_visible()
    type_address(page, str(upstream.server_port))
    expect(address_bar(page)).to_have_value(label)
    expect(page.locator("#preview-stage")).to_have_attribute("aria-busy", "false")
    type_address(page, "/cart?a=1")
    expect(address_bar(page)).to_have_value(f"{label}/cart?a=1")
    for name, route in (("Back", ""), ("Forward", "/cart?a=1")):
        tool(page, name).click()
        expect(address_bar(page)).to_have_value(label + route)
    upstream.serve("/cart", LINKED.format("Basket", "/"))
    tool(page, "Reload").click()
    expect(heading).to_have_text("Basket")
    page.reload()
    expect(heading).to_have_text("Basket")
    with page.context.expect_page() as tab:
        page.get_by_role("link", name="Open in a tab").click()
    expect(tab.value.locator("h1")).to_have_text("Basket")


@pytest.mark.slow
def test_widths_and_pushes_never_reload_the_page(visit, task, upstream):
    page, frame = show(visit, task, url=upstream.url)
    root = frame.locator("html")
    root.evaluate("() => { window.kept = true }")
    for name, width in (("Phone width", 390), ("Tablet width", 820), ("Desktop width", 1280)):
        tool(page, name).click()
        expect(root).to_have_js_property("clientWidth", width)
    stage, scaled = (
        page.locator(part).bounding_box() for part in ("#preview-stage", "iframe[title=Preview]")
    )
    assert scaled == pytest.approx(stage, abs=1)
    ok(task.request("POST", "/previews", {"url": f"{upstream.url}/other"}))
    expect(page.locator("#preview-recent li")).to_have_count(2)
    assert mark(page, task, frame.locator("h1"))["element_snapshot"]["tag"] == "h1"
    assert root.evaluate("() => window.kept")


@pytest.mark.slow
def test_the_address_chooses_the_preview_and_an_item_leads_back_to_its_own(visit, task, upstream, workspace):
    copy_app("static", workspace)
    page, frame = show(visit, task, path="pages/cart.html")
    mark(page, task, frame.locator("#cart"))
    ok(task.request("POST", "/previews", {"url": upstream.url}))
    page.reload()
    expect(frame.locator("h1")).to_have_text("Your cart")
    page.goto(f"{task.client.url}/tasks/{task.id}")
    expect(frame.locator("h1")).to_have_text("Plants")
    page.get_by_role("button", name="Annotate").click()
    tool(page, "Show item 1 on the page").click()
    expect(frame.locator("h1")).to_have_text("Your cart")


@pytest.mark.slow
def test_closing_the_shown_preview_empties_the_pane(visit, task, upstream):
    page, _frame = show(visit, task, url=upstream.url)
    tool(page, "Pages and servers").click()
    tool(page, "Close this preview").click()
    expect(page.locator("iframe[title=Preview]")).to_have_count(0)
    expect(page.get_by_role("heading", name="Open your app")).to_be_visible()


def test_the_waiting_page_gives_way_to_the_app(visit, task):
    port = free_port()
    _page, frame = show(visit, task, url=str(port))
    expect(frame.get_by_role("heading")).to_have_text(f"Waiting for localhost:{port}")
    with Upstream(port=port):
        expect(frame.get_by_role("heading")).to_have_text("Plants")


@pytest.mark.slow
def test_a_page_that_cannot_be_captured_is_shown_with_the_reason(visit, task, upstream):
    upstream.serve("/", "plain words", kind="text/plain")
    page, frame = show(visit, task, url=upstream.url)
    expect(page.locator("#preview-notice")).to_contain_text("not an HTML page")
    page.context.route(
        "https://shop.test/**", lambda route: route.fulfill(body=PAGE, content_type="text/html")
    )
    type_address(page, "shop.test")
    expect(frame.locator("h1")).to_have_text("Plants")
    expect(page.locator("#preview-notice")).to_contain_text("only apps on its own machine")
    page.get_by_role("button", name="Annotate").click()
    expect(tool(page, "Element")).to_be_hidden()


@pytest.mark.parametrize("place", ["header", pytest.param("meta", marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    "scripts", [pytest.param("'unsafe-inline'", marks=pytest.mark.slow), "'nonce-own' 'strict-dynamic'"]
)
def test_a_strict_policy_stops_neither_capture_nor_the_pages_own_script(
    visit, task, upstream, place, scripts
):
    policy = f"default-src 'none'; script-src {scripts}"
    meta = f'<meta http-equiv="content-security-policy" content="{policy}">' if place == "meta" else ""
    body = "<h1></h1><script nonce=own>document.querySelector('h1').append('Ran')</script>"
    headers = {"X-Frame-Options": "DENY"} | ({} if meta else {"Content-Security-Policy": policy})
    upstream.serve("/", f"<!doctype html><head>{meta}</head>{body}", headers)
    page, frame = show(visit, task, url=upstream.url)
    assert mark(page, task, frame.locator("h1"))["element_snapshot"]["visible_text"] == "Ran"


@pytest.mark.slow
def test_a_strict_policy_does_not_stop_a_screenshot(visit, task, upstream):
    upstream.serve("/", PAGE, {"Content-Security-Policy": "default-src 'none'"})
    page, frame = show(visit, task, url=upstream.url)
    expect(frame.locator("h1")).to_be_visible()
    page.get_by_role("button", name="Annotate").click()
    tool(page, "Screenshot region").click()
    comment = page.get_by_role("textbox", name="Comment", exact=True)
    # Keys do nothing until the mode's code has loaded.
    eventually(lambda: comment.is_visible() or page.keyboard.press("ArrowUp") or page.keyboard.press("Enter"))
    comment.fill("Here")
    tool(page, "Add").click()
    assert eventually(lambda: task.pending()["items"])[0]["screenshot_attachment_id"]


@pytest.mark.slow
def test_a_page_that_a_service_worker_keeps_can_be_captured(visit, task, upstream):
    worker = """oninstall = (event) => event.waitUntil(caches.open("shop").then((cache) => cache.add("/")));
    onfetch = (event) => { if (event.request.mode === "navigate") event.respondWith(caches.match("/")) };"""
    upstream.serve("/worker.js", worker, kind="text/javascript")
    page, frame = show(visit, task, url=upstream.url)
    frame.locator("h1").evaluate(
        "() => navigator.serviceWorker.register('/worker.js').then(() => navigator.serviceWorker.ready)"
    )
    upstream.serve("/", "not from the worker")
    page.reload()
    assert mark(page, task, frame.locator("h1"))["element_snapshot"]["visible_text"] == "Plants"


@pytest.mark.slow
def test_links_and_forms_that_spell_out_the_apps_origin_stay_in_the_preview(visit, task, upstream):
    upstream.serve("/", LINKED.format("Home", f"{upstream.url}/cart"))
    upstream.serve(
        "/cart", f"<form method=post action='{upstream.url}/paid'><button name=action>Pay</button>"
    )
    upstream.serve("/paid", PAGE)
    page, frame = show(visit, task, url=upstream.url)
    frame.get_by_role("link").click()
    frame.get_by_role("button").click()
    expect(address_bar(page)).to_have_value(f"{upstream.url.removeprefix('http://')}/paid")


def test_a_page_cannot_navigate_the_workbench(visit, task, upstream):
    _page, frame = show(visit, task, url=upstream.url)
    frame.locator("h1").click()
    attempt = "() => { try { top.location = '/' } catch (error) { return error.name } }"
    assert frame.locator("h1").evaluate(attempt) == "SecurityError"


def test_another_local_page_cannot_frame_a_preview(new_context, proxied, upstream, kandev):
    upstream.serve("/framer", f"<iframe src='{proxied.url}'></iframe>")
    page = new_context().new_page()
    name, _equals, value = proxied.session.headers["Cookie"].partition("=")
    page.context.add_cookies([{"name": name, "value": value, "url": kandev.url}])
    with page.expect_console_message(lambda line: "frame-ancestors" in line.text):
        page.goto(f"{upstream.url}/framer")


def test_a_narrow_phone_reaches_the_preview_by_the_address_that_it_used(visit, task, upstream):
    client = task.client
    by_address = Task(Client(client.url.replace("localhost", "127.0.0.1"), client.environment, None), task.id)
    page, frame = show(
        visit, by_address, PHONE | {"viewport": {"width": 320, "height": 568}}, url=upstream.url
    )
    assert frame.locator("h1").evaluate("() => location.hostname") == "127.0.0.1"
    boxes = [
        control.bounding_box()
        for control in page.locator(".preview-toolbar :is(a, button, input):visible").all()
    ]
    assert len(boxes) == 3
    assert all(min(box["width"], box["height"]) >= 44 and box["x"] + box["width"] <= 320 for box in boxes)
    upstream.serve("/", LINKED.format("Fresh", "/"))
    tool(page, "Page tools").tap()
    tool(page, "Reload").tap()
    expect(frame.locator("h1")).to_have_text("Fresh")


@pytest.mark.slow
def test_one_click_runs_the_suggested_command_and_opens_its_app(visit, task, workspace):
    copy_app("static", workspace)
    port = free_port()
    command = f"echo '<b>starting'; {shlex.quote(sys.executable)} -m http.server --bind 127.0.0.1 {port}"
    (workspace / "package.json").write_text(json.dumps({"scripts": {"dev": command}}))
    (workspace / ".npmrc").write_text("update-notifier=false")
    page = visit(task.client, f"/tasks/{task.id}")
    tool(page, "npm run dev").click()
    expect(frame_of(page).locator("#title")).to_be_visible()
    tool(page, "Pages and servers").click()
    expect(page.get_by_role("region", name="Log of the dev server")).to_contain_text("<b>starting")
    expect(page.locator("#preview-servers")).to_contain_text(f"localhost:{port}")
    tool(page, "Stop server").click()
    eventually(lambda: not is_listening(port))
    tool(page, "index.html").click()
    expect(address_bar(page)).to_have_value("index.html")
