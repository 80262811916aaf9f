"""The pending collections, over HTTP. The socket offers the same five actions."""

from flask import Blueprint, jsonify
from flask.typing import ResponseReturnValue

from kandev import pending
from kandev.api import answers
from kandev.api.operations import operation
from kandev.delivery.send import COLLECTIONS
from kandev.feedback.captures import NewFeedback
from kandev.feedback.collection import preview_feedback
from kandev.plans import NewPlanComment, plan_comments

blueprint = Blueprint("comments", __name__, url_prefix="/tasks/<task_id>")

EITHER = f"/<any({', '.join(COLLECTIONS)}):topic>"
SNAPSHOT = {200: (answers.PendingFeedback, answers.PendingPlanComments)}


@blueprint.get(EITHER)
@operation("List the pending items", SNAPSHOT)
def index(task_id: str, topic: str) -> ResponseReturnValue:
    return jsonify(COLLECTIONS[topic].snapshot(task_id))


@blueprint.post(f"/{preview_feedback.topic}")
@operation("Add feedback on a preview; an exact repeat changes nothing", {201: answers.PendingFeedback})
def create_feedback(task_id: str, body: NewFeedback) -> ResponseReturnValue:
    return jsonify(preview_feedback.create(body)), 201


@blueprint.post(f"/{plan_comments.topic}")
@operation("Add a comment on the plan; an exact repeat changes nothing", {201: answers.PendingPlanComments})
def create_plan_comment(task_id: str, body: NewPlanComment) -> ResponseReturnValue:
    return jsonify(plan_comments.create(body)), 201


@blueprint.patch(f"{EITHER}/<item_id>")
@operation("Change a pending item's comment", SNAPSHOT)
def update(task_id: str, topic: str, item_id: str, body: pending.Update) -> ResponseReturnValue:
    return jsonify(COLLECTIONS[topic].update(body))


@blueprint.delete(f"{EITHER}/<item_id>")
@operation("Delete a pending item", SNAPSHOT)
def delete(task_id: str, topic: str, item_id: str, body: pending.Delete) -> ResponseReturnValue:
    return jsonify(COLLECTIONS[topic].delete(body))


@blueprint.delete(EITHER)
@operation("Delete all pending items", SNAPSHOT)
def clear(task_id: str, topic: str, body: pending.Clear) -> ResponseReturnValue:
    return jsonify(COLLECTIONS[topic].clear(body))
