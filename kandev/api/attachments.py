from flask import Blueprint, request, send_file
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _

from kandev.attachments import claims, staging
from kandev.core.errors import Invalid
from kandev.core.requests import fields
from kandev.core.schemas import MIB, Id, Schema, require_size

blueprint = Blueprint("attachments", __name__, url_prefix="/attachments")


class Upload(Schema):
    task_id: Id


@blueprint.post("")
def create() -> ResponseReturnValue:
    # The form's framing is far smaller than this margin.
    require_size((request.content_length or 0) - MIB, staging.MAX_FILE_BYTES, _("The file"))
    request.max_content_length = staging.MAX_FILE_BYTES + MIB
    if "file" not in request.files:
        raise Invalid(_("Send a multipart form with the fields task_id and file."))
    file = request.files["file"]
    return staging.stage(fields(Upload).task_id, file.filename or "", file.stream).public(), 201


@blueprint.get("/<attachment_id>/content")
def content(attachment_id: str) -> ResponseReturnValue:
    attachment = staging.get_attachment(attachment_id)
    # Anything but an image is a download, so that uploaded HTML or SVG never runs on this origin.
    media_type = attachment.media_type if attachment.is_image else staging.UNKNOWN_TYPE
    return send_file(attachment.path, media_type, as_attachment=not attachment.is_image)


@blueprint.delete("/<attachment_id>")
def delete(attachment_id: str) -> ResponseReturnValue:
    attachment = staging.get_attachment(attachment_id)
    claims.unstage(str(attachment.task_id), attachment.id)
    return "", 204
