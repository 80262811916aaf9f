"""Uploads wait here until feedback or a message claims them."""

import mimetypes
import os
import re
from typing import IO

from kandev.attachments import images
from kandev.attachments.files import storing
from kandev.attachments.models import Attachment, Owner
from kandev.core.database import db
from kandev.core.errors import NotFound
from kandev.core.languages import gettext as _
from kandev.core.schemas import MIB, require_size
from kandev.tasks import changing, get_task, require_active

MAX_FILE_BYTES = 100 * MIB
UNKNOWN_TYPE = "application/octet-stream"


def stage(task_id: str, name: str, file: IO[bytes]) -> Attachment:
    require_active(get_task(task_id))
    size = file.seek(0, os.SEEK_END)
    require_size(size, MAX_FILE_BYTES, _("The file"))
    attachment = Attachment(task_id=task_id, name=_file_name(name), size=size)
    _identify(attachment, file)
    with storing(attachment, file), changing(task_id):
        db.session.add(attachment)
    return attachment


def _file_name(name: str) -> str:
    plain = re.sub(r"[^\w.-]+", "_", re.split(r"[/\\]", name)[-1]).lstrip("-")
    shortened = plain.encode()[-200:].decode(errors="ignore")
    return shortened if shortened.strip(".") else "file"


def _identify(attachment: Attachment, file: IO[bytes]) -> None:
    """An image is what decodes as one, whatever its name or the browser says."""
    named = mimetypes.guess_type(attachment.name)[0] or UNKNOWN_TYPE
    file.seek(0)
    try:
        attachment.media_type, (attachment.width, attachment.height) = _type_and_size(file)
    except images.TooManyPixels:
        # It travels as a plain file.
        attachment.media_type = named
    except images.Unreadable:
        attachment.media_type = UNKNOWN_TYPE if named.startswith("image/") else named


def _type_and_size(file: IO[bytes]) -> tuple[str, tuple[int, int]]:
    with images.opened(file, ["PNG", "JPEG", "GIF", "WEBP"]) as image:
        size = image.size
        # A WebP opens only if it is whole, and decoding it would take four copies of its pixels.
        if image.format != "WEBP":
            image.draft(None, (1, 1))
            image.load()
        # Phones save JPEGs with a second picture inside, which Pillow calls MPO.
        return f"image/{'jpeg' if image.format == 'MPO' else str(image.format).lower()}", size


def get_attachment(attachment_id: str) -> Attachment:
    attachment = db.session.get(Attachment, attachment_id)
    if attachment is None or attachment.owner == Owner.DISCARDED or not attachment.path.is_file():
        raise NotFound(_("There is no such attachment. It may have expired or been deleted."))
    return attachment
