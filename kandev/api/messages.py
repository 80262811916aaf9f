from typing import Annotated

from flask import Blueprint
from flask.typing import ResponseReturnValue
from msgspec import Meta

from kandev.agents import permissions
from kandev.api import answers
from kandev.api.operations import NO_CONTENT, operation
from kandev.conversations import messages, queue
from kandev.conversations.sessions import get_session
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
@operation("List the transcript, oldest first", {200: answers.Messages})
def index(task_id: str, session_id: str, query: Page) -> ResponseReturnValue:
    session = get_session(task_id, session_id)
    after = messages.get_message(session, query.after).position if query.after else 0
    start = session.last_position if after is None else after
    return {"messages": messages.public(session, after=start, limit=query.limit)}


@blueprint.post("/messages")
@operation(
    "Send a message with the comments that it names; an exact repeat gets 200",
    {201: answers.Admission, 200: answers.Admission},
)
def create(task_id: str, session_id: str, body: send.Submission) -> ResponseReturnValue:
    answer, replayed = send.send(task_id, session_id, body)
    return answer, 200 if replayed else 201


@blueprint.post("/messages/<message_id>/resend")
@operation("Send a message again", {201: answers.Admission})
def resend(task_id: str, session_id: str, message_id: str) -> ResponseReturnValue:
    return send.admitted(queue.resend(task_id, session_id, message_id)), 201


@blueprint.post("/messages/<message_id>/answer")
@operation("Answer a request for permission", NO_CONTENT)
def answer(task_id: str, session_id: str, message_id: str, body: Answer) -> ResponseReturnValue:
    permissions.answer(task_id, session_id, message_id, body.option_id)
    return "", 204


@blueprint.get("/queue")
@operation("List the queue", {200: answers.Queue})
def entries(task_id: str, session_id: str) -> ResponseReturnValue:
    return queue.public(get_session(task_id, session_id))


@blueprint.patch("/queue/<message_id>")
@operation("Rewrite a queued message", {200: answers.Message})
def edit_entry(task_id: str, session_id: str, message_id: str, body: EntryEdit) -> ResponseReturnValue:
    return send.edit_entry(task_id, session_id, message_id, body.content, body.expected_version).public()


@blueprint.delete("/queue/<message_id>")
@operation("Cancel a queued message", NO_CONTENT)
def cancel_entry(task_id: str, session_id: str, message_id: str) -> ResponseReturnValue:
    queue.cancel(task_id, session_id, message_id)
    return "", 204


@blueprint.post("/queue/resume")
@operation("Resume a paused queue", NO_CONTENT)
def resume(task_id: str, session_id: str) -> ResponseReturnValue:
    queue.resume(task_id, session_id)
    return "", 204
