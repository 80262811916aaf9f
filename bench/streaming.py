"""From an agent's pipe to the page, and what a word costs at the start and at the end of a long message."""

import statistics
import sys
from pathlib import Path

from bench import targets
from bench.browsers import chromium
from bench.figures import report
from bench.serving import cpu_ms, served
from tests.support.agents import configure
from tests.support.client import TOKEN, ok
from tests.support.pages import wait_until_live

SECONDS = 6
WORDS = SECONDS * 20
WATCH_STAMPS = """() => {
  window.delays = new Map();
  new MutationObserver((changes) => {
    const nodes = changes.flatMap(({ type, target, addedNodes }) => (type === "childList" ? [...addedNodes] : [target]));
    for (const [stamp] of nodes.flatMap((node) => [...node.textContent.matchAll(/\\d{13}/g)]))
      if (!delays.has(stamp)) delays.set(stamp, Date.now() - stamp);
  }).observe(messages, { subtree: true, childList: true, characterData: true });
}"""


def main():
    with served() as (client, server), chromium() as browser:
        sessions = clock_sessions(client, 10)
        delays, _costs = watch(browser, server, sessions, lead=0)
        report(targets.STREAMING, statistics.median(delays))
        report("The same, 95th percentile", statistics.quantiles(delays, n=20)[-1])
        for lead, session in zip((0, 200_000), sessions[1:], strict=False):
            delays, (server_ms, page_ms) = watch(browser, server, [session], lead)
            report(f"A word after {lead:,} characters: to the page", statistics.median(delays))
            report(f"A word after {lead:,} characters: the server's CPU", server_ms)
            report(f"A word after {lead:,} characters: the page's main thread", page_ms)


def clock_sessions(client, count):
    command = [sys.executable, "-S", Path(__file__).with_name("clock_agent.py")]
    configure(Path(client.environment["KANDEV_HOME"]), "clock", command)
    return [client.new_task().new_session("clock").reaches("IDLE", 60) for _ in range(count)]


def watch(browser, server, sessions, lead):
    """The delay of each word of the first session, and the cost of a word to the server and to the page."""
    page, task = browser.new_page(), sessions[0].task
    page.goto(f"{task.client.url}/tasks/{task.id}?token={TOKEN}")
    wait_until_live(page)
    page.evaluate(WATCH_STAMPS)
    devtools = page.context.new_cdp_session(page)
    devtools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def progress(words):
        page.wait_for_function(f"() => delays.size >= {words}", polling=100)
        metrics = {each["name"]: each["value"] for each in devtools.send("Performance.getMetrics")["metrics"]}
        return page.evaluate("delays.size"), cpu_ms(server), metrics["TaskDuration"] * 1000

    for session in sessions:
        ok(session.send(f"{lead} {SECONDS}"))
    words, *spent = (end - start for start, end in zip(progress(1), progress(WORDS - 10), strict=True))
    progress(WORDS)
    delays = page.evaluate("[...delays.values()]")
    page.close()
    for session in sessions:
        session.reaches("IDLE")
    return delays, [total / words for total in spent]
