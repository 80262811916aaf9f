import contextlib
import os
import random
import signal
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
import requests

from tests.durability.owner import TaskOwner
from tests.support import captures
from tests.support.agents import has_ended
from tests.support.client import eventually, ok

CRASHES = 100


@pytest.fixture
def environment(environment, tmp_path):
    (tmp_path / "temporary").mkdir()
    return environment | {"TMPDIR": str(tmp_path / "temporary")}


class CrashingServer:
    def __init__(self, serve):
        self._serve, self.client, self.bereaved = serve, serve(), set()
        self._is_up = threading.Event()
        self._is_up.set()

    def awaited(self):
        time.sleep(0.05)
        assert self._is_up.wait(120)
        return self.client

    def crash(self, *, worker_alone):
        """gunicorn replaces a worker, which is what the kernel picks when memory runs out."""
        main = psutil.Process(self.client.process.pid)
        [worker] = eventually(lambda: [each for each in main.children() if not has_ended(each.pid)])
        self.bereaved |= {worker, *worker.children(recursive=True)}
        if worker_alone:
            worker.kill()
            eventually(lambda: has_ended(worker.pid))
        else:
            self._is_up.clear()
            os.killpg(main.pid, signal.SIGKILL)
            self.client.process.wait()
            eventually(lambda: has_ended(worker.pid))
            self.client = self._serve()
            self._is_up.set()


def come_and_go(server, agent_name):
    """A task's whole life, which a crash can cut anywhere."""
    task = server.awaited().new_task("Brief")
    session = task.new_session(agent_name)
    ok(session.send(feedback=[task.add(captures.screenshot(task.upload(captures.png((1200, 900)))))]))
    time.sleep(0.2)
    ok(task.request("DELETE"))


def await_next_prompt(owners):
    """Agents take a while to come back, and the clock alone would seldom find one in a turn."""

    def count():
        return sum(len(owner.agent.prompts()) for owner in owners)

    before, deadline = count(), time.monotonic() + 10
    eventually(lambda: count() > before or time.monotonic() > deadline)


def files_in(*folders):
    found = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    return {path for path in found if "cache" not in path.parts and not path.name.endswith(("-wal", "-shm"))}


def started_for(home):
    found = psutil.process_iter(["environ"])
    return [each for each in found if (each.info["environ"] or {}).get("KANDEV_HOME") == str(home)]


@pytest.mark.usefixtures("agent")
@pytest.mark.slow
def test_kill_9_at_random_moments_loses_nothing_repeats_nothing_and_leaves_nothing(
    serve, app, tmp_path, home, workspace
):
    (workspace / "index.html").write_text("<h1>Shop</h1>")
    server, moments, over = CrashingServer(serve), random.Random(9), threading.Event()
    before = files_in(home, workspace)
    owners = [TaskOwner(seed, server.client, app, tmp_path, server.awaited) for seed in (1, 2)]

    def work(owner):
        while not over.is_set():
            unanswered = owner.unanswered
            owner.step()
            if owner.unanswered > unanswered:
                owner.check()
            time.sleep(0.02)

    def churn():
        while not over.is_set():
            with contextlib.suppress(requests.RequestException):
                come_and_go(server, "scripted")

    with ThreadPoolExecutor(3) as pool:
        load = [pool.submit(churn), *(pool.submit(work, owner) for owner in owners)]
        try:
            for number in range(CRASHES):
                if number % 2:
                    await_next_prompt(owners)
                time.sleep(moments.uniform(0, 0.5))
                server.crash(worker_alone=number % 3 != 1)
                if any(part.done() for part in load):
                    break
        finally:
            over.set()
    for part in load:
        part.result()

    # By more than its id, which the system gives out again in a long run.
    eventually(lambda: all(not each.is_running() or has_ended(each.pid) for each in server.bereaved))
    for owner in owners:
        owner.finish()
    outcomes = sum((owner.outcomes for owner in owners), Counter())
    assert outcomes["finish", "cut off"] >= CRASHES // 10
    assert sum(owner.unanswered for owner in owners) >= CRASHES / 2

    for task in ok(server.client.request("GET", "/tasks"))["tasks"]:
        ok(server.client.request("DELETE", f"/tasks/{task['id']}"))
    server.client.process.terminate()
    server.client.process.wait()
    eventually(lambda: not [each for each in started_for(home) if not has_ended(each.pid)])
    left = files_in(home, workspace, tmp_path / "temporary") - before
    assert {path.name for path in left if path.suffix != ".lock" or path.parent != home} == set()
