"""Puts an attachment's bytes on the disk."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from kandev.attachments.models import Attachment
from kandev.core.database import new_id
from kandev.core.files import sync
from kandev.core.leftovers import kept_only_with


@contextmanager
def storing(attachment: Attachment, content: IO[bytes]) -> Iterator[None]:
    """Commit the row in the block. A row then never lacks its file, nor does a file outlast a failure."""
    attachment.id = new_id()
    folder = attachment.path.parent
    with kept_only_with(Attachment, attachment.id, folder):
        folder.mkdir(parents=True)
        content.seek(0)
        with attachment.path.open("wb") as stored:
            shutil.copyfileobj(content, stored)
        # The folders too, or a power cut could lose the file's name.
        for path in (attachment.path, folder, folder.parent):
            sync(path)
        yield
