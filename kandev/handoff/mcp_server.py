"""The inbox over MCP. Its descriptions are written for models, so they are not translated."""

import asyncio
import base64
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from flask import Flask
from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ImageContent, TextContent
from pydantic import Field

from kandev import __version__
from kandev.core.changes import POLL_SECONDS
from kandev.core.errors import KandevError
from kandev.handoff import inbox

INSTRUCTIONS = (
    "Kandev is where the user marks things in their running web app and comments on them. Call "
    "wait_for_messages, make the changes that each message asks for, call reply, and then wait again."
)
# Clients commonly give up on a call after a minute.
WAIT_SECONDS = 50

Content = list[TextContent | ImageContent]


def serve(app: Flask) -> None:
    server = MCPServer("kandev", instructions=INSTRUCTIONS, version=__version__, log_level="WARNING")

    @server.tool(structured_output=False)
    async def wait_for_messages(
        task_id: Annotated[str | None, Field(description="By default, the tasks of this folder.")] = None,
        seconds: Annotated[float, Field(ge=0, le=3600, description="How long to wait.")] = WAIT_SECONDS,
    ) -> Content:
        """Waits for the user's messages from Kandev and takes them: comments on their app, with images."""
        deadline = time.monotonic() + seconds
        while not (content := await asyncio.to_thread(_take, app, task_id)):
            if time.monotonic() >= deadline:
                return [TextContent(text="No message yet. Call this again to keep waiting.")]
            await asyncio.sleep(POLL_SECONDS)
        return content

    @server.tool()
    def reply(message_id: str, text: Annotated[str, Field(description="Markdown.")]) -> str:
        """Tells the user, in Kandev's transcript, what you did about a message. Call it when you are done."""
        with _as_tool(app):
            inbox.reply(message_id, text)
        return "The user can see your reply."

    server.run()


def _take(app: Flask, task_id: str | None) -> Content:
    with _as_tool(app), inbox.taking(inbox.tasks_to_serve(task_id, Path.cwd())) as messages:
        return [block for message in messages for block in _blocks(message)]


def _blocks(message: inbox.Waiting) -> Iterator[TextContent | ImageContent]:
    yield TextContent(text=f"message_id: {message.id}\n\n{message.text}")
    for path, media_type in message.images.items():
        yield ImageContent(data=base64.b64encode(path.read_bytes()).decode(), mime_type=media_type)


@contextmanager
def _as_tool(app: Flask) -> Iterator[None]:
    try:
        with app.app_context():
            yield
    except KandevError as error:
        raise ToolError(str(error)) from error
