"""Times starting, the workbench page, the socket, the API and the commands: python -m bench.workbench"""

import json
import os
import shutil
import statistics
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from playwright.sync_api import sync_playwright

from bench.serving import served
from bench.shares import conversation
from kandev import tasks
from kandev.conversations import messages
from kandev.conversations.models import Message
from kandev.conversations.sessions import changing_session
from kandev.core.settings import Settings
from kandev.server import create_app
from tests.support import captures
from tests.support.agents import configure
from tests.support.client import TOKEN, ok
from tests.support.pages import DESKTOP, PHONE, wait_until_live

SLOW_NETWORK = {"offline": False, "latency": 150, "downloadThroughput": 200_000, "uploadThroughput": 90_000}
# Usable: the agent's last words are drawn and the composer takes text. Live: scripts have subscribed.
WATCH_LOAD = """(function look() {
  if (document.querySelector(".assistant .prose") && document.querySelector("textarea")) window.usable ??= performance.now();
  if (document.querySelector("[data-live]")) window.live ??= performance.now();
  if (!window.live) requestAnimationFrame(look);
})()"""
SCRIPT_BYTES = """performance.getEntriesByType("resource")
  .filter(({ name }) => name.endsWith(".js")).reduce((sum, { encodedBodySize }) => sum + encodedBodySize, 0)"""
WATCH_STAMPS = """() => {
  window.delays = new Map();
  new MutationObserver(() => {
    for (const [stamp] of messages.textContent.matchAll(/\\d{13}/g)) if (!delays.has(stamp)) delays.set(stamp, Date.now() - stamp);
  }).observe(messages, { subtree: true, childList: true, characterData: true });
}"""
# Writes the time, twenty times a second.
CLOCK_AGENT = """
import json, sys, time
def write(**message): print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)
for request in map(json.loads, sys.stdin):
    for _ in range(160 * (request["method"] == "session/prompt")):
        chunk = {"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": f"{time.time() * 1000:.0f} "}}
        write(method="session/update", params={"sessionId": "s", "update": chunk})
        time.sleep(0.05)
    write(id=request["id"], result={"protocolVersion": 1, "sessionId": "s", "stopReason": "end_turn"})
"""


def main():
    print(f"Load average {os.getloadavg()[0]:.1f}")
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        starting(Path(scratch))
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        with served(Path(scratch)) as (client, _server):
            app = create_app(Settings.from_environment(client.environment))
            for count in (200, 20_000):
                loading(browser, long_session(app, client, count), count)
            feedback(client)
            streaming(browser, client)
            listing(app, client)


def report(what, value, unit="ms"):
    print(f"{what:62}{value:8.1f} {unit}", flush=True)


def median_ms(action, runs):
    def once():
        started = time.perf_counter()
        action()
        return (time.perf_counter() - started) * 1000

    return statistics.median(once() for _ in range(runs))


def starting(folder):
    times = []
    for _ in range(5):
        started = time.perf_counter()
        with served(folder) as (client, server):
            ok(client.page("/healthz"))
            times.append((time.perf_counter() - started) * 1000)
            client.page("/")
            time.sleep(0.5)
            memory = sum(process.memory_full_info().pss for process in [server, *server.children()])
    report("Launch to first answer", statistics.median(times))
    report("Idle memory (PSS)", memory / 2**20, "MiB")


def long_session(app, client, count):
    session = client.new_task().new_session()
    rows = islice(cycle(list(conversation(client.workspace))), count)
    with app.app_context(), changing_session(session.task.id, session.id) as stored:
        messages.append(
            stored, *(Message(role=r.role, type=r.type, content=r.content, data=r.data) for r in rows)
        )
    return session


def loading(browser, session, count):
    client = session.task.client
    for name, screen, cached in [
        ("desktop, cold", DESKTOP, 0),
        ("slow phone, cold", PHONE, 0),
        ("slow phone, cached", PHONE, 1),
    ]:
        runs = []
        for _ in range(5):
            page = browser.new_page(**screen)
            page.goto(f"{client.url}/{'tasks/' + session.task.id if cached else ''}?token={TOKEN}")
            # A browser that has only just started is still busy with itself.
            page.goto(f"{client.url}/healthz")
            page.wait_for_timeout(1000)
            devtools = page.context.new_cdp_session(page)
            devtools.send("Network.enable")
            if not cached:
                devtools.send("Network.clearBrowserCache")
            if screen is PHONE:
                devtools.send("Network.emulateNetworkConditions", SLOW_NETWORK)
                devtools.send("Emulation.setCPUThrottlingRate", {"rate": 4})
            page.add_init_script(WATCH_LOAD)
            page.goto(f"{client.url}/tasks/{session.task.id}")
            page.wait_for_function("() => window.live")
            runs.append(page.evaluate(f"[usable, live, {SCRIPT_BYTES}]"))
            page.close()
        usable, live, script = map(statistics.median, zip(*runs, strict=True))
        report(f"{count} messages, {name}: usable", usable)
        report(f"{count} messages, {name}: live", live)
        if screen is DESKTOP:
            report(f"{count} messages: JavaScript transferred", script / 1000, "KB")


def feedback(client):
    task = client.new_task()
    session, pending, times = task.new_session(), [task.add(captures.element()) for _ in range(50)], []
    with client.socket() as writer, client.socket() as reader:
        reader.ask("task.subscribe", task_id=task.id)
        for _ in range(60):
            item = captures.element(task_id=task.id)
            frame = json.dumps({"action": "task.preview_feedback.create", "payload": item})
            started = time.perf_counter()
            writer.connection.send(frame)
            while item["id"] not in reader.connection.recv():
                pass
            times.append((time.perf_counter() - started) * 1000)
            writer.ask("task.preview_feedback.delete", task_id=task.id, id=item["id"], expected_version=1)
            reader.receive()
    report("Create feedback until a second socket has it, 50 pending", statistics.median(times))
    report("API: list 50 pending items", median_ms(task.pending, 30))
    report("kandev feedback list", median_ms(lambda: client.command("feedback", "list", task.id), 5))
    report("API: send text", median_ms(lambda: ok(session.send("Hello")), 30))
    report("API: send 50 items, once", median_ms(lambda: ok(session.send(feedback=pending)), 1))
    report("kandev inbox", median_ms(lambda: client.command("inbox", "--task", task.id), 5))
    report("kandev --help", median_ms(lambda: client.command("--help"), 5))


def streaming(browser, client):
    configure(Path(client.environment["KANDEV_HOME"]), "clock", [sys.executable, "-S", "-c", CLOCK_AGENT])
    sessions = [client.new_task().new_session("clock").reaches("IDLE") for _ in range(10)]
    page = browser.new_page()
    page.goto(f"{client.url}/tasks/{sessions[0].task.id}?token={TOKEN}")
    wait_until_live(page)
    page.evaluate(WATCH_STAMPS)
    for session in sessions:
        ok(session.send("Go"))
    page.wait_for_function("() => delays.size === 160", polling=500)
    delays = page.evaluate("[...delays.values()]")
    report("Agent text from pipe to page, 10 sessions: median", statistics.median(delays))
    report(
        "Agent text from pipe to page, 10 sessions: 95th percentile", statistics.quantiles(delays, n=20)[-1]
    )
    for session in sessions:
        session.reaches("IDLE")


def listing(app, client):
    with app.app_context():
        for number in range(1000):
            tasks.store(tasks.drafted(str(client.workspace), f"Task {number}"))
    report("Home page, 1,000 tasks", median_ms(lambda: client.page("/"), 10))
    report("API: list 1,000 tasks", median_ms(lambda: client.request("GET", "/tasks"), 10))


if __name__ == "__main__":
    main()
