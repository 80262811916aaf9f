import io

from PIL import Image
from playwright.sync_api import expect

from tests.support import captures
from tests.support.client import eventually, ok
from tests.support.firefox import both_browsers
from tests.support.pages import button, refuse_once, wait_until_live


def test_a_capture_in_an_html_file_is_stored_with_its_provenance_and_shown_in_every_tab(
    kandev, task, session, mark, visit
):
    other = visit(kandev, f"/tasks/{task.id}")
    mark.element("#title")
    button(mark.draft, "Add").click()
    expect(mark.comment).to_be_focused()
    mark.comment.fill("Ty")
    for key in ("Enter", "Escape"):
        mark.comment.dispatch_event("keydown", {"key": key, "isComposing": True})
    mark.add("Typo")
    expect(button(mark.page, "Annotate 1")).to_be_focused()
    expect(button(other, "Annotate 1")).to_be_visible()
    [item] = task.pending()["items"]
    assert (item["source_kind"], item["source_path"], item["page_title"]) == (
        "html_file",
        "index.html",
        "Shop",
    )
    assert (item["source_session_id"], item["element_snapshot"]["selector"]) == (session.id, "#title")
    assert (item["comment"], session.messages()) == ("Typo", [])


def test_a_failed_selection_keeps_the_mode_and_says_what_to_do(mark):
    mark.start("Text")
    button(mark.page, "Use selection").click()
    expect(mark.page.locator("#mode-bar")).to_contain_text("Select some text first")
    button(mark.page, "Cancel").click()
    expect(mark.page.locator("#mode-bar")).to_be_hidden()


def test_escape_and_cancel_discard_a_draft(task, mark):
    for discard in (lambda: mark.page.keyboard.press("Escape"), button(mark.draft, "Cancel").click):
        mark.element("#title")
        mark.comment.fill("Never mind")
        expect(mark.markers).to_have_text(["1"])
        discard()
        expect(mark.draft).to_be_hidden()
        expect(mark.markers).to_have_count(0)
        expect(button(mark.page, "unsaved comment")).to_be_hidden()
        expect(button(mark.page, "Annotate")).to_be_focused()
    assert task.pending()["items"] == []


@both_browsers
def test_a_draft_survives_a_failed_upload_a_failed_save_a_closed_form_and_a_reload(task, mark, home):
    page = mark.page
    mark.region("#title")
    expect(mark.draft).to_contain_text("200 × 100 px")
    mark.comment.fill("Keep me")
    for failing in ("**/attachments", "**/preview_feedback"):
        refuse_once(page, failing)
        button(mark.draft, "Add").click()
        expect(mark.draft.get_by_role("alert")).to_contain_text("did not answer")
    button(mark.draft, "Close").click()
    button(page, "unsaved comment").click()
    expect(mark.comment).to_have_value("Keep me")

    page.reload()
    wait_until_live(page)
    expect(mark.comment).to_have_value("Keep me")
    expect(mark.draft.get_by_role("img", name="Screenshot of")).to_have_js_property("naturalWidth", 200)
    mark.add("Keep me")
    [item] = task.pending()["items"]
    assert [folder.name for folder in (home / "attachments").iterdir()] == [item["screenshot_attachment_id"]]


def test_a_save_whose_answer_was_lost_is_not_stored_twice(task, mark):
    mark.region("#title")
    mark.comment.fill("Once")
    refuse_once(mark.page, "**/preview_feedback", after_it_arrived=True)
    button(mark.draft, "Add").click()
    expect(mark.draft.get_by_role("alert")).to_be_visible()
    mark.add("Once")
    assert len(task.pending()["items"]) == 1


def test_a_draft_whose_upload_expired_uploads_again(kandev, task, mark, home):
    mark.region("#title")
    mark.comment.fill("Late")
    refuse_once(mark.page, "**/preview_feedback")
    button(mark.draft, "Add").click()
    expect(mark.draft.get_by_role("alert")).to_be_visible()
    ok(kandev.request("DELETE", f"/attachments/{next((home / 'attachments').iterdir()).name}"))
    mark.add("Late")
    assert len(task.pending()["items"]) == 1


@both_browsers
def test_a_blacked_out_part_is_in_no_image_that_the_server_keeps(task, mark, home):
    mark.region("#title")
    mark.comment.fill("Private")
    refuse_once(mark.page, "**/preview_feedback")
    button(mark.draft, "Add").click()
    expect(mark.draft.get_by_role("alert")).to_be_visible()

    button(mark.draft, "Black out").click()
    box = mark.draft.get_by_role("img").bounding_box()
    mark.drag((box["x"] + box["width"] / 2, box["y"] + box["height"] / 2), (box["x"] - 5, box["y"] - 5))
    mark.add("Private")
    eventually(lambda: len(list(home.glob("attachments/*/*"))) == 1)
    image = Image.open(io.BytesIO(next(home.glob("attachments/*/*")).read_bytes())).convert("L")
    assert image.crop((0, 0, 99, 49)).getextrema() == (0, 0)
    assert image.crop((102, 0, 200, 100)).getextrema()[1] == 255


def test_a_late_answer_leaves_the_next_draft_alone(task, mark):
    held = []
    mark.page.route("**/preview_feedback", lambda route: held.append(route), times=1)
    mark.element("#title")
    mark.comment.fill("Slow")
    button(mark.draft, "Add").click()
    expect(button(mark.draft, "Add")).to_be_disabled()
    button(mark.draft, "Close").click()
    mark.element("#buy")
    mark.comment.fill("Next")
    held[0].continue_()
    expect(mark.page.locator("#feedback-count")).to_have_text("1")
    expect(mark.comment).to_have_value("Next")
    mark.add("Next")
    assert [item["comment"] for item in task.pending()["items"]] == ["Slow", "Next"]


def test_the_pages_errors_go_along_unless_unticked(task, mark):
    mark.app.locator("body").evaluate("console.error('Cart is undefined')")
    for ticked in (True, False):
        mark.element("#pitch" if ticked else "#buy")
        expect(mark.draft).to_contain_text("Cart is undefined")
        mark.draft.get_by_role("checkbox").set_checked(ticked)
        mark.add("Broken")
    with_errors, without = (item["diagnostics"] for item in task.pending()["items"])
    assert ({"kind": "console", "text": "Cart is undefined"} in with_errors, without) == (True, None)


def test_a_capture_that_nobody_asked_for_is_ignored(mark):
    mark.page.evaluate(
        "addEventListener('message', ({data}) => data.type?.endsWith('result') && (window.seen = data))"
    )
    mark.element("#title")
    button(mark.draft, "Cancel").click()
    replayed = mark.page.evaluate("[seen, seen = null][0]")
    mark.app.locator("body").evaluate("(_, data) => parent.postMessage(data, '*')", replayed)
    mark.page.wait_for_function("() => seen")
    expect(mark.draft).to_be_hidden()


@both_browsers
def test_markers_return_on_their_page_and_lead_to_their_rows(task, mark, site):
    page = mark.page
    mark.text("#title")
    mark.add("Typo")
    mark.app.get_by_role("link", name="Care").click()
    expect(mark.app.locator("#care")).to_be_visible()
    mark.element("#care")
    mark.add("Dull")
    expect(mark.markers).to_have_text(["2"])

    button(page, "Annotate").click()
    button(mark.panel, "Show item 1").click()
    expect(mark.markers).to_have_text(["1"])
    page.reload()
    mark.markers.click()
    expect(mark.panel.get_by_role("listitem").filter(has_text="Typo")).to_be_focused()

    (site / "index.html").write_text("<p>All new</p>")
    expect(mark.panel.get_by_text("Not found on the page now").first).to_be_visible()
    assert task.pending()["revision"] == 2
    expect(button(page, "2 feedback items")).to_be_visible()


def test_a_push_does_not_reload_the_preview(task, session, mark):
    mark.app.locator("body").evaluate("window.state = 'kept'")
    task.add(captures.element())
    ok(session.send("Hello"))
    expect(mark.page.locator(".bubble")).to_be_visible()
    assert mark.app.locator("body").evaluate("window.state") == "kept"
