"""What was done to a conversation. It is for the user's eyes before publishing, and is never published."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import msgspec

from kandev.redaction import Finding, Redacted
from kandev.shares.drafts import Capture, Draft
from kandev.shares.inputs import Choices

# Stands for the title and the session's facts where a line's number is expected.
HEADING = 0
EXCERPTS_PER_RULE = 50
_EXCERPT_MARGIN = 32


class Removal(msgspec.Struct, array_like=True, gc=False):
    rule: str
    line: int
    # The redacted text around the place.
    excerpt: str = ""


class Report(msgspec.Struct):
    # The line that each of the snapshot's messages came from.
    lines: list[int]
    omitted: list[int]
    captures: list[Capture]
    removals: list[Removal]


class Account:
    """Keeps the report as redaction goes on."""

    def __init__(self, drafts: Sequence[Draft], chosen: Sequence[Draft], choices: Choices) -> None:
        self.report = Report(
            lines=[each.number for each in chosen if each.message.blocks],
            omitted=[each.number for each in drafts if each.number in choices.omit],
            captures=[capture for each in chosen for capture in each.captures],
            removals=[Removal(rule, each.number) for each in chosen for rule in each.rules],
        )
        self._choices = choices
        self._excerpts: Counter[str] = Counter()
        # A listing can hold millions of paths, which then take no more room than a pointer each.
        self._bare = lru_cache(Removal)

    def note(self, line: int, results: Sequence[Redacted]) -> None:
        if line == HEADING or self._choices.keeps(line):
            for result in results:
                self._note(line, result)

    def _note(self, line: int, result: Redacted) -> None:
        for finding in result.findings:
            if self._excerpts[finding.rule] < EXCERPTS_PER_RULE:
                self._excerpts[finding.rule] += 1
                self.report.removals.append(Removal(finding.rule, line, _excerpt(result.text, finding)))
            else:
                self.report.removals.append(self._bare(finding.rule, line))


def _excerpt(text: str, finding: Finding) -> str:
    before = text[max(0, finding.start - _EXCERPT_MARGIN) : finding.start].rpartition("\n")[2]
    after = text[finding.start : finding.end + _EXCERPT_MARGIN].partition("\n")[0]
    return (before + after).strip()
