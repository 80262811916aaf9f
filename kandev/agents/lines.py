"""Folds one turn's updates into the lines of a transcript."""

from dataclasses import dataclass, field
from typing import Any

from kandev.agents import limits, tool_calls
from kandev.conversations.models import Kind
from kandev.conversations.shapes import AgentPlan, Permission, PermissionOption, PlanStep, Shape, ToolCall
from kandev.core.database import new_id
from kandev.core.languages import gettext as _

Update = dict[str, Any]
# Not among ACP's updates, but recorded in their order.
PERMISSION_REQUEST, RETRY = "permission_request", "retry"
_MAX_CAUSE_CHARS = 300
_CHUNKS = {"agent_message_chunk": Kind.MESSAGE, "agent_thought_chunk": Kind.THINKING}


@dataclass(eq=False)
class Line:
    kind: Kind
    id: str = field(default_factory=new_id)
    chunks: list[str] = field(default_factory=list)
    length: int = 0
    shape: Shape | None = None
    # The agent's id for the message that these chunks belong to.
    source: str | None = None


class Lines:
    def __init__(self) -> None:
        # In the order in which they began. Whoever has stored one takes it out.
        self.changed: dict[str, Line] = {}
        # The text to which the next chunk would be added.
        self.open_text: Line | None = None
        self.retrying: str | None = None
        self._count = 0
        self._plan: Line | None = None
        self._calls: dict[str, tuple[Line, ToolCall]] = {}

    def apply(self, update: Update) -> None:
        match update["sessionUpdate"]:
            case kind if kind in _CHUNKS:
                self._add_text(_CHUNKS[kind], update)
            case "tool_call" | "tool_call_update":
                self._update_call(update)
            case "plan":
                self._plan = self._plan or self._new(Kind.AGENT_PLAN)
                steps = [PlanStep(entry["content"], entry["status"]) for entry in update["entries"]]
                self._set(self._plan, AgentPlan(steps))
            case kind if kind == RETRY:
                cause = update["cause"][:_MAX_CAUSE_CHARS]
                self.retrying = _(
                    "The agent cannot use its model and is trying again: %(cause)s", cause=cause
                )
            case kind if kind == PERMISSION_REQUEST:
                options = [PermissionOption(o["optionId"], o["name"], o["kind"]) for o in update["options"]]
                request = Permission(self._update_call(update["toolCall"]), options)
                line = self._new(Kind.PERMISSION_REQUEST)
                line.id = update["id"]
                self._set(line, request)

    def end(self) -> None:
        self.open_text = None
        for call_id, (_line, call) in self._calls.items():
            if call.is_running:
                self._update_call({"toolCallId": call_id, "status": "failed"})

    def _add_text(self, kind: Kind, update: Update) -> None:
        text, source, line = tool_calls.text_of(update["content"]), update.get("messageId"), self.open_text
        if line and (line.kind, line.source) != (kind, source):
            line = None
        if not (text if line else text.strip()):
            return
        limits.require_short_message(len(text) + (line.length if line else 0))
        if line is None:
            line = self.open_text = self._new(kind)
            line.source = source
        line.chunks.append(text)
        line.length += len(text)
        self._touch(line)

    def _update_call(self, update: Update) -> ToolCall:
        line, call = self._calls.get(update["toolCallId"]) or (self._new(Kind.TOOL_CALL), ToolCall())
        call = tool_calls.fold(call, update)
        self._calls[update["toolCallId"]] = (line, call)
        self._set(line, call)
        return call

    def _new(self, kind: Kind) -> Line:
        self._count += 1
        limits.require_few_lines(self._count)
        self.open_text = None
        return Line(kind)

    def _set(self, line: Line, shape: Shape) -> None:
        line.shape = shape
        self._touch(line)

    def _touch(self, line: Line) -> None:
        self.changed[line.id] = line
        self.retrying = None
