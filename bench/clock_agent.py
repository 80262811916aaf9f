"""An ACP agent that writes the time twenty times a second.

Its prompt is two numbers: the characters to write at once before that, and the seconds to go on for.
"""

import json
import sys
import time

PARAGRAPH = "The total is **off by a cent**, because `round` runs twice on the way to the cart.\n\n"


def write(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def say(text):
    chunk = {"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": text}}
    write(method="session/update", params={"sessionId": "s", "update": chunk})


for request in map(json.loads, sys.stdin):
    if request["method"] == "session/prompt":
        lead, seconds = map(int, request["params"]["prompt"][0]["text"].split())
        say("Here it comes.\n\n" + PARAGRAPH * (lead // len(PARAGRAPH)))
        time.sleep(2)
        for number in range(1, seconds * 20 + 1):
            say(f"{time.time() * 1000:.0f}" + (" " if number % 30 else "\n\n"))
            time.sleep(0.05)
    write(id=request["id"], result={"protocolVersion": 1, "sessionId": "s", "stopReason": "end_turn"})
