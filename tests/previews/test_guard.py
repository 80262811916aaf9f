import pytest
import requests

from kandev.core import logins
from kandev.previews.serving import guard
from tests.support.client import TOKEN, eventually, refusal


def test_nothing_is_served_without_a_login(proxied, upstream, kandev):
    for path in ("/", "/__kandev/bridge/boot.js"):
        answer = proxied.get(path, headers={"Cookie": f"kandev_login_{kandev.url.rpartition(':')[2]}=guess"})
        assert refusal(answer) == (401, "unauthorized")
    assert f'href="{kandev.url}"' in proxied.navigate(headers={"Cookie": None}).text
    assert upstream.seen == []


def test_a_foreign_host_name_is_refused(proxied):
    assert refusal(proxied.get(headers={"Host": f"rebound.test:{proxied.port}"})) == (403, "forbidden")


@pytest.mark.parametrize("path", ["/index.html", "/a.css", "/__kandev/changes"])
def test_a_folders_listener_has_the_same_guard(listen, workspace, kandev, path):
    for name in ("index.html", "a.css"):
        (workspace / name).write_text("private")
    site = listen(path="index.html")
    assert refusal(site.get(path, headers={"Cookie": None})) == (401, "unauthorized")
    assert refusal(site.get(path, headers={"Host": "rebound.test"})) == (403, "forbidden")
    assert refusal(site.get(path, headers={"Upgrade": "websocket", "Origin": kandev.url})) == (
        403,
        "forbidden",
    )


def test_only_the_previews_own_pages_may_write_to_the_app(proxied, upstream, kandev):
    for headers in ({}, {"Origin": kandev.url}, {"Origin": "null", "Sec-Fetch-Site": "same-site"}):
        assert refusal(proxied.request("POST", headers=headers)) == (403, "forbidden")
    assert upstream.seen == []
    assert proxied.request("POST", headers={"Origin": "null", "Sec-Fetch-Site": "same-origin"}).ok


def test_kandevs_credentials_never_reach_the_app_and_its_own_do(proxied, upstream, browser_session):
    cookies = f'a={{"b": 1}}; {browser_session.headers["Cookie"]}; kandev_login_1=other; c=2'
    proxied.get(headers={"Cookie": cookies, "Authorization": "Bearer the-apps"})
    requests.get(proxied.origin, headers={"Authorization": f"bearer {TOKEN}"}, timeout=30)
    with_cookie, with_token = (request.headers for request in upstream.seen)
    assert (with_cookie["Cookie"], with_cookie["Authorization"]) == ('a={"b": 1}; c=2', "Bearer the-apps")
    assert "Authorization" not in with_token


def test_the_app_cannot_set_or_clear_kandevs_cookie(proxied, upstream):
    cookies = [("Set-Cookie", cookie) for cookie in ("kandev_login_1=x", "=kandev_login_1=x", "own=1")]
    upstream.serve("/", headers=[*cookies, ("Clear-Site-Data", '"cookies", "storage"')])
    headers = proxied.get().headers
    assert (headers["Set-Cookie"], headers["Clear-Site-Data"]) == ("own=1", '"storage"')


def test_a_pages_many_requests_share_one_look_at_the_login(proxied, monkeypatch):
    looks, look = [], logins.is_logged_in
    monkeypatch.setattr(guard, "REMEMBERED_SECONDS", 600)
    monkeypatch.setattr(logins, "is_logged_in", lambda *login: looks.append(login) or look(*login))
    assert all(proxied.get().ok for _request in range(20))
    assert len(looks) == 1


def test_logging_out_ends_access(proxied, app, browser_session, monkeypatch):
    monkeypatch.setattr(guard, "REMEMBERED_SECONDS", 0.1)
    assert proxied.get().ok
    with app.app_context():
        logins.log_out(browser_session.headers["Cookie"].partition("=")[2])
    eventually(lambda: proxied.get().status_code == 401)
