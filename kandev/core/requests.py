"""Reads the current HTTP request into a schema."""

from typing import Any, TypeVar

import msgspec
from flask import request

from kandev.core.schemas import decode

T = TypeVar("T")


def body(schema: type[T], **from_path: str) -> T:
    """JSON from programs, or the fields that htmx sends: the pages' buttons call the API too."""
    data = request.get_data()
    if not data.lstrip().startswith(b"{") and not request.is_json:
        return fields(schema, **from_path)
    if from_path:
        data = msgspec.json.encode(decode(data, dict[str, Any]) | from_path)
    return decode(data or b"{}", schema)


def fields(schema: type[T], **from_path: str) -> T:
    """The query and the form, in which numbers are text."""
    return decode(msgspec.json.encode(request.values.to_dict() | from_path), schema, strict=False)
