"""Finds values that are known in advance, in the spellings that tools give them."""

import json
import re
from base64 import b64encode
from collections.abc import Collection, Iterable, Iterator, Mapping
from html import escape
from urllib.parse import quote, quote_plus

from ahocorasick_rs import BytesAhoCorasick, Implementation, MatchKind

from kandev.redaction.batch import Batch, searchable
from kandev.redaction.spans import Span

# Anything shorter turns up by chance inside other words.
_SHORTEST_ANYWHERE = 6
_SHORTEST_ENCODED = 8


def find_values(batch: Batch, rule_of: Mapping[str, str]) -> Iterator[Span]:
    """Every occurrence of the mapping's keys, each under the rule that it maps to."""
    rules = {
        form: rule for value, rule in rule_of.items() if value.strip() for form in _forms(searchable(value))
    }
    for start, end in find_literals(batch, rules):
        if end - start >= _SHORTEST_ANYWHERE or _stands_alone(batch.text, start, end):
            yield Span(start, end, rules[batch.raw[start:end]])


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


def find_literals(batch: Batch, literals: Collection[str]) -> Iterator[tuple[int, int]]:
    if not literals:
        return
    # Bytes, because the search for strings first builds a table of every character's offset.
    data = batch.raw.encode()
    read = characters = 0
    for _, start, end in _automaton(literals).find_matches_as_indexes(data):
        first = characters + len(data[read:start].decode())
        read, characters = end, first + len(data[start:end].decode())
        yield first, characters


def _automaton(literals: Collection[str]) -> BytesAhoCorasick:
    # A DFA is the faster, but takes up to a kilobyte of memory for each byte of a literal.
    kind = Implementation.DFA if sum(map(len, literals)) < 20_000 else Implementation.ContiguousNFA
    return BytesAhoCorasick([literal.encode() for literal in literals], MatchKind.LeftmostLongest, kind)


def _forms(value: str) -> Iterator[str]:
    """The spellings, the value's own Base64, and what is sure to appear in that of a longer text."""
    yield from spellings(value)
    data = value.encode()
    if len(data) >= _SHORTEST_ENCODED:
        yield b64encode(data).decode()
        for shift in range(3):
            encoded = b64encode(bytes(shift) + data).decode()
            yield encoded[(shift * 4 + 2) // 3 : (shift + len(data)) * 4 // 3]


def _stands_alone(text: str, start: int, end: int) -> bool:
    return not (text[start - 1].isalnum() or text[end].isalnum())
