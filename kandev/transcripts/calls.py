"""Gives a recorded tool call the kind, title, paths and diffs that an agent reports over ACP."""

from typing import Any

from kandev.conversations.shapes import Diff, ToolCall
from kandev.transcripts import patches
from kandev.transcripts.records import Record, records_at, text_at

_NAMES = {
    "read": "read read_file read_many_files notebookread view_image",
    "edit": "edit multiedit write write_file replace notebookedit apply_patch patch",
    "search": "grep glob ls list list_directory search_file_content grep_search codesearch",
    "execute": "bash powershell shell shell_command exec exec_command local_shell run_shell_command",
    "fetch": "webfetch websearch web_fetch web_search google_web_search",
}
_KINDS = {name: kind for kind, names in _NAMES.items() for name in names.split()}
_PATH_KEYS = ("file_path", "filePath", "absolute_path", "notebook_path", "path", "dir_path")
_SUBJECT_KEYS = ("pattern", "query", "url", *_PATH_KEYS, "description")
_PATCH_KEYS = ("input", "patch", "patchText")
_MAX_DEPTH = 30


def called(name: str, arguments: Record) -> ToolCall:
    call = ToolCall(name, kind=_KINDS.get(name.lower(), "other"), args=_shallow(arguments, _MAX_DEPTH))
    command = _command(arguments) if call.kind == "execute" else ""
    if call.kind == "edit" or command.startswith("apply_patch"):
        call.kind, call.diffs = "edit", patches.in_envelope(command or _first(arguments, _PATCH_KEYS))
    call.paths = [diff.path for diff in call.diffs] or list(filter(None, [_first(arguments, _PATH_KEYS)]))
    subject = ", ".join(call.paths) if call.diffs else _first(arguments, _SUBJECT_KEYS)
    call.title = command if command and not call.diffs else f"{name} {subject}".strip()
    return call


def _shallow(value: Any, depth: int) -> Any:
    """Redaction visits arguments recursively."""
    if isinstance(value, dict):
        return {key: _shallow(inner, depth - 1) for key, inner in value.items()} if depth else "…"
    if isinstance(value, list):
        return [_shallow(inner, depth - 1) for inner in value] if depth else "…"
    return value


def _command(arguments: Record) -> str:
    match arguments.get("command") or arguments.get("cmd"):
        case str(script) | [_, "-c" | "-lc" | "-Command", str(script)]:
            return script
        case list(words):
            return " ".join(word for word in words if isinstance(word, str))
    return ""


def _first(arguments: Record, keys: tuple[str, ...]) -> str:
    return next((arguments[key] for key in keys if key in arguments and text_at(arguments, key)), "")


def finish(call: ToolCall, output: str, *, failed: bool, diffs: list[Diff] | None = None) -> None:
    """Recorded `diffs` are best, because they have line numbers and context."""
    call.output, call.status = output, "failed" if failed else "completed"
    call.diffs = [] if failed else diffs or call.diffs or _diffs_from_arguments(call)


def _diffs_from_arguments(call: ToolCall) -> list[Diff]:
    if call.kind != "edit" or not call.paths:
        return []
    diffs = (
        patches.of_replacement(
            call.paths[0],
            _first(edit, ("old_string", "oldString")),
            _first(edit, ("new_string", "newString", "content", "new_source")),
        )
        for edit in records_at(call.args, "edits") or [call.args]
    )
    return [diff for diff in diffs if diff.unified_diff]
