import json
from pathlib import Path

import pytest

from kandev.conversations.shapes import Diff
from kandev.shares.env_files import PLACEHOLDER
from tests.shares.conversations import ROOT, blocks, built, called, dry_run, said, texts
from tests.support.client import eventually, ok

# No text rule would touch it.
ENTRY = "GREETING=good morning"
ENV = f"{ROOT}/.env.local"


@pytest.mark.parametrize("name", ["claude", "codex", "gemini", "opencode"])
def test_what_each_agent_read_from_an_env_file_is_removed(name, task, agent, workspace):
    recorded = (Path(__file__).parent / f"recorded/{name}.jsonl").read_text()
    updates = map(json.loads, recorded.replace("/home/dev/repo", str(workspace)).splitlines())
    agent.plays([*updates, "Finished."])
    session = task.new_session("scripted")
    ok(session.send("Look"))
    eventually(lambda: session.messages(content="Finished."))
    assert ENTRY in json.dumps(session.messages())
    preview = dry_run(session)
    assert "good morning" not in preview.text
    assert PLACEHOLDER in preview.text
    assert "env-file" in preview.json()["redaction"]["applied_rules"]


def shell(command, output=""):
    return {"kind": "execute", "title": command, "args": {"command": command}, "output": output}


CALLS = {
    "read": {"kind": "read", "args": {"file_path": ENV}, "output": f"1\t{ENTRY}"},
    "read by location": {"kind": "read", "paths": [ENV], "output": ENTRY},
    "read by title": {"kind": "read", "title": "apps/web/.env", "output": ENTRY},
    "write": {"kind": "edit", "args": {"filePath": ENV, "content": ENTRY}},
    "write of unknown kind": {"name": "save", "args": {"path": ".env", "text": "good morning"}},
    "nested edits": {
        "kind": "edit",
        "args": {"file_path": ENV, "edits": [{"old": "good morning", "new": "x"}]},
    },
    "edit in a title": {"kind": "edit", "title": ".env: good morning => x", "paths": [ENV]},
    "diff": {"kind": "edit", "diffs": [Diff.between(ENV, ENTRY, "A=b")]},
    "patch": {"kind": "edit", "args": {"input": f"*** Begin Patch\n*** Add File: .env\n+{ENTRY}\n"}},
    "patch of two files": {
        "kind": "edit",
        "paths": ["a.py"],
        "args": {"input": f"*** Update File: a.py\n+pass\n*** Add File: .env\n+{ENTRY}\n"},
    },
    "command list": {"kind": "execute", "args": {"command": ["sh", "-c", "cat .env"]}, "output": ENTRY},
    "glob": shell("tail -n 5 .en*", ENTRY),
    "echo": shell(f'echo "{ENTRY}" >> .env'),
    "bare echo": shell("echo good morning > .env"),
    "heredoc": shell(f"cat > .env <<EOF\n{ENTRY}\nEOF"),
    "tee": shell("printf 'good morning' | tee -a .env"),
    "sed": shell("sed -i 's/hello/good morning/' .env"),
    "dotenv": shell("dotenv -f .env set GREETING 'good morning'"),
    "grep": shell("grep -rn GREET .", f"./a.py:1:GREET\n./.env:3:{ENTRY}\n"),
    "grep context": shell("grep -rn -A1 PORT .", f"./.env:2:PORT=1\n./.env-3-{ENTRY}\n"),
    "git diff": shell(
        "git diff", f"diff --git a/.env b/.env\n--- a/.env\n+++ b/.env\n@@ -1 +1 @@\n+{ENTRY}\n"
    ),
    "deleted file": shell("git show", f"--- a/.env\n+++ /dev/null\n@@ -1 +0,0 @@\n-{ENTRY}\n"),
    "head": shell("head $(ls -A)", f"==> .env <==\n{ENTRY}\n\n==> a.py <==\npass\n"),
    "Gemini's search": {"kind": "search", "title": "'GREET'", "output": f"---\nFile: .env\nL1: {ENTRY}\n---"},
    "OpenCode's search": {"kind": "search", "output": f"Found 1 matches\n{ENV}:\n  Line 1: {ENTRY}"},
}


@pytest.mark.parametrize("name", CALLS)
def test_contents_are_removed_however_they_arrive(name):
    snapshot, _ = built(called(**CALLS[name]))
    assert "good morning" not in json.dumps(snapshot)
    assert "env-file" in snapshot["redaction"]["applied_rules"]


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("cat .env 2>/dev/null | head -3", "cat .env 2>/dev/null | head -3"),
        ("docker run --env-file=.env app", "docker run --env-file=.env app"),
        (f"cat > .env <<EOF\n{ENTRY}\nEOF", f"cat > .env {PLACEHOLDER}"),
    ],
)
def test_the_harmless_part_of_a_command_stays(command, shown):
    assert blocks(built(called(**shell(command)))[0])[0]["args"] == {"command": shown}


def test_other_files_in_the_same_output_stay():
    output = f"diff --git a/.env b/.env\n+{ENTRY}\ndiff --git a/a.py b/a.py\n+pass\n"
    snapshot, _ = built(called(**shell("git diff", output)))
    assert blocks(snapshot)[1]["output"] == output.replace(f"+{ENTRY}", PLACEHOLDER)


@pytest.mark.parametrize(
    "call",
    [
        {"kind": "edit", "args": {"file_path": ".gitignore", "content": "dist\n.env\n"}, "output": "Saved"},
        shell("grep -rn process.env src", "src/env.ts:1:process.env.PORT"),
        {"kind": "read", "args": {"path": "README.md"}, "output": "Copy this to .env:\nPORT=3000"},
    ],
)
def test_a_mention_of_the_name_removes_nothing(call):
    assert built(called(**call))[0]["redaction"]["applied_rules"] == []


@pytest.mark.parametrize(
    "call",
    [
        shell("cat .env", "PORT=3000\nDB_PASSWORD=correct-horse-42"),
        shell("echo 'DB_PASSWORD=correct-horse-42' >> .env"),
        shell("grep -r PASS .", "./.env:DB_PASSWORD=correct-horse-42"),
        {"kind": "edit", "diffs": [Diff.between(ENV, "DB_PASSWORD=correct-horse-42", "")]},
        {"args": {"env": {"DB_PASSWORD": "correct-horse-42", "PORT": 3000}}},
        {"args": {"env": [{"name": "DB_PASSWORD", "value": "correct-horse-42"}]}},
        {"args": {"env": ["DB_PASSWORD=correct-horse-42"]}},
    ],
)
def test_a_secret_seen_there_is_removed_from_prose_even_earlier(call):
    snapshot, _ = built(said("Try correct-horse-42 on 3000."), called(**call))
    assert texts(snapshot) == ["Try [redacted] on 3000."]


def test_env_is_dropped_at_any_depth():
    args = {"command": "make", "env": {"A": "b"}, "steps": [{"ENV": "A=b", "environment": "staging"}]}
    snapshot, _ = built(called(args=args))
    assert blocks(snapshot)[0]["args"] == {"command": "make", "steps": [{"environment": "staging"}]}
    assert snapshot["redaction"]["applied_rules"] == ["env-vars"]


def test_a_made_up_value_in_an_env_file_is_a_secret_and_a_setting_is_not():
    file = "STRIPE_KEY=plum7tree9walrus\nVENDOR=Plum-Tree-Walrus-22\nREGION=eu-central-1\nLANG=en_US.UTF-8"
    repeated = said("Saw plum7tree9walrus, Plum-Tree-Walrus-22, eu-central-1, en_US.UTF-8")
    snapshot, _ = built(called(**shell("cat .env", file)), repeated)
    assert texts(snapshot) == ["Saw [redacted], [redacted], eu-central-1, en_US.UTF-8"]
