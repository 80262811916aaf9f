from flask import Blueprint, Response, request
from flask.blueprints import BlueprintSetupState
from flask.typing import ResponseReturnValue
from msgspec.json import encode

from kandev.agents.presets import agents
from kandev.conversations.sessions import get_session
from kandev.core.schemas import Schema, decode
from kandev.shares import previewing, publishing
from kandev.shares.inputs import Choices

blueprint = Blueprint("shares", __name__)

OF_SESSION = "/tasks/<task_id>/sessions/<session_id>/shares"


@blueprint.record_once
def hand_in_agent_environments(state: BlueprintSetupState) -> None:
    previewing.learn_agent_environments(state.app, lambda: [agent.env for agent in agents().values()])


class Options(Schema):
    dry_run: bool = False


@blueprint.post(OF_SESSION)
def create(task_id: str, session_id: str) -> ResponseReturnValue:
    new = decode(request.get_data().strip() or b"{}", publishing.NewShare)
    # The query alone: `curl -d` labels its JSON as a form.
    if not decode(encode(request.args.to_dict()), Options, strict=False).dry_run:
        return publishing.publish(task_id, session_id, new).public(), 201
    preview = previewing.preview(previewing.shareable_session(task_id, session_id), new.choices or Choices())
    headers = {"Snapshot-Digest": preview.digest}
    return Response(bytes(preview.document), mimetype="application/json", headers=headers)


@blueprint.get(OF_SESSION)
def index(task_id: str, session_id: str) -> ResponseReturnValue:
    shares = publishing.shares_of(get_session(task_id, session_id).id)
    return {"shares": [share.public() for share in shares]}


@blueprint.get("/shares")
def live() -> ResponseReturnValue:
    return {"shares": [share.public() for share in publishing.live_shares()]}


@blueprint.delete("/shares/<share_id>")
def delete(share_id: str) -> ResponseReturnValue:
    publishing.revoke(share_id)
    return "", 204
