"""Loading the task page, on a desktop and on a slow phone."""

import statistics
from itertools import cycle, islice

from bench import targets
from bench.browsers import chromium
from bench.figures import report
from bench.serving import app_beside, served
from bench.shares import conversation
from tests.support import crowd
from tests.support.client import TOKEN
from tests.support.pages import DESKTOP, PHONE

RUNS = 5
SLOW_NETWORK = {"offline": False, "latency": 150, "downloadThroughput": 200_000, "uploadThroughput": 90_000}
# Usable: the agent's last words are drawn and the composer takes text. Live: scripts have subscribed.
WATCH_LOAD = """(function look() {
  if (document.querySelector(".assistant .prose") && document.querySelector("textarea")) window.usable ??= performance.now();
  if (document.querySelector("[data-live]")) window.live ??= performance.now();
  if (!window.live) requestAnimationFrame(look);
})()"""
SCRIPT_BYTES = """performance.getEntriesByType("resource")
  .filter(({ name }) => new URL(name).pathname.endsWith(".js")).reduce((sum, { encodedBodySize }) => sum + encodedBodySize, 0)"""


def main():
    with served() as (client, _server), chromium() as browser:
        usual, long = (task_with(client, count) for count in (200, 20_000))
        for target, task, screen, cached in [
            (targets.DESKTOP, usual, DESKTOP, False),
            (targets.DESKTOP_LONG, long, DESKTOP, False),
            (targets.PHONE_COLD, usual, PHONE, False),
            (targets.PHONE_CACHED, usual, PHONE, True),
        ]:
            runs = [load(browser, task, screen, cached) for _ in range(RUNS)]
            usable, live, script = map(statistics.median, zip(*runs, strict=True))
            report(target, usable)
            report(target.work.replace("Usable", "Live"), live)
            if target is targets.DESKTOP:
                report(targets.SCRIPT, script / 1000)


def task_with(client, count):
    session = client.new_task().new_session()
    crowd.add_messages(
        app_beside(client), session, islice(cycle(list(conversation(client.workspace))), count)
    )
    return session.task


def load(browser, task, screen, cached):
    url = task.client.url
    page = browser.new_page(**screen)
    page.goto(f"{url}/{'tasks/' + task.id if cached else ''}?token={TOKEN}")
    # A browser that has only just started is still busy with itself.
    page.goto(f"{url}/healthz")
    page.wait_for_timeout(1000)
    devtools = page.context.new_cdp_session(page)
    devtools.send("Network.enable")
    if not cached:
        devtools.send("Network.clearBrowserCache")
    if screen is PHONE:
        devtools.send("Network.emulateNetworkConditions", SLOW_NETWORK)
        devtools.send("Emulation.setCPUThrottlingRate", {"rate": 4})
    page.add_init_script(WATCH_LOAD)
    page.goto(f"{url}/tasks/{task.id}")
    page.wait_for_function("() => window.live", polling=200)
    figures = page.evaluate(f"[usable, live, {SCRIPT_BYTES}]")
    page.close()
    return figures
