"""A model on loopback that plays `steps.json` in the wire formats of Gemini, Anthropic and OpenAI (two).

A step is `{"text": …}`, `{"functionCall": {"name": …, "args": …}}`, or `{"status": …}`, which refuses this
and every later request. Requests are logged in `requests.jsonl`.
"""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

USAGE = {"input_tokens": 10, "output_tokens": 5, "total_tokens": 15}


def start(folder):
    """Returns the model's address."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.folder = folder
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if "count" in self.path.lower():
            return self.answer({"totalTokens": 10, **USAGE})
        # Requests without tools ask for titles, and do not advance the script.
        step = self.next_step(request) if request.get("tools") else {"text": "Untitled"}
        if "status" in step:
            error = {"code": step["status"], "type": "scripted_error", "message": "Refused by the script"}
            return self.answer({"type": "error", "error": error}, step["status"])
        events = next(speak for part, speak in FORMATS.items() if part in self.path)(step, uuid.uuid4().hex)
        return (
            self.stream(events) if request.get("stream") or "stream" in self.path else self.answer(events[0])
        )

    def next_step(self, request):
        with (self.server.folder / "requests.jsonl").open("a+") as log:
            log.seek(0)
            done = len(log.readlines())
            log.write(json.dumps({**request, "path": self.path}) + "\n")
        steps = json.loads((self.server.folder / "steps.json").read_text())
        refusals = [step for step in steps[:done] if "status" in step]
        return [*refusals, *steps[done:], {"text": "Done."}][0]

    def answer(self, body, status=200):
        self.write(json.dumps(body), "application/json", status)

    def stream(self, events):
        names = [f"event: {event['type']}\n" if "type" in event else "" for event in events]
        frames = [f"{name}data: {json.dumps(event)}\n\n" for name, event in zip(names, events, strict=True)]
        self.write("".join(frames), "text/event-stream", 200)

    def write(self, text, media_type, status):
        self.send_response(status)
        self.send_header("Content-Type", media_type)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())


def gemini(step, _id):
    return [{"candidates": [{"content": {"role": "model", "parts": [step]}, "finishReason": "STOP"}]}]


def anthropic_messages(step, id):
    if call := step.get("functionCall"):
        block = {"type": "tool_use", "id": f"toolu_{id}", "name": call["name"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call["args"])}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", **step}
    message = {"id": id, "type": "message", "role": "assistant", "model": "m", "content": [], "usage": USAGE}
    return [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {
            "type": "message_delta",
            "delta": {"stop_reason": "tool_use" if call else "end_turn"},
            "usage": USAGE,
        },
        {"type": "message_stop"},
    ]


def openai_responses(step, id):
    """Codex edits through a custom tool, whose arguments are one string."""
    if call := step.get("functionCall"):
        item = {"type": "custom_tool_call", "call_id": id, "name": call["name"], "input": call["args"]}
        progress = []
    else:
        item = {
            "type": "message",
            "id": id,
            "role": "assistant",
            "content": [{"type": "output_text", **step}],
        }
        progress = [
            {"type": "response.output_item.added", "item": item | {"content": []}},
            {"type": "response.output_text.delta", "item_id": id, "delta": step["text"]},
        ]
    return [
        {"type": "response.created", "response": {"id": id}},
        *progress,
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": id, "usage": USAGE}},
    ]


def openai_chat(step, id):
    if call := step.get("functionCall"):
        function = {"name": call["name"], "arguments": json.dumps(call["args"])}
        delta = {"tool_calls": [{"index": 0, "id": id, "type": "function", "function": function}]}
    else:
        delta = {"content": step["text"]}
    choice = {"delta": {"role": "assistant", **delta}, "finish_reason": "tool_calls" if call else "stop"}
    return [{"id": id, "choices": [{"index": 0, **choice}]}]


FORMATS = {
    "/models/": gemini,
    "/messages": anthropic_messages,
    "/responses": openai_responses,
    "/chat/completions": openai_chat,
}
