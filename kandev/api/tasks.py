from flask import Blueprint
from flask.typing import ResponseReturnValue

from kandev import lifecycle, overview, worktrees
from kandev.core.requests import body, fields
from kandev.core.schemas import Schema
from kandev.tasks import get_task

blueprint = Blueprint("tasks", __name__, url_prefix="/tasks")


class Search(Schema):
    search: str = ""


@blueprint.get("")
def index() -> ResponseReturnValue:
    return {"tasks": [summary.public() for summary in overview.summaries(fields(Search).search)]}


@blueprint.post("")
def create() -> ResponseReturnValue:
    return lifecycle.create_task(body(lifecycle.NewTask)).public(), 201


@blueprint.get("/<task_id>")
def show(task_id: str) -> ResponseReturnValue:
    return get_task(task_id).public()


@blueprint.patch("/<task_id>")
def update(task_id: str) -> ResponseReturnValue:
    return lifecycle.edit_task(task_id, body(lifecycle.TaskEdit)).public()


@blueprint.delete("/<task_id>")
def delete(task_id: str) -> ResponseReturnValue:
    lifecycle.delete_task(task_id, body(lifecycle.Deletion).discard)
    return "", 204


@blueprint.post("/<task_id>/commits")
def commit(task_id: str) -> ResponseReturnValue:
    return {"id": worktrees.commit(task_id, body(worktrees.Commit))}, 201
