import re
from datetime import timedelta
from urllib.parse import urlsplit

import pytest
import requests
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from kandev.core import logins
from tests.support.client import TOKEN, ok, refusal


class Browser(requests.Session):
    def __init__(self, kandev, token=TOKEN):
        super().__init__()
        self.url, self.folder = kandev.url, kandev.workspace
        self.login = self.get(f"{self.url}/?token={token}", allow_redirects=False)
        self.secret = self.login.headers.get("Location", "").partition("#login=")[2]

    def write(self, **headers):
        return self.post(f"{self.url}/api/v1/tasks", json={"path": str(self.folder)}, headers=headers)

    def socket(self, origin, secret):
        cookie = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        return connect(
            self.url.replace("http", "ws") + "/ws",
            origin=origin,
            additional_headers={"Cookie": cookie},
            subprotocols=["kandev", f"secret.{secret}"],
            proxy=None,
        )


def test_every_route_but_health_static_files_and_login_needs_the_token(app, kandev):
    answers = {}
    for rule in app.url_map.iter_rules():
        path = re.sub(r"<any\((\w+).*?>", r"\1", rule.rule)
        for method in rule.methods - {"OPTIONS", "HEAD"}:
            url = kandev.url + re.sub("<.*?>", "x", path)
            answers[method, rule.rule] = requests.request(
                method, url, headers={"Origin": kandev.url}
            ).status_code
    assert {route for route, status in answers.items() if status != 401} == {
        ("GET", "/healthz"),
        ("GET", "/login"),
        ("GET", "/static/<stamp>/<path:filename>"),
    }


@pytest.mark.parametrize("authorization", ["", "Bearer", "Bearer wrong", f"Basic {TOKEN}", "Bearer é"])
def test_the_api_refuses_anything_but_the_token(kandev, authorization):
    response = kandev.request("GET", "/tasks", headers={"Authorization": authorization})
    assert refusal(response) == (401, "unauthorized")


def test_a_foreign_host_name_is_refused_even_with_the_token(kandev):
    assert refusal(kandev.request("GET", "/tasks", headers={"Host": "shop.example"})) == (403, "forbidden")
    assert requests.get(f"{kandev.url}/login", headers={"Host": "shop.example"}).status_code == 403


@pytest.mark.parametrize("host", ["localhost:1", "LOCALHOST", "127.0.0.1:7420", "[::1]:7420"])
def test_local_names_and_addresses_are_allowed(kandev, host):
    ok(kandev.request("GET", "/tasks", headers={"Host": host}))


def test_a_login_moves_on_without_the_token_and_its_cookie_is_not_the_token(kandev):
    browser = Browser(kandev)
    assert browser.login.headers["Location"] == f"/#login={browser.secret}"
    cookie = browser.login.headers["Set-Cookie"]
    assert cookie.startswith(f"kandev_login_{urlsplit(kandev.url).port}=")
    assert "HttpOnly" in cookie
    assert TOKEN not in cookie
    assert browser.get(kandev.url).status_code == 200


@pytest.mark.parametrize("page", ["//shop.example", "/\\shop.example", "https://shop.example/"])
def test_a_login_never_leads_to_another_site(kandev, page):
    form = {"token": TOKEN, "next": page}
    response = requests.post(
        f"{kandev.url}/login", form, headers={"Origin": kandev.url}, allow_redirects=False
    )
    assert re.match(r"/[^/\\]", response.headers["Location"])


def test_a_write_needs_the_cookie_the_exact_origin_and_the_secret(kandev):
    browser = Browser(kandev)
    secret = {"X-Kandev-Secret": browser.secret}
    assert refusal(browser.write(Origin=kandev.url)) == (401, "unauthorized")
    assert refusal(browser.write(**secret)) == (403, "forbidden")
    assert refusal(browser.write(Origin="http://localhost:1", **secret)) == (403, "forbidden")
    ok(browser.write(Origin=kandev.url, **secret), 201)


def test_a_socket_needs_the_same_as_a_write(kandev):
    browser = Browser(kandev)
    for origin, secret, status in [(kandev.url, "wrong", 401), ("http://localhost:1", browser.secret, 403)]:
        with pytest.raises(InvalidStatus, match=str(status)), browser.socket(origin, secret):
            pass
    with browser.socket(kandev.url, browser.secret) as socket:
        assert socket.subprotocol == "kandev"


def test_logging_out_ends_the_login_and_its_sockets(kandev):
    browser = Browser(kandev)
    cookies = browser.cookies.copy()
    with browser.socket(kandev.url, browser.secret) as socket:
        browser.delete(
            f"{kandev.url}/login", headers={"Origin": kandev.url, "X-Kandev-Secret": browser.secret}
        )
        socket.send('{"action": "task.subscribe"}')
        with pytest.raises(ConnectionClosed, match="4401"):
            socket.recv(20)
    assert requests.get(kandev.url, cookies=cookies).status_code == 401


def test_a_login_link_works_once(app, kandev):
    with app.app_context():
        code = logins.new_link_code()
    first = Browser(kandev, code)
    assert first.login.status_code == 303
    assert Browser(kandev, code).login.status_code == 401
    assert first.get(f"{kandev.url}/?token={code}").status_code == 200


def test_a_login_link_expires(app, kandev, monkeypatch):
    monkeypatch.setattr(logins, "LINK_LIFETIME", timedelta(seconds=-1))
    with app.app_context():
        code = logins.new_link_code()
    assert "expired" in Browser(kandev, code).login.text


def test_pages_refuse_framing_and_inline_scripts(kandev):
    policy = kandev.page("/").headers["Content-Security-Policy"]
    assert "frame-ancestors 'none'" in policy
    assert "script-src 'self';" in policy


class TestWithSettings:
    @pytest.fixture
    def environment(self, environment):
        return environment | {"KANDEV_TOKEN": "", "KANDEV_ALLOWED_HOSTS": "Desk.example, other.example"}

    def test_a_stored_token_is_private_and_rotating_it_logs_everyone_out(self, kandev, home):
        token = kandev.command("token").stdout.strip()
        browser = Browser(kandev, token)
        assert browser.get(kandev.url).status_code == 200
        assert ((home / "token").stat().st_mode & 0o777, home.stat().st_mode & 0o777) == (0o600, 0o700)
        assert kandev.command("token", "--rotate").stdout.strip() != token
        assert browser.get(kandev.url).status_code == 401
        assert Browser(kandev, token).login.status_code == 401

    def test_further_host_names_can_be_allowed(self, kandev):
        assert requests.get(f"{kandev.url}/healthz", headers={"Host": "desk.example:80"}).status_code == 200
