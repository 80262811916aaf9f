import msgspec
from flask import Blueprint, request
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _

from kandev.core.errors import Invalid
from kandev.core.schemas import MIB, require_size
from kandev.transcripts import importing, reading, recent

blueprint = Blueprint("imports", __name__, url_prefix="/imports")


@blueprint.post("")
def create() -> ResponseReturnValue:
    require_size((request.content_length or 0) - MIB, reading.MAX_BYTES, _("The transcript"))
    request.max_content_length = reading.MAX_BYTES + MIB
    if "file" not in request.files:
        raise Invalid(_("Send a multipart form with the field file."))
    file = request.files["file"]
    transcript = reading.read(file.stream, file.filename or "")
    return msgspec.structs.asdict(importing.store(transcript, local=False)), 201


@blueprint.get("/recent")
def list_recent() -> ResponseReturnValue:
    return {"conversations": recent.conversations()}


@blueprint.post("/recent/<recent_id>")
def create_from_recent(recent_id: str) -> ResponseReturnValue:
    return msgspec.structs.asdict(importing.store(recent.read(recent_id), local=True)), 201
