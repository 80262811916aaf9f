from pathlib import Path

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from kandev.previews import registry, workspace
from kandev.tasks import get_task

blueprint = Blueprint("previews", __name__, url_prefix="/tasks/<task_id>/previews")
blueprint.add_app_template_global(registry.previews_of)


@blueprint.app_template_global()
def first_preview(task_id: str) -> dict[str, object] | None:
    """The one that the address names, or else the most recent."""
    previews = sorted(registry.previews_of(task_id), key=lambda one: one.id != request.args.get("preview"))
    return registry.public(previews[0], request.host) if previews else None


@blueprint.get("/offers")
def offers(task_id: str) -> ResponseReturnValue:
    """Apart from the workbench, which must not wait for a search of the folder and the processes."""
    folder = Path(get_task(task_id).workspace_path)
    return render_template("previews/_offers.html", pages=workspace.offered_pages(folder))
