import subprocess

import pytest


def git(folder, *arguments):
    return subprocess.check_output(["git", "-C", folder, *arguments], text=True).strip()


@pytest.fixture
def repository(workspace):
    """The workspace, with `web/index.html` committed."""
    (workspace / "web").mkdir()
    (workspace / "web/index.html").write_text("<h1>Shop</h1>")
    for command in (
        "init -q",
        "config user.name Test",
        "config user.email test@localhost",
        "add .",
        "commit -qm First",
    ):
        git(workspace, *command.split())
    return workspace
