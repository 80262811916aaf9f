"""An image's pixels without its metadata, which the dialog could not show: a photo's holds a location."""

import io
from pathlib import Path

from kandev.core.errors import Invalid
from kandev.core.languages import gettext as _


def without_metadata(path: Path) -> bytes:
    from PIL import Image, ImageOps

    encoded = io.BytesIO()
    try:
        with Image.open(path) as original:
            upright = ImageOps.exif_transpose(original)
            upright.info = {name: value for name, value in upright.info.items() if name == "transparency"}
            upright.save(encoded, "JPEG" if original.format == "MPO" else original.format, quality=90)
    except OSError as error:
        raise Invalid(_("Cannot read the image “%(name)s”. Leave it out.", name=path.name)) from error
    return encoded.getvalue()
