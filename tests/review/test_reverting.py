import os
import shutil
import sys
from pathlib import Path

import pytest
import requests

from kandev.review import checkpoints, survey
from tests.review.folders import HandOff, changes, contents, git, repository, turns, write
from tests.support.client import eventually, ok, refusal

ODD_NAMES = ["-rf", "--help", ":(top)a", "*", "new\nline", "tab\tbed", 'qu"o\\te', "é 漢", "git~1"]


def test_a_revert_restores_every_kind_of_file_exactly_and_can_be_undone(session, workspace):
    write(workspace, dict.fromkeys([*ODD_NAMES, "gone/deep/file", "to-folder", "to-file/inner"], "old"))
    write(workspace, {"run.sh": "echo", "secret": "key", "logo.png": b"\0\1\2", "to-link/inner": "old"})
    (workspace / "secret").chmod(0o600)
    (workspace / "link").symlink_to("run.sh")
    before = contents(workspace)
    with HandOff(session) as turn:
        for name in ("gone", "to-file", "to-link"):
            shutil.rmtree(workspace / name)
        for name in ("secret", "link", "to-folder"):
            (workspace / name).unlink()
        write(workspace, dict.fromkeys([*ODD_NAMES, "to-file", "to-folder/inner", "fresh/inner"], "new"))
        write(workspace, {"logo.png": b"\0\3"})
        (workspace / "run.sh").chmod(0o755)
        (workspace / "link").symlink_to("/nowhere")
        (workspace / "to-link").symlink_to("fresh")
    after = contents(workspace)

    assert ok(turn.revert())["reverted"]
    assert contents(workspace) == before
    assert not ok(turn.revert("DELETE"))["reverted"]
    assert contents(workspace) == after


def test_a_name_that_is_not_utf_8_is_listed_and_reverted(session, workspace):
    with HandOff(session) as turn:
        try:
            write(workspace, {os.fsdecode(b"caf\xe9"): "new"})
        except OSError:
            pytest.skip("this file system refuses such names")
    assert changes(session.task) == {"caf?": "added"}
    ok(turn.revert())
    assert contents(workspace) == {}


def test_the_repository_is_untouched_and_its_filters_do_not_run(kandev, workspace, monkeypatch):
    attributes = "*.txt text eol=lf ident filter=spy\n"
    repository(workspace, {".gitattributes": attributes, "staged": "1", "notes.txt": "a"})
    write(workspace, {"staged": "2", "notes.txt": b"$Id: x $\r\nb\n", "untracked": "mine"})
    git(workspace, "add", "staged")
    for setting in ("filter.spy.clean", "filter.spy.smudge", "core.fsmonitor"):
        git(workspace, "config", setting, "touch .git/ran; cat")
    monkeypatch.setenv("GIT_INDEX_FILE", str(workspace / ".git/index"))
    monkeypatch.setenv("GIT_OBJECT_DIRECTORY", str(workspace / ".git/objects"))
    before = contents(workspace)
    with HandOff(kandev.new_task().new_session()) as turn:
        write(workspace, dict.fromkeys(["staged", "notes.txt", "untracked"], "agent"))
    ok(turn.revert())
    assert contents(workspace) == before


@pytest.mark.parametrize("place", ["subfolder", "worktree", "ignored"])
def test_a_folder_follows_the_ignore_rules_around_it(kandev, workspace, tmp_path, place):
    repository(workspace, {".gitignore": "*.log\nignored/\n", "subfolder/a": "1", "other": "1"})
    git(workspace, "worktree", "add", "-q", tmp_path / "worktree")
    folder = tmp_path / place if place == "worktree" else workspace / place
    folder.mkdir(exist_ok=True)
    with HandOff(kandev.new_task(path=folder).new_session()) as turn:
        write(folder, {"new": "1", "debug.log": "1"})
        write(workspace, {"other": "2"})
    assert set(changes(turn.task, turn=turn.id)) == ({"new", "debug.log"} if place == "ignored" else {"new"})
    ok(turn.revert())
    assert (not (folder / "new").exists(), (workspace / "other").read_text()) == (True, "2")


def test_files_of_nested_repositories_and_submodules_are_reverted(kandev, workspace, tmp_path):
    repository(workspace, {"a": "1"})
    git(workspace, "submodule", "add", "-q", repository(tmp_path / "library", {"code": "1"}), "module")
    write(workspace, {"nested/code": "1", "nested/.gitignore": "built"})
    git(workspace / "nested", "init", "-q")
    before = contents(workspace)
    with HandOff(kandev.new_task().new_session()) as turn:
        write(workspace, {"module/code": "2", "nested/code": "2", "nested/built": "2"})
    assert changes(turn.task, turn=turn.id) == {"module/code": "modified", "nested/code": "modified"}
    ok(turn.revert())
    (workspace / "nested/built").unlink()
    assert contents(workspace) == before


def test_a_file_that_only_ceased_or_began_to_be_left_out_is_kept(session, workspace, monkeypatch):
    monkeypatch.setattr(survey, "MAX_FILE_BYTES", 20)
    write(workspace, {".gitignore": ".env\n", "config/.env": "key", "notes": "mine", "video": "x" * 21})
    with HandOff(session) as turn:
        write(workspace, {".gitignore": "notes\n", "config/new": "1", "video": "x", "node_modules/a": "1"})
    assert changes(session.task, turn=turn.id) == {".gitignore": "modified", "config/new": "added"}
    ok(turn.revert())
    kept = {".gitignore", "config", "config/.env", "notes", "video", "node_modules", "node_modules/a"}
    assert set(contents(workspace)) == kept


def test_files_changed_since_are_named_and_nothing_is_reverted(session, workspace):
    write(workspace, dict.fromkeys(["edited", "deleted", "untouched", "mine"], "0"))
    with HandOff(session) as turn:
        write(workspace, dict.fromkeys(["edited", "deleted", "untouched"], "1"))
    write(workspace, {"edited": "2", "mine": "2"})
    (workspace / "deleted").unlink()
    before = contents(workspace)

    answer = turn.revert()
    assert refusal(answer) == (409, "files_changed")
    assert answer.json()["details"] == {"paths": ["deleted", "edited"]}
    assert "deleted, edited" in answer.json()["error"]
    assert contents(workspace) == before

    write(workspace, {"edited": "0", "deleted": "1"})
    ok(turn.revert())
    assert {path.read_text() for path in workspace.iterdir() if path.name != "mine"} == {"0"}
    assert (workspace / "mine").read_text() == "2"


@pytest.mark.parametrize("obstacle", ["ignored file", "link"])
def test_whatever_stands_in_the_way_stops_the_whole_revert(session, workspace, tmp_path, obstacle):
    write(workspace, {".gitignore": "*.log", "a": "0", "z/file": "0"})
    (outside := tmp_path / "outside").mkdir()
    with HandOff(session) as turn:
        write(workspace, {"a": "1", "b/new": "1"})
        shutil.rmtree(workspace / "z")
    if obstacle == "link":
        (workspace / "z").symlink_to(outside)
    else:
        write(workspace, {"z/file/debug.log": "mine"})
    before = contents(workspace)
    assert refusal(turn.revert()) == (409, "files_changed")
    assert (contents(workspace), contents(outside)) == (before, {})


def test_a_write_that_fails_halfway_is_rolled_back(session, workspace, monkeypatch):
    write(workspace, {"a": "0", "b": "0"})
    with HandOff(session) as turn:
        write(workspace, {"a": "1", "b": "1"})
    before, rename = contents(workspace), Path.rename

    def refuse_b(source, target):
        if source == workspace / "b":
            raise PermissionError(13, "Permission denied", str(source))
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", refuse_b)
    assert "/b” cannot be written (Permission denied)" in turn.revert().json()["error"]
    assert (contents(workspace), turns(session.task)[0]["reverted"]) == (before, False)


def test_a_file_that_is_saved_while_a_revert_begins_is_kept(session, workspace, monkeypatch):
    write(workspace, {"a": "0", "b": "0"})
    with HandOff(session) as turn:
        write(workspace, {"a": "1", "b": "1"})
    take = checkpoints.take_into

    def take_and_then_save(store):
        checkpoint = take(store)
        write(workspace, {"b": "mine"})
        return checkpoint

    monkeypatch.setattr(checkpoints, "take_into", take_and_then_save)
    assert turn.revert().json()["details"] == {"paths": ["b"]}
    assert {name: data for name, (_mode, data) in contents(workspace).items()} == {"a": b"1", "b": b"mine"}


def test_a_revert_never_opens_up_what_was_private(session, workspace):
    write(workspace, {"keys/old": "0", "settings": "0"})
    (workspace / "keys").chmod(0o700)
    before = contents(workspace)
    with HandOff(session) as turn:
        (workspace / "keys/old").rename(workspace / "keys/new")
        write(workspace, {"settings": "1"})
    (workspace / "settings").chmod(0o600)
    assert turn.revert().json()["details"] == {"paths": ["settings"]}
    (workspace / "settings").chmod(before["settings"][0])
    ok(turn.revert())
    assert contents(workspace) == before


def test_the_files_of_a_submodule_that_was_never_set_up_are_not_taken_for_new(kandev, workspace):
    repository(workspace, {"a": "0"})
    git(workspace, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},theme")
    write(workspace, {"theme/mine.css": "p {}"})
    with HandOff(kandev.new_task().new_session()) as turn:
        git(workspace, "update-index", "--force-remove", "theme")
    ok(turn.revert())
    assert (workspace / "theme/mine.css").exists()


def test_the_files_of_a_folder_that_could_not_be_read_are_not_taken_for_new(serve, workspace):
    write(workspace, {"volumes/data/table": "rows"})
    (workspace / "volumes/data").chmod(0)
    unprivileged = ["setpriv", "--bounding-set", "-dac_override,-dac_read_search"] * (os.geteuid() == 0)
    kandev = serve(program=[*unprivileged, sys.executable, "-m", "kandev"])
    with HandOff(kandev.new_task().new_session()) as turn:
        (workspace / "volumes/data").chmod(0o700)
    ok(turn.revert())
    assert (workspace / "volumes/data/table").exists()


DIES_WHILE_REVERTING = """
import os, pathlib, signal
from kandev.cli import main

def rename(source, target):
    os.rename(source, target)
    if source.name == "b":
        os.killpg(0, signal.SIGKILL)

pathlib.Path.rename = rename
main()
"""


def test_a_revert_that_a_crash_cut_short_is_finished_at_the_next_start(serve, workspace):
    write(workspace, dict.fromkeys("abc", "0"))
    before, kandev = contents(workspace), serve(program=[sys.executable, "-c", DIES_WHILE_REVERTING])
    with HandOff(kandev.new_task().new_session()) as turn:
        write(workspace, dict.fromkeys("abcd", "1"))
    with pytest.raises(requests.ConnectionError):
        turn.revert()
    kandev.process.wait()
    assert not (workspace / "b").exists()
    turn.task.client = serve()
    eventually(lambda: turns(turn.task)[0]["reverted"])
    assert contents(workspace) == before


def test_a_revert_waits_for_any_agent_in_the_folder(kandev, session, workspace, agent):
    with HandOff(session) as turn:
        write(workspace, {"inner/a": "1"})
    agent.plays([{"gate": "gate"}])
    other = kandev.new_task("Inner work", workspace / "inner").new_session("scripted")
    ok(other.send("Go"))
    eventually(agent.prompts)
    assert "An agent of “Inner work” is working" in turn.revert().json()["error"]

    write(workspace, {"inner/b": "by the agent"})
    agent.open_gate()
    other.reaches("IDLE")
    assert changes(other.task, turn=turns(other.task)[0]["id"]) == {"b": "added"}
    with HandOff(session):
        assert "Review now" in turn.revert().json()["error"]
    ok(turn.revert())
    assert set(contents(workspace)) == {"inner", "inner/b"}


def test_a_folder_that_is_too_large_does_not_hold_up_the_turn(kandev, workspace, agent, monkeypatch):
    monkeypatch.setattr(survey, "MAX_FILES", 3)
    write(workspace, dict.fromkeys(["a", "build/1", "build/2", "build/3"], ""))
    session = kandev.new_task().new_session("scripted")
    ok(session.send("Go"))
    eventually(lambda: session.messages(content="Done."))
    [turn] = turns(session.reaches("IDLE").task)
    assert "more than 3 files, above all in “build”" in turn["problem"]
    assert turn["problem"] in session.task.request("POST", f"/turns/{turn['id']}/revert").json()["error"]

    write(workspace, {".gitignore": "build"})
    assert changes(session.task) == {}


def test_an_unexpected_failure_does_not_fail_the_turn(task, agent, monkeypatch):
    # Waits for the baseline, which is taken in the background.
    ok(task.request("GET", "/changes"))
    monkeypatch.setattr(survey.Survey, "__init__", lambda *_arguments: 1 / 0)
    session = task.new_session("scripted")
    ok(session.send("Go"))
    eventually(lambda: session.messages(content="Done."))
    assert session.reaches("IDLE").messages(type="error") == []


def test_taking_a_message_from_the_inbox_begins_its_turn(kandev, session, workspace):
    turn = HandOff(session)
    write(workspace, {"mine": "1"})
    assert kandev.command("inbox").returncode == 0
    write(workspace, {"theirs": "1"})
    assert "has not ended" in session.task.request("GET", f"/changes?turn={turn.id}").json()["error"]
    ok(session.request("POST", "/review"))
    assert changes(session.task, turn=turn.id) == {"theirs": "added"}
