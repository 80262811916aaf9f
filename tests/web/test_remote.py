"""Kandev from another device, by a name that is not localhost."""

import os
import shutil
import socket
import subprocess
from types import SimpleNamespace

import psutil
import pytest
from playwright.sync_api import expect

from kandev.network import origins_for_other_devices
from tests.support.apps import free_port
from tests.support.client import TOKEN, eventually, ok
from tests.support.marking import Marking
from tests.support.pages import PHONE, button, composer, send, wait_until_live
from tests.web.checks import violations

NAME = "desk.test"


@pytest.fixture
def environment(environment):
    return environment | {"KANDEV_ALLOWED_HOSTS": NAME}


@pytest.fixture
def network_browser(launch_browser):
    """To it, the name is an ordinary insecure host; it leads to loopback."""
    browser = launch_browser(args=[f"--host-resolver-rules=MAP {NAME} 127.0.0.1"])
    yield browser
    browser.close()


def phone_dialog(page):
    button(page, "Menu").click()
    button(page, "Open on phone").click()
    return page.get_by_role("dialog", name="Open on phone")


def test_on_loopback_only_the_page_says_how_to_listen_on_the_network(workbench):
    expect(phone_dialog(workbench)).to_contain_text("kandev serve --host 0.0.0.0")
    workbench.keyboard.press("Escape")
    expect(button(workbench, "Menu")).to_be_focused()


def test_the_addresses_offered_are_those_that_a_phone_can_reach(monkeypatch):
    networks = {
        "lo": "127.0.0.1",
        "docker0": "192.0.2.1",
        "wlan0": "192.0.2.2",
        "down0": "192.0.2.3",
        "tun0": "192.0.2.4",
    }
    addresses = {
        name: [SimpleNamespace(family=socket.AF_INET, address=each)] for name, each in networks.items()
    }
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: addresses)
    monkeypatch.setattr(
        psutil, "net_if_stats", lambda: {name: SimpleNamespace(isup=name != "down0") for name in networks}
    )
    local = "http://localhost:7420"
    assert origins_for_other_devices("0.0.0.0", 7420, local) == [
        "http://192.0.2.2:7420",
        "http://192.0.2.4:7420",
    ]
    assert origins_for_other_devices("192.0.2.4", 7420, local) == ["http://192.0.2.4:7420"]
    assert origins_for_other_devices("127.0.0.1", 7420, "https://desk.test") == ["https://desk.test"]


@pytest.mark.slow
def test_a_phone_logs_in_by_a_link_that_works_once_and_does_the_whole_loop(
    kandev, task, session, site, github, network_browser
):
    ok(task.request("POST", "/previews", {"path": "index.html"}))
    desk = network_browser.new_page()
    desk.goto(f"{kandev.url.replace('localhost', NAME)}/tasks/{task.id}?token={TOKEN}")
    dialog = phone_dialog(desk)
    expect(dialog.get_by_role("img", name="QR code")).to_be_visible()
    assert violations(desk) == []
    link = button(dialog, "Copy").get_attribute("data-copy")
    assert TOKEN not in link

    phone = network_browser.new_page(**PHONE)
    phone.goto(link)
    wait_until_live(phone)
    assert not phone.evaluate("isSecureContext")
    assert network_browser.new_page().goto(link).status == 401

    mark = Marking(phone, touch=True)
    phone.get_by_role("button", name="Preview", exact=True).tap()
    mark.region("#title")
    mark.add("From the sofa")
    button(phone, "Chat").tap()
    send(phone)
    button(phone.get_by_role("region", name="Transcript"), "Copy").tap()
    composer(phone).press("ControlOrMeta+v")
    assert "From the sofa" in composer(phone).input_value()
    button(phone, "Share").tap()
    button(phone, "Publish to GitHub Gist").tap()
    expect(button(phone.get_by_role("dialog"), "Revoke")).to_be_visible()
    assert "From the sofa" in github.files()["share.html"]


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("caddy"), reason="needs Caddy, the documented HTTPS proxy")
def test_behind_an_https_proxy_a_preview_is_captured_and_hot_reloaded(
    serve, environment, vite_react, workspace, launch_browser, tmp_path
):
    outside, preview_port = "127.0.0.2", free_port()
    environment["KANDEV_PREVIEW_PORTS"] = f"{preview_port}-{preview_port}"
    server = serve()
    task = server.new_task()
    ok(task.request("POST", "/previews", {"url": vite_react}))
    options = "{\nadmin off\nlocal_certs\nskip_install_trust\nauto_https disable_redirects\n}"
    ports = (server.port, preview_port)
    sites = [f"{NAME}:{port} {{\nbind {outside}\nreverse_proxy 127.0.0.1:{port}\n}}" for port in ports]
    (tmp_path / "Caddyfile").write_text("\n".join([options, *sites]))
    caddy = subprocess.Popen(["caddy", "run"], cwd=tmp_path, env=os.environ | {"HOME": str(tmp_path)})
    browser = launch_browser(
        args=[f"--host-resolver-rules=MAP {NAME} {outside}", "--ignore-certificate-errors"]
    )
    try:
        eventually(lambda: list(tmp_path.rglob(f"{NAME}.json")))
        page = browser.new_page()
        page.goto(f"https://{NAME}:{server.port}/tasks/{task.id}?token={TOKEN}")
        wait_until_live(page)
        mark = Marking(page)
        expect(mark.app.locator("#title")).to_be_visible()
        mark.element("#title")
        mark.add("Over HTTPS")
        source = workspace / "src/App.jsx"
        source.write_text(source.read_text().replace("Welcom to", "Welcome to"))
        expect(mark.app.locator("#title")).to_contain_text("Welcome to")
    finally:
        browser.close()
        caddy.kill()
        caddy.wait()
