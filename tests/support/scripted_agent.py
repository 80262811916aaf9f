"""An ACP agent that plays the turns in its folder's `script.json`, and logs there what it receives."""

import itertools
import json
import os
import queue
import select
import subprocess
import sys
import threading
import time
from pathlib import Path

folder = Path(sys.argv[1])
answers, cancelled, writing = queue.Queue(), threading.Event(), threading.Lock()


def script():
    return json.loads((folder / "script.json").read_text())


def write(**message):
    with writing:
        print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)  # noqa: T201


def update(body):
    write(method="session/update", params={"sessionId": "s1", "update": body})


def say(text):
    update({"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": text}})


def play(request_id, steps, result):
    answer = play_steps(steps) or {"result": result}
    stopped = cancelled.is_set() and "result" in answer
    write(id=request_id, **({"result": {"stopReason": "cancelled"}} if stopped else answer))


def play_steps(steps):
    """Returns the answer, if a step gives one."""
    for step in steps:
        match step:
            case str(text):
                say(text)
            case {"sessionUpdate": _}:
                update(step)
            case {"ask": call}:
                options = [{"optionId": kind, "name": name, "kind": kind} for kind, name in OPTIONS]
                params = {"sessionId": "s1", "toolCall": call, "options": options}
                write(id="ask", method="session/request_permission", params=params)
                say(f"Answer: {answers.get().get('optionId', 'cancelled')}")
            case {"gate": name}:
                while not (folder / name).exists() and (step.get("deaf") or not cancelled.is_set()):
                    time.sleep(0.01)
            case {"spawn": command}:
                say(str(subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True).pid))
            case {"notify": method, "params": params}:
                write(method=method, params=params)
            case {"wait": seconds}:
                time.sleep(seconds)
            case {"raw": text, "to": channel}:
                with writing:
                    getattr(sys, channel).buffer.write(text.encode("latin-1"))
                    getattr(sys, channel).flush()
            case {"repeat": repeated, "times": times}:
                for number in itertools.islice(itertools.count(), times):
                    play_steps(json.loads(json.dumps(repeated).replace("#", str(number))))
            case {"result": _} | {"error": _}:
                return step
            case {"exit": last_words}:
                print(last_words, file=sys.stderr, flush=True)  # noqa: T201
                os._exit(1)
    return None


OPTIONS = [("allow_once", "Allow"), ("reject_once", "Reject")]
(folder / "process.json").write_text(
    json.dumps({"pid": os.getpid(), "cwd": str(Path.cwd()), "env": dict(os.environ)})
)
for line in sys.stdin:
    message = json.loads(line)
    with (folder / "received.jsonl").open("a") as log:
        log.write(line)
    steps, result = script().get(message.get("method"), []), {}
    match message.get("method"):
        case None:
            answers.put(message["result"]["outcome"])
            continue
        case "session/cancel":
            cancelled.set()
            continue
        case "initialize":
            result = {"protocolVersion": 1, "agentCapabilities": script()["capabilities"]}
        case "session/new":
            result = {"sessionId": "s1", **script()["session"]}
        case "session/load" | "session/resume":
            result = script()["session"]
        case "session/prompt":
            turn = (folder / "received.jsonl").read_text().count('"session/prompt"') - 1
            steps, result = [*script()["turns"], *[["Done."]] * (turn + 1)][turn], {"stopReason": "end_turn"}
            cancelled.clear()
    if "id" in message:
        threading.Thread(target=play, args=[message["id"], steps, result], daemon=True).start()
    if "method" in message and message["method"] == script().get("stops_reading_after"):
        select.select([sys.stdin], [], [])
        (folder / "unread").touch()
        time.sleep(600)
if script().get("outlives_input"):
    time.sleep(600)
