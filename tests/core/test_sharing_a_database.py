"""Servers, commands and threads that use one database at once."""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import psutil
import pytest
import sqlalchemy as sa

from kandev.core.changes import POLL_SECONDS
from kandev.core.database import db, transaction
from kandev.core.locks import exclusively
from kandev.tasks import Task
from tests.core.released.folder import TRANSCRIPT
from tests.support import captures
from tests.support.client import eventually, ok
from tests.support.commands import succeeds
from tests.support.databases import other_process
from tests.support.servers import running

SERVE = ("serve", "--port", "0", "--no-open")


def test_a_second_server_with_another_home_says_where_the_first_is(serve, environment, tmp_path):
    server = serve()
    ok(server.page("/healthz"))
    server.environment = environment | {"KANDEV_HOME": str(tmp_path / "other")}
    assert f"running at {server.url}." in server.command(*SERVE).stderr


@pytest.mark.slow
def test_a_worker_that_replaces_a_crashed_one_has_the_lock(serve, environment, agent, tmp_path):
    server = serve()
    task = server.new_task()
    [worker] = psutil.Process(server.process.pid).children()
    worker.kill()
    eventually(lambda: not worker.is_running())
    task.new_session("scripted").reaches("IDLE")
    server.environment = environment | {"KANDEV_HOME": str(tmp_path / "other")}
    assert f"running at {server.url}." in server.command(*SERVE).stderr


@pytest.mark.database("postgresql")
def test_two_databases_have_a_server_each_in_one_home(kandev, task, environment, workspace, postgresql):
    with running(environment | {"KANDEV_DATABASE_URL": postgresql.new_database()}, workspace) as second:
        assert ok(second.request("GET", "/tasks"))["tasks"] == []


def test_writers_and_locks_take_turns_across_processes(task, environment, tmp_path):
    inside = []

    def append(number):
        with other_process(environment, tmp_path / str(number)):
            for _round in range(5):
                with transaction():
                    stored = db.session.get(Task, task.id)
                    time.sleep(0.005)
                    stored.title += "!"
                with exclusively("test"):
                    inside.append(number)
                    time.sleep(0.005)
                    assert inside.pop() == number
                    assert not inside

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(append, range(4)))
    assert ok(task.request("GET"))["title"] == "Fix the shop" + "!" * 20


def test_a_reader_sees_one_moment(app, task):
    with app.app_context():
        title = db.session.scalar(sa.select(Task.title))
        ok(task.request("PATCH", body={"title": "Renamed"}))
        assert db.session.scalar(sa.select(Task.title)) == title


def test_the_changes_of_commands_reach_open_sockets(kandev, session, environment, tmp_path):
    (tmp_path / "cart.jsonl").write_text("\n".join(map(json.dumps, TRANSCRIPT)))
    ok(session.send("Fix it"))
    with kandev.socket() as socket:
        socket.ask("task.subscribe", task_id=session.task.id)
        succeeds(environment, "inbox", "--task", session.task.id)
        socket.notified("task.messages.changed", lambda news: '"delivered"' in json.dumps(news))
    with kandev.socket() as socket:
        socket.ask("tasks.subscribe")
        socket.notified("tasks.changed")
        succeeds(environment, "import", tmp_path / "cart.jsonl")
        socket.notified("tasks.changed")


def test_the_server_reads_all_revisions_only_after_a_command(app, kandev, session, environment):
    reads = threading.Semaphore(0)
    time.sleep(2 * POLL_SECONDS)

    def count(_connection, _cursor, statement, *_rest):
        if statement.endswith("FROM revisions"):
            reads.release()

    with app.app_context():
        sa.event.listen(db.engine, "before_cursor_execute", count)
    ok(session.send("Fix it"))
    assert not reads.acquire(timeout=3 * POLL_SECONDS)
    succeeds(environment, "inbox", "--task", session.task.id)
    assert reads.acquire(timeout=20)


@pytest.mark.slow
def test_a_hundred_sockets_and_many_writers_share_the_connections(serve):
    server = serve()
    task = server.new_task()
    with ExitStack() as stack, ThreadPoolExecutor(8) as pool:
        sockets = [stack.enter_context(server.socket()) for _ in range(100)]
        for socket in sockets:
            socket.ask("task.subscribe", task_id=task.id)
        list(pool.map(lambda _number: task.add(captures.element()), range(8)))
        for socket in sockets:
            socket.notified("task.preview_feedback.changed", lambda snapshot: len(snapshot["items"]) == 8)
