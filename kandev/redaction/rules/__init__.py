"""Rules that recognise a secret by its shape or its surroundings."""

from collections.abc import Iterator

from kandev.redaction.batch import Batch
from kandev.redaction.rules import (
    assignments,
    calls,
    columns,
    commands,
    credential_files,
    headers,
    private_keys,
    random_tokens,
    sentences,
    tokens,
    urls,
)
from kandev.redaction.rules.anchored import RuleSet
from kandev.redaction.spans import Span

# Where rules overlap, the earlier one names the finding.
_FAMILIES = (
    tokens,
    private_keys,
    urls,
    headers,
    commands,
    credential_files,
    assignments,
    calls,
    columns,
    sentences,
)
_RULES = RuleSet([rule for family in _FAMILIES for rule in family.RULES])


def find(batch: Batch) -> Iterator[Span]:
    yield from find_by_keyword(batch)
    yield from sentences.find_in_other_scripts(batch.text)
    yield from random_tokens.find(batch)


def find_by_keyword(batch: Batch) -> Iterator[Span]:
    return _RULES.find(batch)
