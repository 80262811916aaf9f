"""Takes the README's screenshot, on the demo site with a scripted agent: python -m bench.picture"""

import os
import shutil
import sys
import tempfile
from pathlib import Path
from unittest import mock

from playwright.sync_api import expect, sync_playwright

from bench.serving import served
from kandev.core.settings import ROOT
from tests.support.agents import SUPPORT, ScriptedAgent, configure
from tests.support.client import TOKEN, ok
from tests.support.marking import Marking
from tests.support.pages import DESKTOP, button, send, wait_until_live


def main():
    with (
        tempfile.TemporaryDirectory() as scratch,
        # The page then shows the folder as ~/shop.
        mock.patch.dict(os.environ, HOME=scratch),
        served(Path(scratch)) as (client, _server),
    ):
        shutil.copytree(ROOT / "kandev/demo/site", client.workspace, dirs_exist_ok=True)
        agent = ScriptedAgent(Path(scratch))
        configure(Path(scratch, "home"), "Agent", [sys.executable, SUPPORT / "scripted_agent.py", scratch])
        task = client.new_task("Polish the Fernhill site")
        session = task.new_session("Agent")
        ok(task.request("POST", "/previews", {"path": "index.html"}))
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(**DESKTOP)
            page.goto(f"{client.url}/tasks/{task.id}?token={TOKEN}")
            wait_until_live(page)
            play(Marking(page), agent, session, client.workspace / "index.html")
            page.screenshot(path=ROOT / "docs/workbench.png")


def play(mark, agent, session, file):
    old = file.read_text()
    new = old.replace("forgeting", "forgetting")
    diff = {"type": "diff", "path": str(file), "oldText": old, "newText": new}
    edit = {
        "toolCallId": "1",
        "title": "Edit index.html",
        "kind": "edit",
        "status": "completed",
        "content": [diff],
    }
    agent.plays(
        [{"gate": "gate"}, {"sessionUpdate": "tool_call", **edit}, "The headline now says **forgetting**."]
    )
    mark.element("#headline")
    mark.add("There is a typo in the headline")
    send(mark.page)
    while not agent.prompts():
        mark.page.wait_for_timeout(50)
    file.write_text(new)
    agent.open_gate()
    session.reaches("IDLE")
    expect(mark.app.locator("#headline")).to_contain_text("forgetting")
    expect(button(mark.page, "Review fixes")).to_be_visible()
    mark.element(".featured .swatch")
    mark.add("Line this card up with the others")
    mark.element(".cta")
    mark.comment.fill("I can hardly read this. Make the label white.")


if __name__ == "__main__":
    main()
