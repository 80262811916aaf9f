from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from kandev.core.requests import body
from kandev.previews import registry
from kandev.previews.dev_servers import runs
from kandev.previews.offers import offers_for
from kandev.tasks import get_task

blueprint = Blueprint("previews", __name__, url_prefix="/tasks/<task_id>")


@blueprint.get("/previews")
def index(task_id: str) -> ResponseReturnValue:
    previews = registry.previews_of(get_task(task_id).id)
    return {"previews": [registry.public(preview, request.host_url) for preview in previews]}


@blueprint.post("/previews")
def create(task_id: str) -> ResponseReturnValue:
    return registry.public(registry.open_preview(task_id, body(registry.NewPreview)), request.host_url), 201


@blueprint.delete("/previews/<preview_id>")
def delete(task_id: str, preview_id: str) -> ResponseReturnValue:
    registry.close_preview(task_id, preview_id)
    return "", 204


@blueprint.get("/previews/offers")
def offers(task_id: str) -> ResponseReturnValue:
    return vars(offers_for(task_id))


@blueprint.get("/dev_server")
def dev_server(task_id: str) -> ResponseReturnValue:
    return runs.get_dev_server(task_id).public()


@blueprint.post("/dev_server")
def start_dev_server(task_id: str) -> ResponseReturnValue:
    return runs.start(task_id, body(runs.NewDevServer)).public(), 201


@blueprint.delete("/dev_server")
def stop_dev_server(task_id: str) -> ResponseReturnValue:
    runs.request_stop(task_id)
    return "", 204
