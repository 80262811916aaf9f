"""What pages are pushed."""

import json

import pytest
from playwright.sync_api import expect

from kandev.live import pages
from tests.support.client import eventually, ok
from tests.support.firefox import both_browsers
from tests.support.pages import button, composer, wait_until_live

pytestmark = pytest.mark.database("sqlite")

LONG = "".join(f"Paragraph {number} is **bold**.\n\n" for number in range(3000))


def next_frame_with(socket, text):
    while text not in (frame := socket.connection.recv(timeout=20)):
        pass
    return frame


def test_a_word_costs_a_small_frame_however_long_its_message_is(kandev, task, agent):
    agent.plays([LONG, {"gate": "one"}, "Alpha ", {"gate": "two"}, "omega", {"gate": "never"}])
    session = task.new_session("scripted")
    with kandev.socket() as socket:
        cursor = {"task_id": task.id, "session_id": session.id, "revision": 0, "position": 0}
        socket.connection.send(json.dumps({"action": "page.subscribe", "payload": cursor}))
        ok(session.send("Go"))
        next_frame_with(socket, "page.words")
        agent.open_gate("one")
        assert len(next_frame_with(socket, "Alpha")) < 500
        eventually(lambda: session.messages()[-1]["content"] == LONG + "Alpha ")
        agent.open_gate("two")
        sent = ""
        while "omega" not in sent:
            sent += socket.connection.recv(timeout=20)
        assert len(sent) < 1000


def test_a_long_message_is_rewritten_seldom(task, agent, kandev):
    agent.plays([LONG * 3, {"repeat": ["word ", {"wait": 0.02}], "times": 50}])
    session = task.new_session("scripted")
    ok(session.send("Go"))
    prompt, answer = session.reaches("IDLE").messages()
    assert answer["content"] == LONG * 3 + "word " * 50
    # One counter numbers every write of the task's messages.
    assert max(prompt["version"], answer["version"]) < 10


def test_a_page_that_opens_during_a_message_shows_each_word_once(kandev, task, agent, visit):
    words = [
        "One\n\n" * 60 + "```python\nx = ",
        {"gate": "a"},
        "1\n```\n\nTwo",
        {"gate": "b"},
        "\n\n```python\ndef f",
    ]
    agent.plays([*words, {"gate": "c"}])
    session = task.new_session("scripted")
    ok(session.send("Go"))
    eventually(lambda: session.messages(role="assistant"))
    page = visit(kandev, f"/tasks/{task.id}")
    answer = page.locator(".message.assistant")
    agent.open_gate("a")
    expect(answer).to_have_text("One " * 60 + "x = 1 Two")
    page.reload()
    wait_until_live(page)
    agent.open_gate("b")
    expect(answer).to_have_text("One " * 60 + "x = 1 Two def f")
    agent.open_gate("c")
    expect(answer.locator(".t-k")).to_have_text("def")
    expect(answer.locator(".prose")).to_have_text(["One " * 60 + "x = 1 Two def f"])


@both_browsers
def test_a_long_message_that_is_being_written_is_followed_and_can_be_read_from_its_start(
    kandev, task, agent, visit
):
    agent.plays([LONG, {"gate": "gate"}, "The end", {"gate": "never"}])
    session = task.new_session("scripted")
    page = visit(kandev, f"/tasks/{task.id}")
    ok(session.send("Go"))
    paragraphs, transcript = page.locator(".message.assistant p"), page.locator("#transcript")
    expect(paragraphs.last).to_have_text("Paragraph 2999 is bold.")
    agent.open_gate()
    expect(page.get_by_text("The end")).to_be_in_viewport()
    assert paragraphs.all_text_contents() == [*LONG.replace("**", "").split("\n\n")[:-1], "The end"]
    height = transcript.evaluate("(box) => box.scrollHeight")
    transcript.evaluate("(box) => box.scrollTo(0, 0)")
    expect(paragraphs.first).to_be_in_viewport()
    assert transcript.evaluate("(box) => box.scrollHeight") == pytest.approx(height, abs=1)


def test_a_page_that_is_far_behind_starts_again_from_the_end(kandev, task, agent, visit, monkeypatch):
    monkeypatch.setattr(pages, "MAX_NEW_MESSAGES", 0)
    call = {"sessionUpdate": "tool_call", "toolCallId": "#", "title": "Read #", "status": "completed"}
    agent.plays([{"repeat": [call], "times": 40}, "The ", {"gate": "gate"}, "end", {"gate": "never"}])
    session = task.new_session("scripted")
    page = visit(kandev, f"/tasks/{task.id}")
    ok(session.send("Go"))
    expect(page.locator(".message").last).to_have_text("The")
    agent.open_gate()
    expect(page.locator(".message").last).to_have_text("The end")
    expect(page.locator(".message")).to_have_count(30)
    button(page, "Show earlier").click()
    expect(page.locator(".message")).to_have_count(42)


def test_a_page_whose_task_was_deleted_while_it_was_away_says_so(kandev, task, visit):
    page, held = visit(kandev, f"/tasks/{task.id}"), []
    page.route_web_socket("**/ws", lambda socket: socket.connect_to_server() if held else held.append(socket))
    page.reload()
    eventually(lambda: page.wait_for_timeout(20) or held)
    ok(task.request("DELETE"))
    held[0].close(code=1012)
    expect(page.get_by_text("This task was deleted.")).to_be_visible()
    expect(composer(page)).to_be_hidden()
    expect(page.get_by_text("Reconnecting")).to_be_hidden()
