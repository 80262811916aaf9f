from typing import Annotated

from flask import Blueprint, Response, jsonify
from flask.typing import ResponseReturnValue
from msgspec import Meta
from werkzeug.datastructures import FileStorage

from kandev.api import answers
from kandev.api.operations import NO_CONTENT, Upload, operation
from kandev.core.schemas import Schema, decode
from kandev.feedback.limits import MAX_SCREENSHOT_BYTES
from kandev.review import items, listing, reverting, sightings, turns, verdicts
from kandev.review.differences import Patch
from kandev.tasks import get_task

blueprint = Blueprint("review", __name__, url_prefix="/tasks/<task_id>")


class Report(Schema):
    sighting: Annotated[str, Meta(description="A Sighting, as JSON")]


@blueprint.get("/changes")
@operation("List the files that changed since the task began, or in one turn", {200: answers.Changes})
def changes(task_id: str, query: listing.Scope) -> ResponseReturnValue:
    return listing.changed_files(task_id, query).public()


@blueprint.get("/changes/diff")
@operation("Compare two versions of a file", {200: Patch})
def diff(task_id: str, query: listing.Versions) -> ResponseReturnValue:
    return jsonify(listing.patch_of(task_id, query))


@blueprint.get("/turns")
@operation("List the turns, latest first", {200: answers.Turns})
def list_turns(task_id: str) -> ResponseReturnValue:
    return {"turns": [turn.public() for turn in turns.turns_of(get_task(task_id).id)]}


@blueprint.post("/turns/<turn_id>/revert")
@operation("Revert a turn", {200: answers.Turn})
def revert(task_id: str, turn_id: str) -> ResponseReturnValue:
    return reverting.set_reverted(task_id, turn_id, reverted=True).public()


@blueprint.delete("/turns/<turn_id>/revert")
@operation("Apply a reverted turn again", {200: answers.Turn})
def undo_revert(task_id: str, turn_id: str) -> ResponseReturnValue:
    return reverting.set_reverted(task_id, turn_id, reverted=False).public()


@blueprint.post("/sessions/<session_id>/messages/<message_id>/checkpoint")
@operation("Begin the turn of a waiting hand-off message", NO_CONTENT)
def start_turn(task_id: str, session_id: str, message_id: str) -> ResponseReturnValue:
    turns.start_by_hand(task_id, session_id, message_id)
    return "", 204


@blueprint.post("/sessions/<session_id>/review")
@operation("End the hand-off turns, and any that a crash cut short", NO_CONTENT)
def end_turns(task_id: str, session_id: str) -> ResponseReturnValue:
    turns.end_by_hand(task_id, session_id)
    return "", 204


@blueprint.get("/review")
@operation("List the items under review", {200: answers.ReviewItems})
def index(task_id: str) -> ResponseReturnValue:
    return {"items": [item.public() for item in items.under_review(get_task(task_id).id)]}


@blueprint.delete("/review/sightings")
@operation("Have the undecided items checked again", NO_CONTENT)
def check_again(task_id: str) -> ResponseReturnValue:
    items.check_again(task_id)
    return "", 204


@blueprint.post("/review/<item_id>/sighting")
@operation(
    "Report how an item looks now",
    {200: answers.ReviewItem},
    Upload("image", MAX_SCREENSHOT_BYTES, required=False),
)
def report(task_id: str, item_id: str, form: Report, file: FileStorage | None) -> ResponseReturnValue:
    sighting = decode(form.sighting.encode(), sightings.Sighting)
    return sightings.record(task_id, item_id, sighting, None if file is None else file.read()).public()


@blueprint.get("/review/<item_id>/image")
@operation("Get a region as it looks after the turn", {200: "image/png"})
def image(task_id: str, item_id: str) -> ResponseReturnValue:
    return Response(sightings.image_of(task_id, item_id), mimetype="image/png")


@blueprint.post("/review/<item_id>/accept")
@operation("Accept an item", {200: answers.ReviewItem})
def accept(task_id: str, item_id: str) -> ResponseReturnValue:
    return verdicts.accept(task_id, item_id).public()


@blueprint.post("/review/<item_id>/reopen")
@operation("Reopen an item as pending feedback", {200: answers.ReviewItem})
def reopen(task_id: str, item_id: str, body: verdicts.FollowUp) -> ResponseReturnValue:
    return verdicts.reopen(task_id, item_id, body.comment).public()
