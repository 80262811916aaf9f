from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from kandev.previews import registry
from kandev.previews.dev_servers.runs import dev_server_of
from kandev.previews.offers import offers_for

blueprint = Blueprint("previews", __name__, url_prefix="/tasks/<task_id>/previews")
blueprint.add_app_template_global(registry.previews_of)
blueprint.add_app_template_global(dev_server_of)


@blueprint.app_template_global()
def first_preview(task_id: str) -> dict[str, object] | None:
    """The one that the address names, or else the most recent."""
    previews = sorted(registry.previews_of(task_id), key=lambda one: one.id != request.args.get("preview"))
    return registry.public(previews[0], request.host_url) if previews else None


@blueprint.get("/offers")
def offers(task_id: str) -> ResponseReturnValue:
    """Apart from the workbench, which must not wait for a search of the folder and the processes."""
    return render_template("previews/_offers.html", task_id=task_id, offers=offers_for(task_id))
