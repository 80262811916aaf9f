from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue

from kandev.core.requests import body
from kandev.delivery.send import COLLECTIONS
from kandev.feedback.markers import Page, anchors_on

blueprint = Blueprint("comments", __name__, url_prefix="/tasks/<task_id>")


@blueprint.get(f"/<any({', '.join(COLLECTIONS)}):topic>/<item_id>/editor")
def editor(task_id: str, topic: str, item_id: str) -> ResponseReturnValue:
    return render_template(
        "comments/_editor.html", topic=topic, item=COLLECTIONS[topic].get(task_id, item_id)
    )


# A POST, because the page's route may hold credentials, which do not belong in an address.
@blueprint.post("/markers")
def markers(task_id: str) -> ResponseReturnValue:
    return {"anchors": anchors_on(task_id, body(Page))}
