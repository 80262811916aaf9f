"""Whether memory stays flat under 100 open sockets and 10 streaming sessions."""

import json
import statistics
import threading
import time
from collections import Counter
from contextlib import ExitStack, suppress

from websockets.exceptions import ConnectionClosed

from bench import targets
from bench.figures import report, timed_ms
from bench.serving import cpu_ms, memory_mib, processes, served
from bench.streaming import clock_sessions
from tests.support.client import ok

SOCKETS = 100
SESSIONS = 10
TURN = "2000 30"
SAMPLE_SECONDS = 10


def main(minutes=10):
    with served() as (client, server), ExitStack() as sockets:
        sessions, frames, samples, pages = clock_sessions(client, SESSIONS), Counter(), [], []
        for number in range(SOCKETS):
            socket = sockets.enter_context(client.socket())
            subscribe(socket, sessions[number % SESSIONS], as_page=number < SOCKETS / 2)
            threading.Thread(target=count, args=[socket, frames, number], daemon=True).start()
        started, used, before = time.monotonic(), cpu_ms(server), Counter()
        while (minute := (time.monotonic() - started) / 60) < minutes:
            pages.append(timed_ms(lambda: client.page(f"/tasks/{sessions[0].task.id}").raise_for_status()))
            for session in sessions:
                if not session.queue()["entries"]:
                    ok(session.send(TURN))
            time.sleep(SAMPLE_SECONDS)
            samples.append((minute, memory_mib(server)))
            if len(samples) % 6 == 0:
                assert len(frames - before) == SOCKETS, "a socket got nothing for a minute"
                before = frames.copy()
                report(f"Minute {minute:.0f}: memory (PSS)", samples[-1][1], "MiB", baseline=held(server))
        report("The server's CPU", (cpu_ms(server) - used) / (time.monotonic() - started) / 10, "% of a core")
    report("The task page meanwhile", statistics.median(pages))
    report("Frames received", frames.total(), "")
    # Caches and thread pools fill up at first.
    report(targets.SOAK, statistics.linear_regression(*zip(*samples[len(samples) // 4 :], strict=True)).slope)


def subscribe(socket, session, *, as_page):
    cursor = {"session_id": session.id, "revision": 0, "position": 0} if as_page else {}
    action = "page.subscribe" if as_page else "task.subscribe"
    socket.connection.send(json.dumps({"action": action, "payload": {"task_id": session.task.id, **cursor}}))


def count(socket, frames, number):
    with suppress(ConnectionClosed):
        for _frame in socket.connection:
            frames[number] += 1


def held(server):
    worker = processes(server)[-1]
    return f"{worker.num_threads()} threads, {worker.num_fds()} files"
