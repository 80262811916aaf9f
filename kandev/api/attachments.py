from flask import Blueprint, send_file
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import FileStorage

from kandev.api import answers
from kandev.api.operations import NO_CONTENT, Upload, operation
from kandev.attachments import claims, staging
from kandev.core.schemas import Id, Schema

blueprint = Blueprint("attachments", __name__, url_prefix="/attachments")


class NewAttachment(Schema):
    task_id: Id


@blueprint.post("")
@operation(
    "Upload a file, for feedback or a message to claim",
    {201: answers.Attachment},
    Upload("file", staging.MAX_FILE_BYTES),
)
def create(form: NewAttachment, file: FileStorage) -> ResponseReturnValue:
    return staging.stage(form.task_id, file.filename or "", file.stream).public(), 201


@blueprint.get("/<attachment_id>/content")
@operation("Download a file", {200: "*/*"})
def content(attachment_id: str) -> ResponseReturnValue:
    attachment = staging.get_attachment(attachment_id)
    # Anything but an image is a download, so that uploaded HTML or SVG never runs on this origin.
    media_type = attachment.media_type if attachment.is_image else staging.UNKNOWN_TYPE
    return send_file(attachment.path, media_type, as_attachment=not attachment.is_image)


@blueprint.delete("/<attachment_id>")
@operation("Delete a file that is still unclaimed", NO_CONTENT)
def delete(attachment_id: str) -> ResponseReturnValue:
    attachment = staging.get_attachment(attachment_id)
    claims.unstage(str(attachment.task_id), attachment.id)
    return "", 204
