"""Small transcripts in each format, as records."""

import hashlib
import io
import json

from kandev.transcripts import reading

FOLDER = "/Users/ada/shop"
TIME = "2026-01-05T10:00:00Z"


def lines(records):
    return "".join(f"{json.dumps(record)}\n" for record in records).encode()


def read(data):
    return reading.read(io.BytesIO(data if isinstance(data, bytes) else lines(data)), "sample")


def told(data):
    """Each message's text, or its tool call's title."""
    return [line.content for line in read(data).conversation().lines]


def calls(data):
    return list(read(data).calls())


def claude(role, content, uuid, parent=None, **more):
    message = {"role": role, "content": content}
    facts = {"sessionId": "s1", "cwd": FOLDER, "timestamp": TIME}
    return {"type": role, "uuid": uuid, "parentUuid": parent, "message": message, **facts, **more}


def chat(*texts, **more):
    """Prompts and answers in turn."""
    return [
        claude(
            "assistant" if place % 2 else "user",
            text,
            f"m{place}",
            f"m{place - 1}" if place else None,
            **more,
        )
        for place, text in enumerate(texts)
    ]


def use(call_id, name, **arguments):
    return [{"type": "tool_use", "id": call_id, "name": name, "input": arguments}]


def result(call_id, content, **more):
    return [{"type": "tool_result", "tool_use_id": call_id, "content": content, **more}]


def event(kind, **payload):
    return {"timestamp": TIME, "type": "event_msg", "payload": {"type": kind, **payload}}


def item(kind, **payload):
    return event(kind, **payload) | {"type": "response_item"}


def message(role, *texts):
    return item("message", role=role, content=[{"type": "input_text", "text": text} for text in texts])


HUNK = {"oldStart": 3, "oldLines": 1, "newStart": 3, "newLines": 1, "lines": ["-red", "+blue"]}
PATCH = "Index: a.css\n===\n--- a.css\tCurrent\n+++ a.css\tProposed\n@@ -3,1 +3,1 @@\n-red\n+blue\n"
FILE = f"{FOLDER}/a.css"

CLAUDE = [
    {"type": "file-history-snapshot", "messageId": "a", "snapshot": {}},
    claude("user", [{"type": "text", "text": "<ide_selection>hidden</ide_selection>"}, "Make it blue"], "a"),
    claude("assistant", [{"type": "thinking", "thinking": "hidden"}], "b", "a"),
    claude("assistant", use("1", "Edit", file_path=FILE, old_string="red", new_string="blue"), "c", "b"),
    claude(
        "user",
        result("1", "Saved<system-reminder>hidden</system-reminder>"),
        "d",
        "c",
        toolUseResult={"structuredPatch": [HUNK]},
    ),
    claude("user", "hidden", "e", "d", isMeta=True),
    claude("assistant", "hidden", "side", isSidechain=True),
    claude("assistant", [{"type": "text", "text": "Done"}], "f", "e"),
]
CODEX = [
    {"timestamp": TIME, "type": "session_meta", "payload": {"id": "s1", "cwd": FOLDER}},
    message("developer", "hidden"),
    message(
        "user", "# AGENTS.md instructions for hidden", "<environment_context>hidden</environment_context>"
    ),
    message("user", "Make it blue"),
    event("user_message", message="Open tabs: hidden\n## My request for Codex:\nMake it blue"),
    item("reasoning", summary=[{"text": "hidden"}]),
    item(
        "custom_tool_call",
        call_id="1",
        name="apply_patch",
        input=f"*** Begin Patch\n*** Update File: {FILE}\n@@\n-red\n+blue\n*** End Patch",
    ),
    item("custom_tool_call_output", call_id="1", output='{"output": "Saved", "metadata": {"exit_code": 0}}'),
    event("agent_message", message="Done"),
    event("item_completed", item={"type": "AgentMessage", "content": [{"type": "Text", "text": "Done"}]}),
    message("assistant", "Done"),
    {"type": "compacted", "payload": {"replacement_history": [message("user", "Make it blue")["payload"]]}},
]
_GEMINI_CALL = {"id": "1", "name": "replace", "args": {"file_path": FILE}, "status": "executing"}
_GEMINI_RESULT = {
    "status": "success",
    "result": [{"functionResponse": {"response": {"output": "Saved"}}}],
    "resultDisplay": {"fileDiff": PATCH},
}
GEMINI = [
    {"sessionId": "s1", "projectHash": hashlib.sha256(FOLDER.encode()).hexdigest(), "startTime": TIME},
    {"$set": {"messages": [{"id": "0", "type": "user", "content": "<session_context>hidden"}]}},
    {"id": "a", "type": "user", "content": "Make it blue\n--- Content from referenced files ---\nhidden"},
    {"id": "b", "type": "gemini", "content": "", "thoughts": ["hidden"], "toolCalls": [_GEMINI_CALL]},
    {"id": "b", "type": "gemini", "content": "", "toolCalls": [_GEMINI_CALL | _GEMINI_RESULT]},
    {"id": "c", "type": "user", "content": "hidden"},
    {"id": "d", "type": "gemini", "content": "hidden"},
    {"$rewindTo": "c"},
    {"id": "e", "type": "info", "content": "hidden"},
    {"id": "f", "type": "gemini", "content": [{"text": "hidden", "thought": True}, {"text": "Done"}]},
    {"id": "g", "type": "gemini", "content": "hidden"},
    {"$patch": {"removeIds": ["g"]}},
]
_OPENCODE_STATE = {
    "status": "completed",
    "input": {"filePath": FILE},
    "output": "Saved",
    "metadata": {"diff": PATCH},
}
OPENCODE = [
    {
        "info": {
            "id": "s1",
            "directory": FOLDER,
            "title": "New session - 2026",
            "revert": {"messageID": "d"},
        },
        "messages": [
            {
                "info": {"id": "a", "role": "user", "time": {"created": 1767607200000}},
                "parts": [
                    {"type": "text", "text": "Make it blue"},
                    {"type": "text", "text": "hidden", "synthetic": True},
                ],
            },
            {
                "info": {"id": "b", "role": "assistant"},
                "parts": [
                    {"type": "reasoning", "text": "hidden"},
                    {"type": "tool", "tool": "edit", "state": _OPENCODE_STATE},
                    {"type": "text", "text": "Done"},
                ],
            },
            {
                "info": {"id": "c", "role": "assistant", "summary": True},
                "parts": [{"type": "text", "text": "hidden"}],
            },
            {"info": {"id": "d", "role": "user"}, "parts": [{"type": "text", "text": "hidden"}]},
        ],
    }
]
SAMPLES = {"claude": CLAUDE, "codex": CODEX, "gemini": GEMINI, "opencode": OPENCODE}
