from flask import Blueprint
from flask.typing import ResponseReturnValue

from kandev import lifecycle
from kandev.agents import adapters, choices, turns
from kandev.agents.presets import NewSession, start_session
from kandev.conversations.sessions import get_session, sessions_of
from kandev.core.requests import body
from kandev.tasks import get_task

blueprint = Blueprint("sessions", __name__, url_prefix="/tasks/<task_id>/sessions")


@blueprint.get("")
def index(task_id: str) -> ResponseReturnValue:
    return {"sessions": [session.public() for session in sessions_of(get_task(task_id).id)]}


@blueprint.post("")
def create(task_id: str) -> ResponseReturnValue:
    return start_session(task_id, body(NewSession).agent).public(), 201


@blueprint.get("/<session_id>")
def show(task_id: str, session_id: str) -> ResponseReturnValue:
    return get_session(task_id, session_id).public()


@blueprint.delete("/<session_id>")
def delete(task_id: str, session_id: str) -> ResponseReturnValue:
    lifecycle.delete_session(task_id, session_id)
    return "", 204


@blueprint.post("/<session_id>/stop")
def stop(task_id: str, session_id: str) -> ResponseReturnValue:
    turns.request_stop(task_id, session_id)
    return "", 204


@blueprint.post("/<session_id>/complete")
def complete(task_id: str, session_id: str) -> ResponseReturnValue:
    turns.complete(task_id, session_id)
    return "", 204


@blueprint.get("/<session_id>/options")
def options(task_id: str, session_id: str) -> ResponseReturnValue:
    return get_session(task_id, session_id).public_options()


@blueprint.put("/<session_id>/options/<name>")
def choose(task_id: str, session_id: str, name: str) -> ResponseReturnValue:
    return choices.choose(task_id, session_id, name, body(choices.Choice).value).public_options()


@blueprint.post("/<session_id>/install")
def install(task_id: str, session_id: str) -> ResponseReturnValue:
    adapters.request_install(task_id, session_id)
    return "", 204
