"""The part of a preview that the dialog shows."""

from dataclasses import dataclass

from kandev.shares.kept import Preview
from kandev.shares.snapshot import Message, Snapshot

MESSAGES_AT_EACH_END = 8

# A line's number, and its message unless the user has left it out.
Row = tuple[int, Message | None]


@dataclass(frozen=True)
class Review:
    snapshot: Snapshot
    head: list[Row]
    hidden: int
    tail: list[Row]


def of(preview: Preview, *, whole: bool) -> Review:
    """Lines that were left out are never hidden, so that they can be put back."""
    snapshot, end = preview.snapshot(), MESSAGES_AT_EACH_END
    rows: list[Row] = list(zip(preview.report.lines, snapshot.messages, strict=True))
    hidden = [] if whole else rows[end:-end]
    shown = rows[:end] + rows[-end:] if hidden else rows
    shown = sorted([*shown, *((number, None) for number in preview.report.omitted)], key=lambda row: row[0])
    cut = sum(number < hidden[0][0] for number, _message in shown) if hidden else len(shown)
    return Review(snapshot, shown[:cut], len(hidden), shown[cut:])
