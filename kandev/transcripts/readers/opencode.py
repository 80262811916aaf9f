"""OpenCode: the document that `opencode export` writes."""

from collections.abc import Iterable, Iterator

from kandev.conversations.shapes import ToolCall
from kandev.transcripts import calls, patches
from kandev.transcripts.records import Record, record_at, records_at, text_at
from kandev.transcripts.transcript import IMAGE, Transcript, joined

_BOOKKEEPING = ("reasoning", "step-start", "step-finish", "snapshot", "patch", "agent", "retry", "compaction")
_PROMPT_PARTS = ("text", "file", "subtask")


def recognises(record: Record) -> bool:
    return bool(record_at(record, "info")) and isinstance(record.get("messages"), list)


def read(records: Iterable[Record]) -> Transcript:
    document, *others = records
    transcript = Transcript("opencode", text_at(document, "info", "id"), skipped=len(others))
    transcript.folder = text_at(document, "info", "directory")
    if not (title := text_at(document, "info", "title")).startswith("New session - "):
        transcript.title = title
    for info, parts in _not_reverted(document):
        # An assistant's summary is what compaction leaves for the model.
        if info.get("summary") is not True:
            _add(transcript, info, parts)
    return transcript


def _not_reverted(document: Record) -> Iterator[tuple[Record, list[Record]]]:
    """What the user undid stays in the session until the next prompt."""
    revert = record_at(document, "info", "revert")
    for message in records_at(document, "messages"):
        info, parts = record_at(message, "info"), records_at(message, "parts")
        if revert and info.get("id") == revert.get("messageID"):
            ids = [text_at(part, "id") for part in parts]
            yield info, parts[: ids.index(revert["partID"]) if revert.get("partID") in ids else 0]
            return
        yield info, parts


def _add(transcript: Transcript, info: Record, parts: list[Record]) -> None:
    time = record_at(info, "time").get("created")
    transcript.model = text_at(info, "modelID") or transcript.model
    transcript.skipped += sum(
        part.get("type") not in (*_BOOKKEEPING, *_PROMPT_PARTS, "tool") for part in parts
    )
    shown = [part for part in parts if not (part.get("synthetic") or part.get("ignored"))]
    if info.get("role") == "user":
        transcript.say("user", joined(map(_typed, shown)), time)
        return
    for part in shown:
        if part.get("type") == "text":
            transcript.say("assistant", text_at(part, "text"), time)
        elif part.get("type") == "tool":
            transcript.use(_call(text_at(part, "tool"), record_at(part, "state")), time)


def _typed(part: Record) -> str:
    if part.get("type") not in _PROMPT_PARTS:
        return ""
    return (
        IMAGE
        if text_at(part, "mime").startswith("image/")
        else text_at(part, "text") or text_at(part, "prompt")
    )


def _call(name: str, state: Record) -> ToolCall:
    call, details = calls.called(name, record_at(state, "input")), record_at(state, "metadata")
    if state.get("status") in ("completed", "error"):
        # A read brings the instructions of the file's folder along.
        output = text_at(state, "output").partition("\n\n<system-reminder>")[0] or text_at(state, "error")
        diffs = patches.of_text(call.paths[0], text_at(details, "diff")) if len(call.paths) == 1 else []
        calls.finish(
            call, output, failed=state["status"] == "error" or bool(details.get("exit")), diffs=diffs
        )
    return call
