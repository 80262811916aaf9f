"""A conversation in; a redacted snapshot out, with an account of what was done to it."""

from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import msgspec
import platformdirs
from msgspec.structs import replace

from kandev import __version__
from kandev.core.errors import Invalid
from kandev.core.languages import gettext as _
from kandev.redaction import Redacted, Redactor
from kandev.shares import strings
from kandev.shares.drafts import Capture, Draft, draft
from kandev.shares.inputs import Choices, Conversation, Surroundings
from kandev.shares.snapshot import (
    VERSION,
    Feedback,
    Message,
    Redaction,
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

# A line's number, and what visits its strings.
Part = tuple[int, Callable[[strings.Change], None]]


class Removal(msgspec.Struct, array_like=True, gc=False):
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
    task, session = TaskFacts(conversation.title, conversation.step), replace(conversation.session)
    parts: list[Part] = [(HEADING, partial(strings.change_facts, task, session))]
    parts += [(each.number, partial(strings.change_message, each.message)) for each in drafts]
    removals = _redact(parts, _redactor(drafts, surroundings, choices))
    chosen = [each for each in drafts if choices.keeps(each.number)]
    if choices.first or choices.last:
        task.title = _with_range(task.title, chosen, drafts)
    messages = [_finished(each.message, choices) for each in chosen if each.message.blocks]
    report = _report(drafts, chosen, removals, choices)
    rules = Redaction(sorted({removal.rule for removal in report.removals}))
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


def _redact(parts: Sequence[Part], redactor: Redactor) -> list[Removal]:
    """One visit gathers the distinct strings, for the rules to pass over once; a second puts results back."""
    strings_and_keys: dict[tuple[str, str | None], str] = {}
    for _line, visit in parts:
        visit(lambda text, key: strings_and_keys.setdefault((text, key), text))
    texts, keys = [text for text, _key in strings_and_keys], [key for _text, key in strings_and_keys]
    results = dict(zip(strings_and_keys, redactor.redact_all(texts, keys), strict=True))
    removals: list[Removal] = []

    def put_back(line: int, text: str, key: str | None) -> str:
        result = results[text, key]
        if result.findings:
            removals.extend(_removals(line, result))
        return result.text

    for line, visit in parts:
        visit(partial(put_back, line))
    return removals


def _removals(line: int, result: Redacted) -> Iterator[Removal]:
    for finding in result.findings:
        before = result.text[max(0, finding.start - _EXCERPT_MARGIN) : finding.start].rpartition("\n")[2]
        after = result.text[finding.start : finding.end + _EXCERPT_MARGIN].partition("\n")[0]
        yield Removal(finding.rule, line, (before + after).strip())


def _with_range(title: str, chosen: Sequence[Draft], drafts: Sequence[Draft]) -> str:
    """Readers must be able to tell a part from the whole."""
    total = drafts[-1].number if drafts else 0
    if not chosen:
        raise Invalid(_("That range holds no message. Choose numbers from 1 to %(total)d.", total=total))
    numbers = {"first": chosen[0].number, "last": chosen[-1].number, "total": total}
    return str(_("%(title)s (messages %(first)d–%(last)d of %(total)d)", title=title, **numbers))


def _finished(redacted: Message, choices: Choices) -> Message:
    """Output is cut after redaction, because the rules would not recognise half a secret."""
    limit = SHORT_OUTPUT_CHARS if choices.short_output else MAX_OUTPUT_CHARS
    for block in redacted.blocks:
        if isinstance(block, ToolResultBlock) and len(block.output) > limit:
            block.output, block.truncated = block.output[:limit], True
        elif isinstance(block, TextBlock) and block.feedback:
            block.text = _feedback_text(block.feedback)
    return redacted


def _feedback_text(feedback: Feedback) -> str:
    place = " on ".join(filter(None, (feedback.label, feedback.route)))
    return "\n\n".join(
        filter(None, (f"Feedback ({place}):" if place else "", feedback.comment, feedback.context))
    )


def _report(
    drafts: Sequence[Draft], chosen: Sequence[Draft], removals: list[Removal], choices: Choices
) -> Report:
    kept = {HEADING, *(each.number for each in chosen)}
    structural = [Removal(rule, each.number) for each in chosen for rule in sorted(each.env.rules)]
    return Report(
        lines=[each.number for each in chosen if each.message.blocks],
        omitted=[each.number for each in drafts if each.number in choices.omit],
        captures=[capture for each in chosen for capture in each.captures],
        removals=structural + [removal for removal in removals if removal.line in kept],
    )
