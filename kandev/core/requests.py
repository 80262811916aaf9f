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
    is_json = _OBJECT.match(request.get_data()) or request.is_json
    return (json if is_json else fields)(schema, **from_path)


def json(schema: type[T], **from_path: str) -> T:
    """Whatever its label: `curl -d` calls it a form."""
    data = request.get_data().strip() or b"{}"
    if from_path:
        # Raw values, so that nothing is built before the schema has had its say.
        data = msgspec.json.encode(decode(data, dict[str, msgspec.Raw]) | from_path)
    return decode(data, schema)


def fields(schema: type[T], **from_path: str) -> T:
    """The query and the form."""
    return _from_text(request.values.to_dict() | from_path, schema)


def query(schema: type[T]) -> T:
    return _from_text(request.args.to_dict(), schema)


def _from_text(values: dict[str, str], schema: type[T]) -> T:
    return decode(msgspec.json.encode(values), schema, strict=False)
