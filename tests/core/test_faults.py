import errno
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa

from kandev.core import engines
from kandev.core.database import after_commit, db, transaction
from kandev.core.faults import fault
from kandev.tasks import Task
from tests.support import captures
from tests.support.client import ok, refusal
from tests.support.databases import other_process
from tests.support.servers import running


def test_a_change_that_waits_too_long_is_refused_and_reads_go_on(environment, home, workspace, monkeypatch):
    with running(environment, workspace) as server:
        task = server.new_task()
    monkeypatch.setattr(engines, "WAIT_SECONDS", 1)
    with running(environment, workspace) as task.client:
        with other_process(environment, home), transaction():
            response = task.request("POST", "/preview_feedback", draft := captures.text())
            assert (refusal(response), "is busy" in response.text) == ((503, "unavailable"), True)
            assert task.pending()["items"] == []
        task.add(draft)


@pytest.mark.database("sqlite")
def test_a_long_line_of_writers_is_served_as_long_as_it_moves(app, monkeypatch):
    def write(_number):
        with app.app_context(), transaction():
            time.sleep(0.1)
        return True

    monkeypatch.setattr(engines, "WAIT_SECONDS", 1)
    with ThreadPoolExecutor(14) as pool:
        assert list(pool.map(write, range(14))) == [True] * 14


@pytest.mark.database("sqlite")
def test_a_damaged_table_is_named_as_damage_and_the_others_work(environment, home, workspace):
    with running(environment, workspace) as server:
        task = server.new_task()
        task.add(captures.text())
    database = sqlite3.connect(home / "kandev.sqlite3")
    [[page]] = database.execute("SELECT rootpage FROM sqlite_master WHERE name = 'task_plans'")
    [[index]] = database.execute(
        "SELECT rootpage FROM sqlite_master WHERE name LIKE '%autoindex_task_plans_1'"
    )
    database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    database.close()
    with (home / "kandev.sqlite3").open("r+b") as file:
        for number in (page, index):
            file.seek((number - 1) * 4096)
            file.write(b"\xff" * 4096)
    with running(environment, workspace) as task.client:
        response = task.request("GET", "/plan")
        assert (refusal(response), "kandev restore" in response.text) == ((503, "unavailable"), True)
        assert len(task.pending()["items"]) == 1


def test_a_fault_after_the_commit_does_not_undo_the_answer_or_the_other_steps(app, task):
    def fail():
        raise OSError(errno.ENOSPC, "No space left on device")

    done = []
    with app.app_context(), transaction():
        db.session.get(Task, task.id).title = "Renamed"
        after_commit(fail)
        after_commit(lambda: done.append(True))
    assert (done, ok(task.request("GET"))["title"]) == ([True], "Renamed")


def test_a_mistake_in_the_program_is_not_blamed_on_the_storage(app):
    with app.app_context(), pytest.raises(sa.exc.DBAPIError) as mistake:
        db.session.execute(sa.text("SELECT nothing FROM nowhere"))
    assert [
        fault(error) for error in (mistake.value, FileNotFoundError(errno.ENOENT, ""), TimeoutError())
    ] == [None] * 3
    assert fault(sa.exc.TimeoutError("The pool is exhausted")).kind == "busy"
