from typing import Any

from flask import Blueprint, Response
from flask.blueprints import BlueprintSetupState
from flask.typing import ResponseReturnValue

from kandev.agents.presets import environments
from kandev.api import answers
from kandev.api.operations import NO_CONTENT, operation
from kandev.conversations.sessions import get_session
from kandev.core.schemas import Schema
from kandev.shares import previewing, publishing
from kandev.shares.inputs import Choices

blueprint = Blueprint("shares", __name__)

OF_SESSION = "/tasks/<task_id>/sessions/<session_id>/shares"


@blueprint.record_once
def hand_in_agent_environments(state: BlueprintSetupState) -> None:
    previewing.learn_agent_environments(state.app, environments)


class Rehearsal(Schema):
    dry_run: bool = False


@blueprint.post(OF_SESSION)
@operation(
    "Publish a session; a dry run gets 200, the snapshot and its Snapshot-Digest header",
    {201: answers.Share, 200: dict[str, Any]},
)
def create(task_id: str, session_id: str, query: Rehearsal, body: publishing.NewShare) -> ResponseReturnValue:
    if not query.dry_run:
        return publishing.publish(task_id, session_id, body).public(), 201
    preview = previewing.preview(previewing.shareable_session(task_id, session_id), body.choices or Choices())
    headers = {"Snapshot-Digest": preview.digest}
    return Response(bytes(preview.document), mimetype="application/json", headers=headers)


@blueprint.get(OF_SESSION)
@operation("List a session's shares", {200: answers.Shares})
def index(task_id: str, session_id: str) -> ResponseReturnValue:
    shares = publishing.shares_of(get_session(task_id, session_id).id)
    return {"shares": [share.public() for share in shares]}


@blueprint.get("/shares")
@operation("List the shares whose gists are not known to be gone", {200: answers.Shares})
def live() -> ResponseReturnValue:
    return {"shares": [share.public() for share in publishing.live_shares()]}


@blueprint.delete("/shares/<share_id>")
@operation("Revoke a share", NO_CONTENT)
def delete(share_id: str) -> ResponseReturnValue:
    publishing.revoke(share_id)
    return "", 204
