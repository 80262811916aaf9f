"""Writes one turn's updates into the transcript."""

import threading
from dataclasses import dataclass, field
from typing import Any

from kandev.agents import tool_calls, turns
from kandev.conversations import messages
from kandev.conversations.models import Kind, Message, Role, Session, State
from kandev.conversations.sessions import changing_session, set_state
from kandev.conversations.shapes import AgentPlan, Permission, PermissionOption, PlanStep, Shape, ToolCall
from kandev.core.database import db, new_id
from kandev.core.languages import gettext as _

Update = dict[str, Any]
# Not among ACP's updates, but recorded in their order.
PERMISSION_REQUEST, RETRY = "permission_request", "retry"
_MAX_CAUSE_CHARS = 300
_CHUNKS = {"agent_message_chunk": Kind.MESSAGE, "agent_thought_chunk": Kind.THINKING}


@dataclass
class _Line:
    kind: Kind
    id: str = field(default_factory=new_id)
    chunks: list[str] = field(default_factory=list)
    shape: Shape | None = None
    # The agent's id for the message that these chunks belong to.
    source: str | None = None


class Recorder:
    def __init__(self, task_id: str, session_id: str):
        self._ids = (task_id, session_id)
        self._last: _Line | None = None
        self._plan: _Line | None = None
        self._calls: dict[str, tuple[_Line, ToolCall]] = {}
        self._changed: dict[str, _Line] = {}
        self._retrying: str | None = None
        # A cancelled turn writes its last batch while the thread of the one before may still run.
        self._lock = threading.Lock()

    def record(self, updates: list[Update], *, last: bool = False) -> None:
        with self._lock:
            was_retrying = self._retrying
            for update in updates:
                self._apply(update)
            if self._retrying != was_retrying:
                turns.show_activity(*self._ids, self._retrying)
            if last:
                self._fail_unfinished_calls()
            if self._changed:
                with changing_session(*self._ids) as session:
                    for line in self._changed.values():
                        _write(session, line)
                self._changed.clear()

    def _apply(self, update: Update) -> None:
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
                self._retrying = _(
                    "The agent cannot use its model and is trying again: %(cause)s", cause=cause
                )
            case kind if kind == PERMISSION_REQUEST:
                options = [PermissionOption(o["optionId"], o["name"], o["kind"]) for o in update["options"]]
                request = Permission(self._update_call(update["toolCall"]), options)
                self._last = _Line(Kind.PERMISSION_REQUEST, update["id"])
                self._set(self._last, request)

    def _add_text(self, kind: Kind, update: Update) -> None:
        text, source, line = tool_calls.text_of(update["content"]), update.get("messageId"), self._last
        if line is None or (line.kind, line.source) != (kind, source):
            if not text.strip():
                return
            line = self._new(kind)
            line.source = source
        line.chunks.append(text)
        self._touch(line)

    def _update_call(self, update: Update) -> ToolCall:
        line, call = self._calls.get(update["toolCallId"]) or (self._new(Kind.TOOL_CALL), ToolCall())
        call = tool_calls.fold(call, update)
        self._calls[update["toolCallId"]] = (line, call)
        self._set(line, call)
        return call

    def _fail_unfinished_calls(self) -> None:
        for call_id, (_line, call) in list(self._calls.items()):
            if call.status in ("pending", "in_progress"):
                self._update_call({"toolCallId": call_id, "status": "failed"})

    def _new(self, kind: Kind) -> _Line:
        self._last = _Line(kind)
        return self._last

    def _set(self, line: _Line, shape: Shape) -> None:
        line.shape = shape
        self._touch(line)

    def _touch(self, line: _Line) -> None:
        self._changed[line.id] = line
        self._retrying = None


def _write(session: Session, line: _Line) -> None:
    stored = db.session.get(Message, line.id)
    message = stored or Message(id=line.id, role=Role.ASSISTANT, type=line.kind)
    message.content = line.shape.title if isinstance(line.shape, ToolCall) else "".join(line.chunks)
    message.data = line.shape.stored() if line.shape else None
    (messages.touch if stored else messages.append)(session, message)
    if line.kind == Kind.PERMISSION_REQUEST:
        set_state(session, State.WAITING_FOR_INPUT)
