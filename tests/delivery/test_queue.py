import pytest

from tests.support import captures
from tests.support.client import eventually, ok, refusal


@pytest.fixture
def busy(task, agent):
    """A session whose first turn lasts until the gate opens."""
    agent.plays([{"gate": "gate"}])
    session = task.new_session("scripted")
    assert ok(session.send("first"))["delivery"] == "direct"
    eventually(agent.prompts)
    return session


def contents(entries):
    return [entry["content"] for entry in entries]


def test_a_busy_session_queues_and_then_gets_each_entry_in_order(busy, agent):
    assert [ok(busy.send(text), 201)["delivery"] for text in ("second", "third")] == ["queued"] * 2
    assert contents(busy.queue()["entries"]) == ["second", "third"]
    assert contents(busy.messages()) == ["first"]
    agent.open_gate()
    assert contents(busy.reaches("IDLE").messages()) == ["first", "second", "Done.", "third", "Done."]
    assert (agent.prompts(), busy.queue()["entries"]) == (["first", "second", "third"], [])


def test_a_queued_send_consumes_its_feedback_at_once_and_delivers_the_image_later(task, busy, agent):
    ok(busy.send(feedback=[task.add(captures.screenshot(task.upload()))]))
    [entry] = busy.queue()["entries"]
    assert task.pending()["items"] == []
    agent.open_gate()
    busy.reaches("IDLE")
    text, image = agent.received("session/prompt")[1]["prompt"]
    assert (text["text"], image["type"]) == (entry["content"], "image")


def test_a_full_queue_refuses_and_consumes_nothing(task, busy):
    for number in range(10):
        ok(busy.send(str(number)))
    item = task.add(captures.screenshot(task.upload()))
    assert refusal(busy.send(feedback=[item])) == (409, "queue_full")
    ok(busy.request("DELETE", f"/queue/{busy.queue()['entries'][0]['id']}"))
    ok(busy.send(feedback=[item]), 201)


def test_an_edited_entry_is_what_the_agent_gets(busy, agent):
    path = f"/queue/{ok(busy.send('draft'))['id']}"
    version = busy.queue()["entries"][0]["version"]
    ok(busy.request("PATCH", path, {"content": "final", "expected_version": version}))
    assert refusal(busy.request("PATCH", path, {"content": "stale", "expected_version": version})) == (
        409,
        "conflict",
    )
    agent.open_gate()
    busy.reaches("IDLE")
    assert agent.prompts() == ["first", "final"]
    assert refusal(busy.request("PATCH", path, {"content": "late"})) == (409, "conflict")
    assert refusal(busy.request("DELETE", path)) == (409, "conflict")


def test_a_cancelled_entry_stays_readable_restores_nothing_and_can_be_resent(task, busy, agent):
    request = {"feedback": [task.add(captures.screenshot(task.upload()))], "client_message_id": "once"}
    answer = ok(busy.send(**request))
    ok(busy.request("DELETE", f"/queue/{answer['id']}"), 204)
    assert ok(busy.send(**request), 200) == answer
    agent.open_gate()
    [cancelled] = busy.reaches("IDLE").queue()["cancelled"]
    assert (task.pending()["items"], agent.prompts()) == ([], ["first"])
    assert ok(busy.request("POST", f"/messages/{answer['id']}/resend"))["delivery"] == "direct"
    assert busy.reaches("IDLE").queue()["cancelled"] == []
    assert agent.prompts() == ["first", cancelled["content"]]
    assert refusal(busy.request("POST", f"/messages/{answer['id']}/resend")) == (409, "conflict")


def test_the_receipt_outlives_the_queue_entry(busy, agent):
    answer = ok(busy.send("second", client_message_id="once"))
    agent.open_gate()
    assert ok(busy.reaches("IDLE").send("second", client_message_id="once"), 200) == answer
    assert agent.prompts() == ["first", "second"]


def test_stop_pauses_the_queue_until_it_is_resumed(busy, agent):
    ok(busy.send("held"))
    ok(busy.request("POST", "/stop"))
    assert busy.reaches("CANCELLED").queue()["paused"]
    assert ok(busy.send("instead"))["delivery"] == "direct"
    assert contents(busy.reaches("IDLE").queue()["entries"]) == ["held"]
    ok(busy.request("POST", "/queue/resume"))
    busy.reaches("IDLE")
    assert agent.prompts() == ["first", "instead", "held"]


def test_an_old_stop_does_not_hold_back_a_new_queue(busy, agent):
    ok(busy.request("POST", "/stop"))
    ok(busy.send("second"))
    ok(busy.send("third"))
    eventually(lambda: agent.prompts() == ["first", "second", "third"])
