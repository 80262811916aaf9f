"""A conversation in; a redacted snapshot out, with an account of what was done to it."""

from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from functools import partial
from itertools import islice

from msgspec.structs import replace

from kandev import __version__
from kandev.core.errors import Invalid
from kandev.core.languages import gettext as _
from kandev.core.languages import language
from kandev.redaction import Keyed, Redacted, Redactor
from kandev.shares import strings
from kandev.shares.cache import user_cache
from kandev.shares.drafts import Draft, draft
from kandev.shares.inputs import Choices, Conversation, Surroundings
from kandev.shares.report import HEADING, Account, Report
from kandev.shares.snapshot import (
    VERSION,
    Feedback,
    Message,
    Redaction,
    SessionFacts,
    Snapshot,
    TaskFacts,
    TextBlock,
    ToolResultBlock,
)

MAX_OUTPUT_CHARS = 50_000
SHORT_OUTPUT_CHARS = 1_000

# A line's number, and what visits its strings.
Part = tuple[int, Callable[[strings.Change], None]]


def build(
    conversation: Conversation, surroundings: Surroundings, choices: Choices
) -> tuple[Snapshot, Report]:
    """Goes through the conversation's lines once, and keeps no text that redaction has replaced."""
    # Omitted lines are redacted too: a secret that they give away may be repeated in the others.
    drafts = [draft(line, choices.include) for line in conversation.lines]
    task, session = TaskFacts(conversation.title, conversation.step), replace(conversation.session)
    chosen = [each for each in drafts if choices.keeps(each.number)]
    account = Account(drafts, chosen, choices)
    _redact(partial(_parts, task, session, drafts), _redactor(drafts, surroundings, choices), account)
    if choices.first or choices.last:
        task.title = _with_range(task.title, chosen, drafts)
    messages = [_finished(each.message, choices) for each in chosen if each.message.blocks]
    rules = Redaction(sorted({removal.rule for removal in account.report.removals}))
    now = datetime.now(UTC)
    return Snapshot(VERSION, __version__, now, task, session, messages, rules, language()), account.report


def _parts(task: TaskFacts, session: SessionFacts, drafts: Sequence[Draft]) -> Iterator[Part]:
    yield HEADING, partial(strings.change_facts, task, session)
    yield from ((each.number, partial(strings.change_message, each.message)) for each in drafts)


def _redactor(drafts: Sequence[Draft], surroundings: Surroundings, choices: Choices) -> Redactor:
    return Redactor(
        roots=surroundings.roots,
        home=surroundings.home,
        known=surroundings.secrets.union(*(each.secrets for each in drafts)),
        phrases=choices.phrases,
        cache_dir=user_cache(),
    )


def _redact(parts: Callable[[], Iterator[Part]], redactor: Redactor, account: Account) -> None:
    """One visit gathers the strings, for the rules to pass over many at once; a second puts results back."""
    counts = []

    def all_strings() -> Iterator[Keyed]:
        for _line, visit in parts():
            gathered = _gathered(visit)
            counts.append(len(gathered))
            yield from gathered

    results = redactor.redact_each(all_strings())
    for count, (line, visit) in zip(counts, parts(), strict=True):
        own = list(islice(results, count))
        if any(result.findings for result in own):
            visit(partial(_put_back, iter(own)))
            account.note(line, own)


def _put_back(results: Iterator[Redacted], _text: str, _key: str | None) -> str:
    return next(results).text


def _gathered(visit: Callable[[strings.Change], None]) -> list[Keyed]:
    gathered = []

    def gather(text: str, key: str | None) -> str:
        gathered.append((text, key))
        return text

    visit(gather)
    return gathered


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
