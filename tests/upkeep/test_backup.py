import json
import shutil
import sqlite3
import stat
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from kandev.upkeep import backup
from tests.core.released.folder import assert_whole
from tests.support import captures
from tests.support.client import TOKEN, ok
from tests.support.commands import complaint, succeeds
from tests.support.github import GITHUB_TOKEN
from tests.support.servers import running


def unzipped(file, query):
    with zipfile.ZipFile(file) as archive:
        archive.extractall(folder := file.with_suffix(""))
    with closing(sqlite3.connect(folder / "kandev.sqlite3")) as database:
        return folder, database.execute(query).fetchall()


def test_everything_moves_to_another_home_and_database_and_back(
    environment, home, workspace, recorded, saved, tmp_path
):
    def moved_to(folder):
        earlier = str(tmp_path / "earlier/home/imported")
        return json.loads(json.dumps(recorded).replace(earlier, str(folder / "imported")))

    assert succeeds(environment, "restore", saved).stderr == "Restored. Tasks: 3. Attachments: 4.\n"
    with running(environment, workspace) as server:
        assert_whole(server, moved_to(home))
        again = succeeds(environment, "backup", tmp_path).stdout.strip()

    third = {"KANDEV_HOME": str(tmp_path / "third"), "KANDEV_TOKEN": TOKEN}
    succeeds(third, "restore", again)
    with running(third, workspace) as server:
        assert_whole(server, moved_to(tmp_path / "third"))


def test_a_backup_is_private_and_holds_no_credential(recorded, tmp_path):
    (tmp_path / "earlier/home/github-token").write_text(GITHUB_TOKEN)
    succeeds({"KANDEV_HOME": str(tmp_path / "earlier/home")}, "backup", saved := tmp_path / "saved.zip")
    with closing(sqlite3.connect(tmp_path / "earlier/home/kandev.sqlite3")) as database:
        [digests] = database.execute("SELECT cookie_digest, secret_digest FROM logins")
    with zipfile.ZipFile(saved) as archive:
        everything = b"".join(map(archive.read, archive.namelist()))
    assert b"Rename it" in everything
    assert [text for text in (TOKEN, GITHUB_TOKEN, "my-agent", *digests) if text.encode() in everything] == []
    assert stat.S_IMODE(saved.stat().st_mode) == 0o600


def test_backups_are_whole_while_the_server_writes_and_deletes(kandev, environment, tmp_path):
    task, done = kandev.new_task(), threading.Event()

    def churn():
        items = []
        while not done.is_set():
            items.append(task.add(captures.screenshot(task.upload())))
            if len(items) > 3:
                ok(task.request("DELETE", f"/preview_feedback/{items.pop(0)['id']}", {"expected_version": 1}))

    task.add(captures.screenshot(task.upload()))
    with ThreadPoolExecutor() as pool:
        writers = [pool.submit(churn) for _ in range(2)]
        try:
            for number in range(4):
                assert "lost" not in succeeds(environment, "backup", tmp_path / f"{number}.zip").stderr
        finally:
            done.set()
        [writer.result() for writer in writers]
    for file in tmp_path.glob("*.zip"):
        folder, files = unzipped(file, "SELECT id, name FROM attachments WHERE owner <> 'discarded'")
        assert {folder.joinpath("attachments", *file).read_bytes() for file in files} == {captures.png()}


def test_a_deleted_task_makes_the_copy_start_again_and_a_deleted_file_waits_for_it(
    kandev, environment, home, tmp_path, monkeypatch
):
    task, copy_rows, copies, uploads = kandev.new_task(), backup._copy_rows, [], []

    def overtaken(file):
        other = None if copies else kandev.new_task()
        uploads.append(task.upload())
        copies.append(copy_rows(file))
        ok(kandev.request("DELETE", f"/attachments/{uploads[-1]}"))
        if other:
            ok(other.request("DELETE"))
        return copies[-1]

    monkeypatch.setattr(backup, "_copy_rows", overtaken)
    succeeds(environment, "backup", tmp_path / "b.zip")
    query = "SELECT id FROM tasks UNION SELECT id FROM attachments WHERE owner <> 'discarded'"
    folder, rows = unzipped(tmp_path / "b.zip", query)
    assert (len(copies), set(rows)) == (2, {(task.id,), (uploads[-1],)})
    assert (folder / "attachments" / uploads[-1] / "shot.png").read_bytes() == captures.png()
    succeeds(environment, "sweep")
    assert list((home / "attachments").iterdir()) == []


def test_a_file_that_was_lost_earlier_is_reported_and_the_rest_is_saved(recorded, tmp_path):
    shutil.rmtree(next(tmp_path.glob("earlier/home/attachments/*")))
    report = succeeds({"KANDEV_HOME": str(tmp_path / "earlier/home")}, "backup", tmp_path / "b.zip").stderr
    assert "Attachments: 3.\nAttachments whose file is lost: 1." in report


def test_a_backup_replaces_a_file_only_when_told_to(saved, tmp_path):
    environment, before = {"KANDEV_HOME": str(tmp_path / "earlier/home")}, saved.read_bytes()
    assert "--force" in complaint(environment, "backup", saved)
    assert "no folder" in complaint(environment, "backup", tmp_path / "nowhere/b.zip")
    assert saved.read_bytes() == before
    succeeds(environment, "backup", saved, "--force")
    assert saved.read_bytes() != before


@pytest.mark.parametrize("own_file", ["kandev.sqlite3", "token"])
def test_a_backup_never_replaces_the_data_itself(recorded, tmp_path, own_file):
    home = tmp_path / "earlier/home"
    assert "not a backup" in complaint({"KANDEV_HOME": str(home)}, "backup", home / own_file, "--force")


def test_a_mistyped_home_does_not_give_an_empty_backup(tmp_path):
    assert "KANDEV_HOME" in complaint({"KANDEV_HOME": str(tmp_path / "hmoe")}, "backup", tmp_path / "b.zip")
    assert not (tmp_path / "b.zip").exists()
