from flask import Blueprint
from flask.typing import ResponseReturnValue

from kandev import lifecycle, overview, relocation, worktrees
from kandev.api import answers
from kandev.api.operations import NO_CONTENT, operation
from kandev.core.schemas import Schema
from kandev.tasks import get_task

blueprint = Blueprint("tasks", __name__, url_prefix="/tasks")


class Search(Schema):
    search: str = ""


@blueprint.get("")
@operation("List the tasks, newest first", {200: answers.Tasks})
def index(query: Search) -> ResponseReturnValue:
    return {"tasks": [summary.public() for summary in overview.summaries(query.search)]}


@blueprint.post("")
@operation("Create a task", {201: answers.Task})
def create(body: lifecycle.NewTask) -> ResponseReturnValue:
    return lifecycle.create_task(body).public(), 201


@blueprint.get("/<task_id>")
@operation("Get a task", {200: answers.Task})
def show(task_id: str) -> ResponseReturnValue:
    return get_task(task_id).public()


@blueprint.patch("/<task_id>")
@operation("Rename, move, archive or restore a task", {200: answers.Task})
def update(task_id: str, body: lifecycle.TaskEdit) -> ResponseReturnValue:
    return lifecycle.edit_task(task_id, body).public()


@blueprint.delete("/<task_id>")
@operation("Delete a task", NO_CONTENT)
def delete(task_id: str, body: lifecycle.Deletion) -> ResponseReturnValue:
    lifecycle.delete_task(task_id, body.discard)
    return "", 204


@blueprint.put("/<task_id>/folder")
@operation("Point a task at the place to which its folder has moved", {200: answers.Task})
def relocate(task_id: str, body: relocation.NewPlace) -> ResponseReturnValue:
    return relocation.relocate(task_id, body).public()


@blueprint.post("/<task_id>/commits")
@operation("Commit everything in the task's worktree", {201: answers.NewCommit})
def commit(task_id: str, body: worktrees.Commit) -> ResponseReturnValue:
    return {"id": worktrees.commit(task_id, body)}, 201
