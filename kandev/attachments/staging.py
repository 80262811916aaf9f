"""Uploads wait here until feedback or a message claims them."""

import mimetypes
import os
import re
import shutil
from typing import IO

from kandev.attachments.models import Attachment, Owner
from kandev.core.database import db
from kandev.core.errors import NotFound
from kandev.core.languages import gettext as _
from kandev.core.schemas import MIB, require_size
from kandev.tasks import changing

MAX_FILE_BYTES = 100 * MIB
# Larger images are not decoded, and travel as plain files.
MAX_IMAGE_PIXELS = 50_000_000
UNKNOWN_TYPE = "application/octet-stream"


def stage(task_id: str, name: str, file: IO[bytes]) -> Attachment:
    size = file.seek(0, os.SEEK_END)
    require_size(size, MAX_FILE_BYTES, _("The file"))
    attachment = Attachment(task_id=task_id, name=_file_name(name), size=size)
    _identify(attachment, file)
    # The row comes first: the sweep finds a row without a file, but not a file without a row.
    with changing(task_id):
        db.session.add(attachment)
    _store(attachment, file)
    return attachment


def _file_name(name: str) -> str:
    plain = re.sub(r"[^\w.-]+", "_", re.split(r"[/\\]", name)[-1]).lstrip("-")
    shortened = plain.encode()[-200:].decode(errors="ignore")
    return shortened if shortened.strip(".") else "file"


def _identify(attachment: Attachment, file: IO[bytes]) -> None:
    """An image is what decodes as one, whatever its name or the browser says."""
    from PIL import Image

    # The limit below comes before any decoding; Pillow's own would hide what the file is.
    Image.MAX_IMAGE_PIXELS = None
    named = mimetypes.guess_type(attachment.name)[0] or UNKNOWN_TYPE
    attachment.media_type = UNKNOWN_TYPE if named.startswith("image/") else named
    file.seek(0)
    try:
        image = Image.open(file, formats=["PNG", "JPEG", "GIF", "WEBP"])
        if image.width * image.height <= MAX_IMAGE_PIXELS:
            image.load()
            attachment.width, attachment.height = image.size
    except (OSError, SyntaxError, ValueError):
        return
    # Phones save JPEGs with a second picture inside, which Pillow calls MPO.
    attachment.media_type = "image/jpeg" if image.format == "MPO" else Image.MIME[str(image.format)]


def _store(attachment: Attachment, file: IO[bytes]) -> None:
    attachment.path.parent.mkdir(parents=True)
    file.seek(0)
    with attachment.path.open("wb") as stored:
        shutil.copyfileobj(file, stored)
        stored.flush()
        os.fsync(stored.fileno())


def get_attachment(attachment_id: str) -> Attachment:
    attachment = db.session.get(Attachment, attachment_id)
    if attachment is None or attachment.owner == Owner.DISCARDED or not attachment.path.is_file():
        raise NotFound(_("There is no such attachment. It may have expired or been deleted."))
    return attachment
