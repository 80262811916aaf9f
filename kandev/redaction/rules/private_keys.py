"""The bodies of private keys: whole, escaped, line-numbered, or cut off at either end."""

import re
from collections.abc import Iterator

from kandev.redaction.rules.anchored import Rule
from kandev.redaction.spans import Span
from kandev.redaction.values import is_words, looks_generated

_RULE = "private-key"
_BASE64 = r"(?:[A-Za-z0-9+/=]|\\/)"
# The gap is whatever joins two lines: a margin, quotes and a plus sign, or the armour's own headers.
_NEXT_LINE = re.compile(rf"(?:(?!--END)[^\0]){{0,160}}?({_BASE64}{{24,}}+)")
_UP_TO_END = re.compile(r"[^\0]{0,120}?(?=\s*-{2,5} ?END )")
_PARTIAL_LINE = re.compile(rf"[^A-Za-z\0]{{1,16}}?({_BASE64}{{8,}}+)")
_LAST_LINE = re.compile(rf"({_BASE64}{{8,}}+)[^A-Za-z\0]{{0,24}}END [A-Z0-9 ]{{0,20}}$")


def _read_key(match: re.Match[str]) -> Iterator[Span]:
    text = match.string
    if last := _LAST_LINE.search(text, max(0, match.start() - 120), match.start()):
        if not is_words(last[1]):
            yield Span(*last.span(1), _RULE)
    elif "END " not in text[max(0, match.start() - 16) : match.start()]:
        yield from _body_after(text, match.end())


def _body_after(text: str, end: int) -> Iterator[Span]:
    start = None
    while (line := _NEXT_LINE.match(text, end)) and _is_key_material(line[1]):
        start = line.start(1) if start is None else start
        end = line.end()
    if start is None:
        return
    if closing := _UP_TO_END.match(text, end):
        end = closing.end()
    elif (partial := _PARTIAL_LINE.match(text, end)) and not is_words(partial[1]):
        end = partial.end()
    yield Span(start, end, _RULE)


def _is_key_material(line: str) -> bool:
    return len(line) >= 60 or looks_generated(line)


RULES = [
    Rule(
        ["private key", "private-lines", "static key v1"],
        r"PRIVATE KEY(?: BLOCK)? ?-{2,5}|Private-Lines: \d+|Static key V1-----",
        _read_key,
    )
]
