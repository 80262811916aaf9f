from typing import Annotated

from flask import Blueprint
from flask.typing import ResponseReturnValue
from msgspec import Meta

from kandev.agents import permissions
from kandev.conversations import messages, queue
from kandev.conversations.sessions import get_session
from kandev.core.requests import body, fields
from kandev.core.schemas import Id, Schema
from kandev.delivery import send

blueprint = Blueprint("messages", __name__, url_prefix="/tasks/<task_id>/sessions/<session_id>")


class Page(Schema):
    after: Id | None = None
    limit: Annotated[int, Meta(ge=1, lt=2**31)] | None = None


class Answer(Schema):
    option_id: str


class EntryEdit(Schema):
    content: str
    expected_version: int | None = None


@blueprint.get("/messages")
def index(task_id: str, session_id: str) -> ResponseReturnValue:
    session, page = get_session(task_id, session_id), fields(Page)
    after = messages.get_message(session, page.after).position if page.after else 0
    found = messages.transcript(
        session, after=session.last_position if after is None else after, limit=page.limit
    )
    return {"messages": [message.public() for message in found]}


@blueprint.post("/messages")
def create(task_id: str, session_id: str) -> ResponseReturnValue:
    answer, replayed = send.send(task_id, session_id, body(send.Submission))
    return answer, 200 if replayed else 201


@blueprint.post("/messages/<message_id>/resend")
def resend(task_id: str, session_id: str, message_id: str) -> ResponseReturnValue:
    return send.admitted(queue.resend(task_id, session_id, message_id)), 201


@blueprint.post("/messages/<message_id>/answer")
def answer(task_id: str, session_id: str, message_id: str) -> ResponseReturnValue:
    permissions.answer(task_id, session_id, message_id, body(Answer).option_id)
    return "", 204


@blueprint.get("/queue")
def entries(task_id: str, session_id: str) -> ResponseReturnValue:
    return queue.public(get_session(task_id, session_id))


@blueprint.patch("/queue/<message_id>")
def edit_entry(task_id: str, session_id: str, message_id: str) -> ResponseReturnValue:
    edit = body(EntryEdit)
    return send.edit_entry(task_id, session_id, message_id, edit.content, edit.expected_version).public()


@blueprint.delete("/queue/<message_id>")
def cancel_entry(task_id: str, session_id: str, message_id: str) -> ResponseReturnValue:
    queue.cancel(task_id, session_id, message_id)
    return "", 204


@blueprint.post("/queue/resume")
def resume(task_id: str, session_id: str) -> ResponseReturnValue:
    queue.resume(task_id, session_id)
    return "", 204
