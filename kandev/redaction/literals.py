"""Finds values that are known in advance, in the spellings that tools give them."""

import json
import re
from base64 import b64encode
from collections.abc import Iterable, Iterator
from html import escape
from urllib.parse import quote, quote_plus

from ahocorasick_rs import AhoCorasick, Implementation, MatchKind

from kandev.redaction.batch import Batch, searchable
from kandev.redaction.spans import Span

# Anything shorter turns up by chance inside other words.
_SHORTEST_ANYWHERE = 6
_SHORTEST_ENCODED = 8


def find_values(batch: Batch, values: Iterable[str], rule: str) -> Iterator[Span]:
    plain = {searchable(value) for value in values if value.strip()}
    literals = {form for value in plain for form in (*spellings(value), *_base64_cores(value))}
    for start, end in find_literals(batch.raw, literals):
        if end - start >= _SHORTEST_ANYWHERE or _stands_alone(batch.text, start, end):
            yield Span(start, end, rule)


def find_phrases(batch: Batch, phrases: Iterable[str]) -> Iterator[Span]:
    plain = {searchable(phrase).strip() for phrase in phrases} - {""}
    for form in {form for phrase in plain for form in spellings(phrase)}:
        pattern = r"\s+".join(map(re.escape, form.split()))
        for match in re.finditer(pattern, batch.raw, re.IGNORECASE):
            yield Span(*match.span(), "phrase")


def spellings(value: str) -> set[str]:
    """The value as it stands in plain text, JSON, a URL and HTML."""
    in_json = json.dumps(value)[1:-1]
    return {
        value,
        in_json,
        in_json.replace("/", "\\/"),
        json.dumps(value, ensure_ascii=False)[1:-1],
        quote(value),
        quote(value, safe=""),
        quote(value, safe="!*'()"),
        quote_plus(value),
        escape(value),
    }


def find_literals(text: str, literals: set[str]) -> Iterator[tuple[int, int]]:
    if literals:
        # The default, a DFA, takes a kilobyte of memory for each byte of a literal.
        automaton = AhoCorasick(
            literals, MatchKind.LeftmostLongest, implementation=Implementation.ContiguousNFA
        )
        for _, start, end in automaton.find_matches_as_indexes(text):
            yield start, end


def _base64_cores(value: str) -> Iterator[str]:
    """The value's own Base64, and what is sure to appear in that of a longer text, at each alignment."""
    data = value.encode()
    if len(data) >= _SHORTEST_ENCODED:
        yield b64encode(data).decode()
        for shift in range(3):
            encoded = b64encode(bytes(shift) + data).decode()
            yield encoded[(shift * 4 + 2) // 3 : (shift + len(data)) * 4 // 3]


def _stands_alone(text: str, start: int, end: int) -> bool:
    return not (text[start - 1].isalnum() or text[end].isalnum())
