"""No request gives a 500: each is accepted, or refused with a short message."""

import json
import random
import socket
from dataclasses import replace
from itertools import count
from urllib.parse import urlsplit

import pytest

from kandev.live.actions import ACTIONS, SUBSCRIPTIONS
from tests.guards.calls import routes
from tests.guards.texts import acted_on
from tests.guards.variations import OTHERS, TEXTS, UNSTORABLE, variations
from tests.guards.world import feedback
from tests.support import captures
from tests.support.client import TOKEN, ok

JSON, FORM = "application/json", "application/x-www-form-urlencoded"
BROKEN_CONTENT = [
    *(
        (JSON, data)
        for data in (b"", b"{", b"\xff", b'{"a":"\xed\xa0\x80"}', b"[" * 100_000, b'{"a":' * 100_000)
    ),
    (JSON, '{"title": "x"}'.encode("utf-16")),
    (FORM, b"\xff=%ff&&=&%"),
    ("multipart/form-data", b"x"),
    ("multipart/form-data; boundary=B", b"--B\r\n\r\nx\r\n--B--\r\n"),
    (
        "multipart/form-data; boundary=B",
        b'--B\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\nx',
    ),
    ("multipart/form-data; boundary=\xff", b"--\xff\r\n\xff: \xff\r\n\r\n"),
]


def wrong_calls(call):
    """`(what, call, content)`, in the same order for each call of a route."""
    for name in call.path:
        for text in TEXTS:
            yield (name, text), replace(call, path=call.path | {name: text[:1000]}), None
    for part in ("query", "form"):
        fields = getattr(call, part)
        for where, new, whole in variations(fields, OTHERS[2:10]) if fields else ():
            if isinstance(whole, dict):
                yield (part + where, new), replace(call, **{part: whole}), None
    for where, new, whole in variations(call.body) if call.body else ():
        yield (f"body{where}", new), replace(call, body=whole), None
    for field, (name, data) in call.files.items():
        files = [(text[:1000], data) for text in TEXTS] + [(name, data[:size]) for size in (0, 9, 40, -13)]
        for file in files:
            yield (field, file), replace(call, files={field: file}), None
    for content in BROKEN_CONTENT if call.body or call.form or call.files else ():
        yield content, call, content


def fault_in(answer):
    # 502 passes on GitHub's refusal.
    if answer.status_code >= 500 and answer.status_code != 502:
        return answer.status
    if answer.mimetype == "text/html":
        return acted_on(answer.text)
    if answer.status_code >= 400 and not 0 < len(answer.json["error"]) < 1000:
        return f"a message of {len(answer.json['error'])} characters"
    return None


@pytest.mark.slow
def test_no_route_fails_on_any_wrong_value(app, world):
    faults = []
    for route in sorted(routes(app), key=lambda route: route.writes):
        wrong = list(wrong_calls(world.call(route)))
        for index in random.Random(str(route)).sample(range(len(wrong)), len(wrong)):
            what, call, content = wrong[index]
            answer = call.send(app, content=content)
            if fault := fault_in(answer):
                faults.append(f"{route} with {ascii(what)[:120]}: {fault}")
            if answer.status_code < 400 and route.writes:
                assert not (str(what[0]).startswith("body") and what[1] in UNSTORABLE), (str(route), what)
                wrong = list(wrong_calls(world.call(route)))
    for route in routes(app):
        if not route.writes and (fault := fault_in(world.call(route).send(app))):
            faults.append(f"{route} afterwards: {fault}")
    assert not faults, "\n".join(faults)


@pytest.mark.slow
def test_no_socket_action_fails_on_any_wrong_value(kandev, task, session):
    known = {"task_id": task.id, "session_id": session.id, "revision": 0, "position": 0, "id": "kept"}
    known |= {"comment": "New", "expected_version": 1, "expected_revision": 1}
    schemas = {name: schema for name, (schema, _function) in ACTIONS.items()}
    schemas |= {name: kind.schema for name, kind in SUBSCRIPTIONS.items()}
    faults, accepted, numbers = [], set(), count()
    for action, schema in schemas.items():
        topic = "plan_comments" if "plan_comments" in action else "preview_feedback"
        new = captures.plan_comment() if topic == "plan_comments" else feedback("New")
        payload = {name: value for name, value in (known | new).items() if name in schema.__struct_fields__}
        with kandev.socket() as client:
            for where, part, whole in [("", "", payload), *variations(payload)]:
                if action.endswith("create") and where != ".id" and isinstance(whole, dict):
                    whole = whole | {"id": f"item{next(numbers)}"}
                answer = ask(client, {"id": "asked", "action": action, "payload": whole})
                accepted |= {action} if answer["type"] == "response" else set()
                if is_faulty(answer) or (answer["type"] == "response" and part in UNSTORABLE):
                    faults.append(f"{action}{where} with {ascii(part)[:80]}: {str(answer)[:200]}")
                if len(pending := answer["payload"].get("items", [])) > 40:
                    ok(session.send(**{"plan" if topic == "plan_comments" else "feedback": pending}))
    assert not faults, "\n".join(faults)
    assert accepted >= {action for action in schemas if action.endswith(("list", "create", "subscribe"))}


def ask(client, frame):
    """Its answer, past any push."""
    client.connection.send(frame if isinstance(frame, str | bytes) else json.dumps(frame))
    while not (text := client.connection.recv(20)).startswith('{"id"'):
        pass
    return json.loads(text)


def is_faulty(answer):
    refusal = answer["payload"] if answer["type"] == "error" else {}
    return refusal.get("code") == "internal_error" or len(refusal.get("message", "")) > 1000


def test_no_frame_makes_the_socket_fail(kandev, task):
    sound = {"id": 1, "type": "request", "action": "task.plan_comments.list", "payload": {"task_id": task.id}}
    frames = [json.dumps(whole) for _where, _part, whole in variations(sound)]
    frames += [data for _type, data in BROKEN_CONTENT]
    # Around the interpreter's own limit, where one reader may still manage what the next does not.
    nested = '{"action": "task.plan_comments.list", "payload": %s}'
    frames += [nested % ("[" * depth + "]" * depth) for depth in range(900, 1010)]
    with kandev.socket() as client:
        assert [str(frame)[:80] for frame in frames if is_faulty(ask(client, frame))] == []
        assert ask(client, sound)["type"] == "response"


HEADERS = [
    "Host",
    "Origin",
    "Cookie",
    "Authorization",
    "Referer",
    "Accept",
    "Accept-Encoding",
    "Accept-Language",
    "Content-Type",
    "Content-Length",
    "Range",
    "If-Range",
    "If-None-Match",
    "If-Modified-Since",
    "Upgrade",
    "Sec-WebSocket-Protocol",
    "Sec-WebSocket-Key",
    "X-Kandev-Secret",
    "X-Forwarded-Proto",
    "HX-Request",
    "Expect",
]
ODD_BYTES = [
    b"",
    b"\xff\xfe",
    b"\xed\xa0\x80",
    b'"<,;=*',
    b"-1",
    b"bytes=9-1",
    b"*;q=x",
    b"[::1%<i>]:9",
    b"9" * 5000,
]
ODD_PATHS = [
    b"/%00",
    b"/%ff",
    b"/\xff",
    b"/%ed%a0%80",
    b"//",
    b"/%2e%2e/%2e%2e",
    b"/?\xff=%",
    b"/[",
    b"/" + b"a" * 3000,
    b"*",
]


def status_of(url, path, changes=()):
    """By a bare socket, because HTTP clients refuse to send these."""
    place = urlsplit(url)
    headers = {"Host": place.netloc.encode(), "Authorization": f"Bearer {TOKEN}".encode(), **dict(changes)}
    lines = [
        b"GET %b HTTP/1.1" % path,
        *(b"%b: %b" % (name.encode(), value) for name, value in headers.items()),
    ]
    with socket.create_connection(("127.0.0.1", place.port), timeout=20) as connection:
        connection.sendall(b"\r\n".join([*lines, b"", b""]))
        return int(connection.makefile("rb").readline()[9:12] or 599)


@pytest.mark.database("sqlite")
@pytest.mark.slow
def test_no_header_or_address_makes_a_server_fail(serve, upstream, workspace):
    (workspace / "index.html").write_text("<p>Shop")
    (workspace / "a.css").write_text("p {}")
    task = (kandev := serve()).new_task()
    files, app = (
        ok(task.request("POST", "/previews", new))["url"] for new in ({"path": "."}, {"url": upstream.url})
    )
    own = ["/", "/login", "/ws", "/static/x/logo.svg", f"/api/v1/attachments/{task.upload()}/content"]
    pages = [*((kandev.url, path) for path in own), (app, "/")]
    pages += [
        (files, path) for path in ("/index.html", "/a.css", "/__kandev/changes", "/__kandev/bridge/boot.js")
    ]
    navigating = {"Upgrade-Insecure-Requests": b"1"}
    requests = [
        (url, path, how) for url in (kandev.url, files, app) for path in ODD_PATHS for how in ({}, navigating)
    ]
    requests += [
        (url, path.encode(), navigating | {name: value})
        for url, path in pages
        for name in HEADERS
        for value in ODD_BYTES
    ]
    faults = [
        f"{status} {str(request)[:200]}" for request in requests if (status := status_of(*request)) >= 500
    ]
    assert not faults, "\n".join(faults)
