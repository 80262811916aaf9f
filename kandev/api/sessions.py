from flask import Blueprint
from flask.typing import ResponseReturnValue

from kandev import lifecycle
from kandev.agents import adapters, choices, turns
from kandev.agents.presets import NewSession, start_session
from kandev.api import answers
from kandev.api.operations import NO_CONTENT, operation
from kandev.conversations.sessions import get_session, sessions_of
from kandev.tasks import get_task

blueprint = Blueprint("sessions", __name__, url_prefix="/tasks/<task_id>/sessions")


@blueprint.get("")
@operation("List the sessions", {200: answers.Sessions})
def index(task_id: str) -> ResponseReturnValue:
    return {"sessions": [session.public() for session in sessions_of(get_task(task_id).id)]}


@blueprint.post("")
@operation("Start a session", {201: answers.Session})
def create(task_id: str, body: NewSession) -> ResponseReturnValue:
    return start_session(task_id, body.agent).public(), 201


@blueprint.get("/<session_id>")
@operation("Get a session", {200: answers.Session})
def show(task_id: str, session_id: str) -> ResponseReturnValue:
    return get_session(task_id, session_id).public()


@blueprint.delete("/<session_id>")
@operation("Delete a session", NO_CONTENT)
def delete(task_id: str, session_id: str) -> ResponseReturnValue:
    lifecycle.delete_session(task_id, session_id)
    return "", 204


@blueprint.post("/<session_id>/stop")
@operation("Cancel the turn", NO_CONTENT)
def stop(task_id: str, session_id: str) -> ResponseReturnValue:
    turns.request_stop(task_id, session_id)
    return "", 204


@blueprint.post("/<session_id>/complete")
@operation("End the agent's program", NO_CONTENT)
def complete(task_id: str, session_id: str) -> ResponseReturnValue:
    turns.complete(task_id, session_id)
    return "", 204


@blueprint.get("/<session_id>/options")
@operation("List the agent's models, modes and commands", {200: answers.Options})
def options(task_id: str, session_id: str) -> ResponseReturnValue:
    return get_session(task_id, session_id).public_options()


@blueprint.put("/<session_id>/options/<name>")
@operation("Choose the model or the mode", {200: answers.Options})
def choose(task_id: str, session_id: str, name: str, body: choices.Choice) -> ResponseReturnValue:
    return choices.choose(task_id, session_id, name, body.value).public_options()


@blueprint.post("/<session_id>/install")
@operation("Install the agent's adapter, and start it", NO_CONTENT)
def install(task_id: str, session_id: str) -> ResponseReturnValue:
    adapters.request_install(task_id, session_id)
    return "", 204
