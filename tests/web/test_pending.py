from playwright.sync_api import expect

from tests.support import captures
from tests.support.client import ok
from tests.support.pages import button, refuse_once, send, wait_until_live


def open_panel(page):
    button(page, "feedback item").click()
    return page.get_by_role("dialog", name="Feedback")


def test_the_collection_is_reachable_and_live_with_no_preview_and_no_session(kandev, task, visit):
    page, other = (visit(kandev, f"/tasks/{task.id}") for _ in range(2))
    markup = captures.HEADING | {"outer_html": "<h1><img src=x onerror=alert(1)></h1>"}
    task.add(captures.element(comment="<b>First</b>", element_snapshot=markup))
    task.add(captures.screenshot(task.upload(), comment="Second", page_route="/cart"))
    task.add(captures.text(comment="Third"))
    expect(button(other, "3 feedback items")).to_be_visible()

    panel = open_panel(page)
    expect(panel.locator(".page-group h3 code")).to_have_text(["/", "/cart"])
    expect(panel.locator(".comment-text")).to_have_text(["<b>First</b>", "Third", "Second"])
    expect(panel.get_by_role("img", name="Screenshot of localhost:5173: Second")).to_be_visible()
    panel.get_by_text("#title").first.click()
    expect(panel.locator("pre code").first).to_have_text(markup["outer_html"])

    button(panel, "Edit item 1").click()
    panel.get_by_label("Edit comment").fill("Reworded")
    button(panel, "Delete item 3").click()
    expect(button(other, "2 feedback items")).to_be_visible()
    button(panel, "Save").click()
    expect(panel.get_by_label("Edit comment")).to_be_hidden()
    expect(button(panel, "Edit item 1")).to_be_focused()
    expect(open_panel(other).locator(".comment-text")).to_have_text(["Reworded", "Second"])

    page.keyboard.press("Escape")
    expect(button(page, "2 feedback items")).to_be_focused()
    assert ok(task.request("GET", "/sessions")) == {"sessions": []}


def test_an_edit_that_lost_a_race_keeps_its_text_beside_the_newer_comment(task, workbench):
    item = task.add(captures.element())
    panel = open_panel(workbench)
    button(panel, "Edit item 1").click()
    panel.get_by_label("Edit comment").fill("Mine")
    ok(task.request("PATCH", f"/preview_feedback/{item['id']}", {"expected_version": 1, "comment": "Theirs"}))
    button(panel, "Save").click()
    expect(panel.get_by_role("alert")).to_contain_text("changed in the meantime")
    expect(panel.locator(".comment-text")).to_have_text("Theirs")
    expect(panel.get_by_label("Edit comment")).to_have_value("Mine")
    button(panel, "Save").click()
    expect(panel.locator(".comment-text")).to_have_text("Mine")


def test_markup_in_an_answer_of_the_api_is_never_swapped_in(task, workbench):
    planted = "<hx-partial hx-target=#heading hx-swap=beforeend><p id=planted></p></hx-partial>"
    task.add(captures.element())
    task.add(captures.text(selected_text=planted))
    panel = open_panel(workbench)
    workbench.evaluate(
        "document.addEventListener('htmx:finally:request', () => (window.answered = true), true)"
    )
    button(panel, "Edit item 1").click()
    panel.get_by_label("Edit comment").fill("Mine")
    workbench.evaluate("answered = false")
    # This makes the save a conflict, whose answer holds the snapshot.
    ok(
        task.request(
            "PATCH",
            f"/preview_feedback/{task.pending()['items'][0]['id']}",
            {"expected_version": 1, "comment": "New"},
        )
    )
    button(panel, "Save").click()
    workbench.wait_for_function("() => answered")
    expect(workbench.locator("#planted")).to_have_count(0)


def test_a_failed_delete_keeps_the_row(task, workbench):
    task.add(captures.element())
    panel = open_panel(workbench)
    refuse_once(workbench, "**/preview_feedback/*")
    button(panel, "Delete item 1").click()
    expect(panel.get_by_role("alert")).to_contain_text("did not answer")
    expect(button(panel, "Delete item 1")).to_be_enabled()


def test_clear_all_asks_and_erases_only_what_was_shown(task, workbench):
    task.add(captures.element())
    panel, confirmation = open_panel(workbench), workbench.locator("#confirmation")
    button(panel, "Clear all").click()
    task.add(captures.element())
    expect(workbench.locator("#feedback-count")).to_have_text("2")
    button(confirmation, "Clear all").click()
    expect(workbench.get_by_role("alert")).to_contain_text("changed in the meantime")
    assert len(task.pending()["items"]) == 2

    button(open_panel(workbench), "Clear all").click()
    expect(confirmation).to_contain_text("all 2")
    button(confirmation, "Clear all").click()
    expect(button(workbench, "feedback item")).to_have_count(0)


def test_a_plan_is_written_commented_on_and_its_comments_are_sent_first(task, session, workbench):
    button(workbench, "Plan").click()
    button(workbench, "Edit plan").click()
    workbench.get_by_label("Plan, in Markdown").fill("\n# Checkout\n\n1. Rewrite the cart\n2. Ship")
    workbench.reload()
    wait_until_live(workbench)
    button(workbench, "Edit plan").click()
    button(workbench, "Save").click()
    expect(workbench.get_by_role("heading", name="Checkout")).to_be_visible()
    assert ok(task.request("GET", "/plan"))["content"] == "\n# Checkout\n\n1. Rewrite the cart\n2. Ship"

    expect(button(workbench, "Comment on selection")).to_be_disabled()
    workbench.get_by_text("Rewrite the cart").click(click_count=3)
    button(workbench, "Comment on selection").click()
    workbench.get_by_role("textbox", name="Comment").fill("Only restyle it")
    button(workbench, "Add").click()
    expect(button(workbench, "1 plan comment")).to_be_visible()
    send(workbench, "Go on")
    expect(button(workbench, "1 plan comment")).to_have_count(0)
    assert session.messages()[0]["content"] == (
        "### Plan Comments\n\n#### 1. On the plan\n\n> Only restyle it\n\n"
        "- Selected text:\n  > Rewrite the cart\n\nGo on"
    )
