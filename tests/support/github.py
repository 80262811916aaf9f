"""A stand-in for GitHub's REST API on loopback, with the answers that GitHub documents for gists."""

import json
import os
import re
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from kandev.core.settings import Settings
from kandev.redaction import Redactor
from kandev.shares.cache import user_cache

# Not shaped like a token, so only Kandev's knowing it can redact it.
GITHUB_TOKEN = "stand-in-credential-4f7k2"
NOT_FOUND = (404, {"message": "Not Found"}, {})


class GitHub(ThreadingHTTPServer):
    login = "octocat"

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        # Each valid token's scopes; None stands for a fine-grained token without the Gists permission.
        self.tokens = {GITHUB_TOKEN: "gist"}
        # The bodies that created the gists which still exist, by id, oldest first.
        self.gists = {}
        self.requests = []
        self.answering = threading.Event()
        self.answering.set()
        self._failures = {}

    def files(self, index=-1):
        """The text of each file of a gist, by default the newest."""
        return {name: file["content"] for name, file in list(self.gists.values())[index]["files"].items()}

    def snapshot(self):
        return json.loads(self.files()["snapshot.json"])

    def page_url(self, share_url):
        """Where this server does githack's job for a share's link."""
        return share_url.replace("https://gist.githack.com", self.url)

    def count(self, method):
        return sum(seen == method for seen, _path in self.requests)

    def fails(self, method, status, message="Server Error", headers=()):
        """Gives this answer to the next such request."""
        self._failures[method] = (status, {"message": message}, dict(headers))

    def answer(self, method, path, headers, body):
        if raw := re.fullmatch(rf"/{self.login}/(\w+)/raw/share\.html", path):
            gist = self.gists.get(raw[1])
            return (200, gist["files"]["share.html"]["content"], {}) if gist else NOT_FOUND
        self.requests.append((method, path))
        token = headers.get("Authorization", "").removeprefix("Bearer ")
        if not headers.get("User-Agent"):
            return 403, {"message": "Please make sure your request has a User-Agent header"}, {}
        if headers.get("X-GitHub-Api-Version", "2022-11-28") != "2022-11-28":
            return 400, {"message": "Unsupported API version"}, {}
        if token not in self.tokens:
            return 401, {"message": "Bad credentials"}, {}
        return self._failures.pop(method, None) or self._route(method, path, self.tokens[token], body)

    def _route(self, method, path, scopes, body):
        match method, path.split("/")[1:]:
            case "GET", ["user"]:
                return 200, {"login": self.login}, {} if scopes is None else {"X-OAuth-Scopes": scopes}
            case "GET", ["gists", gist_id] if gist_id in self.gists:
                return 200, self._described(gist_id), {}
            case "POST" | "DELETE", _ if scopes is None:
                return 403, {"message": "Resource not accessible by personal access token"}, {}
            case "POST", ["gists"] if "gist" in scopes:
                return self._create(json.loads(body))
            case "DELETE", ["gists", gist_id] if "gist" in scopes and self.gists.pop(gist_id, None):
                return 204, "", {}
        return NOT_FOUND

    def _create(self, gist):
        if not gist.get("files") or not all(file["content"].strip() for file in gist["files"].values()):
            return 422, {"message": "Validation Failed"}, {}
        self.gists[gist_id := uuid.uuid4().hex] = gist
        self.answering.wait()
        return 201, self._described(gist_id), {}

    def _described(self, gist_id):
        return {
            "id": gist_id,
            "html_url": f"https://gist.github.com/{gist_id}",
            "owner": {"login": self.login},
        }

    def handle_error(self, *_request):
        """A client that has timed out has closed its socket."""


class _Handler(BaseHTTPRequestHandler):
    def respond(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, body, headers = self.server.answer(self.command, self.path, self.headers, sent)
        media_type, text = (
            ("text/html", body) if isinstance(body, str) else ("application/json", json.dumps(body))
        )
        self.send_response(status)
        for name, value in {"Content-Type": f"{media_type}; charset=utf-8", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())

    do_GET = do_POST = do_DELETE = respond

    def log_message(self, *_arguments):
        pass


@pytest.fixture
def github(request, pytestconfig, environment, monkeypatch, tmp_path):
    """Kandev is connected to it through GH_TOKEN. `log_out()` takes that from this process and later ones."""
    server = GitHub()
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    environment["KANDEV_GITHUB_API_URL"] = server.url
    if "app" in request.fixturenames:
        # The app may have been made before this fixture.
        request.getfixturevalue("app").config["KANDEV"] = Settings.from_environment(environment)
    monkeypatch.setenv("GH_TOKEN", GITHUB_TOKEN)
    server.log_out = lambda: monkeypatch.delenv("GH_TOKEN")
    server.gh = logged_out_gh(tmp_path / "programs", monkeypatch)
    # Compiling the secret scanner's rules takes seconds: keep them between runs, and load them now.
    monkeypatch.setenv("XDG_CACHE_HOME", str(pytestconfig.cache.mkdir("user-cache")))
    Redactor(cache_dir=user_cache()).redact("")
    yield server
    server.answering.set()
    server.shutdown()
    server.server_close()


def logged_out_gh(folder, monkeypatch):
    """Hides the machine's own `gh`, whose login may be in a keyring that a new HOME does not hide."""
    folder.mkdir(exist_ok=True)
    (program := folder / "gh").write_text("#!/bin/sh\nexit 1\n")
    program.chmod(0o700)
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
    return program
