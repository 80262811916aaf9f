from functools import reduce
from pathlib import Path

import pytest

from kandev.agents.tool_calls import fold
from kandev.conversations.shapes import ToolCall
from tests.support.agents import json_lines

RECORDED = Path(__file__).parent.parent / "shares/recorded"
ENV, ENTRY = "/home/dev/repo/.env", "GREETING=good morning"


def calls_of(name):
    calls = {}
    for update in json_lines(RECORDED / f"{name}.jsonl"):
        calls[update["toolCallId"]] = fold(calls.get(update["toolCallId"], ToolCall()), update)
    return list(calls.values())


@pytest.mark.parametrize("name", ["claude", "codex", "opencode"])
def test_a_read_has_its_path_and_its_text_once(name):
    read = calls_of(name)[0]
    assert (read.kind, read.status, read.paths) == ("read", "completed", [ENV])
    assert read.output.removeprefix("1\t").strip() == ENTRY


@pytest.mark.parametrize("name", ["claude", "gemini", "opencode"])
def test_a_command_has_its_line_as_the_title_and_its_bare_output(name):
    shell = calls_of(name)[-1]
    assert (shell.kind, shell.status, shell.title) == ("execute", "completed", "cat .env")
    assert shell.output.strip() == ENTRY


def test_a_call_that_arrives_only_as_its_failure_keeps_the_reason():
    read = calls_of("gemini")[0]
    assert (read.kind, read.status) == ("read", "failed")
    assert read.output.startswith("Path not in workspace")


def test_opencodes_command_fails_by_its_exit_code():
    update = {"status": "completed", "rawOutput": {"output": "no", "metadata": {"exit": 3}}}
    assert fold(ToolCall(), update).status == "failed"


def test_opencodes_new_file_gets_a_diff():
    updates = [
        {"rawInput": {"filePath": "/new.txt", "content": "new\n"}},
        {"rawOutput": {"metadata": {"filepath": "/new.txt", "exists": False}}},
    ]
    [diff] = reduce(fold, updates, ToolCall()).diffs
    assert diff.unified_diff == "--- /dev/null\n+++ /new.txt\n@@ -0,0 +1 @@\n+new\n"


@pytest.mark.parametrize(
    ("output", "status"),
    [
        ("Command exited with code: 3", "failed"),
        ("Command terminated by signal: SIGKILL", "failed"),
        ("Command failed: spawn bash ENOENT", "failed"),
        ("build.log says\nCommand exited with code: 3", "completed"),
    ],
)
def test_geminis_command_fails_by_what_stands_in_place_of_its_output(output, status):
    content = [{"type": "content", "content": {"type": "text", "text": output}}]
    assert fold(ToolCall(), {"kind": "execute", "status": "completed", "content": content}).status == status


def test_output_that_was_cut_takes_no_more_pieces():
    pieces = ["line\n" * 150_000, "x" * 300_000, "the rest of a secret\n"]
    updates = [{"_meta": {"terminal_output_delta": {"data": piece}}} for piece in pieces]
    assert reduce(fold, updates, ToolCall()).output == "line\n" * 150_000 + "…"
