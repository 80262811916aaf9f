"""Times requests and page loads, directly and through a preview: python -m bench.proxy"""

import argparse
import http.client
import os
import shutil
import statistics
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import sync_playwright

from bench.serving import served
from tests.support.apps import VITE, App, copy_app
from tests.support.client import TOKEN, ok

MODULES = 400
BODY_BYTES = 1_000_000
BODY_SERVER = f"""
const body = Buffer.alloc({BODY_BYTES}, "<!doctype html><p>Plants for every window");
require("http").createServer((request, response) => {{{{
  response.setHeader("Content-Type", request.url === "/page" ? "text/html" : "text/javascript");
  response.end(body);
}}}}).listen({{port}}, "127.0.0.1");
"""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=300, help="of each body, each way")
    parser.add_argument("--loads", type=int, default=15, help="of the page, each way")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, served(Path(scratch)) as (client, server):
        task, worker = client.new_task(), server.children()[0]
        print(f"{'median':28}{'direct':>11}{'proxied':>11}{'ratio':>8}{'Kandev CPU':>13}")
        with running(["node", "-e", BODY_SERVER], task) as urls:
            for name, path in (("1 MB script", "script"), ("1 MB page", "page")):
                compare(name, [fetcher(url + path) for url in urls], options.requests, worker)
        write_modules(task.client.workspace)
        with running(VITE, task) as urls, browser_page(task.client) as page:
            compare(f"{MODULES}-module Vite page", [loader(page, url) for url in urls], options.loads, worker)
            print(f"bridge before any capture: {bridge_bytes(page, task) / 1000:.1f} KB transferred")
    print(f"{os.cpu_count()} cores, load average {os.getloadavg()[0]:.1f}")


@contextmanager
def running(command, task):
    """The app's own URL and its preview's."""
    app = App(command, task.client.workspace)
    app.start()
    try:
        yield f"{app.url}/", ok(task.request("POST", "/previews", {"url": app.url}))["url"]
    finally:
        app.stop()


def compare(name, ways, rounds, worker):
    """The two ways take turns, so that a busy machine slows both."""
    for way in ways * 2:
        way()
    before = sum(worker.cpu_times()[:2])
    timings = [[timed(way) for way in ways] for _round in range(rounds)]
    cpu = (sum(worker.cpu_times()[:2]) - before) / rounds * 1000
    direct, proxied = map(statistics.median, zip(*timings, strict=True))
    print(f"{name:28}{direct:8.1f} ms{proxied:8.1f} ms{proxied / direct:7.2f}×{cpu:10.1f} ms", flush=True)


def timed(way):
    start = time.perf_counter()
    way()
    return (time.perf_counter() - start) * 1000


def fetcher(url):
    parts = urlsplit(url)
    connection = http.client.HTTPConnection("127.0.0.1", parts.port)

    def fetch():
        connection.request("GET", parts.path, headers={"Authorization": f"Bearer {TOKEN}"})
        assert len(connection.getresponse().read()) >= BODY_BYTES

    return fetch


def write_modules(workspace):
    copy_app("vite-react", workspace)
    for number in range(MODULES):
        (workspace / f"src/Part{number}.jsx").write_text(f"export default () => <p>Part {number}</p>;\n")
    with (workspace / "src/main.jsx").open("a") as entry:
        entry.writelines(f'import "./Part{number}.jsx";\n' for number in range(MODULES))


@contextmanager
def browser_page(client):
    with sync_playwright() as playwright:
        path = os.environ.get("KANDEV_TEST_BROWSER") or shutil.which("chromium")
        page = playwright.chromium.launch(executable_path=path).new_page()
        page.goto(f"{client.url}/?token={TOKEN}")
        yield page


def loader(page, url):
    def load():
        page.goto(url)
        page.wait_for_selector("#title")

    return load


def bridge_bytes(page, task):
    page.context.new_cdp_session(page).send("Network.clearBrowserCache")
    page.add_init_script("performance.setResourceTimingBufferSize(9999)")
    page.goto(f"{task.client.url}/tasks/{task.id}")
    page.frame_locator("iframe").locator("#title").wait_for()
    page.wait_for_load_state("networkidle")
    loaded = page.frames[1].evaluate("performance.getEntriesByType('resource').map((each) => each.toJSON())")
    return sum(entry["transferSize"] for entry in loaded if "/__kandev/" in entry["name"])


if __name__ == "__main__":
    main()
