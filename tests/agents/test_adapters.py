import json
import shlex

import pytest
from playwright.sync_api import expect

from kandev.agents.presets import PRESETS
from tests.support.agents import PROGRAMS
from tests.support.client import eventually, ok, refusal
from tests.support.pages import button


@pytest.fixture
def claude(task, agent, program):
    """A session on a machine with `claude` and no adapter, whose npm installs the scripted agent as one."""
    program("claude")
    program("node", "echo v22.1.0")
    program("adapter", f"exec {shlex.join(map(str, agent.command))}")
    program(
        "npm",
        f"""echo "$@" > {agent.folder}/arguments
        mkdir -p node_modules/.bin && cp "$(dirname "$0")/adapter" node_modules/.bin/claude-agent-acp
        echo "npm http fetch GET 200 adapter.tgz"
        until [ -e {agent.folder}/gate ]; do sleep 0.05; done""",
    )
    return task.new_session("claude").reaches("IDLE")


def listed(kandev):
    found = ok(kandev.request("GET", "/agents"))
    [claude] = [agent for agent in found["agents"] if agent["id"] == "claude"]
    return claude["installed"], claude["installable"]


def test_one_click_installs_the_pinned_adapter_with_progress_and_starts_it(
    kandev, task, claude, agent, visit
):
    page = visit(kandev, f"/tasks/{task.id}")
    button(page, "Install the adapter").click()
    expect(page.locator("#session-status")).to_contain_text("Packages fetched: 1")
    assert listed(kandev) == (False, True)
    agent.open_gate()
    expect(page.locator("#session-state")).to_have_text("Ready")
    assert listed(kandev) == (True, False)
    arguments = (agent.folder / "arguments").read_text().split()
    assert {"@agentclientprotocol/claude-agent-acp@0.117.1", "--ignore-scripts"} <= set(arguments)
    assert refusal(claude.request("POST", "/install")) == (409, "conflict")


def test_a_missing_adapter_is_a_failure_only_once_a_message_needs_it(claude):
    assert claude.messages() == []
    ok(claude.send("Go"))
    sent, error = claude.reaches("FAILED").messages()
    assert (sent["delivery"], "needs its ACP adapter" in error["content"]) == ("failed", True)


def test_a_stopped_install_leaves_nothing(kandev, claude, agent, home):
    ok(claude.request("POST", "/install"))
    eventually((agent.folder / "arguments").exists)
    ok(claude.request("POST", "/stop"))
    claude.reaches("CANCELLED")
    assert (list((home / "adapters").iterdir()), listed(kandev)) == ([], (False, True))


def test_a_failed_install_shows_what_npm_said(claude, program):
    program("npm", "echo 'npm error code ENOTFOUND' >&2; exit 1")
    ok(claude.request("POST", "/install"))
    assert "ENOTFOUND" in claude.reaches("FAILED").messages()[-1]["content"]


@pytest.mark.parametrize(
    ("missing", "cause"), [("npm", "npm was not found"), ("node", "Node.js 22 or newer")]
)
def test_a_missing_tool_is_named(claude, programs, missing, cause):
    (programs / missing).unlink()
    assert cause in claude.request("POST", "/install").json()["error"]


def test_the_tested_adapters_are_the_pinned_ones():
    tested = json.loads((PROGRAMS.parent / "package.json").read_text())["dependencies"]
    pinned = {agent.package: agent.adapter.version for agent in PRESETS if agent.adapter}
    assert pinned.items() <= tested.items()
