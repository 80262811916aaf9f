"""An image's pixels without its metadata, which the dialog could not show: a photo's holds a location."""

import io
from base64 import b64decode

from kandev.attachments import images
from kandev.core.errors import Invalid
from kandev.core.languages import gettext as _
from kandev.shares.inputs import Picture

# By how their Base64 starts. SVG is not among them, because it is text that redaction would not see.
_MEDIA_TYPES = {"iVBO": "image/png", "/9j/": "image/jpeg", "R0lG": "image/gif", "UklG": "image/webp"}


def pasted(key: str, encoded: str) -> Picture | None:
    """Of Base64 or a data address, whatever type that claims."""
    start = encoded.find(",", 0, 100) + 1
    media_type = _MEDIA_TYPES.get(encoded[start : start + 4])
    return Picture(key, media_type, lambda: b64decode(encoded[start:])) if media_type else None


def without_metadata(picture: Picture, line: int) -> bytes:
    from PIL import ImageOps

    encoded = io.BytesIO()
    try:
        with images.opened(io.BytesIO(picture.read()), ["PNG", "JPEG", "GIF", "WEBP"]) as original:
            upright = ImageOps.exif_transpose(original)
            upright.info = {name: value for name, value in upright.info.items() if name == "transparency"}
            upright.save(encoded, "JPEG" if original.format == "MPO" else original.format, quality=90)
    except (images.Unreadable, OSError, ValueError) as error:
        raise Invalid(_("Cannot read an image of message %(number)d. Leave it out.", number=line)) from error
    return encoded.getvalue()
