import pytest
from playwright.sync_api import expect

from tests.support import captures
from tests.support.agents import NODE_MODULES
from tests.support.client import eventually, ok
from tests.support.marking import open_preview
from tests.support.pages import DESKTOP, PHONE, button

NARROW = PHONE | {"viewport": {"width": 320, "height": 568}}
LONG = "W" * 200

LAYOUT_FAULTS = """() => {
  const scope = document.querySelector(":modal") ?? document.body;
  const shown = [...scope.querySelectorAll("*")].filter((element) => element.checkVisibility({ visibilityProperty: true }));
  const name = (element) => element.outerHTML.slice(0, 80);
  const controls = shown.filter((element) => element.matches("button, summary, select, textarea, a:not(.prose *, p *), input:not(.check *)"));
  const small = controls.filter((element) => Math.min(element.offsetWidth, element.offsetHeight) < 44);
  const wide = shown.filter((element) => !element.closest("svg, .clip *") && element.getBoundingClientRect().right > innerWidth + 1);
  const scrolling = shown.filter((element) => /auto|scroll/.test(getComputedStyle(element).overflowY) && element.scrollHeight > element.clientHeight + 1);
  const nested = scope.matches("dialog") ? scrolling.filter((element) => !element.matches(".surface-body")) : [];
  return { small: small.map(name), wide: wide.map(name), nested: nested.map(name), width: innerWidth };
}"""


def assert_fits(page):
    assert page.evaluate(LAYOUT_FAULTS) == {"small": [], "wide": [], "nested": [], "width": 320}


def assert_accessible(page):
    page.evaluate((NODE_MODULES / "axe-core/axe.min.js").read_text())
    options = {"runOnly": ["wcag2a", "wcag2aa", "wcag21aa", "wcag22aa"], "iframes": False}
    violations = page.evaluate("async (options) => (await axe.run(options)).violations", options)
    assert [(found["id"], [node["html"] for node in found["nodes"]]) for found in violations] == []


@pytest.fixture
def crowded(kandev, site, agent):
    """A task with long words everywhere, a waiting agent, a queue, a plan and pending comments."""
    task = kandev.new_task(LONG)
    diff = {"type": "diff", "path": LONG, "oldText": "a", "newText": LONG}
    agent.plays(
        [
            f"{LONG}\n```js\nlet a = 1 // {LONG}\n```",
            {"ask": {"toolCallId": "1", "title": LONG, "content": [diff]}},
        ]
    )
    session = task.new_session("scripted")
    ok(session.send(LONG, feedback=[task.add(captures.text())], attachment_ids=[task.upload(b"x", LONG)]))
    ok(session.reaches("WAITING_FOR_INPUT").send(LONG))
    ok(task.request("PUT", "/plan", {"content": LONG, "expected_version": 0}))
    task.add(captures.plan_comment(comment=LONG, selected_text=LONG), "plan_comments")
    task.add(captures.screenshot(task.upload(captures.png((1600, 900))), page_route=f"/{LONG}"))
    for _ in range(4):
        task.add(captures.text(comment=LONG, selected_text=LONG * 5))
    return task


@pytest.mark.parametrize(
    ("screen", "check"),
    [
        (NARROW, assert_fits),
        (DESKTOP, assert_accessible),
        (PHONE | {"color_scheme": "dark"}, assert_accessible),
    ],
    ids=["fits 320 px", "accessible, light", "accessible, dark"],
)
def test_every_pane_and_drawer(crowded, visit, screen, check):
    mark = open_preview(visit, crowded, screen, path="index.html")
    page, tabs = mark.page, mark.page.get_by_role("navigation", name="Panes").get_by_role("button")
    for tab in tabs.all()[::-1]:
        tab.click()
        check(page)
    button(page, "5 feedback items").click()
    mark.panel.locator("summary").first.click()
    button(mark.panel, "Edit item 2").click()
    expect(mark.panel.get_by_label("Edit comment")).to_be_visible()
    check(page)
    mark.panel.get_by_role("button", name="Element", exact=True).click()
    check(page)
    button(page, "Cancel").last.click()
    mark.region("#title")
    mark.comment.fill("line\n" * 40)
    check(page)
    page.goto(crowded.client.url)
    check(page)


def test_a_drawer_sits_at_the_bottom_clear_of_the_safe_area_and_returns_the_focus(task, site, visit):
    mark = open_preview(visit, task, PHONE, path="index.html")
    page = mark.page
    page.context.new_cdp_session(page).send("Emulation.setSafeAreaInsetsOverride", {"insets": {"bottom": 34}})
    button(page, "Annotate").tap()
    box, body = mark.panel.bounding_box(), mark.panel.locator(".surface-body").bounding_box()
    assert (box["x"], box["width"], round(box["y"] + box["height"])) == (0, 390, 844)
    assert round(body["y"] + body["height"]) == 844 - 34
    page.touchscreen.tap(195, 20)
    expect(mark.panel).to_be_hidden()
    expect(button(page, "Annotate")).to_be_focused()


def test_a_finger_captures_a_region_of_an_html_file_and_then_scrolls_again(task, site, visit):
    mark = open_preview(visit, task, PHONE, path="index.html")
    page = mark.page
    mark.region("#title")
    expect(mark.draft).to_contain_text("400 × 200 px")
    mark.add("Cramped")
    expect(button(page, "Annotate 1")).to_be_focused()

    mark.drag((200, 600), (200, 300))
    eventually(lambda: mark.app.locator("body").evaluate("scrollY") > 100)

    mark.app.get_by_role("link", name="Care").tap()
    button(page, "Chat").tap()
    button(page, "1 feedback item").tap()
    button(mark.panel, "Show item 1").tap()
    expect(mark.app.locator("#title")).to_be_in_viewport()
    expect(mark.markers).to_have_text(["1"])
