"""Conversations for tests: built in memory, or stored in a running Kandev."""

import random
import string
from datetime import UTC, datetime

import msgspec

from kandev.conversations import messages
from kandev.conversations.models import Message
from kandev.conversations.sessions import changing_session, set_state
from kandev.conversations.shapes import ToolCall
from kandev.shares.building import build
from kandev.shares.inputs import Choices, Conversation, Line, Surroundings
from kandev.shares.snapshot import SessionFacts
from tests.support.client import ok

NOON = datetime(2027, 1, 1, 12, tzinfo=UTC)
ROOT = "/Users/foo/proj"


def token(prefix, length=36, alphabet=string.ascii_letters + string.digits):
    return prefix + "".join(random.Random(prefix).choices(alphabet, k=length))


def said(content, role="assistant", kind="message", data=None):
    return {"role": role, "type": kind, "content": content, "data": data}


def called(**fields):
    return said("", kind="tool_call", data=ToolCall(**{"status": "completed"} | fields).stored())


def built(*rows, title="Fix the shop", model=None, **choices):
    """The snapshot as JSON values, and the report."""
    lines = [Line(number, **row, created_at=NOON) for number, row in enumerate(rows, 1)]
    conversation = Conversation(title, SessionFacts("claude", model, NOON, None), lines)
    snapshot, report = build(conversation, Surroundings([ROOT], "/Users/foo"), Choices(**choices))
    return msgspec.json.decode(msgspec.json.encode(snapshot)), report


def blocks(snapshot):
    return [block for message in snapshot["messages"] for block in message["blocks"]]


def texts(snapshot):
    return [block["text"] for block in blocks(snapshot) if block["kind"] == "text"]


def store(app, session, *rows, state=None):
    with app.app_context(), changing_session(session.task.id, session.id) as stored:
        messages.append(stored, *(Message(**row) for row in rows))
        if state:
            set_state(stored, state)


def dry_run(session, **choices):
    return session.request("POST", "/shares?dry_run=true", {"choices": choices})


def publish(session, **body):
    return session.request("POST", "/shares", body or None)


def shares(session):
    return ok(session.request("GET", "/shares"))["shares"]
