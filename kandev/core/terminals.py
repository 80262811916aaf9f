"""A program's output, as a terminal would leave it."""

import re

from kandev.core.schemas import storable

_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|.)")
# A progress bar redraws its line after a carriage return.
_OVERWRITTEN = re.compile(r"^.*\r(?=[^\r\n])", re.MULTILINE)


def as_shown(output: bytes) -> str:
    plain = _ESCAPES.sub("", output.decode(errors="replace"))
    return storable(_OVERWRITTEN.sub("", plain).replace("\r", ""))
