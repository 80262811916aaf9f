"""Opens images from outside. A few bytes can describe gigabytes of pixels."""

import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO, TYPE_CHECKING

if TYPE_CHECKING:
    from PIL.ImageFile import ImageFile

MAX_PIXELS = 50_000_000

# Held while pixels are in memory, so that many requests cost no more of it than one.
decoding = threading.RLock()


class Unreadable(Exception):
    """Not a whole image of the expected formats."""


class TooManyPixels(Unreadable):
    pass


@contextmanager
def opened(file: IO[bytes], formats: Sequence[str]) -> Iterator["ImageFile"]:
    """Only its header is read. A failure to decode it in the block is `Unreadable` too."""
    from PIL import Image

    # Pillow refuses at twice this, and warns from here. Its check alone comes before a GIF's first frame.
    Image.MAX_IMAGE_PIXELS = MAX_PIXELS // 2
    warnings.simplefilter("ignore", Image.DecompressionBombWarning)
    try:
        with decoding:
            yield Image.open(file, formats=list(formats))
    except Image.DecompressionBombError as error:
        raise TooManyPixels from error
    except (OSError, SyntaxError, ValueError, EOFError) as error:
        raise Unreadable from error
