import json
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
import requests
import sqlalchemy as sa

from kandev.core.database import db
from kandev.core.engines import lock_key
from tests.support import captures
from tests.support.client import TOKEN, eventually, ok, refusal
from tests.support.commands import complaint, succeeds

pytestmark = pytest.mark.database("postgresql")
AWAY = "Kandev cannot reach its database."
SERVER_LOCK = (
    f"FROM pg_locks WHERE granted AND (classid::bigint << 32 | objid::bigint) = {lock_key('server')}"
)


@contextmanager
def stopped(cluster, mode="fast"):
    cluster.stop(mode)
    try:
        yield
    finally:
        cluster.start()


def test_everything_says_that_the_database_is_away_and_then_goes_on(serve, environment, postgresql, tmp_path):
    server = serve()
    task = server.new_task()
    session, draft = task.new_session(), captures.element()
    ok(session.send("Fix it"))
    with server.socket() as socket:
        socket.ask("task.subscribe", task_id=task.id)
        with stopped(postgresql):
            for response in (task.request("GET"), task.request("POST", "/preview_feedback", draft)):
                assert (refusal(response), AWAY in response.text) == ((503, "unavailable"), True)
                assert postgresql.folder not in response.text
            page = server.page(f"/tasks/{task.id}")
            assert (page.status_code, AWAY in page.text, "<html" in page.text) == (503, True, True)
            assert AWAY in socket.ask("task.preview_feedback.list", task_id=task.id)["payload"]["message"]
            assert AWAY in complaint(environment, "feedback", "list", task.id)

        task.add(draft)
        socket.notified("task.preview_feedback.changed", lambda snapshot: snapshot["items"])
        eventually(lambda: postgresql.execute(f"SELECT pid {SERVER_LOCK}"))
        succeeds(environment, "inbox", "--task", task.id)
        socket.notified("task.messages.changed", lambda news: '"delivered"' in json.dumps(news))
    server.environment = environment | {"KANDEV_HOME": str(tmp_path / "other")}
    assert server.url in server.command("serve", "--port", "0", "--no-open").stderr


def test_crashes_of_the_database_under_load_lose_nothing_and_give_no_500(serve, postgresql):
    server, done = serve(), threading.Event()

    def work(task):
        saved, statuses = [], set()
        while not done.is_set() and len(saved) < 40:
            response = task.request("POST", "/preview_feedback", item := captures.element())
            saved += [item["id"]] * response.ok
            statuses |= {response.status_code, server.page(f"/tasks/{task.id}").status_code}
        return task, saved, statuses

    with ThreadPoolExecutor() as pool:
        workers = [pool.submit(work, task) for task in [server.new_task() for _ in range(4)]]
        try:
            for mode in ("immediate", "fast", "immediate"):
                time.sleep(0.5)
                with stopped(postgresql, mode):
                    time.sleep(0.2)
        finally:
            done.set()
    for task, saved, statuses in (worker.result() for worker in workers):
        assert set(saved) <= {item["id"] for item in task.pending()["items"]}
        assert {503} <= statuses <= {200, 201, 503}


def test_what_was_read_before_the_connection_broke_is_still_answered(app, postgresql):
    with app.app_context():
        assert db.session.scalar(sa.select(1)) == 1
        with stopped(postgresql):
            db.session.close()
        assert db.session.scalar(sa.select(2)) == 2


def test_a_turn_a_dev_server_and_a_preview_outlast_a_restart(serve, agent, workspace, postgresql):
    agent.plays(["Before. ", {"gate": "gate"}, "During."])
    (workspace / "index.html").write_text("<h1>Shop</h1>")
    task = serve().new_task()
    preview = ok(task.request("POST", "/previews", {"path": "index.html"}))["url"]
    talker = "while :; do echo tick; sleep 0.1; done"
    ok(task.request("POST", "/dev_server", {"command": talker}))
    ok((session := task.new_session("scripted")).send("Go"))
    eventually(lambda: session.messages(role="assistant"))
    with stopped(postgresql):
        agent.open_gate()
        time.sleep(1.5)
    assert [said["content"] for said in session.reaches("IDLE").messages(role="assistant")] == [
        "Before. During."
    ]
    log = ok(task.request("GET", "/dev_server"))["log"]
    eventually(lambda: ok(task.request("GET", "/dev_server"))["log"] != log)
    assert ok(task.request("GET", "/dev_server"))["state"] == "running"
    assert "Shop" in requests.get(preview, headers={"Authorization": f"Bearer {TOKEN}"}).text


def test_a_waiting_inbox_outlasts_a_restart(session, environment, postgresql):
    command = [sys.executable, "-m", "kandev", "inbox", "--wait", "--task", session.task.id]
    with subprocess.Popen(
        command, env=os.environ | environment | {"PGAPPNAME": "inbox"}, stdout=subprocess.PIPE
    ) as inbox:
        try:
            polling = "SELECT 1 FROM pg_stat_activity WHERE application_name = 'inbox' HAVING count(*) > 1"
            eventually(lambda: postgresql.execute(polling))
            with stopped(postgresql):
                time.sleep(0.5)
            ok(session.send("Fix it"))
            assert inbox.communicate(timeout=30)[0] == b"Fix it\n"
        finally:
            inbox.kill()


def test_a_server_gives_way_to_one_that_took_its_database_meanwhile(serve, database_url, postgresql):
    import psycopg

    task = serve().new_task()
    [[first]] = eventually(lambda: postgresql.execute(f"SELECT pid {SERVER_LOCK}"))
    with psycopg.connect(database_url, application_name="http://localhost:7420 laptop") as second:
        second.execute(f"SELECT pg_terminate_backend({first}), pg_advisory_lock({lock_key('server')})")
        eventually(lambda: "running at http://localhost:7420 (laptop)" in task.request("GET").text)
