"""The data folders that released versions wrote, and the answers that they gave."""

import hashlib
import json
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

from tests.support.repositories import git

RECORDED_IN = Path("/srv/kandev")
VERSIONS = sorted(file.stem for file in Path(__file__).parent.glob("*.json"))
TRANSCRIPT = [
    {"type": role, "uuid": role, "parentUuid": parent, "sessionId": "cart", "cwd": "/srv/cart"}
    | {
        "timestamp": "2027-01-01T09:00:00Z",
        "message": {"role": role, "content": [{"type": "text", "text": text}]},
    }
    for role, parent, text in [
        ("user", None, "Why is the cart empty?"),
        ("assistant", "user", "Its key changed."),
    ]
]
_PATHS = {"tasks": ("workspace_path", "repository_path", "worktree_path"), "preview_ports": ("folder",)}


def unpack(version, folder):
    """Makes `home` and `shop` in the folder, as if they had been recorded there. Returns the recording."""
    with tarfile.open(Path(__file__).with_name(f"{version}.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    # It is the stand-in's, and with it a test would turn to the real GitHub.
    (folder / "home/github-token").unlink()
    with closing(sqlite3.connect(folder / "home/kandev.sqlite3")) as database, database:
        for table, columns in _PATHS.items():
            for column in columns:
                moved = f"UPDATE {table} SET {column} = replace({column}, ?, ?)"
                database.execute(moved, (str(RECORDED_IN), str(folder)))
    for worktree in folder.glob("home/worktrees/*"):
        git(folder / "shop", "worktree", "repair", worktree)
    recorded = Path(__file__).with_name(f"{version}.json").read_text()
    return json.loads(recorded.replace(str(RECORDED_IN), str(folder)))


def answer(server, path):
    response = server.request("GET", path)
    assert response.ok, (path, response.text)
    if not path.endswith(("/content", "/image")):
        return response.json()
    return hashlib.sha256(response.content).hexdigest()


def assert_whole(server, recorded):
    for path, earlier in recorded["answers"].items():
        if path.endswith("/previews"):
            # Another program may hold the port that it had.
            earlier = {"previews": [preview | {"url": ...} for preview in earlier["previews"]]}
        assert _as_far_as(earlier, answer(server, path)) == earlier, path


def _as_far_as(earlier, value):
    """The value without the fields that were added since."""
    if isinstance(earlier, dict) and isinstance(value, dict):
        return {key: _as_far_as(earlier[key], value[key]) for key in earlier if key in value}
    if isinstance(earlier, list) and isinstance(value, list) and len(earlier) == len(value):
        return list(map(_as_far_as, earlier, value))
    return ... if earlier is ... else value
