import shutil

from kandev.review import differences, listing, survey
from tests.review import folders
from tests.review.folders import HandOff, changes, repository, write
from tests.support.client import eventually, ok, refusal


def diff_of(task, path):
    [file] = [file for file in folders.listing(task)["files"] if file["path"] == path]
    return ok(task.request("GET", "/changes/diff", params={"old": file["old"], "new": file["new"]}))


def test_changes_count_from_the_start_of_the_task_even_across_commits(kandev, workspace):
    repository(workspace, {"a": "one\ntwo\n", "gone": "1\n", "dirty": "0"})
    write(workspace, {"dirty": "1"})
    task = kandev.new_task()
    assert changes(task) == {}
    write(workspace, {"a": "one\n2\n3\n", "new": "<b>\n", "logo.png": b"\0\1", "empty": ""})
    (workspace / "gone").unlink()
    folders.git(workspace, "commit", "-qam", "Go on")

    assert [(f["path"], f["status"], f["added"], f["removed"]) for f in folders.listing(task)["files"]] == [
        ("a", "modified", 2, 1),
        ("empty", "added", 0, 0),
        ("gone", "deleted", 0, 1),
        ("logo.png", "added", None, None),
        ("new", "added", 1, 0),
    ]
    assert diff_of(task, "a")["unified_diff"] == "@@ -1,2 +1,3 @@\n one\n-two\n+2\n+3\n"
    assert diff_of(task, "new")["unified_diff"] == "@@ -0,0 +1 @@\n+<b>\n"
    assert diff_of(task, "logo.png") == {"unified_diff": "", "binary": True, "truncated": False}


def test_a_huge_change_comes_in_pages_and_a_huge_diff_is_cut(task, workspace):
    changes(task)
    write(workspace, {f"file-{number:03}": "" for number in range(listing.PAGE_OF_FILES)})
    write(workspace, {"a-long": "line\n" * 5000, "a-minified": "x" * 1_000_000})
    first, last = folders.listing(task), changes(task, offset=listing.PAGE_OF_FILES)
    assert (first["total"], len(first["files"]), list(last)) == (202, 200, ["file-198", "file-199"])
    long, minified = diff_of(task, "a-long"), diff_of(task, "a-minified")
    assert (long["truncated"], long["unified_diff"].count("\n")) == (True, differences.MAX_DIFF_LINES)
    assert (minified["truncated"], len(minified["unified_diff"])) == (True, differences.MAX_DIFF_BYTES)


def test_bad_requests_are_refused_with_their_cause(kandev, task, session, workspace, monkeypatch):
    with HandOff(session) as turn:
        pass
    assert refusal(task.request("GET", "/changes/diff?old=--output=x&new=HEAD")) == (400, "validation_error")
    assert refusal(task.request("GET", f"/changes/diff?old={'1' * 40}&new={'0' * 40}")) == (404, "not_found")
    assert refusal(kandev.new_task().request("POST", f"/turns/{turn.id}/revert")) == (404, "not_found")
    monkeypatch.setattr(survey, "SECONDS", 0)
    assert "takes too long" in task.request("GET", "/changes").json()["error"]
    shutil.rmtree(workspace)
    assert "is gone" in task.request("GET", "/changes").json()["error"]


def test_kandevs_own_home_is_no_part_of_a_folder_that_holds_it(kandev, tmp_path):
    task = kandev.new_task(path=tmp_path)
    changes(task)
    task.upload()
    assert changes(task) == {}


def test_a_folder_inside_kandevs_home_is_read_like_any_other(kandev, home):
    (folder := home / "copy").mkdir()
    changes(task := kandev.new_task(path=folder))
    write(folder, {"new": "1"})
    assert changes(task) == {"new": "added"}


def test_the_baseline_is_taken_in_the_background_and_forgotten_with_the_task(task, workspace, home):
    eventually((home / "checkpoints" / task.id / "baseline").exists)
    write(workspace, {"new": "1"})
    assert changes(task) == {"new": "added"}
    ok(task.request("DELETE"))
    assert list((home / "checkpoints").iterdir()) == []
