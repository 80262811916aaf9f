import pytest

from kandev.agents import presets
from tests.support.client import ok, refusal


def test_the_default_is_an_installed_agent_or_else_the_hand_off(app, programs):
    with app.app_context():
        assert presets.default_agent().id == "handoff"
        (programs / "gemini").touch(0o755)
        assert presets.default_agent().command == ["gemini", "--acp"]


@pytest.mark.parametrize("saved", ["{}", "\ufeff{}", "\r\n\r\n{}\r\n"], ids=["clean", "BOM", "blank lines"])
def test_config_adds_agents_and_overrides_presets(app, home, saved):
    config = '[agents.mine]\r\ncommand = ["my-agent", "--acp"]\r\n[agents.codex]\r\nenv = { A = "1" }'
    (home / "config.toml").write_bytes(saved.format(config).encode())
    with app.app_context():
        agents = presets.agents()
    assert agents["mine"].command == ["my-agent", "--acp"]
    assert (agents["codex"].command, agents["codex"].env) == (["codex-acp"], {"A": "1"})


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("[agents.mine\n", "line 1"),
        ("[agents.mine]\ncommand = 5", "command"),
        ('[agents.mine]\ncomand = ["x"]', "comand"),
        ("[agents.mine]", "needs a command"),
    ],
)
def test_a_broken_config_is_named_with_its_cause_and_tasks_stay_readable(
    kandev, task, session, home, config, cause
):
    (home / "config.toml").write_text(config)
    response = task.request("POST", "/sessions", {"agent": "mine"})
    assert refusal(response) == (400, "validation_error")
    assert "config.toml" in response.json()["error"]
    assert cause in response.json()["error"]
    assert kandev.page(f"/tasks/{task.id}").ok
    assert task.id in kandev.page("/").text


def test_an_unknown_agent_is_refused_with_the_choices(task):
    assert "gemini" in task.request("POST", "/sessions", {"agent": "gemeni"}).json()["error"]


def test_a_missing_program_fails_the_session_and_says_how_to_install_it(task, programs):
    [error] = task.new_session("gemini").reaches("FAILED").messages()
    assert "npm install -g @google/gemini-cli" in error["content"]


def test_the_default_is_not_an_agent_whose_node_is_too_old(kandev, task, programs, program):
    (programs / "codex-acp").write_text("#!/usr/bin/env node\n")
    (programs / "codex-acp").chmod(0o755)
    program("node", "echo v20.1.0")
    assert ok(kandev.request("GET", "/agents"))["default"] == "handoff"
    [error] = task.new_session("codex").reaches("FAILED").messages()
    assert "needs Node.js 22 or newer, and Kandev found 20.1.0" in error["content"]
    program("node", "echo v22.0.0")
    assert ok(kandev.request("GET", "/agents"))["default"] == "codex"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_config_is_read_as_people_type_and_save_it(app, home, encoding):
    typed = """[agents.mine]\r
command = "my-agent --name 'My shop'"\r
env = { PORT = 3000, DEBUG = true }\r
[agents.Claude]\r
model = "large"\r
"""
    (home / "config.toml").write_bytes(typed.encode(encoding))
    with app.app_context():
        mine, claude, *others = presets.agents().values()
    assert (mine.command, mine.env) == (["my-agent", "--name", "My shop"], {"PORT": "3000", "DEBUG": "true"})
    assert (claude.id, claude.choices["model"]) == ("claude", "large")
    assert "claude" not in [agent.id for agent in others]
