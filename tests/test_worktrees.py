import shutil
from pathlib import Path

import pytest

from tests.support.client import Task, eventually, ok, refusal
from tests.support.repositories import git


@pytest.fixture
def in_worktree(kandev, repository):
    def create(**fields):
        created = ok(
            kandev.request("POST", "/tasks", {"path": str(repository / "web"), "worktree": True, **fields}),
            201,
        )
        return Task(kandev, created["id"]), Path(created["workspace_path"]), created["branch"]

    return create


def test_a_worktree_task_is_set_up_and_commits_to_its_own_branch(in_worktree, repository):
    (repository / "web/index.html").write_text("Mine, uncommitted")
    task, folder, branch = in_worktree(title="--force: Fix it", setup_command="echo ready > set-up.txt")
    assert (branch, (folder / "index.html").read_text()) == (
        f"kandev/force-fix-it-{task.id[:6]}",
        "<h1>Shop</h1>",
    )
    eventually(lambda: (folder / "set-up.txt").exists() and (folder / "set-up.txt").read_text())

    commit = ok(task.request("POST", "/commits", {"message": "--amend $(nothing)"}), 201)["id"]
    assert git(repository, "show", "--format=%H %s", "--name-only", branch).split("\n\n") == [
        f"{commit} --amend $(nothing)",
        "web/set-up.txt",
    ]
    assert refusal(task.request("POST", "/commits", {"message": "Again"})) == (409, "conflict")

    ok(task.request("DELETE"), 204)
    assert not folder.exists()
    assert git(repository, "rev-parse", branch) == commit
    assert git(repository, "status", "--short") == "M web/index.html"


def test_deleting_names_the_unsaved_work_and_drops_only_what_was_named(in_worktree):
    task, folder, _branch = in_worktree()
    (folder / "index.html").write_text("Changed")
    first = task.request("DELETE")
    assert refusal(first) == (409, "conflict")
    assert "web/index.html" in first.json()["error"]

    (folder / "new file.txt").write_text("Later")
    second = task.request("DELETE", "", {"discard": first.json()["details"]["discard"]})
    assert second.json()["details"]["unsaved"] == ["web/index.html", "web/new file.txt"]
    ok(task.request("DELETE", "", {"discard": second.json()["details"]["discard"]}), 204)
    assert not folder.exists()


def test_a_commit_on_no_branch_counts_as_unsaved(in_worktree):
    task, folder, _branch = in_worktree()
    git(folder, "checkout", "-q", "--detach")
    git(folder, "commit", "-qm", "Adrift", "--allow-empty")
    assert "Adrift" in task.request("DELETE").json()["error"]


def test_a_worktree_that_another_task_uses_stays(kandev, in_worktree):
    task, folder, _branch = in_worktree()
    kandev.new_task("Lodger", folder)
    assert "Lodger" in task.request("DELETE").json()["error"]


def test_a_task_whose_worktree_or_repository_is_gone_can_be_deleted(in_worktree, repository):
    (first, folder, _), (second, orphan, _) = in_worktree(), in_worktree()
    shutil.rmtree(folder.parent)
    ok(first.request("DELETE"), 204)
    shutil.rmtree(repository)
    ok(second.request("DELETE"), 204)
    assert (orphan / "index.html").exists()


def test_a_worktree_needs_a_committed_folder(kandev, repository, tmp_path):
    (repository / "draft").mkdir()
    for folder in (tmp_path, repository / "draft"):
        response = kandev.request("POST", "/tasks", {"path": str(folder), "worktree": True})
        assert refusal(response) == (400, "validation_error")
    assert ok(kandev.request("GET", "/tasks")) == {"tasks": []}


def test_kandev_never_commits_in_the_users_own_folder(task, repository):
    (repository / "new.txt").touch()
    assert refusal(task.request("POST", "/commits", {"message": "No"})) == (409, "conflict")
