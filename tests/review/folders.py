"""Folders to checkpoint, and turns that edit them."""

import os
import stat
import subprocess

from tests.support.client import ok


def git(folder, *arguments):
    identity = ["-c", "user.name=Ada", "-c", "user.email=ada@example.com", "-c", "protocol.file.allow=always"]
    return subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True).stdout


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def repository(folder, files):
    write(folder, files)
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Begin"]):
        git(folder, *command)
    return folder


def contents(folder):
    """Every entry below the folder, with its mode and its bytes or target."""

    def describe(path):
        mode = path.lstat().st_mode
        return mode, path.readlink() if stat.S_ISLNK(mode) else stat.S_ISREG(mode) and path.read_bytes()

    return {os.fspath(path.relative_to(folder)): describe(path) for path in folder.rglob("*")}


class HandOff:
    """A turn whose agent is the test: it lasts for the `with` block."""

    def __init__(self, session, feedback=(), text="Fix it"):
        self.session, self.task = session, session.task
        self.id = ok(session.send(text, feedback=feedback))["id"]

    def __enter__(self):
        ok(self.session.request("POST", f"/messages/{self.id}/checkpoint"), 204)
        return self

    def __exit__(self, *_error):
        ok(self.session.request("POST", "/review"), 204)

    def revert(self, method="POST"):
        return self.task.request(method, f"/turns/{self.id}/revert")


def changes(task, **scope):
    return {file["path"]: file["status"] for file in listing(task, **scope)["files"]}


def listing(task, **scope):
    return ok(task.request("GET", "/changes", params=scope))


def turns(task):
    return ok(task.request("GET", "/turns"))["turns"]


def items(task):
    return ok(task.request("GET", "/review"))["items"]
