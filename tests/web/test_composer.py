from playwright.sync_api import expect

from tests.support import captures
from tests.support.client import ok
from tests.support.pages import button, composer, refuse_once, send, wait_until_live

GIVE_FILE = """([selector, type, name]) => {
  const files = new DataTransfer();
  files.items.add(new File(["content"], name));
  const options = { bubbles: true, cancelable: true, clipboardData: files, dataTransfer: files };
  const Kind = type === "paste" ? ClipboardEvent : DragEvent;
  document.querySelector(selector).dispatchEvent(new Kind(type, options));
}"""


def pick(page, name="picked.txt"):
    with page.expect_file_chooser() as chooser:
        button(page, "Attach files").click()
    chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": b"content"})


def test_text_and_files_that_were_picked_pasted_or_dropped_survive_a_reload(session, workbench):
    composer(workbench).fill("Half a thought")
    pick(workbench)
    workbench.evaluate(GIVE_FILE, ["#composer-text", "paste", "pasted.txt"])
    workbench.evaluate(GIVE_FILE, ["#transcript", "drop", "dropped.txt"])
    pick(workbench, "removed.txt")
    expect(workbench.locator("#uploads [data-id]")).to_have_count(4)
    button(workbench, "Remove attachment").last.click()

    workbench.reload()
    wait_until_live(workbench)
    expect(composer(workbench)).to_have_value("Half a thought")
    button(workbench, "Send").click()
    expect(workbench.locator("#uploads .chip")).to_have_count(0)
    [message] = session.messages()
    assert {file["name"] for file in message["attachments"]} == {"picked.txt", "pasted.txt", "dropped.txt"}
    workbench.reload()
    expect(composer(workbench)).to_have_value("")


def test_an_upload_shows_progress_holds_back_send_and_can_be_retried(session, workbench):
    held = []
    workbench.route("**/attachments", lambda route: held.append(route), times=1)
    pick(workbench)
    expect(workbench.get_by_role("progressbar", name="Upload progress")).to_be_visible()
    send(workbench, "Look")
    expect(workbench.get_by_role("alert")).to_contain_text("Wait for the uploads")
    held[0].abort()
    button(workbench, "Failed: retry").click()
    expect(workbench.locator("#uploads [data-id]")).to_have_count(1)
    button(workbench, "Send").click()
    expect(workbench.locator(".bubble")).to_contain_text("picked.txt")


def test_an_unchanged_retry_keeps_its_identity_and_a_changed_one_gets_another(workbench):
    identities = []

    def lose(route):
        identities.append(route.request.post_data_json["client_message_id"])
        route.abort()

    workbench.route("**/messages", lose)
    for text in ("Same", "Same", "Other"):
        send(workbench, text)
        expect(workbench.get_by_role("alert")).to_contain_text("did not answer")
        expect(composer(workbench)).to_have_value(text)
    assert identities[0] == identities[1] != identities[2]


def test_a_send_whose_answer_was_lost_is_settled_when_it_appears(task, session, workbench):
    task.add(captures.element())
    expect(button(workbench, "1 feedback item")).to_be_visible()
    refuse_once(workbench, "**/messages", after_it_arrived=True)
    send(workbench, "Once")
    expect(composer(workbench)).to_have_value("")
    expect(workbench.get_by_role("alert")).to_have_count(0)
    assert len(session.messages()) == 1


def test_feedback_that_changed_under_a_send_must_be_sent_again(task, session, workbench):
    item = task.add(captures.element())
    expect(button(workbench, "1 feedback item")).to_be_visible()

    def edit_first(route):
        ok(
            task.request(
                "PATCH", f"/preview_feedback/{item['id']}", {"expected_version": 1, "comment": "Newer"}
            )
        )
        route.continue_()

    workbench.route("**/messages", edit_first, times=1)
    send(workbench, "Mine")
    expect(workbench.get_by_role("alert")).to_contain_text("changed in the meantime")
    expect(composer(workbench)).to_have_value("Mine")
    assert session.messages() == []
    expect(button(workbench, "1 feedback item")).to_have_attribute("data-revision", "2")
    button(workbench, "Send").click()
    expect(workbench.locator(".bubble")).to_contain_text("Newer")


def test_enter_sends_but_not_with_shift_or_during_composition(session, workbench):
    composer(workbench).fill("一")
    composer(workbench).dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    composer(workbench).press("Shift+Enter")
    composer(workbench).press_sequentially("two")
    composer(workbench).press("Enter")
    expect(workbench.locator(".bubble")).to_have_count(1)
    assert session.messages()[0]["content"] == "一\ntwo"
