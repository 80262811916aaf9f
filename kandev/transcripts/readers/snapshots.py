"""Kandev's own snapshot.json."""

from collections.abc import Iterable

from kandev.conversations.shapes import Diff, ToolCall
from kandev.transcripts import calls
from kandev.transcripts.records import Record, record_at, records_at, text_at
from kandev.transcripts.transcript import Transcript


def recognises(record: Record) -> bool:
    return record.keys() >= {"version", "task", "session", "messages"}


def read(records: Iterable[Record]) -> Transcript:
    records = iter(records)
    document = next(records)
    session = record_at(document, "session")
    transcript = Transcript(text_at(session, "agent_type") or "agent")
    transcript.id, transcript.model = text_at(session, "started_at"), text_at(session, "model")
    transcript.title = text_at(document, "task", "title")
    for message in records:
        transcript.skipped += "blocks" not in message
        _add(transcript, message)
    return transcript


def _add(transcript: Transcript, message: Record) -> None:
    role, time = "user" if message.get("role") == "user" else "assistant", message.get("ts")
    for block in records_at(message, "blocks"):
        match block:
            case {"kind": "text", "image": {"data": str(image)}}:
                transcript.say(role, "", time, [image])
            case {"kind": "text", "text": str(text)}:
                transcript.say(role, text, time)
            case {"kind": "tool_call"}:
                transcript.use(_call(block), time)
            case {"kind": "tool_result", "output": str(output)}:
                _latest_call(transcript, time).output += output + ("\n…" if block.get("truncated") else "")
            case {"kind": "diff", "path": str(path), "unified_diff": str(diff)}:
                _latest_call(transcript, time).diffs.append(Diff(path, diff))
            case _:
                transcript.skipped += 1


def _call(block: Record) -> ToolCall:
    name = text_at(block, "name")
    args = calls.called(name, record_at(block, "args")).args
    kind = text_at(block, "action") or "other"
    return ToolCall(
        name, text_at(block, "title"), kind, "failed" if block.get("failed") else "completed", args
    )


def _latest_call(transcript: Transcript, time: object) -> ToolCall:
    latest = transcript.entries[-1].body if transcript.entries else None
    return latest if isinstance(latest, ToolCall) else transcript.use(ToolCall(status="completed"), time)
