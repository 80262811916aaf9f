"""Times requests and page loads, directly and through a preview: python -m bench.proxy"""

import http.client
import statistics
from contextlib import contextmanager
from urllib.parse import urlsplit

from bench import targets
from bench.browsers import chromium
from bench.figures import report, rounded, timed_ms
from bench.serving import cpu_ms, served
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


def main(requests=300, loads=11):
    with served() as (client, server):
        task = client.new_task()
        with running(["node", "-e", BODY_SERVER], task) as urls:
            bodies = [
                compare(f"1 MB {kind}", [fetcher(url + kind) for url in urls], requests, server)
                for kind in ("script", "page")
            ]
        ratio, baseline = max(bodies)
        report(targets.PROXY_BODY, ratio, baseline=baseline)
        write_modules(client.workspace)
        with running(VITE, task) as urls, browser_page(client) as page:
            ratio, baseline = max(
                compare(name, [loader(page, url, cold) for url in urls], loads, server)
                for name, cold in [("Vite page, cold", True), ("Vite page, loaded again", False)]
            )
            report(targets.PROXY_VITE, ratio, baseline=baseline)
            report(targets.BRIDGE, bridge_bytes(page, task) / 1000)


@contextmanager
def running(command, task):
    """The app's own URL and its preview's."""
    app = App(command, task.client.workspace)
    app.start()
    try:
        yield f"{app.url}/", ok(task.request("POST", "/previews", {"url": app.url}))["url"]
    finally:
        app.stop()


def compare(name, ways, rounds, server):
    """The two ways take turns, so that a busy machine slows both."""
    for way in ways * 2:
        way()
    before = cpu_ms(server)
    timings = [[timed_ms(way) for way in ways] for _round in range(rounds)]
    cpu = (cpu_ms(server) - before) / rounds
    direct, proxied = map(statistics.median, zip(*timings, strict=True))
    baseline = f"direct: {rounded(direct)} ms"
    report(f"Through a preview: {name}", proxied, baseline=f"{baseline}; Kandev's CPU: {rounded(cpu)} ms")
    return proxied / direct, f"{name}, {baseline}"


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
    with chromium() as browser:
        page = browser.new_page()
        page.goto(f"{client.url}/?token={TOKEN}")
        yield page


def loader(page, url, cold):
    devtools = page.context.new_cdp_session(page)

    def load():
        if cold:
            devtools.send("Network.clearBrowserCache")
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
