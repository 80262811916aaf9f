import json
from collections import Counter

import pytest
import sqlalchemy as sa
from flask import has_request_context, request

from kandev.core.database import db
from tests.support import crowd

pytestmark = pytest.mark.database("sqlite")


def test_no_page_fragment_list_or_push_asks_more_queries_for_more_rows(app, kandev, agent, github):
    counts = Counter()

    def count(*_statement):
        if has_request_context():
            counts[request.full_path] += 1

    def queries(address):
        # Once before, because the first look at a changed folder stores what it finds.
        kandev.page(address)
        counts.clear()
        assert kandev.page(address).ok, address
        return counts.total()

    def first_push(session):
        cursor = {"task_id": session.task.id, "session_id": session.id, "revision": 0, "position": 0}
        with kandev.socket() as socket:
            counts.clear()
            socket.connection.send(json.dumps({"action": "page.subscribe", "payload": cursor}))
            assert socket.receive()["type"] == "response"
            assert "hx-partial" in socket.connection.recv(timeout=20)
            return counts.total()

    def after_adding(number):
        rows.grow(number)
        rows.add_pending(3 * number)
        crowd.add_tasks(app, kandev.workspace, number)
        found = {endpoint: queries(address) for endpoint, address in rows.addresses(app).items()}
        busy_page = queries(f"/tasks/{rows.busy.task.id}")
        return found | {
            "queue": busy_page,
            "push": first_push(rows.session),
            "queue's push": first_push(rows.busy),
        }

    agent.plays([{"gate": "never"}])
    rows = crowd.Crowd.begin(kandev)
    with app.app_context():
        sa.event.listen(db.engine, "before_cursor_execute", count)
    few = after_adding(1)
    assert few["workbench.show"] > 0
    assert after_adding(3) == few
