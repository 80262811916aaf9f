"""No test here touches the mouse, or moves the focus by any other means than keys."""

import io

from PIL import Image
from playwright.sync_api import expect

from tests.support import captures
from tests.support.client import eventually, ok
from tests.support.firefox import both_browsers
from tests.support.marking import Marking
from tests.support.pages import button, composer, wait_until_live

SHOWS_FOCUS = """() => {
  const control = document.activeElement;
  const outlined = control.matches(":focus-visible") && getComputedStyle(control).outlineStyle !== "none";
  return outlined || control.matches("#composer-text, iframe, body");
}"""


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def tab_to(target, key="Tab"):
    """Every stop on the way shows that it has the focus."""
    expect(target).to_be_visible()
    for _ in range(30):
        if target.evaluate("(target) => target === document.activeElement"):
            return
        target.page.keyboard.press(key)
        assert target.page.evaluate(SHOWS_FOCUS), target.page.evaluate("document.activeElement.outerHTML")
    raise AssertionError(f"{key} does not lead to {target}")


def use(target, key="Tab"):
    tab_to(target, key)
    target.page.keyboard.press("Enter")


def write(field, text):
    expect(field).to_be_focused()
    field.page.keyboard.type(text)
    field.page.keyboard.press("Enter")


@both_browsers
def test_the_whole_loop_works_from_the_keyboard(kandev, task, site, agent, github, visit):
    agent.plays([{"ask": {"toolCallId": "1", "title": "Edit index.html"}}])
    session = task.new_session("scripted")
    page = visit(kandev, f"/tasks/{task.id}")
    mark, announced = Marking(page), page.locator("#announcer")

    press(page, "l")
    write(page.get_by_role("textbox", name="Address"), "index.html")
    # The workbench notes its place once the page's bridge has answered.
    page.wait_for_function("() => sessionStorage.length")
    expect(page.get_by_title("Preview", exact=True)).to_be_focused()

    press(page, "Alt+Shift+E")
    expect(announced).to_contain_text("Choose an element. Tab or arrows move")
    mark.wait_for_mode()
    press(page, "Escape")
    expect(announced).to_have_text("Capture cancelled.")
    expect(button(page, "Annotate")).to_be_focused()
    press(page, "t")
    mark.wait_for_mode()
    press(page, "Home", "Shift+End", "Enter")
    expect(mark.draft).to_contain_text("Welcom")
    write(mark.comment, "Typo")
    expect(button(page, "Annotate 1")).to_be_focused()
    expect(announced).to_have_text("Added to the pending comments.")

    press(page, "Enter")
    expect(button(page, "Element")).to_be_focused()
    press(page, "Enter")
    mark.wait_for_mode()
    press(page, "Tab")
    expect(announced).to_have_text("button#buy")
    press(page, "Enter")
    write(mark.comment, "Bigger")
    expect(button(page, "Annotate 2")).to_be_focused()

    press(page, "s")
    mark.wait_for_mode()
    press(page, "ArrowUp", "Enter")
    use(button(mark.draft, "Black out"), "Shift+Tab")
    press(page, "ArrowLeft", "Shift+ArrowDown", "Enter")
    expect(announced).to_have_text("That part is blacked out.")
    press(page, "Escape")
    tab_to(mark.comment)
    write(mark.comment, "Too empty")
    expect(button(page, "Annotate 3")).to_be_focused()
    stored = task.pending()["items"][2]["screenshot_attachment_id"]
    image = Image.open(io.BytesIO(kandev.request("GET", f"/attachments/{stored}/content").content))
    black = image.convert("L").point(lambda shade: shade < 9).getbbox()
    assert [round(edge / side, 2) for edge, side in zip(black, image.size * 2, strict=True)] == [
        0.2,
        0.25,
        0.7,
        0.8,
    ]

    press(page, "a")
    use(button(mark.panel, "Edit item 1"))
    expect(mark.panel.get_by_label("Edit comment")).to_be_focused()
    press(page, "ControlOrMeta+a")
    write(mark.panel.get_by_label("Edit comment"), "Misspelt")
    expect(button(mark.panel, "Edit item 1")).to_be_focused()
    use(button(mark.panel, "Delete item 3"))
    expect(mark.panel).to_be_focused()
    press(page, "Escape", "m")
    expect(button(page, "2 feedback items")).to_be_visible()
    write(composer(page), "Please fix these?")
    expect(announced).to_have_text("Sent.")
    [sent] = session.messages(role="user")
    assert all(words in sent["content"] for words in ("> Misspelt", "> Bigger", "Please fix these?"))

    eventually(agent.prompts)
    (site / "index.html").write_text((site / "index.html").read_text().replace("Welcom", "Welcome"))
    use(button(page, "Allow"), "Shift+Tab")
    expect(composer(page)).to_be_focused()
    expect(page.locator("#review-prompt[aria-live]")).to_contain_text("2 fixes to check")
    expect(page.locator("#review-prompt")).to_contain_text("Changed")
    press(page, "Alt+Shift+R")
    review = page.get_by_role("dialog", name="Before and after")
    use(button(review, "Accept").first)
    expect(review.get_by_text("Accepted")).to_be_visible()
    use(button(review, "Reopen").last)
    write(review.get_by_role("textbox"), "Still small")
    use(button(review, "Done"))
    expect(composer(page)).to_be_focused()

    press(page, "Alt+Shift+U")
    share = page.get_by_role("dialog", name="Share this conversation")
    use(button(share, "Publish to GitHub Gist"))
    expect(share.get_by_role("heading", name="Your link is ready")).to_be_focused()
    assert "Misspelt" in github.files()["share.html"]
    use(button(share, "Revoke"))
    expect(share).to_contain_text("no active link")
    press(page, "Escape")
    expect(button(page, "Share")).to_be_focused()
    assert github.gists == {}


def test_arrows_select_passages_of_the_plan_to_comment_on(task, workbench):
    ok(
        task.request(
            "PUT", "/plan", {"content": "# Cart\n\n1. Rewrite\n2. Test\n3. Ship", "expected_version": 0}
        )
    )
    press(workbench, "o")
    expect(workbench.get_by_text("Ship")).to_be_visible()
    tab_to(workbench.get_by_role("group", name="Text of the plan"))
    press(workbench, "ArrowDown", "ArrowDown", "Shift+ArrowDown", "Enter")
    write(Marking(workbench).comment, "Skip these")
    [item] = eventually(lambda: task.pending("plan_comments")["items"])
    assert item["selected_text"] == "Rewrite\nTest"
    expect(workbench.get_by_role("group", name="Text of the plan")).to_be_focused()


def test_the_list_is_in_the_menu_and_single_keys_can_be_turned_off(task, workbench):
    task.add(captures.element())
    listed, pane = workbench.get_by_role("dialog", name="Keyboard shortcuts"), workbench.locator("#workbench")
    use(button(workbench, "Menu"))
    press(workbench, "ArrowUp", "ArrowUp", "Enter")
    expect(listed).to_be_visible()
    controls = workbench.locator("[data-key]").evaluate_all("(all) => all.map(({ dataset }) => dataset.key)")
    assert set(controls) - set(listed.locator("kbd").all_inner_texts()) == {"?"}
    press(workbench, "c", "Escape")
    expect(button(workbench, "Menu")).to_be_focused()
    expect(pane).to_have_attribute("data-tab", "preview")

    press(workbench, "c", "?")
    tab_to(listed.get_by_role("checkbox"))
    press(workbench, "Space")
    workbench.reload()
    wait_until_live(workbench)
    press(workbench, "o", "?")
    expect(pane).to_have_attribute("data-tab", "changes")
    expect(listed).to_be_hidden()
    press(workbench, "Alt+Shift+O")
    expect(pane).to_have_attribute("data-tab", "plan")
