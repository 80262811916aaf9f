"""Reads the current HTTP request into a schema."""

import re
from typing import TypeVar

import msgspec
from flask import request

from kandev.core.errors import LimitExceeded
from kandev.core.languages import gettext as _
from kandev.core.schemas import decode, require_size

T = TypeVar("T")

MAX_FIELDS = 100_000
# Room for the largest message, with every byte escaped.
MAX_ESCAPES = 1_100_000

_OBJECT = re.compile(rb"(\xef\xbb\xbf)?\s*\{")


def require_whole(limit: int) -> None:
    """Werkzeug would silently cut off a body that states no length."""
    require_size(request.content_length or 0, limit, _("The request"))
    request.max_content_length = limit + 1
    data = request.get_data()
    require_size(len(data), limit, _("The request"))
    # Reading a form costs hundreds of bytes for each field and each escape.
    if not request.is_json and (data.count(b"&") > MAX_FIELDS or data.count(b"%") > MAX_ESCAPES):
        raise LimitExceeded(_("The form holds too much. Shorten its text."))


def body(schema: type[T], **from_path: str) -> T:
    """JSON from programs, or the fields that htmx sends: the pages' buttons call the API too."""
    is_json = _OBJECT.match(request.get_data()) or request.is_json
    return (json if is_json else fields)(schema, **from_path)


def json(schema: type[T], **from_path: str) -> T:
    """Whatever its label: `curl -d` calls it a form."""
    data = request.get_data().strip() or b"{}"
    if from_path and _OBJECT.match(data) and data.endswith(b"}"):
        # Spliced in, so that nothing is built before the schema has had its say. The last of a name counts.
        members = data[:-1].rstrip()
        data = members + (b"" if members.endswith(b"{") else b",") + msgspec.json.encode(from_path)[1:]
    return decode(data, schema)


def fields(schema: type[T], **from_path: str) -> T:
    """The query and the form."""
    return _from_text(request.values.to_dict() | from_path, schema)


def query(schema: type[T]) -> T:
    return _from_text(request.args.to_dict(), schema)


def _from_text(values: dict[str, str], schema: type[T]) -> T:
    return decode(msgspec.json.encode(values), schema, strict=False)
