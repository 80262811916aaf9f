"""Stretches of text that rules want replaced, and the result of replacing them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import msgspec

MARK = "[redacted]"


class Span(NamedTuple):
    start: int
    end: int
    rule: str
    replacement: str = MARK


class Finding(msgspec.Struct, frozen=True, gc=False):
    """Where a replacement stands in the redacted text. It is empty where a root was only dropped."""

    rule: str
    start: int
    end: int


class Redacted(msgspec.Struct, frozen=True, gc=False):
    text: str
    findings: tuple[Finding, ...] = ()


def replace(text: str, spans: Iterable[Span]) -> Redacted:
    pieces: list[str] = []
    findings = []
    read = written = 0
    for start, end, rule, replacement in _merged(spans):
        pieces += text[read:start], replacement
        written += start - read
        findings.append(Finding(rule, written, written + len(replacement)))
        written += len(replacement)
        read = end
    return Redacted("".join(pieces) + text[read:], tuple(findings))


def _merged(spans: Iterable[Span]) -> Iterator[Span]:
    """Overlapping spans become one, named after whichever of them was listed first."""
    group: list[tuple[int, Span]] = []
    end = 0
    for rank, span in sorted(enumerate(spans), key=lambda ranked: ranked[1].start):
        if group and span.start >= end:
            yield _union(group, end)
            group = []
        group.append((rank, span))
        end = max(end, span.end)
    if group:
        yield _union(group, end)


def _union(group: list[tuple[int, Span]], end: int) -> Span:
    if len(group) == 1:
        return group[0][1]
    start = group[0][1].start
    for _, span in group:
        # A rewritten root takes whatever else was found inside it along.
        if span.replacement != MARK and (span.start, span.end) == (start, end):
            return span
    if secrets := [ranked for ranked in group if ranked[1].replacement == MARK]:
        return Span(start, end, min(secrets)[1].rule)
    # Roots in a row share the slash between them.
    return Span(start, end, group[0][1].rule, "".join(span.replacement for _, span in group))
