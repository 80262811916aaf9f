"""A conversation in; a redacted snapshot out, with an account of what was done to it."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import msgspec
import platformdirs
from msgspec.structs import replace

from kandev import __version__
from kandev.redaction import Redacted, Redactor
from kandev.shares import strings
from kandev.shares.drafts import Capture, Draft, draft
from kandev.shares.inputs import Choices, Conversation, Surroundings
from kandev.shares.snapshot import (
    VERSION,
    Feedback,
    Redaction,
    SessionFacts,
    Snapshot,
    TaskFacts,
    TextBlock,
    ToolResultBlock,
)

MAX_OUTPUT_CHARS = 50_000
SHORT_OUTPUT_CHARS = 1_000
_EXCERPT_MARGIN = 32
# Stands for the title and the session's facts where a line's number is expected.
HEADING = 0


class Removal(msgspec.Struct, array_like=True):
    rule: str
    line: int
    # The redacted text around the place.
    excerpt: str = ""


class Report(msgspec.Struct):
    """For the user's eyes before publishing; no part of it is published."""

    # The line that each of the snapshot's messages came from.
    lines: list[int]
    omitted: list[int]
    captures: list[Capture]
    removals: list[Removal]


def build(
    conversation: Conversation, surroundings: Surroundings, choices: Choices
) -> tuple[Snapshot, Report]:
    # Omitted lines are redacted too: a secret that they give away may be repeated in the others.
    drafts = [draft(line, choices.include) for line in conversation.lines]
    task, session = TaskFacts(conversation.title), replace(conversation.session)
    removals = _redact(task, session, drafts, _redactor(drafts, surroundings, choices))
    chosen = [each for each in drafts if each.number not in choices.omit]
    shared = [each for each in chosen if each.message.blocks]
    for each in shared:
        _finish(each, SHORT_OUTPUT_CHARS if choices.short_output else MAX_OUTPUT_CHARS)
    report = Report(
        lines=[each.number for each in shared],
        omitted=[each.number for each in drafts if each.number in choices.omit],
        captures=[capture for each in chosen for capture in each.captures],
        removals=[
            removal for removal in removals if removal.line == HEADING or removal.line not in choices.omit
        ],
    )
    rules = Redaction(sorted({removal.rule for removal in report.removals}))
    messages = [each.message for each in shared]
    return Snapshot(VERSION, __version__, datetime.now(UTC), task, session, messages, rules), report


def _redactor(drafts: Sequence[Draft], surroundings: Surroundings, choices: Choices) -> Redactor:
    return Redactor(
        roots=surroundings.roots,
        home=surroundings.home,
        known=surroundings.secrets.union(*(each.env.secrets for each in drafts)),
        phrases=choices.phrases,
        cache_dir=rules_cache(),
    )


def rules_cache() -> Path:
    """The user's, not a home's: a snapshot can be built without one."""
    return platformdirs.user_cache_path("kandev")


def _redact(
    task: TaskFacts, session: SessionFacts, drafts: Sequence[Draft], redactor: Redactor
) -> list[Removal]:
    """One visit gathers the strings, so that the rules pass over them once; a second puts results back."""
    parts = [(HEADING, partial(strings.change_facts, task, session))]
    parts += [(each.number, partial(strings.change_message, each.message)) for each in drafts]
    texts: list[str] = []
    keys: list[str | None] = []

    def gather(text: str, key: str | None) -> str:
        texts.append(text)
        keys.append(key)
        return text

    ends = []
    for _line, visit in parts:
        visit(gather)
        ends.append(len(texts))
    results = redactor.redact_all(texts, keys)
    removals = [Removal(rule, each.number) for each in drafts for rule in sorted(each.env.rules)]
    for (line, visit), start, end in zip(parts, [0, *ends], ends, strict=False):
        if found := [
            removal for result in results[start:end] if result.findings for removal in _removals(line, result)
        ]:
            removals += found
            visit(partial(_next_text, iter(results[start:end])))
    return removals


def _removals(line: int, result: Redacted) -> Iterator[Removal]:
    for finding in result.findings:
        before = result.text[max(0, finding.start - _EXCERPT_MARGIN) : finding.start].rpartition("\n")[2]
        after = result.text[finding.start : finding.end + _EXCERPT_MARGIN].partition("\n")[0]
        yield Removal(finding.rule, line, (before + after).strip())


def _next_text(results: Iterator[Redacted], _text: str, _key: str | None) -> str:
    return next(results).text


def _finish(redacted: Draft, max_output: int) -> None:
    """After redaction, because the rules would not recognise half a secret."""
    for block in redacted.message.blocks:
        if isinstance(block, ToolResultBlock) and len(block.output) > max_output:
            block.output, block.truncated = block.output[:max_output], True
        elif isinstance(block, TextBlock) and block.feedback:
            block.text = _feedback_text(block.feedback)


def _feedback_text(feedback: Feedback) -> str:
    place = " on ".join(filter(None, (feedback.label, feedback.route)))
    return "\n\n".join(
        filter(None, (f"Feedback ({place}):" if place else "", feedback.comment, feedback.context))
    )
