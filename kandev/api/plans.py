from flask import Blueprint
from flask.typing import ResponseReturnValue

from kandev.api import answers
from kandev.api.operations import operation
from kandev.plans import PlanEdit, edit_plan, get_plan

blueprint = Blueprint("plans", __name__, url_prefix="/tasks/<task_id>/plan")


@blueprint.get("")
@operation("Get the plan", {200: answers.Plan})
def show(task_id: str) -> ResponseReturnValue:
    return get_plan(task_id).public()


@blueprint.put("")
@operation("Replace the plan", {200: answers.Plan})
def update(task_id: str, body: PlanEdit) -> ResponseReturnValue:
    return edit_plan(task_id, body).public()
