"""What a snapshot is built from. None of it needs a database or an app."""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from typing import Annotated, Any

import msgspec

from kandev.shares.snapshot import SessionFacts

Number = Annotated[int, msgspec.Meta(ge=1)]
Phrase = Annotated[str, msgspec.Meta(max_length=1000)]


class Picture(msgspec.Struct):
    id: str
    media_type: str
    # Called only for a picture that the user has ticked.
    read: Callable[[], bytes]


class Line(msgspec.Struct, gc=False):
    """A message of the transcript, with the `role`, `type` and `data` of a stored one."""

    # Names the line in `Choices`, so it must not change as the conversation grows.
    number: int
    role: str
    type: str
    content: str
    data: dict[str, Any] | None
    created_at: datetime
    pictures: Sequence[Picture] = ()


class Conversation(msgspec.Struct):
    title: str
    session: SessionFacts
    lines: Iterable[Line]
    step: str | None = None


class Surroundings(msgspec.Struct):
    """What is private about the machine on which the conversation took place."""

    roots: Sequence[str] = ()
    home: str | None = None
    secrets: frozenset[str] = frozenset()


class Choices(msgspec.Struct, forbid_unknown_fields=True):
    """What the user changes about the default snapshot."""

    # Redacted wherever they stand, in any case.
    phrases: Annotated[frozenset[Phrase], msgspec.Meta(max_length=200)] = frozenset()
    # Numbers of lines to leave out.
    omit: frozenset[int] = frozenset()
    # Keys of captures to put in.
    include: frozenset[str] = frozenset()
    short_output: bool = False
    # The numbers of the first and the last line to share.
    first: Number | None = None
    last: Number | None = None

    def keeps(self, number: int) -> bool:
        return number not in self.omit and (self.first or number) <= number <= (self.last or number)
