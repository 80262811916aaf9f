import io
import zipfile

import pytest
from playwright.sync_api import expect

from kandev.conversations.models import State
from kandev.core.settings import ROOT
from kandev.shares import publishing
from tests.shares.conversations import called, publish, said, shares, store, texts, token
from tests.support import captures
from tests.support.client import eventually, ok
from tests.support.pages import PHONE, button, refuse_once

PUBLISH = "Publish to GitHub Gist"


@pytest.fixture
def page(kandev, session, visit):
    return visit(kandev, f"/tasks/{session.task.id}")


def opened(page):
    button(page, "Share").click()
    expect(button(page, PUBLISH)).to_be_enabled()
    return page.get_by_role("dialog")


def test_the_button_is_hidden_only_while_the_session_warms_up(app, session, page):
    for shown in set(State) - {State.CREATED, State.STARTING}:
        store(app, session, state=State.CREATED if shown == State.IDLE else State.STARTING)
        expect(button(page, "Share")).to_have_count(0)
        store(app, session, state=shown)
        expect(button(page, "Share")).to_be_visible()


def test_a_conversation_is_previewed_published_once_copied_and_revoked(session, github, page):
    ok(session.send(f"Fix the heading with {token('ghp_')}"))
    dialog = opened(page)
    for words in (
        "Fix the heading with [redacted]",
        "Anyone with the link",
        "@octocat",
        "GitHub classic tokens",
    ):
        expect(dialog).to_contain_text(words)
    assert github.gists == {}

    ok(session.send("Written after the preview"))
    button(page, PUBLISH).dblclick()
    page.context.grant_permissions(["clipboard-read"])
    button(dialog, "Copy").click()
    [share] = shares(session)
    expect(dialog.get_by_role("link")).to_have_text(share["url"])
    assert page.evaluate("navigator.clipboard.readText()") == share["url"]
    assert texts(github.snapshot()) == ["Fix the heading with [redacted]"]

    button(dialog, "Revoke").click()
    expect(dialog.get_by_text("no active link")).to_be_visible()
    assert (github.gists, github.count("POST")) == ({}, 1)


def test_a_long_conversation_shows_its_ends_and_all_on_request(app, session, github, page):
    store(app, session, *(said(f"Line {number}.") for number in range(1, 21)))
    dialog = opened(page)
    expect(dialog.locator(".prose")).to_have_text([f"Line {n}." for n in [*range(1, 9), *range(13, 21)]])
    expect(dialog.get_by_text("…4 hidden in this preview…")).to_be_visible()
    dialog.get_by_label("Show all").click()
    dialog.get_by_label("Leave out message 10").check()
    expect(dialog.locator(".prose")).to_have_count(19)
    dialog.get_by_label("Leave out message 11").check()
    dialog.get_by_label("Leave out message 10").uncheck()
    expect(dialog.locator(".omitted")).to_have_text(["#11 Left out"])
    button(page, PUBLISH).click()
    eventually(lambda: github.gists)
    assert texts(github.snapshot()) == [f"Line {number}." for number in range(1, 21) if number != 11]


def test_phrases_and_ticks_survive_closing_and_reach_the_gist(task, session, github, page):
    ok(session.send("For Acme", [task.add(captures.screenshot(task.upload()))]))
    dialog = opened(page)
    expect(dialog.locator(".shared-image")).to_have_count(0)
    dialog.get_by_label("Screenshot of feedback 1").check()
    dialog.get_by_label("Also redact").fill("acme\n\n")
    button(dialog, "Redact everywhere").click()
    expect(dialog.locator(".prose")).to_have_text("For [redacted]")
    page.keyboard.press("Escape")
    expect(button(page, "Share")).to_be_focused()
    expect(opened(page).locator(".shared-image")).to_be_visible()

    with page.context.expect_page() as viewing:
        dialog.get_by_role("link", name="View page").click()
    expect(viewing.value.locator("article")).to_contain_text("For [redacted]")
    with page.expect_download() as download:
        dialog.get_by_role("link", name="Download").click()
    button(page, PUBLISH).click()
    eventually(lambda: github.gists)
    archive = zipfile.ZipFile(io.BytesIO(download.value.path().read_bytes()))
    assert {name: archive.read(name).decode() for name in archive.namelist()} == github.files()
    assert texts(github.snapshot())[::2] == ["For [redacted]", "[Image]"]


def test_leaving_out_a_message_takes_its_ticked_image_along(task, session, github, page):
    ok(session.send("Look", attachment_ids=[task.upload()]))
    dialog = opened(page)
    dialog.get_by_label("Attached image").check()
    dialog.get_by_label("Leave out message 1").check()
    expect(dialog.get_by_label("Attached image")).to_have_count(0)
    button(page, PUBLISH).click()
    eventually(lambda: github.gists)
    assert github.snapshot()["messages"] == []


def test_a_phrase_that_was_typed_but_not_previewed_stops_the_publish(session, github, page):
    ok(session.send("For Acme"))
    dialog = opened(page)
    dialog.get_by_label("Also redact").fill("acme")
    button(page, PUBLISH).dispatch_event("click")
    expect(dialog.locator("footer .error")).to_contain_text("out of date")
    expect(dialog.locator(".prose")).to_have_text("For [redacted]")
    assert github.gists == {}


def test_a_failed_publish_is_explained_and_can_be_tried_again(session, github, page, monkeypatch):
    dialog = opened(page)
    error = dialog.locator("footer .error")
    with monkeypatch.context() as patch:
        patch.setitem(publishing.MAX_BYTES, "snapshot.json", 10)
        button(page, PUBLISH).click()
        expect(error).to_contain_text("Snapshot too large")
    github.fails("POST", 502, "Bad Gateway")
    button(page, PUBLISH).click()
    expect(error).to_contain_text("Try again")
    assert shares(session) == []
    refuse_once(page, "**/share", after_it_arrived=True)
    button(page, PUBLISH).click()
    expect(error).to_contain_text("did not answer")
    button(page, PUBLISH).click()
    expect(dialog.get_by_text("Your link is ready")).to_be_visible()
    assert len(github.gists) == 1


def test_without_github_an_inline_error_offers_settings_and_download(session, github, page):
    github.log_out()
    ok(session.send("Hello"))
    for _ in range(2):
        with page.expect_response("**/share"):
            button(page, "Share").click()
    alert = page.get_by_role("alert").filter(has_text="GitHub")
    expect(alert.get_by_role("link", name="GitHub settings")).to_have_attribute("href", "/settings/github")
    expect(page.get_by_role("dialog")).to_have_count(0)
    button(alert, "Preview and download").click()
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("Hello")
    expect(dialog.get_by_role("link", name="Download")).to_be_visible()
    expect(button(page, PUBLISH)).to_have_count(0)


def test_links_are_listed_on_the_task_and_outlive_it_on_the_all_shares_page(
    kandev, task, session, github, page
):
    older, _newer = ok(publish(session)), ok(publish(session))
    button(page, "2 published links").click()
    listed = page.get_by_role("dialog", name="Active shares for this session")
    github.log_out()
    button(listed, "Revoke").first.click()
    expect(listed.get_by_role("status")).to_contain_text("Delete it on github.com")
    expect(listed.get_by_role("listitem")).to_contain_text([older["url"]])
    expect(button(listed, "Revoke")).to_have_count(1)

    ok(task.request("DELETE"))
    github.gh.write_text(f"#!/bin/sh\necho {next(iter(github.tokens))}\n")
    page.goto(f"{kandev.url}/shares")
    for left in (1, 0):
        with page.expect_event("load"):
            button(page, "Revoke").first.click()
        assert len(github.gists) == left
    expect(page.get_by_text("Nothing is shared")).to_be_visible()


def test_on_a_small_phone_it_is_an_accessible_drawer_with_one_scroll_owner(app, kandev, task, session, visit):
    ok(session.send("wide" * 90, [task.add(captures.screenshot(task.upload()))]))
    store(app, session, *[called(title="wide" * 90, args={"text": "a\n" * 90}, output="b\n" * 90)] * 18)
    ok(publish(session))
    page = visit(kandev, f"/tasks/{task.id}", PHONE | {"viewport": {"width": 320, "height": 640}})
    dialog = opened(page)
    expect(dialog).to_contain_text("@octocat")
    dialog.evaluate("dialog => dialog.querySelectorAll('details').forEach(fold => fold.open = true)")
    box = dialog.bounding_box()
    assert (box["x"], box["width"], round(box["y"] + box["height"])) == (0, 320, 640)
    assert dialog.evaluate(LAYOUT) == {"scrolls": ["surface-body stack"], "wide": [], "small": []}
    page.evaluate((ROOT / "node_modules/axe-core/axe.min.js").read_text())
    assert dialog.evaluate("async each => (await axe.run(each)).violations.map(it => it.nodes[0].html)") == []


LAYOUT = """dialog => {
  const shown = [...dialog.querySelectorAll("*")].filter((each) => each.checkVisibility());
  const box = (each) => each.getBoundingClientRect();
  const scrolls = (each) =>
    /auto|scroll/.test(getComputedStyle(each).overflowY) && each.scrollHeight > each.clientHeight;
  const targets = shown.filter((each) => each.matches(".button, .check, summary, textarea, a"));
  const isSmall = (each) => Math.min(box(each).width, box(each).height) < 44;
  return {
    scrolls: shown.filter(scrolls).map((each) => each.className),
    wide: shown.filter((each) => box(each).right > 320).map((each) => each.outerHTML),
    small: targets.filter(isSmall).map((each) => each.outerHTML),
  };
}"""
