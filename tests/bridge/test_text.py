import pytest
from playwright.sync_api import expect

STORY = (
    "<body style='margin:0;font:20px monospace'><p id=story style=margin:0>Once upon <b>a time</b> there was"
)


def across(preview, target):
    box = (preview.frame.locator(target) if isinstance(target, str) else target).bounding_box()
    middle = box["y"] + box["height"] / 2
    preview.drag((box["x"] + 1, middle), (box["x"] + box["width"] - 1, middle))


def test_dragging_captures_the_words_their_place_and_their_context(preview):
    preview.show(STORY)
    preview.start("text")
    preview.drag((61, 10), (192, 10))
    capture = preview.next("capture", kind="text")
    anchor = capture["text_anchor"]
    assert (anchor["prefix"], capture["selected_text"], anchor["suffix"]) == (
        "Once ",
        "upon a time",
        " there was ",
    )
    assert anchor["start"] == {"selector": "#story", "node_path": [0], "offset": 5}
    assert anchor["end"] == {"selector": "b", "node_path": [0], "offset": 6}
    assert anchor["containing_element"]["id"] == "story"
    assert anchor["union_rect"]["x"] == pytest.approx(60, abs=1)


def test_the_words_of_a_link_or_a_button_are_selected_without_activating_it(preview):
    preview.show(
        "<a href=/away>Far away</a> <button style=user-select:none onclick=remove()>Press me</button>"
    )
    for target, words in [("a", "Far away"), ("button", "Press me")]:
        preview.start("text")
        across(preview, target)
        assert preview.next("capture")["selected_text"] == words
        expect(preview.frame.locator(target)).to_be_visible()


def test_the_page_works_until_something_is_selected(preview):
    preview.show("<details><summary>More</summary>Words</details>")
    preview.start("text")
    preview.frame.locator("summary").click()
    expect(preview.frame.get_by_text("Words")).to_have_attribute("open", "")
    preview.call("confirm")
    preview.next("failed", reason="empty-selection")
    assert preview.select("Words")["selected_text"] == "Words"


def test_the_keyboard_moves_a_caret_selects_and_takes(preview):
    preview.show(STORY)
    preview.start("text")
    preview.press(*["ArrowRight"] * 5)
    expect(preview.shape("caret")).not_to_have_attribute("hidden", "")
    preview.press(*["Shift+ArrowRight"] * 4, "Enter")
    assert preview.next("capture")["selected_text"] == "upon"


@pytest.mark.browser_context_args(has_touch=True)
def test_a_selection_made_by_touch_waits_for_the_workbenchs_button(preview):
    preview.show(STORY)
    preview.start("text")
    preview.touch("Start", 80, 10)
    preview.frame.evaluate("getSelection().selectAllChildren(document.querySelector('b'))")
    preview.touch("Cancel")
    preview.page.get_by_text("Annotate").tap()
    assert preview.seen("capture") == []
    preview.call("confirm")
    assert preview.next("capture")["selected_text"] == "a time"


def test_text_in_shadow_roots_and_nested_frames_is_captured(preview):
    preview.site.documents["/story"] = "<span>Framed words</span>"
    preview.show(
        "<x-a><template shadowrootmode=open><i>Shaded words</i></template></x-a><iframe src=/story></iframe>"
    )
    for target, words, selector in [
        ("i", "Shaded words", "x-a >>> i"),
        (preview.frame.frame_locator("iframe").locator("span"), "Framed words", "iframe >>> span"),
    ]:
        preview.start("text")
        across(preview, target)
        capture = preview.next("capture")
        assert (capture["selected_text"], capture["text_anchor"]["start"]["selector"]) == (words, selector)


def test_text_in_a_nested_frame_is_captured_while_another_window_is_in_front(preview):
    preview.site.documents["/story"] = "<span>Framed words</span>"
    preview.show("<iframe src=/story></iframe>")
    with preview.page.context.browser.new_page() as other:
        other.bring_to_front()
        preview.start("text")
        across(preview, preview.frame.frame_locator("iframe").locator("span"))
        assert preview.next("capture")["selected_text"] == "Framed words"


def test_a_selection_leaves_out_scripts_and_is_held_to_the_limits(preview):
    preview.show(f"<p>One<script>'code'</script>{'<br>é' * 9}</p><p>{'é' * 300}", text_bytes=500, rects=3)
    preview.start("text")
    preview.frame.evaluate("getSelection().selectAllChildren(document.body)")
    preview.call("confirm")
    preview.next("failed", reason="too-large")

    preview.frame.evaluate("getSelection().selectAllChildren(document.querySelector('p'))")
    preview.call("confirm")
    capture = preview.next("capture")
    assert capture["selected_text"].split() == ["One", *"é" * 9]
    assert len(capture["text_anchor"]["rects"]) == 3


@pytest.mark.parametrize("words", ["Open", "reset?token", "reset?token=SECRET"])
def test_a_credential_in_or_beside_the_selection_is_left_out(preview, words):
    preview.show("<p>Open /reset?token=SECRET today")
    assert "SECRET" not in str(preview.select(words))
