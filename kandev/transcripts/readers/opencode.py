"""OpenCode: the document that `opencode export` writes."""

import re
from collections.abc import Iterable

from kandev.conversations.shapes import ToolCall
from kandev.transcripts import calls, patches
from kandev.transcripts.content import images_of, joined
from kandev.transcripts.records import Record, record_at, records_at, text_at
from kandev.transcripts.transcript import Transcript

_BOOKKEEPING = ("reasoning", "step-start", "step-finish", "snapshot", "patch", "agent", "retry", "compaction")
_PROMPT_PARTS = ("text", "file", "subtask")
_WRAPPED = re.compile(
    r"<(?:path|task )[^\n]*\n(?:<type>\w+</type>\n)?"
    r"<(content|entries|task_result)>\n(?P<inside>.*)\n</\1>(?:\n</task>)?",
    re.DOTALL,
)


def recognises(record: Record) -> bool:
    return bool(record_at(record, "info")) and isinstance(record.get("messages"), list)


def read(records: Iterable[Record]) -> Transcript:
    records = iter(records)
    session = record_at(next(records), "info")
    transcript = Transcript("opencode", text_at(session, "id"), folder=text_at(session, "directory"))
    if not (title := text_at(session, "title")).startswith("New session - "):
        transcript.title = title
    # What the user undid stays in the session until the next prompt.
    revert, undone = record_at(session, "revert"), False
    for message in records:
        info, parts = record_at(message, "info"), records_at(message, "parts")
        if not info:
            transcript.skipped += 1
        elif revert and info.get("id") == revert.get("messageID"):
            ids, undone = [text_at(part, "id") for part in parts], True
            _add(transcript, info, parts[: ids.index(revert["partID"]) if revert.get("partID") in ids else 0])
        elif not undone:
            _add(transcript, info, parts)
    return transcript


def _add(transcript: Transcript, info: Record, parts: list[Record]) -> None:
    # An assistant's summary is what compaction leaves for the model.
    if info.get("summary") is True:
        return
    time = record_at(info, "time").get("created")
    transcript.model = text_at(info, "modelID") or transcript.model
    transcript.skipped += sum(
        part.get("type") not in (*_BOOKKEEPING, *_PROMPT_PARTS, "tool") for part in parts
    )
    shown = [part for part in parts if not (part.get("synthetic") or part.get("ignored"))]
    if info.get("role") == "user":
        transcript.say("user", joined(map(_typed, shown)), time, images_of(parts))
        return
    for part in shown:
        if part.get("type") == "text":
            transcript.say("assistant", text_at(part, "text"), time)
        elif part.get("type") == "tool":
            transcript.use(_call(text_at(part, "tool"), record_at(part, "state")), time)


def _typed(part: Record) -> str:
    return text_at(part, "text") or text_at(part, "prompt") if part.get("type") in _PROMPT_PARTS else ""


def _call(name: str, state: Record) -> ToolCall:
    call, details = calls.called(name, record_at(state, "input")), record_at(state, "metadata")
    if state.get("status") in ("completed", "error"):
        # A read brings the instructions of the file's folder along.
        output = text_at(state, "output").partition("\n\n<system-reminder>")[0] or text_at(state, "error")
        output = wrapped["inside"] if (wrapped := _WRAPPED.fullmatch(output)) else output
        diffs = patches.of_text(call.paths[0], text_at(details, "diff")) if len(call.paths) == 1 else []
        calls.finish(
            call, output, failed=state["status"] == "error" or bool(details.get("exit")), diffs=diffs
        )
    return call
