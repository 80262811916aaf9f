"""The pinned programs themselves, against a scripted model."""

import base64
import json

import psutil
import pytest

from tests.support import captures
from tests.support.client import eventually, ok

pytestmark = pytest.mark.slow

PATIENCE = 240
# The model to choose, and its name on the wire.
MODELS = {
    "claude": ("sonnet", "claude-sonnet"),
    "codex": ("gpt-5.5", "gpt-5.5"),
    "gemini": ("gemini-3-flash-preview", "flash"),
    "opencode": ("scripted/second", "second"),
}


def start(task, name):
    session = task.new_session(name).reaches("IDLE", PATIENCE)
    ok(session.request("PUT", "/options/model", {"value": MODELS[name][0]}))
    return session


def edit_steps(name, path):
    old, new = "<h1>Hello</h1>", "<h1>Fixed</h1>"
    replacement = {"file_path": path, "old_string": old, "new_string": new}
    calls = {
        "claude": [("Read", {"file_path": path}), ("Edit", replacement)],
        "codex": [
            ("apply_patch", f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch")
        ],
        "gemini": [("replace", replacement | {"instruction": "Fix the heading"})],
        "opencode": [
            ("read", {"filePath": path}),
            ("edit", {"filePath": path, "oldString": old, "newString": new}),
        ],
    }
    return [{"functionCall": {"name": tool, "args": args}} for tool, args in calls[name]]


def allow_once(session):
    [request] = session.messages(type="permission_request")
    option = next(option for option in request["data"]["options"] if option["kind"] == "allow_once")
    ok(session.request("POST", f"/messages/{request['id']}/answer", {"option_id": option["id"]}))


def end_agent(session, model):
    def is_running():
        return any(str(model.folder) in (p.info["cmdline"] or []) for p in psutil.process_iter(["cmdline"]))

    ok(session.request("POST", "/complete"))
    eventually(lambda: not is_running())


@pytest.mark.parametrize("name", MODELS)
def test_it_sees_a_screenshot_asks_edits_and_remembers_after_a_restart(name, real_agent, task, workspace):
    model, page = real_agent(name), workspace / "page.html"
    page.write_text("<h1>Hello</h1>\n")
    model.plays(*edit_steps(name, str(page)), {"text": "The heading is right now."})
    session = start(task, name)

    ok(session.send("Mind the typo", feedback=[task.add(captures.screenshot(task.upload()))]))
    eventually(lambda: session.state() != "RUNNING", PATIENCE)
    assert (session.state(), page.read_text()) == ("WAITING_FOR_INPUT", "<h1>Hello</h1>\n")
    allow_once(session)
    assert session.reaches("IDLE", PATIENCE).messages()[-1]["content"] == "The heading is right now."
    assert page.read_text() == "<h1>Fixed</h1>\n"
    assert base64.b64encode(captures.png()).decode() in json.dumps(model.requests()[0])
    edit = session.messages(type="tool_call")[-1]["data"]
    assert (edit["kind"], edit["status"], edit["paths"]) == ("edit", "completed", [str(page)])
    assert "-<h1>Hello</h1>\n+<h1>Fixed</h1>\n" in edit["diffs"][0]["unified_diff"]
    assert ok(session.request("GET", "/options"))["commands"]

    earlier = session.messages()
    end_agent(session, model)
    ok(session.send("What did you do?"))
    added = session.reaches("IDLE", PATIENCE).messages()[len(earlier) :]
    assert [message["content"] for message in added] == ["What did you do?", "Done."]
    last = model.requests()[-1]
    assert all(words in json.dumps(last) for words in ("Mind the typo", "The heading is right now."))
    assert MODELS[name][1] in last.get("model", last["path"])


@pytest.mark.parametrize(("name", "status", "cause"), [("claude", 401, "refused"), ("codex", 503, "503")])
def test_its_retries_are_shown(name, status, cause, real_agent, task):
    real_agent(name).plays({"status": status})
    session = start(task, name)
    ok(session.send("Go"))
    eventually(lambda: cause in (ok(session.request("GET"))["activity"] or ""), PATIENCE)
    ok(session.request("POST", "/stop"))
    session.reaches("CANCELLED", PATIENCE)
