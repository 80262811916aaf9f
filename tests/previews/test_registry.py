import socket
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
import requests

from kandev.previews import ports
from tests.support.apps import free_port, is_listening
from tests.support.client import TOKEN, Task, eventually, ok, refusal


def opened(task, **new):
    return ok(task.request("POST", "/previews", new), 201)


def port_of(preview):
    return urlsplit(preview["url"]).port


def test_addresses_are_taken_as_people_type_them(task, workspace):
    (workspace / "v1.2").mkdir()
    (workspace / "v1.2/é #1.html").touch()
    (workspace / "a.html").touch()
    for typed, (kind, address) in {
        " 5173 ": ("app", "localhost:5173"),
        ":5173/cart?a=1#/b": ("app", "localhost:5173/cart?a=1#/b"),
        "5173/a.html": ("app", "localhost:5173/a.html"),
        "LOCALHOST:3000/go?to=http://x": ("app", "localhost:3000/go?to=http://x"),
        "0.0.0.0:8000": ("app", "localhost:8000"),
        "[::1]:8000": ("app", "[::1]:8000"),
        "https://shop.localhost": ("app", "https://shop.localhost"),
        "a.html?x=1": ("files", "a.html?x=1"),
        str(workspace / "a.html"): ("files", "a.html"),
        (workspace / "v1.2/é #1.html").as_uri(): ("files", "v1.2/é %231.html"),
        "shop.test/a.html": ("remote", "https://shop.test/a.html"),
        "localhost.shop.test:81": ("remote", "http://localhost.shop.test:81"),
        "http://shop.test": ("remote", "http://shop.test"),
    }.items():
        preview = opened(task, address=typed)
        assert (preview["kind"], preview["address"]) == (kind, address)
        assert opened(task, address=preview["address"])["id"] == preview["id"]


def test_a_bad_address_is_refused_with_its_cause(task, kandev):
    other = opened(task, url="5173")
    for new, cause in [
        ({}, "exactly one"),
        ({"url": "5173", "path": "a.html"}, "exactly one"),
        ({"url": "http://shop.test"}, "only this machine"),
        ({"url": "http://localhost.shop.test"}, "only this machine"),
        ({"url": "http://localhost:1@shop.test"}, "user name"),
        ({"address": "javascript:alert(1)"}, "not a web address"),
        ({"address": "ftp://localhost"}, "not a web address"),
        ({"address": "70000"}, "not a web address"),
        ({"address": "my app"}, "not a web address"),
        ({"address": "missing.html"}, "not an HTML file"),
        ({"path": "x" * 400 + ".html"}, "not an HTML file"),
        ({"url": kandev.url}, "Kandev's own"),
        ({"url": f"127.0.0.1:{port_of(other)}"}, "Kandev's own"),
    ]:
        answer = task.request("POST", "/previews", new)
        assert refusal(answer) == (400, "validation_error"), new
        assert cause in answer.json()["error"], new


def test_pages_of_one_app_share_a_port_and_other_apps_and_folders_do_not(task, kandev, tmp_path):
    home, cart, other = (opened(task, url=url) for url in ("5173", "5173/cart", "5174"))
    elsewhere = opened(kandev.new_task(path=tmp_path), url="5173")
    assert port_of(home) == port_of(cart) == port_of(opened(kandev.new_task(), url="5173"))
    assert len({port_of(home), port_of(other), port_of(elsewhere)}) == 3
    listed = ok(task.request("GET", "/previews"))["previews"]
    assert [preview["id"] for preview in listed] == [other["id"], cart["id"], home["id"]]


def test_a_listener_closes_with_its_preview_or_its_task(task, kandev):
    first, second = opened(task, url="5173"), opened(task, url="5174")
    assert refusal(kandev.new_task().request("DELETE", f"/previews/{first['id']}")) == (404, "not_found")
    ok(task.request("DELETE", f"/previews/{first['id']}"), 204)
    eventually(lambda: not is_listening(port_of(first)))
    assert is_listening(port_of(second))
    ok(task.request("DELETE"), 204)
    eventually(lambda: not is_listening(port_of(second)))


def test_a_preview_comes_back_on_its_port_after_a_restart(serve, upstream):
    first = serve(port=free_port())
    task = first.new_task()
    preview = opened(task, url=upstream.url)
    first.process.terminate()
    first.process.wait(20)
    task = Task(serve(), task.id)
    eventually(lambda: is_listening(port_of(preview)))
    assert (
        "Plants"
        in requests.get(preview["url"], headers={"Authorization": f"Bearer {TOKEN}"}, timeout=30).text
    )
    assert ok(task.request("GET", "/previews"))["previews"] == [preview]


def test_the_default_ports_fit_below_the_last_one(app):
    with app.app_context():
        assert ports.range_beside(65530) == range(65480, 65530)


def test_the_proxys_library_is_not_imported_at_start():
    check = "import sys, kandev.server; sys.exit('aiohttp' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0


class TestWithOnePort:
    @pytest.fixture
    def only(self):
        return free_port()

    @pytest.fixture
    def environment(self, environment, only):
        return environment | {"KANDEV_PREVIEW_PORTS": f"{only}-{only}"}

    def test_a_busy_port_is_skipped_and_the_lack_is_explained(self, task, only):
        with socket.create_server(("127.0.0.1", only)):
            answer = task.request("POST", "/previews", {"url": "5173"})
        assert refusal(answer) == (503, "unavailable")
        assert "KANDEV_PREVIEW_PORTS" in answer.json()["error"]
        assert ok(task.request("GET", "/previews")) == {"previews": []}

    def test_the_port_of_an_app_that_is_down_is_left_to_it(self, task, only):
        assert refusal(task.request("POST", "/previews", {"url": str(only)})) == (503, "unavailable")

    def test_an_app_finds_its_storage_again_but_never_another_apps(
        self, task, visit, upstream, workspace, only
    ):
        (workspace / "index.html").write_text("<h1>Files</h1>")
        page = visit(task.client)

        def stored(**new):
            preview = opened(task, **new)
            page.goto(preview["url"])
            page.get_by_role("heading").wait_for()
            visits = page.evaluate("localStorage.visits = Number(localStorage.visits ?? 0) + 1")
            page.goto("about:blank")
            ok(task.request("DELETE", f"/previews/{preview['id']}"))
            eventually(lambda: not is_listening(only))
            return visits

        assert [stored(url=upstream.url), stored(url=upstream.url)] == [1, 2]
        assert [stored(path="index.html"), stored(path="index.html")] == [1, 2]
