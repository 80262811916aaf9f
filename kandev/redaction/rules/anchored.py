"""Runs rules only where one of their keywords stands, so that the text is read once for all of them.

Time stays linear because a rule reads a bounded stretch to refuse a place, and never returns to a stretch
that it has reported. A rule that reads further ends with `read_up_to`.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from ahocorasick_rs import BytesAhoCorasick, Implementation

from kandev.redaction.batch import Batch
from kandev.redaction.names import Kind
from kandev.redaction.spans import Span
from kandev.redaction.values import is_placeholder, is_secret

# Holds at the start of a word, also after a percent or Unicode escape.
WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=%[0-9A-F]{2})|(?<=\\u[0-9a-fA-F]{4}))"

_compiled = cache(re.compile)


class Rule(NamedTuple):
    """`pattern` is tried at each of the lower-case `keywords`, and `read` turns a match into spans."""

    keywords: Sequence[str]
    # Compiled when a keyword first turns up: all of them together take longer than a megabyte of text.
    pattern: str
    read: Callable[[re.Match[str]], Iterable[Span]]


def pattern_rule(rule_id: str, keywords: Sequence[str], pattern: str, kind: Kind | None = None) -> Rule:
    """A rule whose secret is the last group that took part in the match, or else all of it.

    With a `kind` the secret has to look like one; without, it only must not be a placeholder.
    """

    def read(match: re.Match[str]) -> Iterator[Span]:
        group = match.lastindex or 0
        if is_secret(match[group], kind) if kind else not is_placeholder(match[group]):
            yield Span(*match.span(group), rule_id)

    return Rule(keywords, pattern, read)


def read_up_to(position: int) -> Span:
    """An empty span: it redacts nothing, but keeps its rule from being tried again before `position`."""
    return Span(position, position, "")


class RuleSet:
    def __init__(self, rules: Sequence[Rule]) -> None:
        self._rules = rules
        self._owners = [index for index, rule in enumerate(rules) for _ in rule.keywords]
        keywords = [keyword.encode() for rule in rules for keyword in rule.keywords]
        self._keywords = BytesAhoCorasick(keywords, implementation=Implementation.DFA)

    def find(self, batch: Batch) -> Iterator[Span]:
        """The spans of the first rule, then those of the second, and so on."""
        places: list[list[int]] = [[] for _ in self._rules]
        for keyword, start, _ in self._keywords.find_matches_as_indexes(
            batch.ascii.lower(), overlapping=True
        ):
            places[self._owners[keyword]].append(start)
        for rule, starts in zip(self._rules, places, strict=True):
            if starts:
                yield from _apply(rule, batch.text, starts)


def _apply(rule: Rule, text: str, starts: list[int]) -> Iterator[Span]:
    match_at = _compiled(rule.pattern).match
    reported = 0
    for start in starts:
        if start >= reported and (match := match_at(text, start)):
            for span in rule.read(match):
                reported = max(reported, span.end)
                if span.start < span.end:
                    yield span
