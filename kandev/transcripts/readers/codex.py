"""Codex: JSON lines that tell most things twice, as the model saw them and as the user did."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from kandev.conversations.shapes import ToolCall
from kandev.transcripts import calls, patches
from kandev.transcripts.content import between, images_of, joined, output_of, texts_of
from kandev.transcripts.records import Record, decoded, record_at, text_at
from kandev.transcripts.transcript import Transcript

_ENVELOPES = ("session_meta", "turn_context", "response_item", "event_msg")
_BOOKKEEPING = (
    "world_state",
    "token_usage_record",
    "inter_agent_communication",
    "inter_agent_communication_metadata",
)
_UNSHOWN_ITEMS = (
    "reasoning",
    "ghost_snapshot",
    "compaction",
    "compaction_summary",
    "context_compaction",
    "agent_message",
    "additional_tools",
)
_INJECTED = re.compile(
    r"\s*(?:<(?:[a-z]+[_ ][a-z_ ]+|skill|INSTRUCTIONS)>|</?image\b[^>]*>\s*\Z|# AGENTS\.md instructions"
    r"|Warning: (?:apply_patch was|The maximum number)|Another language model started to solve)"
)
# An editor puts its open tabs and the selection before this line.
_REQUEST = re.compile(r"^## My request for Codex:\s*", re.MULTILINE)
_REPORT = re.compile(
    r"(?:(?:Chunk ID|Wall time|Original token count|Total output lines):.*\n|Process running.*\n"
    r"|Script (?:completed|failed|running).*\n|Wall time .*\n"
    r"|(?:Exit code:|Process exited with code) (-?\d+)\n)+Output:\n{0,2}"
)
_PLAN = re.compile(r"^</?proposed_plan>$", re.MULTILINE)
_REFUSALS = (
    "apply_patch verification failed",
    "patch rejected",
    "aborted by user",
    "unsupported call",
    "Script failed",
)
# Where a message was read.
_MODEL, _EVENT, _ITEM = "model", "event", "item"


def recognises(record: Record) -> bool:
    return ("payload" in record and record.get("type") in _ENVELOPES) or _is_bare_header(record)


def _is_bare_header(record: Record) -> bool:
    """Early releases wrote no envelopes."""
    return "record_type" in record or ("type" not in record and record.keys() >= {"id", "instructions"})


def read(records: Iterable[Record]) -> Transcript:
    rollout = _Rollout()
    for record in records:
        rollout.add(record)
    return rollout.transcript


class _Rollout:
    def __init__(self) -> None:
        self.transcript = Transcript("codex")
        self._time: Any = None
        self._calls: dict[str, ToolCall] = {}
        # A script that is running, until one of the tools that it calls takes its place.
        self._script: ToolCall | None = None
        # Where the latest prompt, and each answer since, has been read.
        self._prompt_sources: set[str] = set()
        self._answer_sources: dict[str, set[str]] = {}

    def add(self, record: Record) -> None:
        self._time = record.get("timestamp", self._time)
        kind, payload = record.get("type"), record_at(record, "payload")
        if kind in ("session_meta", "turn_context") or _is_bare_header(record):
            self._note_facts(payload or record)
        elif kind == "event_msg":
            self._event(payload)
        elif kind == "compacted":
            self._drop_summary(text_at(payload, "message"))
        elif kind not in _BOOKKEEPING and not record_at(record, "metadata").get("compaction_output"):
            self._model_item(payload if kind == "response_item" else record)

    def _note_facts(self, facts: Record) -> None:
        self.transcript.id = self.transcript.id or text_at(facts, "id")
        self.transcript.folder = self.transcript.folder or text_at(facts, "cwd")
        self.transcript.model = text_at(facts, "model") or self.transcript.model
        if isinstance(elsewhere := record_at(facts, "history_base").get("end_ordinal_exclusive"), int):
            self.transcript.skipped += min(max(elsewhere, 0), 2**31)

    def _drop_summary(self, summary: str) -> None:
        """Earlier releases record it as an answer that only the model saw."""
        last = self.transcript.entries[-1].body if self.transcript.entries else None
        if isinstance(last, str) and self._answer_sources.get(last.strip()) == {_MODEL} and last in summary:
            self.transcript.entries.pop()

    def _event(self, event: Record) -> None:
        match event:
            case {"type": "user_message", "message": str(text)} if event.get("kind") in (None, "plain"):
                images = [
                    *texts_of(event.get("images")),
                    *("" for _path in texts_of(event.get("local_images"))),
                ]
                self._prompt([text], images, _EVENT)
            case {"type": "agent_message", "message": str(text)}:
                self._answer(text, _EVENT)
            case {"type": "item_completed", "item": {"type": "UserMessage", "content": content}}:
                self._prompt(texts_of(content), images_of(content), _ITEM)
            case {"type": "item_completed", "item": {"type": "AgentMessage", "content": content}}:
                self._answer("".join(texts_of(content)), _ITEM)
            case {"type": "item_completed", "item": {"type": "Plan", "text": str(text)}}:
                self._answer(text, _ITEM)
            case {"type": "item_completed", "item": dict(item)}:
                self._outcome(item, text_at(item, "id"))
            case {"type": "thread_rolled_back", "num_turns": int(count)} if count > 0:
                self._roll_back(count)
            case {"type": "thread_name_updated", "thread_name": str(name)}:
                self.transcript.title = name
            case {"call_id": str(call_id)}:
                self._outcome(event, call_id)

    def _model_item(self, item: Record) -> None:
        kind, call_id = text_at(item, "type"), text_at(item, "call_id") or text_at(item, "id")
        if kind == "message":
            self._model_message(text_at(item, "role"), item.get("content"))
        elif kind.endswith("_call"):
            call = self._call(call_id, text_at(item, "name") or kind.removesuffix("_call"), _arguments(item))
            self._script = call if call.name == "exec" else None
            # The model's provider runs these, and no output is recorded.
            if kind in ("web_search_call", "image_generation_call"):
                calls.finish(call, "", failed=item.get("status") == "failed")
        elif kind.endswith("_output"):
            self._output(call_id, item.get("output"))
        elif kind not in _UNSHOWN_ITEMS:
            self.transcript.skipped += 1

    def _model_message(self, role: str, content: Any) -> None:
        texts = list(texts_of(content))
        if role == "assistant":
            for part in _PLAN.split("".join(texts)):
                self._answer(part, _MODEL)
        elif role == "user":
            context = next((text for text in texts if text.startswith("<environment_context>")), "")
            self._note_facts({"cwd": between(context, "<cwd>", "</cwd>")})
            self._prompt((text for text in texts if not _INJECTED.match(text)), images_of(content), _MODEL)

    def _prompt(self, texts: Iterable[str], images: Sequence[str], source: str) -> None:
        """What the user saw outranks what the model got, which may be injected under any name.

        But only the model is sure to get the images themselves.
        """
        text, entries = joined(_REQUEST.split(text, 1)[-1] for text in texts), self.transcript.entries
        if not text and not images:
            return
        if entries and entries[-1].role == "user" and self._prompt_sources == {_MODEL} and source != _MODEL:
            replaced = entries.pop()
            images = replaced.images or images
        elif entries and entries[-1].role == "user" and self._repeats_prompt(source):
            self._prompt_sources.add(source)
            entries[-1].images = images if any(images) else entries[-1].images
            return
        self._prompt_sources, self._answer_sources = {source}, {}
        self.transcript.say("user", text, self._time, images)

    def _repeats_prompt(self, source: str) -> bool:
        return self._prompt_sources != {_MODEL} and (source == _MODEL or source not in self._prompt_sources)

    def _answer(self, text: str, source: str) -> None:
        text = text.partition("<oai-mem-citation>")[0]
        sources = self._answer_sources.setdefault(text.strip(), set())
        if not sources or source in sources:
            sources.clear()
            self.transcript.say("assistant", text, self._time)
        sources.add(source)

    def _roll_back(self, turns: int) -> None:
        entries = self.transcript.entries
        while entries and turns:
            turns -= entries.pop().role == "user"
        self._prompt_sources, self._answer_sources = {_MODEL, _EVENT, _ITEM}, {}

    def _call(self, call_id: str, name: str, arguments: Record) -> ToolCall:
        if not call_id or call_id not in self._calls:
            self._calls[call_id] = self.transcript.use(calls.called(name, arguments), self._time)
        return self._calls[call_id]

    def _shown_call(self, call_id: str, name: str, arguments: Record) -> ToolCall:
        """The user sees the tools that a script calls, and not the script."""
        entries = self.transcript.entries
        if call_id not in self._calls and entries and entries[-1].body is self._script:
            entries.pop()
        return self._call(call_id, name, arguments)

    def _outcome(self, event: Record, call_id: str) -> None:
        """Tools that a script called, and the user's own commands, are recorded only in this way."""
        failed = event.get("status") in ("failed", "declined") or event.get("success") is False
        match event.get("type"):
            case "exec_command_end" | "CommandExecution":
                call = self._shown_call(call_id, "shell", {"command": event.get("command")})
                output = text_at(event, "aggregated_output") or text_at(event, "stdout")
                calls.finish(call, output, failed=failed or bool(event.get("exit_code")))
            case "patch_apply_end" | "FileChange":
                call, changes = self._shown_call(call_id, "apply_patch", {}), record_at(event, "changes")
                call.paths = list(changes) or call.paths
                if call.title == call.name:
                    call.title = f"{call.name} {', '.join(changes)}".strip()
                calls.finish(call, text_at(event, "stdout"), failed=failed, diffs=patches.of_changes(changes))
            case "mcp_tool_call_end" | "McpToolCall":
                asked, result = record_at(event, "invocation") or event, record_at(event, "result")
                call = self._shown_call(call_id, text_at(asked, "tool"), record_at(asked, "arguments"))
                answer = record_at(result, "Ok") or result
                output = output_of(answer.get("content") or result.get("Err"))
                calls.finish(call, output, failed=failed or "Err" in result or bool(answer.get("isError")))

    def _output(self, call_id: str, output: Any) -> None:
        self._script = None
        call = self._calls.get(call_id)
        if call is None or call.output:
            return
        text = output_of(output)
        failed = call.status == "failed" or text.startswith(_REFUSALS)
        wrapper = record_at(output) or decoded(text)
        if "output" in wrapper and "metadata" in wrapper:
            text, failed = text_at(wrapper, "output"), bool(record_at(wrapper, "metadata").get("exit_code"))
        elif report := _REPORT.match(text):
            text, failed = text[report.end() :], failed or report[1] not in (None, "0")
        calls.finish(call, text, failed=failed or text.startswith(_REFUSALS))


def _arguments(item: Record) -> Record:
    given = item.get("arguments") or item.get("input") or item.get("action")
    if not isinstance(given, str) or given == "{}":
        return record_at(given)
    return decoded(given) or {"input": given}
