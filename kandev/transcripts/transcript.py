"""What a reader makes of a file, and how that becomes a conversation."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import msgspec

from kandev.conversations.shapes import Origin, ToolCall
from kandev.core.errors import LimitExceeded
from kandev.core.languages import gettext as _
from kandev.core.schemas import fingerprint
from kandev.shares import pictures
from kandev.shares.drafts import IMAGE, without_system_text
from kandev.shares.inputs import Conversation, Line
from kandev.shares.snapshot import SessionFacts

MAX_MESSAGES = 200_000
MAX_TITLE_CHARS = 100
_EPOCH = datetime.fromtimestamp(0, UTC)
_CLUE_CHARS = 2000
_IMAGE_MARK = re.compile(r"\[Image(?: #?\d+)?\]")
_PATH = re.compile(r"(?<![\w/.~])(?:/|[A-Za-z]:\\)[^\s\"'`<>]{1,300}")
_HOME = re.compile(r"(?:(?:/var|/mnt/\w)?/(?:home|Users)/|[A-Za-z]:[\\/]Users[\\/])[^\\/]+|/root(?=/|$)")


class Entry(msgspec.Struct):
    role: str
    body: str | ToolCall
    # As the file gives it: ISO 8601, or milliseconds.
    time: Any = None
    images: Sequence[str] = ()


class Transcript(msgspec.Struct):
    agent: str
    # The agent's own, which a subagent's file shares with its parent's.
    id: str = ""
    # The first thing that was recorded, even if it was withdrawn later.
    opening: object = None
    title: str = ""
    model: str = ""
    folder: str = ""
    entries: list[Entry] = []
    skipped: int = 0

    def say(self, role: str, text: str, time: Any, images: Sequence[str] = ()) -> None:
        """An image that the text does not mention leaves a mark, which stays if it is not shared."""
        text = text.strip("\r\n").rstrip()
        if images:
            text = "\n\n".join(
                filter(None, [text, *[IMAGE] * (len(images) - len(_IMAGE_MARK.findall(text)))])
            )
        if text:
            self._add(Entry(role, text, time, images or ()), text)

    def use(self, call: ToolCall, time: Any) -> ToolCall:
        self._add(Entry("assistant", call, time), call.title)
        return call

    def _add(self, entry: Entry, words: str) -> None:
        if len(self.entries) >= MAX_MESSAGES:
            raise LimitExceeded(_("The transcript has over %(limit)d messages.", limit=MAX_MESSAGES))
        self.opening = self.opening or (words, _moment(entry.time))
        self.entries.append(entry)

    def key(self) -> str:
        """Stays the same as the file grows."""
        return fingerprint([self.agent, self.id, self.opening])

    def origin(self, *, local: bool) -> Origin:
        paths = [self.folder, *(path for call in self.calls() for path in call.paths)]
        home = next(filter(None, map(_HOME.match, paths if self.folder else self.mentioned_paths())), None)
        return Origin(self.folder, home[0] if home else "", local)

    def calls(self) -> Iterator[ToolCall]:
        return (entry.body for entry in self.entries if isinstance(entry.body, ToolCall))

    def mentioned_paths(self) -> Iterator[str]:
        """Clues to where a conversation took place, for a file that does not say."""
        for call in self.calls():
            yield from (path[:_CLUE_CHARS] for path in call.paths)
            yield from paths_in(f"{call.title} {call.output[:_CLUE_CHARS]}")

    def conversation(self) -> Conversation:
        """Its lines can be gone through once."""
        start, end = (_first_moment(each) for each in (self.entries, reversed(self.entries)))
        facts = SessionFacts(self.agent, self.model or None, start, end)
        return Conversation(self.heading(), facts, _lines(self.entries, start))

    def heading(self) -> str:
        prompts = (each.body for each in self.entries if each.role == "user" and isinstance(each.body, str))
        texts = [self.title, *sorted(prompts, key=lambda prompt: prompt.startswith("/"))]
        return next(filter(None, map(_opening_words, texts)), self.agent)


def _first_moment(entries: Iterable[Entry]) -> datetime:
    return next(filter(None, (_moment(entry.time) for entry in entries)), _EPOCH)


def _lines(entries: list[Entry], time: datetime) -> Iterator[Line]:
    for number, entry in enumerate(entries, 1):
        time = _moment(entry.time) or time
        if isinstance(entry.body, str):
            pasted = (
                pictures.pasted(f"{number}.i{place}", data) for place, data in enumerate(entry.images, 1)
            )
            yield Line(number, entry.role, "message", entry.body, None, time, tuple(filter(None, pasted)))
        else:
            yield Line(number, entry.role, "tool_call", entry.body.title, entry.body.stored(), time)


def paths_in(text: str) -> list[str]:
    return _PATH.findall(text, 0, _CLUE_CHARS)


def _opening_words(text: str) -> str:
    """Whole words of the first line: redaction would not recognise half a secret."""
    line = " ".join(_IMAGE_MARK.sub("", without_system_text(text)).strip().partition("\n")[0].split())
    if len(line) <= MAX_TITLE_CHARS:
        return line
    words = line[:MAX_TITLE_CHARS].rpartition(" ")[0]
    return words and f"{words}…"


def _moment(time: Any) -> datetime | None:
    with suppress(ValueError, TypeError, OverflowError, OSError):
        moment = (
            datetime.fromisoformat(time)
            if isinstance(time, str)
            else datetime.fromtimestamp(time / 1000, UTC)
        )
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None
