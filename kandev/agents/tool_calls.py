"""Folds ACP's partial tool updates, in each agent's dialect, into the one shape of a tool call."""

import re
from typing import Any

from msgspec.structs import replace

from kandev.conversations.shapes import Diff, ToolCall

MAX_OUTPUT_CHARS = 1_000_000
_CUT = "\n…"
# Gemini CLI reports every command as completed. It names a failure only in place of an empty output.
_GEMINI_FAILURE = re.compile(r"Command (exited with code: -?\d+|terminated by signal: \w+|failed: .*)")
_FENCED = re.compile(r"(`{3,})\w*\n(.*)\n\1\s*", re.DOTALL)


def fold(call: ToolCall, update: dict[str, Any]) -> ToolCall:
    call = replace(
        call, **{name: update[name] for name in ("name", "title", "kind", "status") if update.get(name)}
    )
    if raw_input := update.get("rawInput"):
        call.args = raw_input if isinstance(raw_input, dict) else {"input": raw_input}
    # OpenCode asks for permission with an empty list.
    if update.get("locations"):
        call.paths = [location["path"] for location in update["locations"]]
    if "content" in update:
        _replace_content(call, update["content"])
    _add_raw_output(call, update)
    if (call.kind, call.status) == ("execute", "completed") and _GEMINI_FAILURE.fullmatch(call.output):
        call.status = "failed"
    if len(call.output) > MAX_OUTPUT_CHARS:
        # Whole lines only: redaction would not recognise half a secret.
        call.output = call.output[:MAX_OUTPUT_CHARS].rpartition("\n")[0] + _CUT
    return call


def _replace_content(call: ToolCall, content: list[dict[str, Any]]) -> None:
    call.diffs = [
        Diff.between(part["path"], part.get("oldText"), part["newText"])
        for part in content
        if part["type"] == "diff"
    ]
    # A terminal's text arrives in pieces, outside the content.
    if not any(part["type"] == "terminal" for part in content):
        blocks = [part["content"] for part in content if part["type"] == "content"]
        call.output = "\n".join(_unfenced(text) for text in map(text_of, blocks) if text)


def text_of(block: dict[str, Any]) -> str:
    text: str = block.get("text") or block.get("resource", {}).get("text") or block.get("uri") or ""
    return text


def _unfenced(text: str) -> str:
    match = _FENCED.fullmatch(text)
    return match[2] if match else text


def _add_raw_output(call: ToolCall, update: dict[str, Any]) -> None:
    match update:
        case {"_meta": {"terminal_output_delta": {"data": str(more)}}} if not call.output.endswith(_CUT):
            call.output += more
        case {"rawOutput": str(text) | {"output": str(text)}} if not call.output and not call.diffs:
            call.output = text
    match update:
        case {"rawOutput": {"metadata": {"exit": int(code)}}} if code:
            call.status = "failed"
        case {"rawOutput": {"metadata": {"exists": False, "filepath": str(path)}}} if not call.diffs:
            # OpenCode sends no diff for a new file.
            call.diffs = [Diff.between(path, None, str(call.args.get("content", "")))]
