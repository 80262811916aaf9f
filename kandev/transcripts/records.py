"""The JSON objects of a file, whether it has one a line or is one indented document."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from typing import IO, Any

import msgspec

Record = dict[str, Any]

_UNREADABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)
# Valid JSON that is not valid text: NUL, and half an emoji where a program cut its output.
_ESCAPE = re.compile(rb"\\(?:\\|ud[89ab]\w\w\\ud[c-f]\w\w|(u0000|ud[89a-f]\w\w))", re.IGNORECASE)
_SUSPECT = re.compile(rb"\\u(?:0000|[dD])")
_decoder = msgspec.json.Decoder()


def records_in(stream: IO[bytes]) -> Iterator[Record]:
    """What cannot be read comes as an empty record, which no reader knows."""
    may_be_document = True
    for line in stream:
        line = line.removeprefix(BOM_UTF8).strip()
        values = _values(line)
        if may_be_document and line.startswith((b"{", b"[")):
            may_be_document = False
            values = values or _document(line, stream)
        if line:
            yield from (value if isinstance(value, dict) else {} for value in values or [None])


def _document(first_line: bytes, stream: IO[bytes]) -> list[Any]:
    second_line = stream.tell()
    values = _values(first_line + stream.read())
    if not values:
        stream.seek(second_line)
    return values


def _values(data: bytes) -> list[Any]:
    if _SUSPECT.search(data):
        data = _ESCAPE.sub(lambda escape: rb"\ufffd" if escape[1] else escape[0], data)
    try:
        values = _decoder.decode_lines(data)
    except _UNREADABLE:
        return []
    return values[0] if len(values) == 1 and isinstance(values[0], list) else values


def text_at(value: Any, *keys: str) -> str:
    """Like the two below, it gives an empty value for one that is missing or of another type."""
    found = _at(value, keys)
    return found if isinstance(found, str) else ""


def record_at(value: Any, *keys: str) -> Record:
    found = _at(value, keys)
    return found if isinstance(found, dict) else {}


def records_at(value: Any, *keys: str) -> list[Record]:
    found = _at(value, keys)
    return [each for each in found if isinstance(each, dict)] if isinstance(found, list) else []


def _at(value: Any, keys: tuple[str, ...]) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def decoded(text: str) -> Record:
    """The object that a string holds, as tools' arguments often do."""
    values = _values(text.encode()) if text.startswith("{") else []
    return values[0] if len(values) == 1 else {}
