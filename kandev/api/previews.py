from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from kandev.api import answers
from kandev.api.operations import NO_CONTENT, operation
from kandev.previews import registry
from kandev.previews.dev_servers import runs
from kandev.previews.offers import Offers, offers_for
from kandev.tasks import get_task

blueprint = Blueprint("previews", __name__, url_prefix="/tasks/<task_id>")


@blueprint.get("/previews")
@operation("List the previews, newest first", {200: answers.Previews})
def index(task_id: str) -> ResponseReturnValue:
    previews = registry.previews_of(get_task(task_id).id)
    return {"previews": [registry.public(preview, request.host_url) for preview in previews]}


@blueprint.post("/previews")
@operation("Open a preview, from exactly one of url, path and address", {201: answers.Preview})
def create(task_id: str, body: registry.NewPreview) -> ResponseReturnValue:
    return registry.public(registry.open_preview(task_id, body), request.host_url), 201


@blueprint.delete("/previews/<preview_id>")
@operation("Close a preview", NO_CONTENT)
def delete(task_id: str, preview_id: str) -> ResponseReturnValue:
    registry.close_preview(task_id, preview_id)
    return "", 204


@blueprint.get("/previews/offers")
@operation("List what could be previewed", {200: Offers})
def offers(task_id: str) -> ResponseReturnValue:
    return vars(offers_for(task_id))


@blueprint.get("/dev_server")
@operation("Get the dev server's latest run", {200: answers.DevServer})
def dev_server(task_id: str) -> ResponseReturnValue:
    return runs.get_dev_server(task_id).public()


@blueprint.post("/dev_server")
@operation("Run a command that serves the app", {201: answers.DevServer})
def start_dev_server(task_id: str, body: runs.NewDevServer) -> ResponseReturnValue:
    return runs.start(task_id, body).public(), 201


@blueprint.delete("/dev_server")
@operation("Stop the dev server", NO_CONTENT)
def stop_dev_server(task_id: str) -> ResponseReturnValue:
    runs.request_stop(task_id)
    return "", 204
