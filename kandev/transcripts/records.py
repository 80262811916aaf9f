"""The JSON objects of a file, whether it has one a line or is one indented document."""

import re
from codecs import BOM_UTF8
from collections import deque
from collections.abc import Iterator
from typing import IO, Any

import msgspec
from msgspec import Raw

from kandev.core.errors import LimitExceeded
from kandev.core.languages import gettext as _
from kandev.core.schemas import MIB

Record = dict[str, Any]

# Longer texts are cut before they are decoded, which can make them four times as large.
MAX_TEXT_BYTES = MIB
MAX_IMAGE_BYTES = 20 * MIB
MAX_VALUES = 5_000_000
CUT = " […]"

_UNREADABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)
# Valid JSON that is not valid text: NUL, and half an emoji where a program cut its output.
_ESCAPE = re.compile(rb"\\(?:\\|ud[89ab]\w\w\\ud[c-f]\w\w|(u0000|ud[89a-f]\w\w))", re.IGNORECASE)
_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?')
_IMAGE = re.compile(rb'"(?:data:image/\w+;base64,)?(?:iVBOR|/9j/|R0lGOD|UklGR)[\w+/=]*+"')
_IN_WORD = bytes(set(range(33, 127)) - set(b",;"))
_whole = msgspec.json.Decoder()
_outline = msgspec.json.Decoder(dict[str, Raw] | list[Raw])
_list = msgspec.json.Decoder(list[Raw])


def records_in(stream: IO[bytes]) -> Iterator[Record]:
    """What cannot be read comes as an empty record, which no reader knows.

    A document comes as JSON lines would: first without its `messages`, then each of those.
    """
    may_be_document = True
    while line := stream.readline():
        line = line.removeprefix(BOM_UTF8).strip()
        pieces = deque([line] if line else [])
        if may_be_document and line.startswith((b"{", b"[")):
            may_be_document = False
            pieces = _pieces(line) or _document(line, stream) or pieces
        del line
        while pieces:
            values = _values(_shortened(pieces.popleft()))
            yield from (value if isinstance(value, dict) else {} for value in values or [None])


def _document(first_line: bytes, stream: IO[bytes]) -> deque[bytes]:
    second_line = stream.tell()
    pieces = _pieces(first_line + stream.read())
    if not pieces:
        stream.seek(second_line)
    return pieces


def _pieces(data: bytes) -> deque[bytes]:
    _require_few_values(data)
    values = _decoded(_outline, data) or _decoded(_outline, _repaired(data))
    if len(values) == 1 and isinstance(values[0], list) and len(values[0]) == 1:
        values = _decoded(_outline, values[0][0])
    pieces: deque[bytes] = deque()
    for value in values:
        if isinstance(value, dict):
            messages = _decoded(_list, value.get("messages", b""))
            pieces.append(msgspec.json.encode(value | {"messages": []} if messages else value))
            value = messages[0] if messages else []
        pieces += map(bytes, value)
    return pieces


def _shortened(record: bytes) -> bytes:
    if len(record) <= MAX_TEXT_BYTES:
        return record
    parts: list[bytes] = []
    start = 0
    for string in _STRING.finditer(record):
        size = string.end() - string.start()
        if size > MAX_TEXT_BYTES and (size > MAX_IMAGE_BYTES or not _IMAGE.match(record, string.start())):
            head = record[string.start() + 1 : string.start() + MAX_TEXT_BYTES].decode(errors="ignore")
            # Between words: half an escape is no JSON, and redaction would not recognise half a secret.
            parts += record[start : string.start() + 1], head.encode().rstrip(_IN_WORD), f'{CUT}"'.encode()
            start = string.end()
    return b"".join([*parts, record[start:]])


def _values(data: bytes) -> list[Any]:
    _require_few_values(data)
    values = [] if b"\\u0000" in data else _decoded(_whole, data)
    return values or _decoded(_whole, _repaired(data))


def _require_few_values(data: bytes) -> None:
    if len(data) > MAX_VALUES and sum(map(data.count, b",[{")) > MAX_VALUES:
        raise LimitExceeded(
            _("The transcript has a record or document of over %(limit)d values.", limit=MAX_VALUES)
        )


def _decoded(decoder: "msgspec.json.Decoder[Any]", data: bytes | Raw) -> list[Any]:
    try:
        return decoder.decode_lines(data)
    except _UNREADABLE:
        return []


def _repaired(data: bytes) -> bytes:
    return _ESCAPE.sub(lambda escape: rb"\ufffd" if escape[1] else escape[0], data)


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
