from flask import Blueprint
from flask.typing import ResponseReturnValue

from kandev import lifecycle
from kandev.core.requests import body
from kandev.tasks import NewTask, all_tasks, create_task, get_task

blueprint = Blueprint("tasks", __name__, url_prefix="/tasks")


@blueprint.get("")
def index() -> ResponseReturnValue:
    return {"tasks": [task.public() for task in all_tasks()]}


@blueprint.post("")
def create() -> ResponseReturnValue:
    return create_task(body(NewTask)).public(), 201


@blueprint.get("/<task_id>")
def show(task_id: str) -> ResponseReturnValue:
    return get_task(task_id).public()


@blueprint.delete("/<task_id>")
def delete(task_id: str) -> ResponseReturnValue:
    lifecycle.delete_task(task_id)
    return "", 204
