"""Agents that hang, flood or write garbage, and folders that move."""

import json
import tracemalloc

import pytest

from kandev.agents import limits, logs, runner, wire
from tests.support.agents import has_ended
from tests.support.client import eventually, ok

pytestmark = pytest.mark.database("sqlite")

CALL = {"sessionUpdate": "tool_call", "toolCallId": "#", "title": "Read #", "status": "completed"}
NEVER = {"gate": "never"}


def endless(*steps):
    return {"repeat": steps, "times": None}


def raw(text, to="stdout"):
    return {"raw": text, "to": to}


def frame(**message):
    return raw(json.dumps({"jsonrpc": "2.0", **message}) + "\n")


def error_of(session):
    [error] = session.reaches("FAILED", 60).messages(type="error")
    return error["content"]


def works_again(session, agent):
    agent.plays(stops_reading_after=None, **{"session/new": []})
    ok(session.send("Again"))
    return session.reaches("IDLE").messages()[-1]["content"] == "Done."


def activity(session):
    return ok(session.request("GET"))["activity"] or ""


def test_a_silent_turn_is_pointed_out_until_the_agent_speaks(started, agent, monkeypatch):
    monkeypatch.setattr(runner, "SILENCE_SECONDS", 0.5)
    session = started([{"gate": "gate"}, {"ask": {"toolCallId": "1"}}])
    ok(session.send("Go"))
    eventually(lambda: "Wait, or press Stop" in activity(session))
    agent.open_gate()
    assert activity(session.reaches("WAITING_FOR_INPUT")) == ""


def test_an_agent_that_stops_reading_is_ended(started, agent, monkeypatch):
    monkeypatch.setattr(wire, "READ_SECONDS", 0.2)
    session = started(stops_reading_after="session/new").reaches("IDLE")
    ok(session.send("x" * 500_000))
    assert "stopped reading its input" in error_of(session)
    assert has_ended(agent.process()["pid"])
    assert works_again(session, agent)


def test_stop_ends_an_agent_that_does_not_read(started, agent, monkeypatch):
    monkeypatch.setattr(runner, "STOP_SECONDS", 0.1)
    session = started(stops_reading_after="session/new").reaches("IDLE")
    ok(session.send("x" * 500_000))
    eventually((agent.folder / "unread").exists)
    ok(session.request("POST", "/stop"))
    session.reaches("CANCELLED")
    assert has_ended(agent.process()["pid"])


LARGE_CALL = CALL | {"rawInput": {"content": "x" * 500_000}}
FLOODS = {
    "text": (endless("word " * 2000), "a message of more than 1000000 characters"),
    "one line": (endless(raw("x" * 1_000_000)), "a line of more than 32 MiB"),
    "tool calls": (endless(CALL), "more than 500 messages and tool calls"),
    "large tool calls": (endless(LARGE_CALL), "more than 4 MiB in one turn"),
    "requests": (endless(frame(id="#", method="session/request_permission", params={"sessionId": "s1", "toolCall": {"toolCallId": "#"}, "options": []})), "more than 100 requests"),
    "garbage": (endless(raw("\xff\xfe Segmentation fault\n")), "not the Agent Client Protocol"),
}  # fmt: skip


@pytest.mark.parametrize("flood", FLOODS)
@pytest.mark.slow
def test_a_flood_ends_the_agent_and_stays_bounded(kandev, started, agent, home, monkeypatch, flood):
    monkeypatch.setattr(limits, "MAX_TURN_LINES", 500)
    monkeypatch.setattr(limits, "MAX_TURN_BYTES", 4 * 2**20)
    steps, cause = FLOODS[flood]
    session = started([steps]).reaches("IDLE")
    tracemalloc.start()
    try:
        ok(session.send("Go"))
        ok(kandev.request("GET", "/tasks"))
        session.reaches("FAILED", 60)
        assert tracemalloc.get_traced_memory()[1] < 64 * 2**20
    finally:
        tracemalloc.stop()
    assert cause in error_of(session)
    assert has_ended(agent.process()["pid"])
    assert sum(file.stat().st_size for file in home.glob("kandev.sqlite3*")) < 24 * 2**20
    assert works_again(session, agent)


def test_thousands_of_tool_calls_are_stored_in_their_order(started):
    session = started([{"repeat": [CALL], "times": 2000}])
    ok(session.send("Go"))
    titles = [call["content"] for call in session.reaches("IDLE", 60).messages(type="tool_call")]
    assert titles == [f"Read {number}" for number in range(2000)]


def test_a_flood_of_error_output_keeps_a_small_log_and_the_last_words(started, home):
    session = started([{"repeat": [raw("warning #\n" * 10_000, "stderr")], "times": 50}, {"exit": "The end"}])
    ok(session.send("Go"))
    assert error_of(session).endswith("warning 49\nThe end")
    assert 0 < (home / "logs" / f"{session.id}.log").stat().st_size <= logs.MAX_LOG_BYTES


def test_stop_works_during_a_flood_of_updates_that_mean_nothing(started, agent, monkeypatch):
    monkeypatch.setattr(runner, "STOP_SECONDS", 0.1)
    session = started(["Begun", endless({"sessionUpdate": "from_the_future"}, "")])
    ok(session.send("Go"))
    eventually(lambda: session.messages(content="Begun"))
    ok(session.request("POST", "/stop"))
    assert len(session.reaches("CANCELLED").messages()) == 3


def test_text_between_turns_is_not_kept(started):
    session = started(**{"session/new": [{"repeat": ["Early"], "times": 500}]}).reaches("IDLE")
    ok(session.send("Go"))
    assert [message["content"] for message in session.reaches("IDLE").messages()] == ["Go", "Done."]


def test_garbage_among_messages_is_passed_over(started):
    garbage = [
        *map(raw, ["Loading…\n".encode().decode("latin-1"), "\xff\x00\n", "\r\n", "[]\n", "5\n", "{}\n"]),
        raw("[" * 100_000 + "\n"),
        raw('{"method": "session/update", "params": {"upd\n'),
        frame(method=["x"]),
        frame(method="session/update", params=None),
        frame(id=[1], result={}),
        frame(id=77, error="No"),
        frame(id="fs", method="fs/read_text_file", params={}),
        {"sessionUpdate": "tool_call"},
        {"sessionUpdate": "agent_message_chunk", "content": 5},
        {"sessionUpdate": "config_option_update", "configOptions": [{"id": "model"}]},
    ]
    session = started(["One ", *garbage, "two \ud800"])
    ok(session.send("Go"))
    assert [message["content"] for message in session.reaches("IDLE").messages()] == ["Go", "One two ?"]


@pytest.mark.parametrize(
    "answer",
    [
        "ready",
        {"id": "s1"},
        {"sessionId": {}},
        {"sessionId": "s1", "modes": {"currentModeId": {}, "availableModes": []}},
    ],
    ids=str,
)
def test_an_answer_of_another_shape_is_named_and_the_page_still_loads(kandev, task, started, agent, answer):
    session = started(**{"session/new": [{"result": answer}]})
    assert "not the Agent Client Protocol" in error_of(session)
    assert kandev.page(f"/tasks/{task.id}").ok
    assert works_again(session, agent)


def test_an_answer_without_a_result_ends_the_turn(started):
    session = started(["Done", frame(id=2), NEVER])
    ok(session.send("Go"))
    assert session.reaches("IDLE").messages()[0]["delivery"] == "delivered"


def test_an_agents_error_is_quoted_only_in_part(started):
    session = started([{"error": {"code": 1, "message": "No " * 100_000, "data": "Why " * 100_000}}])
    ok(session.send("Go"))
    assert len(error_of(session)) < 5000


def test_a_folder_that_moved_away_is_named_at_the_start(task, started, workspace):
    workspace.rmdir()
    assert str(workspace) in error_of(started())


def test_a_running_agent_gets_no_message_once_its_folder_has_moved(started, agent, workspace):
    session = started().reaches("IDLE")
    moved = workspace.rename(workspace.with_name("moved"))
    sent = ok(session.send("Go"))
    assert str(workspace) in error_of(session)
    assert (session.messages()[0]["delivery"], agent.prompts()) == ("failed", [])
    moved.rename(workspace)
    ok(session.request("POST", f"/messages/{sent['id']}/resend"))
    assert session.reaches("IDLE").messages()[-1]["content"] == "Done."


def test_a_stopped_agent_starts_anew_in_its_tasks_new_folder(task, started, agent, workspace):
    session = started([NEVER])
    ok(session.send("Go"))
    eventually(agent.prompts)
    ok(session.request("POST", "/stop"))
    session.reaches("CANCELLED")
    moved = workspace.rename(workspace.with_name("moved"))
    ok(task.request("PUT", "/folder", {"path": str(moved)}))
    ok(session.send("Again"))
    session.reaches("IDLE")
    assert agent.received("session/new")[-1]["cwd"] == str(moved)
