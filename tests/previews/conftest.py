import pytest
import requests

from tests.previews.upstream import Upstream
from tests.support.client import TOKEN, ok


@pytest.fixture
def upstream():
    with Upstream() as server:
        yield server


@pytest.fixture
def browser_session(kandev):
    """Carries the login's cookie, as a browser does."""
    with requests.Session() as session:
        login = session.get(f"{kandev.url}/?token={TOKEN}", allow_redirects=False)
        session.cookies.clear()
        session.headers["Cookie"] = login.headers["Set-Cookie"].partition(";")[0]
        yield session


class Listener:
    def __init__(self, session, preview):
        self.session, self.id, self.url = session, preview["id"], preview["url"]
        self.origin = "/".join(self.url.split("/")[:3])
        self.port = int(self.origin.rpartition(":")[2])

    def request(self, method, path="/", **options):
        request = self.session.prepare_request(
            requests.Request(method, self.origin, options.pop("headers", {}), data=options.pop("data", None))
        )
        # Afterwards, because requests would tidy the path.
        request.url = self.origin + path
        return self.session.send(request, **{"allow_redirects": False, "timeout": 30} | options)

    def get(self, path="/", **options):
        return self.request("GET", path, **options)

    def navigate(self, path="/", headers=(), **options):
        return self.get(path, headers={"Upgrade-Insecure-Requests": "1", **dict(headers)}, **options)


@pytest.fixture
def listen(task, browser_session):
    """`listen(url=…)` or `listen(path=…)` opens a preview and returns a client of its listener."""
    return lambda **new: Listener(browser_session, ok(task.request("POST", "/previews", new), 201))


@pytest.fixture
def proxied(listen, upstream):
    return listen(url=upstream.url)
