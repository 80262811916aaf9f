"""The published document. docs/snapshot.schema.json is its contract."""

from datetime import datetime
from itertools import zip_longest
from typing import Any, Literal

import msgspec

from kandev.core.languages import ENGLISH

VERSION = 1


class Feedback(msgspec.Struct, omit_defaults=True):
    comment: str
    route: str
    label: str
    # What was captured from the app, as Markdown.
    context: str = ""


class Image(msgspec.Struct):
    media_type: str
    # Base64.
    data: str


# There are many blocks and messages and no cycles among them, so the collector is spared them.
class _Block(msgspec.Struct, tag_field="kind", omit_defaults=True, gc=False):
    @property
    def kind(self) -> object:
        return self.__struct_config__.tag


class TextBlock(_Block, tag="text"):
    text: str
    feedback: Feedback | None = None
    image: Image | None = None


class ToolCallBlock(_Block, tag="tool_call"):
    name: str
    args: dict[str, Any]
    title: str = ""
    # The `kind` of a conversation's tool call.
    action: str = "other"
    failed: bool = False


class ToolResultBlock(_Block, tag="tool_result"):
    output: str
    truncated: bool


class DiffBlock(_Block, tag="diff"):
    path: str
    unified_diff: str


Block = TextBlock | ToolCallBlock | ToolResultBlock | DiffBlock


class Message(msgspec.Struct, gc=False):
    role: Literal["user", "assistant", "system"]
    ts: datetime
    blocks: list[Block]

    def with_outcomes(self) -> list[tuple[Block, ToolResultBlock | None]]:
        """The other blocks, each with the result that follows it, as one follows only its call."""
        return [
            (block, after if isinstance(after, ToolResultBlock) else None)
            for block, after in zip_longest(self.blocks, self.blocks[1:])
            if not isinstance(block, ToolResultBlock)
        ]


class TaskFacts(msgspec.Struct):
    title: str
    workflow_step: str | None = None


class SessionFacts(msgspec.Struct):
    agent_type: str
    model: str | None
    started_at: datetime
    completed_at: datetime | None
    executor_type: str = "local_pc"


class Redaction(msgspec.Struct):
    applied_rules: list[str]


class Snapshot(msgspec.Struct, omit_defaults=True):
    version: int
    kandev_version: str
    exported_at: datetime
    task: TaskFacts
    session: SessionFacts
    messages: list[Message]
    redaction: Redaction
    # Of the words that Kandev adds, in the title and in the other two files.
    language: str = ENGLISH
