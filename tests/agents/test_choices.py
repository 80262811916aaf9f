import pytest

from tests.agents import offers
from tests.support.agents import has_ended, json_lines
from tests.support.client import eventually, ok, refusal


def choose(session, name, value):
    return session.request("PUT", f"/options/{name}", {"value": value})


def value_of(session, name):
    return ok(session.request("GET", "/options"))["options"][name]["value"]


def methods(agent):
    return [message["method"] for message in json_lines(agent.folder / "received.jsonl")]


def end_agent(session, agent):
    ok(session.reaches("IDLE").request("POST", "/complete"))
    eventually(lambda: has_ended(agent.process()["pid"]))


@pytest.mark.parametrize(
    ("offer", "method", "params"),
    [
        (offers.models(), "session/set_model", {"modelId": "large"}),
        (
            offers.models() | offers.config_options(),
            "session/set_config_option",
            {"configId": "llm", "value": "large"},
        ),
    ],
    ids=["models", "config options"],
)
def test_a_chosen_model_is_set_before_the_prompt_and_again_after_a_restart(
    started, agent, offer, method, params
):
    session = started(session=offer, capabilities={"sessionCapabilities": {"resume": {}}}).reaches("IDLE")
    assert value_of(session, "model") == "small"
    ok(choose(session, "model", "large"))
    ok(session.send("First"))
    end_agent(session, agent)
    ok(session.send("Second"))
    assert ok(session.reaches("IDLE").request("GET"))["model"] == "large"
    assert methods(agent) == [
        *("initialize", "session/new", method, "session/prompt"),
        *("initialize", "session/resume", method, "session/prompt"),
    ]
    assert agent.received(method) == [params | {"sessionId": "s1"}] * 2


@pytest.mark.parametrize(
    ("preset", "mode"), [("claude", "default"), ("codex", "read-only"), ("gemini", "default")]
)
def test_a_preset_is_put_in_the_mode_that_asks_before_its_first_prompt(started, agent, preset, mode):
    session = started(preset=preset, session=offers.modes())
    ok(session.send("Go"))
    session.reaches("IDLE")
    assert methods(agent)[-2:] == ["session/set_mode", "session/prompt"]
    assert agent.received("session/set_mode")[0]["modeId"] == mode


def test_a_mode_can_be_chosen_during_a_turn(started, agent):
    session = started([{"gate": "never"}], session=offers.modes())
    ok(session.send("Go"))
    eventually(agent.prompts)
    ok(choose(session, "mode", "default"))
    assert eventually(lambda: agent.received("session/set_mode"))[0]["modeId"] == "default"


@pytest.mark.parametrize(
    "update",
    [{"sessionUpdate": "current_mode_update", "currentModeId": "read-only"}, "[MODE_UPDATE] read-only"],
    ids=["update", "gemini's text"],
)
def test_the_agents_own_change_of_mode_is_shown_and_kept(started, agent, update):
    session = started([update], preset="claude", session=offers.modes())
    ok(session.send("First"))
    eventually(lambda: session.state() == "IDLE" and value_of(session, "mode") == "read-only")
    assert session.messages(role="assistant") == []
    end_agent(session, agent)
    ok(session.send("Second"))
    session.reaches("IDLE")
    assert [params["modeId"] for params in agent.received("session/set_mode")] == ["default", "read-only"]


def test_opencode_gets_no_prompt_until_a_model_is_chosen(started, agent):
    session = started(preset="opencode", session=offers.config_options())
    ok(session.send("Go"))
    assert ok(session.reaches("WAITING_FOR_INPUT").request("GET"))["needs"] == ["model"]
    assert (agent.prompts(), session.messages()[0]["delivery"]) == ([], "waiting")
    ok(choose(session, "model", "small"))
    assert session.reaches("IDLE").messages()[-1]["content"] == "Done."


def test_stop_withdraws_a_message_that_waits_for_a_model(started):
    session = started(preset="opencode", session=offers.config_options())
    ok(session.send("Go"))
    ok(session.reaches("WAITING_FOR_INPUT").request("POST", "/stop"))
    assert session.reaches("CANCELLED").messages()[0]["delivery"] == "cancelled"


def test_config_can_make_the_choice(task, agent, home):
    agent.plays(session=offers.config_options())
    with (home / "config.toml").open("a") as config:
        config.write('model = "large"\n')
    session = task.new_session("scripted")
    eventually(lambda: ok(session.request("GET"))["model"] == "large")


def test_a_model_that_is_no_longer_offered_is_not_replaced_unasked(started, agent):
    session = started(session=offers.config_options()).reaches("IDLE")
    ok(choose(session, "model", "large"))
    end_agent(session, agent)
    agent.plays(session=offers.config_options(offered=["small"]))
    ok(session.send("Go"))
    session.reaches("WAITING_FOR_INPUT")
    assert (value_of(session, "model"), agent.prompts()) == (None, [])


@pytest.mark.parametrize(
    "answer",
    [{"error": {"code": -32602, "message": "No"}}, {"result": offers.config_options("small")}],
    ids=["refused", "ignored"],
)
def test_a_choice_that_the_agent_does_not_take_holds_the_message(started, agent, answer):
    session = started(session=offers.config_options(), **{"session/set_config_option": [answer]})
    ok(choose(session.reaches("IDLE"), "model", "large"))
    ok(session.send("Go"))
    [error] = session.reaches("WAITING_FOR_INPUT").messages(type="error")
    assert "did not accept “large”" in error["content"]
    assert agent.prompts() == []


def test_only_what_the_agent_offers_can_be_chosen(started):
    session = started(session=offers.models()).reaches("IDLE")
    unknown = choose(session, "model", "huge")
    assert refusal(unknown) == (400, "validation_error")
    assert "small, large" in unknown.json()["error"]
    assert refusal(choose(session, "mode", "auto")) == (409, "conflict")
