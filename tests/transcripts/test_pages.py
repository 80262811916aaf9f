from playwright.sync_api import expect

from tests.support.pages import PHONE, button, composer
from tests.transcripts.samples import CLAUDE, lines

DROP = """text => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], "session.jsonl"));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def test_a_dropped_transcript_opens_read_only_and_a_range_of_it_can_be_shared(kandev, visit, saved, github):
    page = visit(kandev)
    button(page, "Import a conversation").click()
    with page.expect_file_chooser() as chooser:
        button(page, "Choose a file").click()
    chooser.value.set_files(saved([{"name": "shop"}]))
    expect(page.locator("#import .error")).to_contain_text("is not a transcript")

    page.evaluate(DROP, lines(CLAUDE).decode() + '{"cut')
    expect(page.locator("#import-done")).to_contain_text("cut off: 1")
    page.get_by_role("link", name="Show the conversation").click()
    expect(page.locator("#messages .diff")).to_contain_text("blue")
    expect(composer(page)).to_be_hidden()

    button(page, "Share").click()
    page.get_by_label("From #").fill("3")
    page.keyboard.press("Enter")
    expect(page.locator("#share-messages h3")).to_have_text("Make it blue (messages 3–3 of 3)")


def test_a_phone_finds_recent_conversations_when_asked(kandev, visit, saved, agents_folders):
    saved(CLAUDE, "agents/projects/shop/a.jsonl")
    page = visit(kandev, device=PHONE | {"viewport": {"width": 320, "height": 640}})
    assert "Make it blue" not in page.content()
    button(page, "Import a conversation").click()
    button(page, "Find recent conversations").click()
    expect(button(page, "Make it blue")).to_be_visible()
    assert min(each.bounding_box()["height"] for each in page.locator("#import button").all()) >= 44
    button(page, "Make it blue").click()
    expect(page.locator("#messages")).to_contain_text("Done")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
