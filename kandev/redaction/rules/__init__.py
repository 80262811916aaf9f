"""Rules that recognise a secret by its shape or its surroundings."""

from collections.abc import Iterator

from kandev.redaction.batch import Batch
from kandev.redaction.rules import tokens
from kandev.redaction.rules.anchored import RuleSet
from kandev.redaction.spans import Span

_RULES = RuleSet([*tokens.RULES])


def find(batch: Batch) -> Iterator[Span]:
    yield from _RULES.find(batch)
