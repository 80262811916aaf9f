"""Reads the current HTTP request into a schema."""

import re
from typing import TypeVar

import msgspec
from flask import request

from kandev.core.schemas import decode

T = TypeVar("T")

_OBJECT = re.compile(rb"(\xef\xbb\xbf)?\s*\{")


def body(schema: type[T], **from_path: str) -> T:
    """JSON from programs, or the fields that htmx sends: the pages' buttons call the API too."""
    data = request.get_data()
    if not _OBJECT.match(data) and not request.is_json:
        return fields(schema, **from_path)
    if from_path:
        # Raw values, so that nothing is built before the schema has had its say.
        data = msgspec.json.encode(decode(data or b"{}", dict[str, msgspec.Raw]) | from_path)
    return decode(data or b"{}", schema)


def fields(schema: type[T], **from_path: str) -> T:
    """The query and the form, in which numbers are text."""
    return decode(msgspec.json.encode(request.values.to_dict() | from_path), schema, strict=False)
