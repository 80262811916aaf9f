import base64

import pytest

from kandev.agents import runner
from tests.support import captures
from tests.support.agents import has_ended
from tests.support.client import TOKEN, eventually, ok, refusal

EDIT = {"toolCallId": "1", "title": "Edit App.jsx", "kind": "edit"}


def lines(session):
    return [(message["type"], message["content"]) for message in session.messages()]


def test_a_session_passes_through_its_states(started, agent, workspace):
    session = started([{"gate": "turn"}], **{"session/new": [{"gate": "start"}]}).reaches("STARTING")
    agent.open_gate("start")
    ok(session.reaches("IDLE").send("Go"))
    assert session.state() == "RUNNING"
    assert refusal(session.request("POST", "/complete")) == (409, "conflict")
    agent.open_gate("turn")
    ok(session.reaches("IDLE").request("POST", "/complete"))
    assert session.state() == "COMPLETED"
    eventually(lambda: has_ended(agent.process()["pid"]))
    assert agent.process()["cwd"] == agent.received("session/new")[0]["cwd"] == str(workspace)


def test_chunks_become_messages_in_their_order(started):
    thought = {"sessionUpdate": "agent_thought_chunk", "content": {"type": "text", "text": "Hm"}}
    call = {"sessionUpdate": "tool_call", "status": "completed", **EDIT}
    plans = [
        {"sessionUpdate": "plan", "entries": [{"content": "Edit", "priority": "high", "status": status}]}
        for status in ("pending", "completed")
    ]
    words = [f"{number} " for number in range(500)]
    session = started([thought, plans[0], *words, call, plans[1], "a\0b"])
    ok(session.send("Go"))
    assert lines(session.reaches("IDLE")) == [
        ("message", "Go"),
        ("thinking", "Hm"),
        ("agent_plan", ""),
        ("message", "".join(words)),
        ("tool_call", "Edit App.jsx"),
        ("message", "a\ufffdb"),
    ]
    assert session.messages(type="agent_plan")[0]["data"] == {
        "steps": [{"content": "Edit", "status": "completed"}]
    }


@pytest.mark.parametrize("option", ["allow_once", "reject_once"])
def test_a_permission_request_waits_for_the_users_answer(started, option):
    session = started([{"ask": EDIT}])
    ok(session.send("Go"))
    [request] = session.reaches("WAITING_FOR_INPUT").messages(type="permission_request")
    path = f"/messages/{request['id']}/answer"
    assert refusal(session.request("POST", path, {"option_id": "other"})) == (400, "validation_error")
    ok(session.request("POST", path, {"option_id": option}), 204)
    assert refusal(session.request("POST", path, {"option_id": option})) == (409, "conflict")
    assert lines(session.reaches("IDLE"))[-1] == ("message", f"Answer: {option}")


def test_stop_cancels_the_turn_and_its_open_request(started, agent):
    session = started([{"ask": EDIT}, {"gate": "never"}])
    ok(session.send("Go"))
    ok(session.reaches("WAITING_FOR_INPUT").request("POST", "/stop"))
    assert lines(session.reaches("CANCELLED"))[-2:] == [
        ("message", "Answer: cancelled"),
        ("status", "Stopped."),
    ]
    assert session.messages(type="permission_request")[0]["data"]["withdrawn"]
    ok(session.send("Again"))
    assert lines(session.reaches("IDLE"))[-1] == ("message", "Done.")
    assert len(agent.received("initialize")) == 1


def test_an_agent_that_ignores_stop_is_ended(started, agent, monkeypatch):
    monkeypatch.setattr(runner, "STOP_SECONDS", 0.1)
    session = started([{"gate": "never", "deaf": True}])
    ok(session.send("Go"))
    eventually(agent.prompts)
    ok(session.request("POST", "/stop"))
    session.reaches("CANCELLED")
    assert has_ended(agent.process()["pid"])


def test_stop_during_start_up_keeps_the_message_from_the_agent(started, agent):
    session = started(**{"session/new": [{"gate": "never"}]})
    ok(session.send("Go"))
    ok(session.request("POST", "/stop"))
    assert session.reaches("CANCELLED").messages(role="user")[0]["delivery"] == "cancelled"
    assert agent.prompts() == []


def test_a_crash_leaves_the_outcome_unknown_and_resend_restarts_the_agent(task, started, agent):
    session = started(["Half", {"gate": "gate"}, {"exit": "out of memory"}])
    sent = ok(session.send("Go", attachment_ids=[task.upload()]))
    ok(session.send("Next"))
    agent.open_gate()
    [error] = session.reaches("FAILED").messages(type="error")
    assert "exited unexpectedly" in error["content"]
    assert "out of memory" in error["content"]
    assert (session.messages()[0]["delivery"], session.queue()["paused"]) == ("unknown", True)
    ok(session.request("POST", f"/messages/{sent['id']}/resend"))
    sends = session.reaches("IDLE").messages(role="user")
    assert [(send["delivery"], len(send["attachments"])) for send in sends] == [
        ("resent", 0),
        ("delivered", 1),
    ]
    assert agent.prompts() == ["Go", "Go"]


@pytest.mark.parametrize("method", ["session/new", "session/prompt"])
def test_an_agent_that_is_not_logged_in_says_so_and_the_message_can_be_resent(started, agent, method):
    steps = [{"gate": "gate"}, {"error": {"code": -32000, "message": "Authentication required"}}]
    session = started(steps) if method == "session/prompt" else started(**{method: steps})
    ok(session.send("Go"))
    agent.open_gate()
    assert "not logged in" in session.reaches("FAILED").messages(type="error")[0]["content"]
    assert session.messages(role="user")[0]["delivery"] == "failed"


def test_an_agent_that_never_starts_is_given_up(started, monkeypatch):
    monkeypatch.setattr(runner, "START_SECONDS", 0.1)
    session = started(initialize=[{"gate": "never"}])
    assert "did not answer" in session.reaches("FAILED").messages(type="error")[0]["content"]


def test_an_idle_agent_is_ended_and_resumes_without_repeating_its_history(started, agent, monkeypatch):
    monkeypatch.setattr(runner, "IDLE_SECONDS", 0.1)
    session = started(["One"], ["Two"], capabilities={"loadSession": True}, **{"session/load": ["One"]})
    ok(session.send("First"))
    session.reaches("IDLE")
    eventually(lambda: has_ended(agent.process()["pid"]))
    ok(session.send("Second"))
    assert [content for _type, content in lines(session.reaches("IDLE"))] == ["First", "One", "Second", "Two"]
    assert [params["sessionId"] for params in agent.received("session/load")] == ["s1"]


def test_an_idle_agent_is_ended_while_other_sessions_keep_changing(task, started, agent, monkeypatch):
    monkeypatch.setattr(runner, "IDLE_SECONDS", 2)
    started().reaches("IDLE")
    other = task.new_session()
    eventually(lambda: other.request("POST", "/complete").ok and has_ended(agent.process()["pid"]))


def test_sessions_of_one_task_and_of_several_work_at_once(kandev, task, agent):
    agent.plays(*[[{"gate": "gate"}, "Finished"]] * 3)
    sessions = [owner.new_session("scripted") for owner in (task, task, kandev.new_task())]
    for number, session in enumerate(sessions):
        ok(session.send(f"Job {number}"))
    eventually(lambda: len(agent.prompts()) == 3)
    ok(sessions[0].request("POST", "/stop"))
    sessions[0].reaches("CANCELLED")
    assert [session.state() for session in sessions[1:]] == ["RUNNING", "RUNNING"]
    agent.open_gate()
    for number in (1, 2):
        assert lines(sessions[number].reaches("IDLE")) == [
            ("message", f"Job {number}"),
            ("message", "Finished"),
        ]


def test_a_crash_is_noticed_although_a_descendant_keeps_the_output_open(started):
    session = started([{"spawn": ["sleep", "600"]}, {"exit": "oops"}])
    ok(session.send("Go"))
    assert "exited unexpectedly" in session.reaches("FAILED").messages(type="error")[0]["content"]
    assert has_ended(int(session.messages(role="assistant")[0]["content"]))


RETRIES = {
    "its key or login was refused": {
        "notify": "_claude/sdkMessage",
        "params": {"message": {"subtype": "api_retry", "error_status": 401}},
    },
    "Reconnecting": {
        "sessionUpdate": "session_info_update",
        "_meta": {"codex": {"error": {"message": "Reconnecting", "willRetry": True}}},
    },
    "Busy": {"sessionUpdate": "agent_thought_chunk", "content": {"type": "text", "text": "[Retry 1/5] Busy"}},
}


@pytest.mark.parametrize("cause", RETRIES, ids=["claude", "codex", "gemini"])
def test_a_retry_is_shown_until_the_model_answers(started, agent, cause):
    def activity():
        return ok(session.request("GET"))["activity"] or ""

    session = started([RETRIES[cause], {"gate": "gate"}, "Back", {"gate": "never"}])
    ok(session.send("Go"))
    eventually(lambda: activity().endswith(f"trying again: {cause}"))
    agent.open_gate()
    eventually(lambda: not activity())
    assert session.state() == "RUNNING"


def test_the_user_is_told_when_the_agent_cannot_resume(started, agent):
    session = started()
    ok(session.send("First"))
    ok(session.reaches("IDLE").request("POST", "/complete"))
    eventually(lambda: has_ended(agent.process()["pid"]))
    ok(session.send("Second"))
    assert "does not remember" in session.reaches("IDLE").messages(type="status")[0]["content"]


def test_deleting_a_session_ends_the_agents_whole_process_tree(started, agent):
    session = started([{"spawn": ["sleep", "600"]}, {"gate": "never"}])
    ok(session.send("Go"))
    child = int(eventually(lambda: session.messages(role="assistant"))[0]["content"])
    ok(session.request("DELETE"))
    eventually(lambda: has_ended(child) and has_ended(agent.process()["pid"]))


def test_the_agent_gets_the_users_environment_but_not_kandevs_tokens(started, agent, monkeypatch):
    for name in ("HTTPS_PROXY_FOR_TEST", "KANDEV_TOKEN", "GH_TOKEN", "GITHUB_TOKEN"):
        monkeypatch.setenv(name, TOKEN)
    started().reaches("IDLE")
    assert [name for name, value in agent.process()["env"].items() if value == TOKEN] == [
        "HTTPS_PROXY_FOR_TEST"
    ]


def test_images_and_text_files_travel_in_the_prompt_where_the_agent_takes_them(task, started, agent, home):
    session = started(capabilities={"promptCapabilities": {"image": True, "embeddedContext": True}})
    files = [
        task.upload(),
        task.upload(b"\xef\xbb\xbfnotes", "notes.txt"),
        task.upload(b"\xff\xfe\x00", "data.bin"),
    ]
    ok(session.send("Go", attachment_ids=files))
    session.reaches("IDLE")
    text, image, notes = agent.received("session/prompt")[0]["prompt"]
    assert text["text"] == f"Go\n\n### Attached Files\n\n- {home}/attachments/{files[2]}/data.bin"
    assert (base64.b64decode(image["data"]), image["mimeType"]) == (captures.png(), "image/png")
    assert notes["resource"]["text"] == "notes"


def test_an_agent_that_takes_no_images_gets_their_paths(task, started, agent, home):
    session, image = started(capabilities={}), task.upload()
    ok(session.send(feedback=[task.add(captures.screenshot(image))]))
    session.reaches("IDLE")
    [text] = agent.received("session/prompt")[0]["prompt"]
    assert text["text"].endswith(f"- {home}/attachments/{image}/shot.png")
