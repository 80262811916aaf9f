"""The agents' ways of writing down an edit, as unified diffs."""

import re

from kandev.conversations.shapes import Diff
from kandev.transcripts.records import Record, text_at

# Finding the common lines takes quadratic time.
MAX_COMPARED_LINES = 1000
_FILE = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.+)\n?", re.MULTILINE)
_MOVE = re.compile(r"\*\*\* Move to: (.+)")
_FIRST_HUNK = re.compile(r"^@@", re.MULTILINE)
_NO_FILE = "/dev/null"


def of_replacement(path: str, old: str, new: str) -> Diff:
    before, after = old.splitlines(), new.splitlines()
    if min(len(before), len(after)) <= MAX_COMPARED_LINES:
        return Diff.between(path, old, new)
    lines = [*(f"-{line}\n" for line in before), *(f"+{line}\n" for line in after)]
    return Diff(path, f"--- {path}\n+++ {path}\n@@ -1,{len(before)} +1,{len(after)} @@\n{''.join(lines)}")


def in_envelope(patch: str) -> list[Diff]:
    """The format of `apply_patch`, whose hunks have no line numbers."""
    parts = _FILE.split(patch.partition("\n*** End Patch")[0])
    return [_of_section(*parts[start : start + 3]) for start in range(1, len(parts), 3)]


def _of_section(action: str, path: str, body: str) -> Diff:
    path, move = path.strip(), _MOVE.match(body)
    old = _NO_FILE if action == "Add" else path
    new = _NO_FILE if action == "Delete" else move[1] if move else path
    hunks = "".join(f"{line}\n" for line in body.splitlines() if not line.startswith("*** "))
    return Diff(path, f"--- {old}\n+++ {new}\n{hunks}")


def of_hunks(path: str, hunks: list[Record]) -> list[Diff]:
    """The `structuredPatch` of the `diff` package for JavaScript."""
    lines: list[str] = []
    for hunk in hunks:
        match hunk:
            case {
                "oldStart": int(a),
                "oldLines": int(b),
                "newStart": int(c),
                "newLines": int(d),
                "lines": list(own),
            }:
                lines += f"@@ -{a},{b} +{c},{d} @@\n", *(f"{line}\n" for line in own if isinstance(line, str))
    return of_text(path, "".join(lines))


def of_text(path: str, patch: str) -> list[Diff]:
    """Replaces the header, which differs from program to program."""
    first = _FIRST_HUNK.search(patch)
    return [Diff(path, f"--- {path}\n+++ {path}\n{patch[first.start() :]}")] if first and path else []


def of_changes(changes: Record) -> list[Diff]:
    """Codex's account of a patch that it applied."""
    diffs = []
    for path, change in changes.items():
        content = text_at(change, "content")
        old, new = (content, "") if text_at(change, "type") == "delete" else ("", content)
        diffs += [Diff.between(path, old, new)] if content else of_text(path, text_at(change, "unified_diff"))
    return diffs
