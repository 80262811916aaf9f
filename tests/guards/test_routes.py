"""Each test takes its routes from the app, so a new one is covered from the start."""

import json

import pytest
import sqlalchemy as sa
from jsonschema import Draft202012Validator

from kandev.api.openapi import description
from kandev.core.changes import Revision, Topic
from kandev.core.database import db
from kandev.core.settings import ROOT
from kandev.live.actions import ACTIONS, SUBSCRIPTIONS
from kandev.web.guard import OPEN_ENDPOINTS
from tests.guards.calls import BEARER, Call, routes
from tests.guards.texts import acted_on
from tests.support import captures
from tests.support.client import TOKEN, ok

DESCRIPTION = json.loads((ROOT / "docs/openapi.json").read_text())
# It would run npm.
NEVER_SUCCEEDS = {"api.sessions.install"}


def test_the_openapi_file_is_that_of_the_routes(app):
    assert description(app) == DESCRIPTION, "run bin/openapi"


def closed(schema):
    """The file allows for later fields, but must name all of today's."""
    return {"additionalProperties": False} | schema if "properties" in schema else schema


def departures(value, content):
    components = {"schemas": {name: closed(s) for name, s in DESCRIPTION["components"]["schemas"].items()}}
    validator = Draft202012Validator(content["application/json"]["schema"] | {"components": components})
    return [f"{error.json_path}: {error.message[:200]}" for error in validator.iter_errors(value)]


def departures_from_the_file(call, answer):
    names = [
        call.route.rule.endpoint.removeprefix("api.") + end for end in ("", f".{call.path.get('topic')}")
    ]
    [described] = [
        op for path in DESCRIPTION["paths"].values() for op in path.values() if op["operationId"] in names
    ]
    found = departures(call.body, described["requestBody"]["content"]) if call.body else []
    if answer.status_code >= 400:
        return found + departures(answer.json, DESCRIPTION["components"]["responses"]["Error"]["content"])
    content = described["responses"][str(answer.status_code)].get("content", {})
    if "application/json" in content:
        return found + departures(answer.json, content)
    return found + (
        [] if answer.mimetype in content or "*/*" in content or not answer.data else [answer.mimetype]
    )


def test_every_route_works_as_described_and_keeps_hostile_text_as_text(app, world):
    faults, showing = {}, set()
    for route in sorted(routes(app), key=lambda route: route.writes):
        answer = (call := world.call(route)).send(app)
        failed = answer.status_code >= 400 and route.rule.endpoint not in NEVER_SUCCEEDS
        faults[str(route)] = [f"{answer.status}: {answer.text[-300:]}"] if failed else []
        if route.rule.endpoint.startswith("api."):
            faults[str(route)] += departures_from_the_file(call, answer)
        elif answer.mimetype == "text/html":
            faults[str(route)] += acted_on(answer.text)
            showing |= {route.rule.endpoint} if "{{7*7777777}}" in answer.text else set()
    assert {route: found for route, found in faults.items() if found} == {}
    assert showing >= {
        "tasks.index",
        "workbench.show",
        "workbench.earlier",
        "review.index",
        "shares.show_page",
    }


def test_every_route_refuses_strangers(app, kandev):
    login = app.test_client().get(f"/?token={TOKEN}")
    cookie = {"Cookie": login.headers["Set-Cookie"].partition(";")[0]}
    secret = {"X-Kandev-Secret": login.location.partition("#login=")[2]}
    for route in routes(app):
        call = Call(route, dict.fromkeys(route.rule.arguments, "preview_feedback"))
        guarded = route.rule.endpoint not in OPEN_ENDPOINTS
        cases = [(BEARER | {"Host": "shop.example"}, 403), (cookie | secret | {"Host": "shop.example"}, 403)]
        cases += [({}, 401), (secret, 401), ({"Authorization": "Bearer wrong"}, 401)] * guarded
        origins = ("http://localhost:7421", "https://shop.example", "null", "")
        cases += [(cookie | secret | {"Origin": origin}, 403) for origin in origins] * route.writes
        cases += [(cookie, 401), (cookie | {"X-Kandev-Secret": "wrong"}, 401)] * (route.writes and guarded)
        for headers, status in cases:
            answer = call.send(app, headers)
            assert answer.status_code == status, (str(route), headers)
            assert "Access-Control-Allow-Origin" not in answer.headers


def revisions(app, task_id):
    """Every change to a task counts one of these up. A dev server ends when it likes."""
    query = sa.select(Revision.__table__).where(
        Revision.task_id == task_id, Revision.topic != Topic.DEV_SERVERS
    )
    with app.app_context():
        return sorted(db.session.execute(query).all())


def test_no_route_reaches_one_tasks_things_through_another_task(app, world, kandev, tmp_path):
    (folder := tmp_path / "stranger").mkdir()
    for route in routes(app):
        if "task_id" not in route.rule.arguments:
            continue
        call = world.call(route)
        owned = call.path.keys() - {"task_id", "topic", "name"}
        names_ids = route.rule.endpoint.endswith(("changes", "diff", "messages.index", "messages.create"))
        if not owned and not names_ids:
            continue
        stranger = kandev.new_task("Stranger", folder).new_session()
        swaps = [{"task_id": stranger.task.id}]
        if "session_id" in owned and (names_ids or len(owned) > 1):
            swaps.append({"task_id": stranger.task.id, "session_id": stranger.id})
        before = revisions(app, call.path["task_id"])
        for swap in swaps:
            answer = Call(**vars(call) | {"path": call.path | swap}).send(app)
            # The Changes tab shows a refusal in place of its list.
            assert answer.status_code in (404, 409) or "no such turn" in answer.text, (str(route), swap)
            assert "7777777" not in answer.text, str(route)
        assert revisions(app, call.path["task_id"]) == before, str(route)


@pytest.mark.parametrize("topic", ["preview_feedback", "plan_comments"])
def test_no_socket_action_reaches_one_tasks_things_through_another_task(kandev, task, session, topic):
    new = (
        captures.element(comment="private")
        if topic == "preview_feedback"
        else captures.plan_comment(comment="private")
    )
    task.add(new, topic)
    ok(session.send("private"))
    before, stranger = task.pending(topic), kandev.new_task("Stranger")
    known = new | {"comment": "Mine", "expected_version": 1, "expected_revision": 1, "task_id": stranger.id}
    known |= {"session_id": session.id, "revision": 0, "position": 0}
    schemas = {name: schema for name, (schema, _function) in ACTIONS.items() if topic in name}
    schemas |= {name: kind.schema for name, kind in SUBSCRIPTIONS.items()}
    with kandev.socket() as socket:
        for action, schema in schemas.items():
            payload = {name: known[name] for name in schema.__struct_fields__ if name in known}
            answer = socket.ask(action, **payload)
            assert answer["payload"].get("code") in (None, "not_found", "conflict", f"{topic}_changed"), (
                answer
            )
            assert (answer["type"] == "error") == (action.endswith(("create", "update", "delete", "clear")))
            assert "private" not in str(answer)
        # A page's subscription comes last, and starts with all of its fragments.
        assert "private" not in socket.connection.recv(20)
    assert task.pending(topic) == before
