from flask import Blueprint
from flask.typing import ResponseReturnValue

from kandev.core.requests import body
from kandev.plans import PlanEdit, edit_plan, get_plan

blueprint = Blueprint("plans", __name__, url_prefix="/tasks/<task_id>/plan")


@blueprint.get("")
def show(task_id: str) -> ResponseReturnValue:
    return get_plan(task_id).public()


@blueprint.put("")
def update(task_id: str) -> ResponseReturnValue:
    return edit_plan(task_id, body(PlanEdit)).public()
