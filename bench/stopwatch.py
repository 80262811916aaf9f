"""Times requests, socket actions and commands, each under the name of its interface."""

import json
import time
from collections import defaultdict
from contextlib import contextmanager
from urllib.parse import urlsplit

import click
import requests

from kandev import cli
from kandev.live.actions import ACTIONS, SUBSCRIPTIONS
from tests.support.client import TOKEN


def interfaces(app):
    """The name of everything that can be timed."""
    rules = app.url_map.iter_rules()
    routes = [_route(method, rule) for rule in rules for method in rule.methods - {"HEAD", "OPTIONS"}]
    return {
        *routes,
        *(f"socket {action}" for action in ACTIONS | SUBSCRIPTIONS),
        *_commands(cli.main, "kandev"),
    }


def _route(method, rule):
    parts = [
        ":" + part.strip("<>").rpartition(":")[2].removesuffix("_id") if "<" in part else part
        for part in rule.rule.split("/")
    ]
    return f"{method} {'/'.join(parts)}".replace("/tasks/:task", "/T").replace("/T/sessions/:session", "/S")


def _commands(command, name):
    if not isinstance(command, click.Group):
        return [name]
    return [found for word, inner in command.commands.items() for found in _commands(inner, f"{name} {word}")]


class Stopwatch:
    def __init__(self, app, client):
        self.client, self.times = client, defaultdict(list)
        self._routes = app.url_map.bind("localhost")
        # As a browser does, it keeps its connection and takes compressed answers.
        self._http = requests.Session()
        self._http.headers.update(Authorization=f"Bearer {TOKEN}", Origin=client.url)
        self._http.trust_env = False

    @contextmanager
    def timing(self, name):
        started = time.perf_counter()
        yield
        self.times[name].append((time.perf_counter() - started) * 1000)

    def page(self, method, path, **options):
        rule, _values = self._routes.match(urlsplit(path).path, method, return_rule=True)
        with self.timing(_route(method, rule)):
            response = self._http.request(
                method, self.client.url + path, allow_redirects=False, timeout=120, **options
            )
        assert response.ok, (method, path, response.status_code, response.text)
        return response

    def api(self, method, path, body=None, **options):
        response = self.page(method, f"/api/v1{path}", json=body, **options)
        return response.json() if response.content else None

    def ask(self, socket, action, **payload):
        with self.timing(f"socket {action}"):
            answer = socket.ask(action, **payload)
        assert answer["type"] == "response", answer
        return answer["payload"]

    def subscribe(self, action, frames, **payload):
        """Until so many frames have come, of which the answer is the first."""
        started = time.perf_counter()
        with self.client.socket() as socket:
            self.times["GET /ws"].append((time.perf_counter() - started) * 1000)
            with self.timing(f"socket {action}"):
                socket.connection.send(json.dumps({"action": action, "payload": payload}))
                answer, *_news = (socket.connection.recv(timeout=60) for _ in range(frames))
        assert json.loads(answer)["type"] == "response", answer

    def command(self, name, *arguments, **options):
        with self.timing(f"kandev {name}"):
            done = self.client.command(*name.split(), *map(str, arguments), **options)
        assert done.returncode == 0, (name, done.stdout, done.stderr)
        return done.stdout
