import asyncio
import base64
import json
import shlex
from concurrent.futures import ThreadPoolExecutor

import pytest
from markupsafe import escape
from mcp import Client, StdioServerParameters

from kandev.core.settings import Settings
from kandev.handoff.connecting import connection_lines
from kandev.server import create_app
from tests.support import captures
from tests.support.client import ok


def converse(app, workspace, conversation):
    """Connects the official client by the configuration that the page shows."""
    with app.app_context():
        server = json.loads(connection_lines()["mcp.json"])["mcpServers"]["kandev"]

    async def run():
        async with Client(StdioServerParameters(**server, cwd=workspace)) as client:
            await conversation(client)

    # A thread of its own, because Playwright may have a loop running in this one.
    with ThreadPoolExecutor() as pool:
        pool.submit(asyncio.run, run()).result()


def test_an_agent_waits_for_a_message_sees_its_screenshot_and_replies(app, task, session, workspace):
    item = task.add(captures.screenshot(task.upload()))

    async def conversation(client):
        assert {tool.name for tool in (await client.list_tools()).tools} == {"wait_for_messages", "reply"}
        [nothing] = (await client.call_tool("wait_for_messages", {"seconds": 0})).content
        assert nothing.text.startswith("No message yet")

        waiting = asyncio.create_task(client.call_tool("wait_for_messages", {}))
        await client.list_tools()
        sent = ok(session.send("Look", feedback=[item]))
        text, image = (await waiting).content
        assert text.text.startswith(f"message_id: {sent['id']}\n\n{session.messages()[0]['content']}")
        assert (base64.b64decode(image.data), image.mime_type) == (captures.png(), "image/png")

        assert not (await client.call_tool("reply", {"message_id": sent["id"], "text": "**Fixed**"})).is_error
        assert session.messages(role="assistant")[0]["content"] == "**Fixed**"

        again = ok(session.request("POST", f"/messages/{sent['id']}/resend"))
        assert (await client.call_tool("reply", {"message_id": again["id"], "text": "Early"})).is_error
        assert len((await client.call_tool("wait_for_messages", {"task_id": task.id})).content) == 2

    converse(app, workspace, conversation)


def test_a_wait_that_was_given_up_takes_nothing_and_errors_name_their_cause(app, kandev, session, workspace):
    async def conversation(client):
        waiting = asyncio.create_task(client.call_tool("wait_for_messages", {}))
        await asyncio.sleep(0.3)
        waiting.cancel()
        await asyncio.wait([waiting])
        refused = await client.call_tool("wait_for_messages", {"task_id": "none"})
        assert refused.is_error
        assert "no such task" in refused.content[0].text
        ok(session.send("Later"))
        assert kandev.command("inbox").stdout == "Later\n"

    converse(app, workspace, conversation)


def test_the_page_shows_the_line_for_each_agent(app, kandev, task, session, home):
    with app.app_context():
        lines = connection_lines()
    assert f"KANDEV_HOME={home}" in shlex.split(lines["Claude Code"])
    assert escape(lines["Codex"]) in kandev.page(f"/tasks/{task.id}").text


@pytest.mark.parametrize(
    "url", ["postgresql://me:hunter2@localhost/work", "postgresql://me@localhost/work?password=hunter2"]
)
def test_the_line_names_the_database_without_its_password(home, url):
    app = create_app(Settings.from_environment({"KANDEV_HOME": str(home), "KANDEV_DATABASE_URL": url}))
    with app.app_context():
        assert " KANDEV_DATABASE_URL=postgresql://me@localhost/work " in connection_lines()["Codex"]
