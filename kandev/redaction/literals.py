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


class Literals:
    def __init__(self, literals: Collection[str]) -> None:
        # A DFA is the faster, but takes up to a kilobyte of memory for each byte of a literal.
        kind = Implementation.DFA if sum(map(len, literals)) < 20_000 else Implementation.ContiguousNFA
        # Bytes, because the search for strings first builds a table of every character's offset.
        encoded = [literal.encode() for literal in literals]
        self._automaton = BytesAhoCorasick(encoded, MatchKind.LeftmostLongest, kind) if encoded else None

    def find(self, batch: Batch) -> Iterator[tuple[int, int]]:
        read = characters = 0
        for _, start, end in self._automaton.find_matches_as_indexes(batch.utf8) if self._automaton else ():
            first = characters + len(batch.utf8[read:start].decode())
            read, characters = end, first + len(batch.utf8[start:end].decode())
            yield first, characters


class Values:
    """Finds every occurrence of the mapping's keys, each under the rule that it maps to."""

    def __init__(self, rule_of: Mapping[str, str]) -> None:
        self._rules = {
            form: rule
            for value, rule in rule_of.items()
            if value.strip()
            for form in _forms(searchable(value))
        }
        self._literals = Literals(self._rules)

    def find(self, batch: Batch) -> Iterator[Span]:
        for start, end in self._literals.find(batch):
            if end - start >= _SHORTEST_ANYWHERE or _stands_alone(batch, start, end):
                yield Span(start, end, self._rules[batch.raw[start:end]])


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


def _forms(value: str) -> Iterator[str]:
    """The spellings, the value's own Base64, and what is sure to appear in that of a longer text."""
    yield from spellings(value)
    data = value.encode()
    if len(data) >= _SHORTEST_ENCODED:
        yield b64encode(data).decode()
        for shift in range(3):
            encoded = b64encode(bytes(shift) + data).decode()
            yield encoded[(shift * 4 + 2) // 3 : (shift + len(data)) * 4 // 3]


def _stands_alone(batch: Batch, start: int, end: int) -> bool:
    return not (batch.is_inside_word(start) or batch.raw[end].isalnum())
