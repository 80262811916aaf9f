from playwright.sync_api import expect

from tests.support import captures
from tests.support.client import eventually, ok
from tests.support.marking import open_preview
from tests.support.pages import PHONE, button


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


def test_the_chat_tab_has_a_dot_while_the_conversation_needs_the_user(kandev, task, agent, visit):
    agent.plays([{"ask": {"toolCallId": "edit", "title": "Edit"}}])
    session = task.new_session("scripted")
    page = visit(kandev, f"/tasks/{task.id}", PHONE)
    has_dot = "getComputedStyle(document.querySelector('.tab'), '::after').content !== 'none'"
    assert not page.evaluate(has_dot)
    ok(session.send(feedback=[task.add(captures.element())]))
    page.wait_for_function(f"() => {has_dot}")
    button(page, "Allow").click()
    expect(page.locator("#session-state")).to_have_text("Ready")
    expect(page.locator("#review-prompt")).to_contain_text("1 fix to check")
    assert page.evaluate(has_dot)
