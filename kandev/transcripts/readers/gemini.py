"""Gemini CLI: one document, or JSON lines that add, rewrite and withdraw its messages."""

import hashlib
import re
from collections.abc import Iterable
from itertools import chain

from kandev.conversations.shapes import ToolCall
from kandev.transcripts import calls, patches
from kandev.transcripts.content import images_of, joined, texts_of
from kandev.transcripts.records import Record, record_at, records_at, text_at
from kandev.transcripts.transcript import Transcript, paths_in

_NOTICES = ("info", "error", "warning")
_INJECTED = ("<session_context>", "<hook_context>", "<state_snapshot>", "This is the Gemini CLI.", "System: ")
_REFERENCED_FILES = "--- Content from referenced files ---"
_OWN_COMMAND = re.compile(
    r"I ran the following shell command:\n```sh\n([^`]*+(?:(?<=\\)`[^`]*+)*+)```\n\n"
    r"This produced the following result:\n```\n(.*)\n```",
    re.DOTALL,
)
_UNTRUSTED = re.compile(r"\A<untrusted_context>\n|\n</untrusted_context>\Z")
_REPORT_END = re.compile(
    r"\n(?:Exit Code: (-?\d+)|(?:Signal|Background PIDs|Process Group PGID): .*)(?![^\n])"
)


def recognises(record: Record) -> bool:
    is_header = "sessionId" in record and "type" not in record
    return is_header and bool(record.keys() & {"projectHash", "messages", "startTime"})


def read(records: Iterable[Record]) -> Transcript:
    transcript = Transcript("gemini")
    history = _History()
    for place, record in enumerate(records):
        history.add(place, record)
    facts, messages = history.facts, list(history.messages.values())
    transcript.id, transcript.title = text_at(facts, "sessionId"), text_at(facts, "summary")
    transcript.opening = text_at(facts, "startTime")
    for message in messages:
        _add(transcript, message)
    transcript.folder = _folder(text_at(facts, "projectHash"), transcript, messages)
    return transcript


class _History:
    """A compressed history is the model's; the user still sees the whole."""

    def __init__(self) -> None:
        self.facts: Record = {}
        self.messages: dict[str | int, Record] = {}
        # Compressing adds a summary, this message and copies of the last turns, then removes the rest.
        self._acknowledgement: str | None = None
        self._original_of: dict[str | int, str] = {}

    def add(self, place: int, record: Record) -> None:
        if "$rewindTo" in record:
            first = self._original(text_at(record, "$rewindTo"))
            while first in self.messages:
                self.messages.popitem()
        elif "$patch" in record:
            # Its other changes trim and reorder messages for the model.
            self._remove(list(texts_of(record_at(record, "$patch").get("removeIds"))))
        elif "$set" in record or recognises(record):
            self._set(record_at(record, "$set") or record)
        else:
            if _is_acknowledgement(record):
                self._acknowledgement = text_at(record, "id")
            self.messages[text_at(record, "id") or place] = _without_results(record)

    def _original(self, message_id: str) -> str:
        return self._original_of.get(message_id, message_id)

    def _remove(self, ids: list[str]) -> None:
        originals = list(map(self._original, ids))
        compressed = self._acknowledgement in self.messages and self._acknowledgement not in ids
        if compressed and ids:
            self._original_of |= zip(self._popped_copies(), reversed(originals), strict=False)
        else:
            for message_id in originals:
                self.messages.pop(message_id, None)

    def _popped_copies(self) -> list[str | int]:
        """Latest first. The summary goes with them."""
        copies = []
        while (latest := self.messages.popitem()[0]) != self._acknowledgement:
            copies.append(latest)
        if self.messages:
            self.messages.popitem()
        return copies

    def _set(self, change: Record) -> None:
        start, listed = self.facts.get("startTime") or change.get("startTime"), records_at(change, "messages")
        self.facts |= change | {"startTime": start, "messages": None}
        if listed and not (self.messages and any("<state_snapshot>" in _text(each) for each in listed[:3])):
            self.messages = {
                text_at(each, "id") or -index: _without_results(each) for index, each in enumerate(listed, 1)
            }


def _is_acknowledgement(message: Record) -> bool:
    return message.get("content") == [{"text": "Got it. Thanks for the additional context!"}]


def _without_results(message: Record) -> Record:
    """The model gets its tools' results, images among them, as the user's turn."""
    parts = records_at(message, "content")
    return message | {"content": ""} if any("functionResponse" in part for part in parts) else message


def _text(message: Record) -> str:
    return "".join(texts_of(message.get("content")))


def _add(transcript: Transcript, message: Record) -> None:
    kind, time = message.get("type"), message.get("timestamp")
    if kind == "user":
        _prompt(transcript, message)
    elif kind == "gemini" and not _is_acknowledgement(message):
        transcript.model = text_at(message, "model") or transcript.model
        transcript.say("assistant", _text(message), time)
        for recorded in records_at(message, "toolCalls"):
            transcript.use(_call(recorded), recorded.get("timestamp", time))
    elif kind not in (*_NOTICES, "gemini"):
        transcript.skipped += 1


def _prompt(transcript: Transcript, message: Record) -> None:
    texts, time = texts_of(message.get("displayContent") or message.get("content")), message.get("timestamp")
    typed = joined(text for text in texts if not text.lstrip().startswith(_INJECTED))
    if own := _OWN_COMMAND.fullmatch(typed):
        # As a tool call, its output gets the same care as the agent's own `cat .env`.
        command, output = (re.sub(r"\\([\\`])", r"\1", part) for part in own.groups())
        call = transcript.use(calls.called("run_shell_command", {"command": command.strip()}), time)
        calls.finish(call, output, failed=False)
    else:
        transcript.say("user", typed.partition(_REFERENCED_FILES)[0], time, images_of(message.get("content")))


def _call(recorded: Record) -> ToolCall:
    call = calls.called(text_at(recorded, "name"), record_at(recorded, "args"))
    responses = [record_at(part, "functionResponse", "response") for part in records_at(recorded, "result")]
    answer = joined(text_at(response, "output") or text_at(response, "error") for response in responses)
    shown = recorded.get("resultDisplay")
    output, exit_codes = _UNTRUSTED.sub("", answer) or text_at(shown), []
    if call.kind == "execute":
        # The model gets a command's output inside a report, and the user perhaps as a terminal's cells.
        exit_codes = _REPORT_END.findall(output)
        output = shown if isinstance(shown, str) else _REPORT_END.sub("", output.removeprefix("Output: "))
    if recorded.get("status") in ("success", "error", "cancelled"):
        failed = recorded["status"] != "success" or any(code.strip("0") for code in exit_codes)
        patch = text_at(recorded, "resultDisplay", "fileDiff")
        diffs = patches.of_text(call.paths[0], patch) if call.paths else []
        calls.finish(call, output, failed=failed, diffs=diffs)
    return call


def _folder(project_hash: str, transcript: Transcript, messages: list[Record]) -> str:
    """Only the folder's hash is recorded, so the paths in the conversation are tried against it."""
    tried = set()
    in_prose = (path for message in messages for path in paths_in(_text(message)))
    for path in chain(transcript.mentioned_paths(), in_prose):
        for end in re.finditer(r"[/\\]|[.,:;)]*$", path):
            folder = path[: end.start()]
            if folder not in tried and hashlib.sha256(folder.encode()).hexdigest() == project_hash:
                return folder
            tried.add(folder)
    return ""
