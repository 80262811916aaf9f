"""Too many sockets, and clients that do not read."""

import json
import socket
import threading
from contextlib import ExitStack, contextmanager
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from websockets.exceptions import ConnectionClosed
from websockets.frames import Frame, Opcode

from kandev.live import socket as sockets
from tests.support import captures
from tests.support.client import TOKEN, eventually, ok
from tests.support.pages import wait_until_live

pytestmark = pytest.mark.database("sqlite")


@pytest.fixture
def one_place(monkeypatch):
    monkeypatch.setattr(sockets, "_places", threading.BoundedSemaphore(1))


def is_admitted(client):
    with client.socket() as peer:
        try:
            return peer.ask("tasks.subscribe")["type"] == "response"
        except ConnectionClosed:
            return False


def test_past_the_limit_a_socket_is_refused_and_pages_still_load(serve):
    server = serve()
    task = server.new_task()
    with ExitStack() as stack:
        held = [stack.enter_context(server.socket()) for _ in range(sockets.MAX_SOCKETS)]
        for peer in held:
            peer.ask("task.subscribe", task_id=task.id)
        with server.socket() as extra:
            assert extra.receive()["payload"]["code"] == "limit_exceeded"
            with pytest.raises(ConnectionClosed, match="1013"):
                extra.receive()
        assert server.page(f"/tasks/{task.id}").ok
        task.add(captures.element())
        assert all(peer.notified("task.preview_feedback.changed")["items"] for peer in held)
        held[0].connection.close()
        eventually(lambda: is_admitted(server))


def test_a_page_past_the_limit_says_why_and_connects_once_there_is_room(kandev, one_place, visit):
    with kandev.socket() as peer:
        peer.ask("tasks.subscribe")
        page = visit(kandev)
        expect(page.get_by_text("connected already. Close some.")).to_be_visible()
    wait_until_live(page)


@contextmanager
def deaf_client(client):
    address = urlsplit(client.url)
    with socket.socket() as connection:
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        connection.connect(("127.0.0.1", address.port))
        connection.sendall(
            f"GET /ws HTTP/1.1\r\nHost: {address.netloc}\r\nAuthorization: Bearer {TOKEN}\r\n"
            "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
            "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n".encode()
        )
        assert connection.recv(4096).startswith(b"HTTP/1.1 101")
        yield connection


def request(action, **fields):
    return Frame(Opcode.TEXT, json.dumps({"action": action, **fields}).encode()).serialize(mask=True)


def test_a_subscriber_that_never_reads_is_dropped_and_holds_up_nobody(
    kandev, task, session, one_place, monkeypatch
):
    monkeypatch.setattr(sockets, "SEND_SECONDS", 0.5)
    with deaf_client(kandev) as deaf:
        deaf.sendall(request("task.subscribe", payload={"task_id": task.id}))
        assert b"response" in deaf.recv(4096)
        assert not is_admitted(kandev)
        eventually(lambda: ok(session.send("x" * 900_000)) and is_admitted(kandev))


def test_a_client_that_asks_without_reading_cannot_fill_the_memory(kandev, task, one_place, monkeypatch):
    monkeypatch.setattr(sockets, "SEND_SECONDS", 1)
    for _ in range(20):
        task.add(captures.element(comment="x" * 8000))
    frame = request("task.preview_feedback.list", payload={"task_id": task.id}, padding="x" * 100_000)
    with deaf_client(kandev) as deaf:
        deaf.settimeout(20)
        with pytest.raises((ConnectionError, TimeoutError)):
            deaf.sendall(frame * 500)
    eventually(lambda: is_admitted(kandev))
