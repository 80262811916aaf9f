"""What a reader makes of a file, and how that becomes a conversation."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

import msgspec

from kandev.conversations.shapes import Origin, ToolCall
from kandev.core.schemas import fingerprint
from kandev.shares.drafts import without_system_text
from kandev.shares.inputs import Conversation, Line
from kandev.shares.snapshot import SessionFacts
from kandev.transcripts.records import text_at

IMAGE = "[Image]"
MAX_TITLE_CHARS = 100
_EPOCH = datetime.fromtimestamp(0, UTC)
_CLUE_CHARS = 2000
_PATH = re.compile(r"(?<![\w/.~])(?:/|[A-Za-z]:\\)[^\s\"'`<>]{1,300}")
_HOME = re.compile(r"(?:(?:/var|/mnt/\w)?/(?:home|Users)/|[A-Za-z]:[\\/]Users[\\/])[^\\/]+|/root(?=/|$)")


class Entry(msgspec.Struct):
    role: str
    body: str | ToolCall
    # As the file gives it: ISO 8601, or milliseconds.
    time: Any = None


@dataclass
class Transcript:
    agent: str
    # The agent's own, which a subagent's file shares with its parent's.
    id: str = ""
    # The first thing that was recorded, even if it was withdrawn later.
    opening: object = None
    title: str = ""
    model: str = ""
    folder: str = ""
    entries: list[Entry] = field(default_factory=list)
    skipped: int = 0

    def say(self, role: str, text: str, time: Any) -> None:
        if text.strip():
            self.opening = self.opening or (text, _moment(time))
            self.entries.append(Entry(role, text.strip("\r\n").rstrip(), time))

    def use(self, call: ToolCall, time: Any) -> ToolCall:
        self.opening = self.opening or (call.title, _moment(time))
        self.entries.append(Entry("assistant", call, time))
        return call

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
        lines = list(self._lines())
        facts = SessionFacts(self.agent, self.model or None, lines[0].created_at, lines[-1].created_at)
        return Conversation(self.heading(), facts, lines)

    def heading(self) -> str:
        prompts = (each.body for each in self.entries if each.role == "user" and isinstance(each.body, str))
        texts = [self.title, *sorted(prompts, key=lambda prompt: prompt.startswith("/"))]
        return next(filter(None, map(_opening_words, texts)), self.agent)

    def _lines(self) -> Iterator[Line]:
        moments = [_moment(entry.time) for entry in self.entries]
        time = next(filter(None, moments), _EPOCH)
        for number, (entry, moment) in enumerate(zip(self.entries, moments, strict=True), 1):
            time = moment or time
            if isinstance(entry.body, str):
                yield Line(number, entry.role, "message", entry.body, None, time)
            else:
                yield Line(number, entry.role, "tool_call", entry.body.title, entry.body.stored(), time)


def paths_in(text: str) -> list[str]:
    return _PATH.findall(text, 0, _CLUE_CHARS)


def _opening_words(text: str) -> str:
    """Whole words of the first line: redaction would not recognise half a secret."""
    line = " ".join(without_system_text(text).strip().partition("\n")[0].split())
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


def texts_of(content: Any) -> Iterator[str]:
    """Every program writes content as a string, a part or a list of parts."""
    for part in content if isinstance(content, list) else [content]:
        if isinstance(part, str):
            yield part
        elif text := text_at(part, "text"):
            if not part.get("thought") and part.get("type") not in ("tool_result", "thinking"):
                yield text
        elif "image" in text_at(part, "type").lower() + text_at(part, "inlineData", "mimeType"):
            yield IMAGE


def joined(texts: Iterable[str]) -> str:
    return "\n\n".join(text for text in texts if text.strip())
