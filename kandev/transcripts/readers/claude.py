"""Claude Code: JSON lines that `parentUuid` links into a tree."""

import re
from collections.abc import Iterable

from kandev.conversations.shapes import ToolCall
from kandev.transcripts import calls, patches
from kandev.transcripts.content import between, images_of, joined, output_of, texts_of
from kandev.transcripts.records import CUT, Record, record_at, records_at, text_at
from kandev.transcripts.transcript import Entry, Transcript

# The later a key stands, the more its title counts.
_TITLES = {"summary": "summary", "ai-title": "aiTitle", "custom-title": "customTitle"}
_BOOKKEEPING = re.compile(
    r"system|attachment|progress|queue-operation|last-prompt|(?:permission-)?mode|tag|started|result|relocated"
    r"|(?:file-history|attribution|agent|worktree|bridge|content|atis|marble)-.+|.+-link"
    r"|api-request.*|tools-used|cost-state"
)
_INJECTED_TAGS = (
    "system-reminder|ide_[a-z_]+|local-command-[a-z]+|task-notification|[a-z-]+-hook|command-message"
    "|teammate-message|bash-notification"
)
# One that never closes takes the rest with it, unless it is only mentioned in a sentence.
_INJECTED = re.compile(rf"(?:^|(?<=>))[ \t]*<({_INJECTED_TAGS})(?: [^>\n]*)?>.*?(?:</\1>|\Z)\n?", re.S | re.M)
_REMINDER = re.compile(r"\n{0,2}<system-reminder>(?:[^<]++|<(?!/?system-reminder>))*+</system-reminder>\n?")
_AROUND_TYPED = re.compile(r'</?(?:pasted_content id="\w{1,20}"|user-memory-input)>\n?')
_NOT_TYPED = ("[Request interrupted by user", "Caveat: The messages below", "This session is being continued")
_HIDDEN = ("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly", "isApiErrorMessage", "isSynthetic")


def recognises(record: Record) -> bool:
    if record.get("type") in ("user", "assistant"):
        return "content" in record_at(record, "message")
    return "type" in record and bool(record.keys() & {"leafUuid", "parentUuid", "snapshot", "sessionId"})


def read(records: Iterable[Record]) -> Transcript:
    main, side, titles, skipped = _Thread(), _Thread(), {}, 0
    for record in records:
        kind = text_at(record, "type")
        thread = side if record.get("isSidechain") else main
        if kind in _TITLES:
            titles[kind] = text_at(record, _TITLES[kind])
        elif (kind in ("user", "assistant") and record_at(record, "message")) or _BOOKKEEPING.fullmatch(kind):
            thread.add(record)
        else:
            skipped += 1
            thread.add(record | {"type": ""})
    # A subagent's own file has nothing but its side chain.
    transcript = (main if main.transcript.entries else side).surviving()
    transcript.title = next(filter(None, map(titles.get, reversed(_TITLES))), "")
    transcript.skipped = skipped
    return transcript


class _Thread:
    """Parallel tool calls fork the tree as rewinds do, so branches are followed from prompt to prompt."""

    def __init__(self) -> None:
        self.transcript = Transcript("claude")
        self._calls: dict[str, ToolCall] = {}
        self._said: set[int] = set()
        self._withdrawn: set[str] = set()
        # Turn 0 is whatever precedes the first prompt.
        self._turn = 0
        self._turn_before = [0]
        # If so, a later prompt without a parent takes the first one's place.
        self._starts_at_root = False
        self._turn_of: dict[str, int] = {}
        # The turn and the uuid of each entry.
        self._sources: list[tuple[int, str]] = []

    def add(self, record: Record) -> None:
        uuid, entries = text_at(record, "uuid"), self.transcript.entries
        if uuid and uuid in self._turn_of:
            return
        self._note_facts(record)
        self._read(record)
        new = entries[len(self._sources) :]
        turn = self._place(record, new)
        self._sources += [(turn, uuid)] * len(new)
        if uuid:
            self._turn_of[uuid] = turn

    def _note_facts(self, record: Record) -> None:
        self.transcript.folder = self.transcript.folder or text_at(record, "cwd")
        self.transcript.id = text_at(record, "sessionId") or self.transcript.id
        for key in ("supersedesUuids", "retractedMessageUuids"):
            if key in record:
                self._withdrawn.update(texts_of(record[key]))

    def _read(self, record: Record) -> None:
        match record["type"]:
            case "assistant":
                self._answer(record)
            case "user":
                self._results(record)
                self._prompt(record, record["message"].get("content"), record.get("timestamp"))
            case "attachment" if text_at(record, "attachment", "type") == "queued_command":
                queued = record["attachment"]
                if queued.get("commandMode") == "task-notification":
                    self._background_result(text_at(queued, "prompt"))
                elif queued.get("commandMode", "prompt") == "prompt":
                    self._prompt(queued, queued.get("prompt"), record.get("timestamp"))

    def _answer(self, record: Record) -> None:
        message, time = record["message"], record.get("timestamp")
        if message.get("model") == "<synthetic>" or any(map(record.get, _HIDDEN)):
            return
        self.transcript.model = text_at(message, "model") or self.transcript.model
        for block in records_at(message, "content") or [{"text": message.get("content")}]:
            call_id, text = text_at(block, "id"), text_at(block, "text")
            said = hash((text_at(message, "id"), text))
            if text_at(block, "type").endswith("tool_use") and not (call_id and call_id in self._calls):
                call = calls.called(text_at(block, "name"), record_at(block, "input"))
                self._calls[call_id] = self.transcript.use(call, time)
            elif not (message.get("id") and said in self._said):
                self._said.add(said)
                self.transcript.say("assistant", text, time)

    def _results(self, record: Record) -> None:
        details = record_at(record, "toolUseResult")
        for block in records_at(record, "message", "content"):
            if block.get("type") == "tool_result" and (
                call := self._calls.get(text_at(block, "tool_use_id"))
            ):
                output = _as_shown(_without_reminders(output_of(block.get("content"))), details)
                hunks = records_at(details, "structuredPatch")
                diffs = patches.of_hunks(call.paths[0], hunks) if hunks and call.paths else []
                calls.finish(call, output, failed=bool(block.get("is_error")), diffs=diffs)

    def _prompt(self, record: Record, content: object, time: object) -> None:
        if isinstance(content, str) and content.startswith("<task-notification>"):
            self._background_result(content)
            return
        if any(map(record.get, _HIDDEN)) or text_at(record, "origin", "kind") not in ("", "human", "cli"):
            return
        texts = map(_typed, texts_of(content))
        text = joined(text for text in texts if not text.startswith(_NOT_TYPED))
        start = text.lstrip()
        if start.startswith("<command-name>"):
            self.transcript.say(
                "user", f"{_inside('command-name', text)} {_inside('command-args', text)}", time
            )
        elif start.startswith("<bash-input>"):
            # As a tool call, its output gets the same care as the agent's own `cat .env`.
            call = calls.called("Bash", {"command": _inside("bash-input", text)})
            self._calls["!"] = self.transcript.use(call, time)
        elif not start.startswith(("<bash-stdout>", "<bash-stderr>")):
            self.transcript.say("user", text, time, images_of(content))
        if start.startswith("<bash-") and "!" in self._calls:
            output = joined([_inside("bash-stdout", text), _inside("bash-stderr", text)])
            plain = output.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
            calls.finish(self._calls["!"], plain, failed=False)

    def _background_result(self, notification: str) -> None:
        call = self._calls.get(_inside("tool-use-id", notification))
        if call and not call.output:
            call.output = _inside("result", notification)

    def _place(self, record: Record, new: list[Entry]) -> int:
        """The record's turn. Where a link is missing, the order of the file decides."""
        parent = text_at(record, "parentUuid") or text_at(record, "logicalParentUuid")
        turn = self._turn_of.get(parent, self._turn)
        if new and new[0].role == "user" and record["type"] == "user":
            is_root = "parentUuid" in record and not parent
            if is_root and len(self._turn_before) == 1:
                self._starts_at_root = True
            self._turn_before.append(0 if is_root and self._starts_at_root else turn)
            turn = len(self._turn_before) - 1
        if new:
            self._turn = turn
        return turn

    def surviving(self) -> Transcript:
        turns, turn = {0}, self._turn
        while turn:
            turns.add(turn)
            turn = self._turn_before[turn]
        entries = self.transcript.entries
        self.transcript.entries = [
            entry
            for entry, (turn, uuid) in zip(entries, self._sources, strict=True)
            if turn in turns and uuid not in self._withdrawn
        ]
        return self.transcript


def _typed(text: str) -> str:
    return _AROUND_TYPED.sub("", _INJECTED.sub("", _without_reminders(text))) if "<" in text else text


def _as_shown(output: str, details: Record) -> str:
    """The model is told some outcomes in words of its own."""
    if details.get("status") == "async_launched":
        return ""
    if output.startswith("<persisted-output>") and "\n" in text_at(details, "stdout"):
        return text_at(details, "stdout").rpartition("\n")[0] + CUT
    return _inside("tool_use_error", output) if output.startswith("<tool_use_error>") else output


def _without_reminders(text: str) -> str:
    return _REMINDER.sub("", text) if "<system-reminder>" in text else text


def _inside(tag: str, text: str) -> str:
    return between(text, f"<{tag}>", f"</{tag}>")
