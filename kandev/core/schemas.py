"""Turns outside data into typed values, or says what is wrong with it."""

import codecs
import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any, TypeVar

import msgspec

from kandev.core.errors import Invalid, LimitExceeded
from kandev.core.languages import gettext as _

T = TypeVar("T")

KIB = 1024
MIB = 1024 * KIB
# The largest prompt, with every character escaped as JSON allows.
MAX_JSON_BYTES = 7 * MIB

Id = Annotated[str, msgspec.Meta(pattern=r"\A[A-Za-z0-9][A-Za-z0-9_.:-]{0,127}\Z")]
Count = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]

_ESCAPED_NUL = re.compile(rb"(?<!\\)(?:\\\\)*+\\u0000")


class Schema(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    """Closed, so that a misspelt field is an error and not a silent loss."""


def decode(data: bytes, schema: type[T], *, strict: bool = True) -> T:
    if b"\\u0000" in data and _ESCAPED_NUL.search(data):
        raise Invalid(_("The text holds a NUL character. Remove it and try again."))
    with refusing_malformed():
        return msgspec.json.decode(data.removeprefix(codecs.BOM_UTF8), type=schema, strict=strict)


@contextmanager
def refusing_malformed() -> Iterator[None]:
    try:
        yield
    except (msgspec.MsgspecError, ValueError, RecursionError) as error:
        raise Invalid(_("The request is not valid: %(cause)s.", cause=excerpt(str(error)))) from error


def excerpt(text: str) -> str:
    """As much of an input as a message may repeat."""
    return storable(text if len(text) <= 300 else f"{text[:200]}…{text[-99:]}")


def require_size(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise LimitExceeded(
            _("%(what)s is too large: the limit is %(limit)s.", what=what, limit=readable_size(limit))
        )


def require_text(text: str, limit: int, what: str) -> None:
    require_size(len(text.encode()), limit, what)
    if not text.strip():
        raise Invalid(_("%(what)s is empty. Write something first.", what=what))


def readable_size(size: int) -> str:
    unit, name = (MIB, "MiB") if size >= MIB else (KIB, "KiB") if size >= KIB else (1, "B")
    return f"{round(size / unit, 1):g} {name}"


def storable(text: str) -> str:
    """Text from a program, which cannot be refused, without what a database would refuse."""
    return text.encode(errors="replace").decode().replace("\0", "\ufffd")


def fingerprint(value: Any) -> str:
    return hashlib.sha256(msgspec.json.encode(value, order="sorted")).hexdigest()
