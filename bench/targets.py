"""What Kandev aims at. Each peer's figure was measured once, on two cores; Go is Kandev 0.95.1."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Target:
    work: str
    at_most: float
    unit: str
    peer: str = ""


SCRIPT = Target("JavaScript before the task page is usable", 50, "KB", "Go: 16,050 KB; 4,500 KB gzipped")
DESKTOP = Target("Usable, desktop, cold", 300, "ms", "Go: 3,100 ms")
DESKTOP_LONG = Target("Usable, desktop, cold, 20,000 messages", 300, "ms")
PHONE_COLD = Target("Usable, slow phone, cold", 1200, "ms", "Go: 61,700 ms")
PHONE_CACHED = Target("Usable, slow phone, cached", 600, "ms", "Go: 4,400 ms")
BRIDGE = Target("Script injected in the page, before lazy parts", 15, "KB", "react-grab: 99 KB")
PROXY_BODY = Target("Proxy, 1 MB body", 3, "× direct", "Go: 13×")
PROXY_VITE = Target("Proxy, 400-module Vite page", 1.1, "× direct", "Go: a blank page")
FEEDBACK = Target("Feedback until a second client has it, 50 pending", 8, "ms", "Go, a plan comment: 1.4 ms")
STREAMING = Target("Agent text from pipe to page, 10 sessions", 100, "ms")
SHARE_PREVIEW = Target("Share preview, 2,000 messages", 200, "ms", "Go, with five patterns: 59 ms")
SHARE_REPEATED = Target("Share preview, repeated", 30, "ms")
EXPORT = Target("Export a 10 MB Claude Code transcript", 0.85, "s CPU", "claude-code-transcripts: 1.69 s")
IDLE_MEMORY = Target("Idle memory (PSS)", 110, "MiB", "Go: 229 MiB")
LAUNCH = Target("Launch to first answer", 1200, "ms", "Go: 470 ms")
HELP = Target("kandev --help", 200, "ms")
SOAK = Target("Memory growth under 100 sockets and 10 streaming sessions", 1, "MiB/min")
