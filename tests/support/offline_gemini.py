"""Runs the real Gemini CLI against a scripted model. Start it inside a new network namespace.

Its argument is a folder that holds `steps.json`; the model's requests are logged there.
"""

import fcntl
import json
import socket
import struct
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

folder, node, gemini = Path(sys.argv[1]), sys.argv[2], sys.argv[3]
SET_INTERFACE_FLAGS, UP = 0x8914, 1


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        # Requests without tools ask for titles or token counts, and do not advance the script.
        part = next_step(request) if request.get("tools") else {"text": "Untitled"}
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP", "index": 0}
        answer = json.dumps({"candidates": [candidate], "totalTokens": 10})
        streamed = "stream" in self.path
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if streamed else "application/json")
        self.end_headers()
        self.wfile.write((f"data: {answer}\n\n" if streamed else answer).encode())


def next_step(request):
    with (folder / "requests.jsonl").open("a+") as log:
        log.seek(0)
        done = len(log.readlines())
        log.write(json.dumps(request["contents"]) + "\n")
    steps = json.loads((folder / "steps.json").read_text())
    return steps[done] if done < len(steps) else {"text": "Done."}


assert [name for _index, name in socket.if_nameindex() if name.startswith(("eth", "en", "wl"))] == []
fcntl.ioctl(socket.socket(), SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", UP))
model = ThreadingHTTPServer(("127.0.0.1", 0), Model)
threading.Thread(target=model.serve_forever, daemon=True).start()

(folder / ".gemini").mkdir(exist_ok=True)
settings = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "telemetry": {"enabled": False},
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
}
(folder / ".gemini/settings.json").write_text(json.dumps(settings))
environment = {
    "HOME": str(folder),
    "PATH": f"{Path(node).parent}:/usr/bin:/bin",
    "GEMINI_API_KEY": "dummy",
    "GEMINI_CLI_TRUST_WORKSPACE": "true",
    "GOOGLE_GEMINI_BASE_URL": f"http://127.0.0.1:{model.server_port}",
}
sys.exit(subprocess.call([node, gemini, "--acp", "-m", "gemini-2.5-pro"], env=environment))
