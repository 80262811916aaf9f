"""The whole job against real parts: a Vite app, a browser, `kandev serve` and the Gemini CLI."""

import base64
import io

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.support.client import ok
from tests.support.firefox import FIREFOX, both_browsers
from tests.support.marking import Marking, open_preview
from tests.support.pages import DESKTOP, PHONE, button, send, wait_until_live

AGENT_START_MS = 90_000


def fix_heading(workspace):
    edit = {"old_string": "Welcom to", "new_string": "Welcome to", "instruction": "Correct the spelling"}
    return {
        "functionCall": {"name": "replace", "args": {"file_path": str(workspace / "src/App.jsx"), **edit}}
    }


@both_browsers
def test_a_marked_heading_is_fixed_by_an_agent_and_the_story_is_shared(
    serve, visit, vite_react, gemini, github, workspace
):
    gemini.plays(fix_heading(workspace), {"text": "The heading now says **Welcome**."})
    page = visit(serve("serve", str(workspace)))
    page.get_by_label("Agent").select_option("gemini")
    button(page, "Open workbench").click()
    page.wait_for_url("**/tasks/*")
    wait_until_live(page)

    page.get_by_role("textbox", name="Address").first.fill(vite_react.rpartition(":")[2])
    page.keyboard.press("Enter")
    mark = Marking(page)
    button(mark.app, "Bought 0").click()
    mark.element("#title")
    mark.add("Welcome is misspelt")
    send(page)

    page.get_by_role("button", name="Allow", exact=True).click(timeout=AGENT_START_MS)
    expect(mark.app.locator("#title")).to_have_text("Welcome to the shop")
    # The count is still there, so this was a hot reload and not a page load.
    expect(button(mark.app, "Bought 1")).to_be_visible()
    expect(page.get_by_text("The heading now says")).to_be_visible()
    [prompt] = [
        part["text"] for part in gemini.parts_seen() if "Web Preview Feedback" in part.get("text", "")
    ]
    for fact in ("Welcome is misspelt", '<h1 id="title">Welcom to the shop</h1>', "src/App.jsx:25"):
        assert fact in prompt

    button(page, "Share").click()
    button(page, "Publish to GitHub Gist").click()
    dialog = page.get_by_role("dialog")
    link = dialog.get_by_role("button", name="Copy").get_attribute("data-copy")
    shared = page.context.new_page()
    shared.goto(github.page_url(link))
    for words in ("Welcome is misspelt", "Welcome to the shop", "The heading now says Welcome."):
        expect(shared.locator("body")).to_contain_text(words)
    assert str(workspace) not in "".join(github.files().values())

    button(dialog, "Revoke").click()
    expect(button(dialog, "Revoke")).to_have_count(0)
    assert shared.reload().status == 404


@pytest.mark.parametrize(
    ("engine", "screen"),
    [
        pytest.param("chromium", DESKTOP, id="mouse"),
        pytest.param("chromium", PHONE, id="touch"),
        pytest.param("firefox", DESKTOP, id="firefox", marks=FIREFOX.marks),
    ],
)
@pytest.mark.slow
def test_three_captures_on_two_routes_reach_the_model_directly_and_by_the_queue(
    serve, visit, vite_react, gemini, workspace, screen
):
    gemini.plays(fix_heading(workspace), {"text": "Fixed."}, {"text": "I see the cart."})
    task = serve().new_task()
    session = task.new_session("gemini")
    mark = open_preview(visit, task, screen, url=vite_react)
    page = mark.page

    def show(pane):
        if mark.touch:
            page.get_by_role("navigation", name="Panes").get_by_role("button", name=pane).tap()

    mark.element("#title")
    mark.add("Spelling")
    mark.text("#pitch")
    mark.add("Promise less")
    mark.press(mark.app.get_by_role("link", name="Cart"))
    expect(mark.markers).to_have_count(0)
    mark.press(mark.app.get_by_role("link", name="Home"))
    expect(mark.markers).to_have_text(["1", "2"])
    show("Chat")
    send(page, "First these")
    allow = page.get_by_role("button", name="Allow", exact=True)
    expect(allow).to_be_visible(timeout=AGENT_START_MS)

    show("Preview")
    expect(mark.markers).to_have_count(0)
    mark.press(mark.app.get_by_role("link", name="Cart"))
    mark.region("#cart")
    mark.add("Too bare")
    [item] = task.pending()["items"]
    png = task.client.request("GET", f"/attachments/{item['screenshot_attachment_id']}/content").content
    show("Chat")
    send(page)
    expect(page.get_by_role("heading", name="Queued")).to_be_visible()
    mark.press(allow)
    expect(page.get_by_text("I see the cart.")).to_be_visible()

    first, second = (message["content"] for message in session.messages(role="user"))
    assert "> Plants for every window, delivered in a day." in first
    assert "Screenshot on `/cart`" in second
    seen = gemini.parts_seen()
    assert {first, second} <= {part.get("text") for part in seen}
    assert [base64.b64decode(part["inlineData"]["data"]) for part in seen if "inlineData" in part] == [png]
    image, ratio = Image.open(io.BytesIO(png)), screen.get("device_scale_factor", 1)
    assert image.size == (200 * ratio, 100 * ratio)
    assert image.convert("L").getextrema()[0] < 100
    assert ok(session.request("GET", "/queue"))["entries"] == []
