from collections.abc import Iterator

from kandev.redaction.names import kind_of
from kandev.redaction.spans import Span
from kandev.redaction.values import is_secret


def find_under_key(key: str, text: str, start: int, end: int) -> Iterator[Span]:
    if (kind := kind_of(key)) and is_secret(text[start:end], kind):
        yield Span(start, end, "named-secret")
