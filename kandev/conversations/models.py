from datetime import datetime
from enum import StrEnum
from typing import Any, TypedDict

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column, relationship

from kandev.attachments.models import Attachment
from kandev.core.database import Model, new_id, now, one_of

HANDOFF = "handoff"
# A choice of model or mode that the user has yet to make.
UNDECIDED = ""


class State(StrEnum):
    CREATED = "CREATED"
    STARTING = "STARTING"
    RUNNING = "RUNNING"
    # The agent has asked for permission, or a message waits for a choice of model or mode.
    WAITING_FOR_INPUT = "WAITING_FOR_INPUT"
    IDLE = "IDLE"
    COMPLETED = "COMPLETED"
    FAILED = "FAILED"
    CANCELLED = "CANCELLED"


WARMING_UP = (State.CREATED, State.STARTING)
IN_TURN = (State.RUNNING, State.WAITING_FOR_INPUT)
BUSY = (*WARMING_UP, *IN_TURN)


class OptionValue(TypedDict):
    id: str
    name: str
    description: str | None


class Option(TypedDict):
    current: str
    values: list[OptionValue]


class Command(TypedDict):
    name: str
    description: str
    hint: str


class Session(Model):
    __tablename__ = "task_sessions"
    __table_args__ = (one_of("state", State),)

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    task_id: Mapped[str] = mapped_column(sa.ForeignKey("tasks.id", ondelete="CASCADE"), index=True)
    agent: Mapped[str]
    state: Mapped[str] = mapped_column(index=True)
    # The agent's own name for the conversation, by which it resumes.
    agent_session_id: Mapped[str | None]
    model: Mapped[str | None]
    # What the agent last offered: options under the names `model` and `mode`, and slash commands.
    options: Mapped[dict[str, Option]] = mapped_column(sa.JSON, default=dict)
    commands: Mapped[list[Command]] = mapped_column(sa.JSON, default=list)
    # The values that the options are to have, whenever the agent runs.
    choices: Mapped[dict[str, str]] = mapped_column(sa.JSON, default=dict)
    install_requested: Mapped[bool] = mapped_column(default=False)
    # A sentence on what the session is waiting for, while that is not the agent's answer.
    activity: Mapped[str | None]
    stop_requested: Mapped[bool] = mapped_column(default=False)
    queue_paused: Mapped[bool] = mapped_column(default=False)
    last_position: Mapped[int] = mapped_column(default=0)
    created_at: Mapped[datetime] = mapped_column(default=now)
    completed_at: Mapped[datetime | None]
    # Set for an imported session: what recognises its transcript again, and its `shapes.Origin`.
    import_key: Mapped[str | None] = mapped_column(index=True, unique=True)
    origin: Mapped[dict[str, Any] | None]

    @property
    def chosen(self) -> dict[str, OptionValue | None]:
        """Each option's value, or none where the choice is not one that the agent offers."""
        return {
            name: {value["id"]: value for value in option["values"]}.get(
                self.choices.get(name, option["current"])
            )
            for name, option in self.options.items()
        }

    @property
    def needs(self) -> list[str]:
        return [name for name, value in self.chosen.items() if value is None]

    def public(self) -> dict[str, object]:
        names = ("id", "task_id", "agent", "state", "activity", "needs", "model", "created_at")
        return {name: getattr(self, name) for name in names}

    def public_options(self) -> dict[str, object]:
        options = {
            name: {"value": value and value["id"], "values": self.options[name]["values"]}
            for name, value in self.chosen.items()
        }
        return {"options": options, "commands": self.commands}


class Role(StrEnum):
    USER = "user"
    ASSISTANT = "assistant"
    SYSTEM = "system"


class Kind(StrEnum):
    MESSAGE = "message"
    TOOL_CALL = "tool_call"
    THINKING = "thinking"
    AGENT_PLAN = "agent_plan"
    PERMISSION_REQUEST = "permission_request"
    STATUS = "status"
    ERROR = "error"


class Delivery(StrEnum):
    """How far a user's message has come."""

    QUEUED = "queued"
    CANCELLED = "cancelled"
    # In the transcript, and next to go to the agent.
    WAITING = "waiting"
    # Committed before the agent is written to, so that nothing is ever sent twice; lasts for the turn.
    SENDING = "sending"
    DELIVERED = "delivered"
    # The agent did not start, or answered with an error.
    FAILED = "failed"
    # The agent or Kandev died during the turn.
    UNKNOWN = "unknown"
    # A later message repeats this one.
    RESENT = "resent"


# A message's fields in the API, and their columns.
PUBLIC_COLUMNS = {name: name for name in ("id", "role", "type", "content", "data", "delivery", "created_at")}
PUBLIC_COLUMNS["version"] = "revision"


class Message(Model):
    """A line of the transcript, or a queue entry, which has no position yet."""

    __tablename__ = "messages"
    __table_args__ = (
        one_of("role", Role),
        one_of("delivery", Delivery),
        sa.UniqueConstraint("session_id", "position"),
        sa.Index(None, "session_id", "revision"),
        sa.Index(None, "session_id", "delivery"),
    )

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    session_id: Mapped[str] = mapped_column(sa.ForeignKey("task_sessions.id", ondelete="CASCADE"))
    position: Mapped[int | None]
    # The task's revision of messages when this one last changed; pages ask for those after theirs.
    revision: Mapped[int] = mapped_column(sa.BigInteger, default=0)
    role: Mapped[str]
    type: Mapped[str] = mapped_column(default=Kind.MESSAGE)
    content: Mapped[str] = mapped_column(default="")
    # One of the shapes in `shapes`, by type.
    data: Mapped[dict[str, Any] | None]
    delivery: Mapped[str | None]
    created_at: Mapped[datetime] = mapped_column(default=now)

    attachments: Mapped[list[Attachment]] = relationship(
        order_by=Attachment.created_at,
    )

    def public(self) -> dict[str, object]:
        shown = {name: getattr(self, column) for name, column in PUBLIC_COLUMNS.items()}
        return shown | {"attachments": [attachment.public() for attachment in self.attachments]}
