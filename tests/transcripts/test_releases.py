"""What the agents' current releases write, in the shapes that they were seen to write it."""

import json

from kandev.transcripts import reading, recent
from tests.transcripts.samples import (
    CODEX,
    GEMINI,
    calls,
    chat,
    claude,
    event,
    item,
    message,
    read,
    result,
    told,
    use,
)

THREAD, REWOUND, FORK = (f"01a2d604-33b6-7e63-843c-6133fb38475{digit}" for digit in "123")


def test_claudes_wrappers_and_bookkeeping_are_not_shown():
    notification = (
        "<task-notification>\n<tool-use-id>2</tool-use-id><result>Found</result></task-notification>"
    )
    records = [
        {"type": "api-request-blob", "sessionId": "s1", "message": {"role": "user", "content": "hidden"}},
        *chat('See\n<pasted_content id="f377">\na log\n</pasted_content id="f377">\nplease'),
        claude("assistant", use("1", "Edit") + use("2", "Agent") + use("3", "Bash"), "a", "m0"),
        claude("user", result("1", "<tool_use_error>No match</tool_use_error>", is_error=True), "b", "a"),
        claude("user", result("2", "hidden"), "c", "b", toolUseResult={"status": "async_launched"}),
        claude(
            "user", result("3", "<persisted-output>hidden"), "d", "c", toolUseResult={"stdout": "1\n2\n3"}
        ),
        claude("user", notification, "e", "d", origin={"kind": "task-notification"}),
        claude("user", "<bash-input>cat a</bash-input>", "f", "e"),
        claude("user", "<bash-stdout>&lt;b&gt; &amp;lt;</bash-stdout>", "g", "f"),
        {"type": "cost-state"},
    ]
    assert (told(records)[0], read(records).skipped) == ("See\na log\nplease", 0)
    assert [call.output for call in calls(records)] == ["No match", "Found", "1\n2 […]", "<b> &lt;"]


def rollout(thread, first, texts, base=None):
    history = {"history_base": {"thread_id": base, "end_ordinal_exclusive": first}} if base else {}
    header = {"type": "session_meta", "payload": {"id": thread, **history}}
    records = [header, *(event("user_message", message=text) for text in texts)]
    return [record | {"ordinal": ordinal} for ordinal, record in enumerate(records, first)]


def test_a_rewound_or_forked_codex_thread_is_read_with_the_history_that_it_points_to(saved, agents_folders):
    saved(rollout(THREAD, 0, ["One", "Abandoned"]), f"agents/sessions/01/rollout-a-{THREAD}.jsonl")
    saved(
        rollout(THREAD, 2, ["Two", "Later"], THREAD), f"agents/sessions/02/rollout-b-{THREAD}_{REWOUND}.jsonl"
    )
    fork = rollout(FORK, 4, ["Three"], REWOUND)
    whole = reading.read_file(saved(fork, f"agents/sessions/03/rollout-c-{FORK}.jsonl"))
    assert ([entry.body for entry in whole.entries], whole.skipped) == (["One", "Two", "Three"], 0)
    assert len(recent.conversations()) == 2
    assert (told(fork), read(fork).skipped) == (["Three"], 4)


def test_codex_files_that_point_to_each_other_are_read_once(saved):
    saved(rollout(THREAD, 2, ["One"], FORK), f"rollout-{THREAD}.jsonl")
    file = saved(rollout(FORK, 4, ["Two"], THREAD), f"rollout-{FORK}.jsonl")
    assert [entry.body for entry in reading.read_file(file).entries] == ["One", "Two"]


def test_codex_shows_the_tools_that_a_script_calls_and_neither_summaries_nor_a_plan_twice():
    ran = {"type": "CommandExecution", "id": "inner", "command": ["sh", "-c", "ls"], "aggregated_output": "a"}
    records = [
        CODEX[0],
        item("additional_tools"),
        item("custom_tool_call", call_id="1", name="exec", input="await tools.exec_command({cmd: 'ls'})"),
        event("item_completed", item=ran),
        item(
            "custom_tool_call_output",
            call_id="1",
            output="Script completed\nWall time 0.1 seconds\nOutput:\na",
        ),
        item("custom_tool_call", call_id="2", name="exec", input="text(1 + 1)"),
        item(
            "custom_tool_call_output",
            call_id="2",
            output="Script completed\nWall time 0.1 seconds\nOutput:\n2",
        ),
        event("item_completed", item={"type": "Plan", "text": "Paint it\n"}),
        message("assistant", "<proposed_plan>\nPaint it\n</proposed_plan>"),
        message("assistant", "Summary"),
        {"type": "compacted", "payload": {"message": "Another language model started…\nSummary"}},
        message("assistant", "hidden") | {"metadata": {"compaction_output": True}},
        {"type": "token_usage_record", "payload": {}},
    ]
    assert (told(records), read(records).skipped) == (["ls", "exec", "Paint it"], 0)
    assert [call.output for call in calls(records)] == ["a", "2"]


def of_gemini(*texts):
    """Each text is its message's id too, and a copy's ends with a prime."""
    return [
        {"id": text, "type": "gemini" if place % 2 else "user", "content": [{"text": text.rstrip("′")}]}
        for place, text in enumerate(texts)
    ]


def test_gemini_keeps_what_compression_takes_from_the_model_and_can_rewind_across_it():
    summary = "<state_snapshot>hidden", "Got it. Thanks for the additional context!"
    records = [
        GEMINI[0],
        *of_gemini("One", "A", "Two", "B", *summary, "Two′", "B′"),
        {"$patch": {"removeIds": ["One", "A", "Two", "B"]}},
        *of_gemini("Three", "C"),
    ]
    assert told(records) == ["One", "A", "Two", "B", "Three", "C"]
    assert told([*records, {"$rewindTo": "Two′"}]) == ["One", "A"]


def test_geminis_commands_are_tool_calls_with_their_own_output():
    report = "<untrusted_context>\nOutput: No x\nExit Code: 2\nProcess Group PGID: 51\n</untrusted_context>"
    response = {"functionResponse": {"response": {"output": report}}}
    ran = {
        "name": "run_shell_command",
        "args": {"command": "ls x"},
        "status": "success",
        "result": [response],
    }
    own = "I ran the following shell command:\n```sh\necho \\`id\\`\n```\n\nThis produced the following result:\n```\nada\n```"
    records = [
        GEMINI[0],
        {"id": "a", "type": "gemini", "toolCalls": [ran | {"resultDisplay": [[{"text": "No x   "}]]}]},
        {"id": "b", "type": "user", "content": [response, {"inlineData": {"mimeType": "image/png"}}]},
        {"id": "c", "type": "user", "content": [{"text": own}]},
    ]
    assert told(records) == ["ls x", "echo `id`"]
    assert [(call.output, call.status) for call in calls(records)] == [
        ("No x", "failed"),
        ("ada", "completed"),
    ]


def test_opencode_shows_a_file_without_the_tags_around_it():
    state = {
        "status": "completed",
        "output": "<path>/a</path>\n<type>file</type>\n<content>\n1: <b>\n</content>",
    }
    answer = {"info": {"role": "assistant"}, "parts": [{"type": "tool", "tool": "read", "state": state}]}
    assert calls(json.dumps({"info": {"id": "s"}, "messages": [answer]}).encode())[0].output == "1: <b>"
