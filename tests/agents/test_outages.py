"""A turn outlasts a database that is full or away."""

import sqlite3
import threading

import pytest
import sqlalchemy as sa

from kandev.agents import turns
from kandev.core.database import db
from kandev.core.faults import StorageFault
from tests.support.client import eventually, ok


def contents(session):
    return [message["content"] for message in session.reaches("IDLE").messages()]


@pytest.mark.database("sqlite")
def test_a_turn_that_ends_while_the_database_is_full_is_stored_once_there_is_room(app, started, agent):
    refused, full = threading.Event(), threading.Event()

    def limit_pages(connection, *_others):
        # SQLite takes no limit below the present size.
        connection.execute(f"PRAGMA max_page_count = {1 if full.is_set() else 2**30}")

    def notice(context):
        if getattr(context.original_exception, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL:
            refused.set()

    with app.app_context():
        sa.event.listen(db.engine, "checkout", limit_pages)
        sa.event.listen(db.engine, "handle_error", notice, insert=True)
    session = started(["Before ", {"gate": "gate"}, "x" * 200_000])
    ok(session.send("Go"))
    ok(session.send("Queued"))
    eventually(lambda: session.messages(role="assistant"))
    full.set()
    agent.open_gate()
    eventually(refused.is_set)
    assert session.state() == "RUNNING"
    full.clear()
    assert contents(session) == ["Go", "Before " + "x" * 200_000, "Queued", "Done."]


@pytest.mark.database("postgresql")
def test_a_turn_outlasts_a_restart_of_the_database(kandev, started, agent, postgresql):
    session = started(
        ["Before ", {"gate": "gate"}, "during", {"spawn": ["touch", str(agent.folder / "said")]}]
    )
    ok(session.send("Go"))
    eventually(lambda: session.messages(role="assistant"))
    postgresql.stop()
    try:
        agent.open_gate()
        eventually((agent.folder / "said").exists)
    finally:
        postgresql.start()
    eventually(lambda: session.request("GET").ok)
    assert contents(session)[1].startswith("Before during")
    assert (session.messages()[0]["delivery"], len(agent.received("initialize"))) == ("delivered", 1)


@pytest.mark.parametrize("step", ["begin_start", "finish_start", "reserve", "finish"])
@pytest.mark.slow
def test_a_commit_whose_answer_is_lost_neither_repeats_nor_strands_a_message(
    started, agent, monkeypatch, step
):
    original, lost = getattr(turns, step), threading.Event()

    def lose_answer(*arguments):
        answer = original(*arguments)
        if not lost.is_set():
            lost.set()
            raise StorageFault("away")
        return answer

    monkeypatch.setattr(turns, step, lose_answer)
    session = started([{"gate": "gate"}, "One"])
    ok(session.send("First"))
    ok(session.send("Second"))
    agent.open_gate()
    assert contents(session) == ["First", "One", "Second", "Done."]
    assert (lost.is_set(), agent.prompts()) == (True, ["First", "Second"])
