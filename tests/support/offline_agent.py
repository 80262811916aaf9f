"""Runs a real agent against the scripted model. Start it inside a new network namespace.

Its arguments are the agent's name, the model's folder, which is also the agent's home, and Node.js.
"""

import fcntl
import json
import os
import platform
import socket
import struct
import subprocess
import sys
from pathlib import Path

import scripted_model

ROOT = Path(__file__).parents[2]
PROGRAMS = ROOT / "tests/agents/programs/node_modules"
SET_INTERFACE_FLAGS, UP = 0x8914, 1
name, home, node = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])


def gemini(url):
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "telemetry": {"enabled": False},
        "privacy": {"usageStatisticsEnabled": False},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    }
    write(".gemini/settings.json", json.dumps(settings))
    return [node, ROOT / "node_modules/.bin/gemini", "--acp", "-m", "gemini-2.5-pro"], {
        "GEMINI_API_KEY": "dummy",
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
        "GOOGLE_GEMINI_BASE_URL": url,
    }


def claude(url):
    return [node, PROGRAMS / ".bin/claude-agent-acp"], {
        "ANTHROPIC_API_KEY": "dummy",
        "ANTHROPIC_BASE_URL": url,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }


def codex(url):
    settings = f"""
        model = "gpt-5.6-sol"
        model_provider = "scripted"
        analytics = {{ enabled = false }}
        features = {{ plugins = false, apps = false }}
        [model_providers.scripted]
        name = "Scripted"
        base_url = "{url}/v1"
        env_key = "SCRIPTED_KEY"
        wire_api = "responses"
    """
    write(".codex/config.toml", settings)
    return [node, PROGRAMS / ".bin/codex-acp"], {"SCRIPTED_KEY": "dummy"}


def opencode(url):
    # Without the modality it drops images silently.
    model = {"modalities": {"input": ["text", "image"], "output": ["text"]}}
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": "dummy"},
        "models": {"first": model, "second": model},
    }
    features = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "CLAUDE_CODE")
    # The package's own command is put in place by an install script, which is not run.
    build = "arm64" if platform.machine() == "aarch64" else "x64-baseline"
    return [PROGRAMS / f"opencode-linux-{build}/bin/opencode", "acp"], {
        "OPENCODE_CONFIG_CONTENT": json.dumps({"provider": {"scripted": provider}}),
        # From Kandev's preset.
        "OPENCODE_PERMISSION": os.environ.get("OPENCODE_PERMISSION", "{}"),
        **{f"OPENCODE_DISABLE_{feature}": "1" for feature in features},
    }


def write(path, text):
    (home / path).parent.mkdir(exist_ok=True)
    (home / path).write_text(text)


assert [name for _index, name in socket.if_nameindex() if name.startswith(("eth", "en", "wl"))] == []
fcntl.ioctl(socket.socket(), SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", UP))
set_up = {"gemini": gemini, "claude": claude, "codex": codex, "opencode": opencode}[name]
command, settings = set_up(scripted_model.start(home))
sys.exit(
    subprocess.call(command, env={"HOME": str(home), "PATH": f"{node.parent}:/usr/bin:/bin", **settings})
)
