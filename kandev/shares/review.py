"""The part of a preview that the dialog shows."""

import msgspec
from msgspec.json import decode

from kandev.shares.kept import Preview
from kandev.shares.snapshot import Message, SessionFacts, TaskFacts

MESSAGES_AT_EACH_END = 8

# A line's number, and its message unless the user has left it out.
Row = tuple[int, Message | None]


class _Outline(msgspec.Struct):
    task: TaskFacts
    session: SessionFacts
    messages: list[msgspec.Raw]


class Review(msgspec.Struct):
    snapshot: _Outline
    head: list[Row]
    hidden: int
    tail: list[Row]


def of(preview: Preview, *, whole: bool) -> Review:
    """Lines that were left out are never hidden, so that they can be put back."""
    # Only the messages that are shown are decoded.
    document, end = decode(preview.document, type=_Outline), MESSAGES_AT_EACH_END
    numbered = list(zip(preview.report.lines, document.messages, strict=True))
    hidden = [] if whole else numbered[end:-end]
    shown = numbered[:end] + numbered[-end:] if hidden else numbered
    rows: list[Row] = [(number, decode(message, type=Message)) for number, message in shown]
    rows = sorted([*rows, *((number, None) for number in preview.report.omitted)], key=lambda row: row[0])
    cut = sum(number < hidden[0][0] for number, _message in rows) if hidden else len(rows)
    return Review(document, rows[:cut], len(hidden), rows[cut:])
