from flask import Blueprint, Response, jsonify, request
from flask.typing import ResponseReturnValue

from kandev.core.requests import body, fields
from kandev.core.schemas import MIB, Schema, decode
from kandev.feedback.limits import MAX_SCREENSHOT_BYTES
from kandev.review import items, listing, reverting, sightings, turns, verdicts
from kandev.tasks import get_task

blueprint = Blueprint("review", __name__, url_prefix="/tasks/<task_id>")


class Report(Schema):
    # As JSON, in a multipart form that may also hold an `image`.
    sighting: str


@blueprint.get("/changes")
def changes(task_id: str) -> ResponseReturnValue:
    return listing.changed_files(task_id, fields(listing.Scope)).public()


@blueprint.get("/changes/diff")
def diff(task_id: str) -> ResponseReturnValue:
    return jsonify(listing.patch_of(task_id, fields(listing.Versions)))


@blueprint.get("/turns")
def list_turns(task_id: str) -> ResponseReturnValue:
    return {"turns": [turn.public() for turn in turns.turns_of(get_task(task_id).id)]}


@blueprint.route("/turns/<turn_id>/revert", methods=["POST", "DELETE"])
def revert(task_id: str, turn_id: str) -> ResponseReturnValue:
    return reverting.set_reverted(task_id, turn_id, request.method == "POST").public()


@blueprint.post("/sessions/<session_id>/messages/<message_id>/checkpoint")
def start_turn(task_id: str, session_id: str, message_id: str) -> ResponseReturnValue:
    turns.start_by_hand(task_id, session_id, message_id)
    return "", 204


@blueprint.post("/sessions/<session_id>/review")
def end_turns(task_id: str, session_id: str) -> ResponseReturnValue:
    turns.end_by_hand(task_id, session_id)
    return "", 204


@blueprint.get("/review")
def index(task_id: str) -> ResponseReturnValue:
    return {"items": [item.public() for item in items.under_review(get_task(task_id).id)]}


@blueprint.delete("/review/sightings")
def check_again(task_id: str) -> ResponseReturnValue:
    items.check_again(task_id)
    return "", 204


@blueprint.post("/review/<item_id>/sighting")
def report(task_id: str, item_id: str) -> ResponseReturnValue:
    request.max_content_length = MAX_SCREENSHOT_BYTES + MIB
    sighting = decode(fields(Report).sighting.encode(), sightings.Sighting)
    image = request.files["image"].read() if "image" in request.files else None
    return sightings.record(task_id, item_id, sighting, image).public()


@blueprint.get("/review/<item_id>/image")
def image(task_id: str, item_id: str) -> ResponseReturnValue:
    return Response(sightings.image_of(task_id, item_id), mimetype="image/png")


@blueprint.post("/review/<item_id>/accept")
def accept(task_id: str, item_id: str) -> ResponseReturnValue:
    return verdicts.accept(task_id, item_id).public()


@blueprint.post("/review/<item_id>/reopen")
def reopen(task_id: str, item_id: str) -> ResponseReturnValue:
    return verdicts.reopen(task_id, item_id, body(verdicts.FollowUp).comment).public()
