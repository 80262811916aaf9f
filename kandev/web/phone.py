from urllib.parse import quote

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue
from markupsafe import Markup

from kandev.core import logins
from kandev.core.requests import fields
from kandev.core.runtime import runtime
from kandev.core.schemas import Id, Schema
from kandev.network import origins_for_other_devices

blueprint = Blueprint("phone", __name__)


class Destination(Schema):
    task_id: Id | None = None


@blueprint.post("/phone-links")
def create() -> ResponseReturnValue:
    task_id = fields(Destination).task_id
    origins = origins_for_other_devices(
        runtime().host, runtime().port, request.origin or request.host_url[:-1]
    )
    page = f"/tasks/{quote(task_id)}" if task_id else "/"
    code = logins.new_link_code() if origins else ""
    links = {origin: f"{origin}{page}?token={code}" for origin in origins}
    return render_template("_phone.html", links=links, qr_code=_qr_code, lifetime=logins.LINK_LIFETIME)


def _qr_code(link: str) -> Markup:
    import segno

    return Markup(segno.make(link).svg_inline(omitsize=True, light="#fff", svgclass=None, lineclass=None))
