"""The pending collections, over HTTP. The socket offers the same five actions."""

from flask import Blueprint, jsonify
from flask.typing import ResponseReturnValue

from kandev import pending
from kandev.core.requests import body
from kandev.delivery.send import COLLECTIONS

blueprint = Blueprint(
    "comments", __name__, url_prefix=f"/tasks/<task_id>/<any({', '.join(COLLECTIONS)}):topic>"
)


@blueprint.get("")
def index(task_id: str, topic: str) -> ResponseReturnValue:
    return jsonify(COLLECTIONS[topic].snapshot(task_id))


@blueprint.post("")
def create(task_id: str, topic: str) -> ResponseReturnValue:
    collection = COLLECTIONS[topic]
    return jsonify(collection.create(body(collection.schema, task_id=task_id))), 201


@blueprint.patch("/<item_id>")
def update(task_id: str, topic: str, item_id: str) -> ResponseReturnValue:
    return jsonify(COLLECTIONS[topic].update(body(pending.Update, task_id=task_id, id=item_id)))


@blueprint.delete("/<item_id>")
def delete(task_id: str, topic: str, item_id: str) -> ResponseReturnValue:
    return jsonify(COLLECTIONS[topic].delete(body(pending.Delete, task_id=task_id, id=item_id)))


@blueprint.delete("")
def clear(task_id: str, topic: str) -> ResponseReturnValue:
    return jsonify(COLLECTIONS[topic].clear(body(pending.Clear, task_id=task_id)))
