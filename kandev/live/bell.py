"""What wakes a socket's thread: a frame from its client, or a change."""

import threading
import time

from simple_websocket import Server

MAX_WAITING_FRAMES = 8


class Bell(threading.Event):
    """Takes the place of the library's event, whose reader thread would store frames without end."""

    def __init__(self, ws: Server):
        super().__init__()
        self._frames = ws.input_buffer
        self._answered = True
        ws.event = self

    def ring(self) -> None:
        super().set()

    def set(self) -> None:
        """The reader calls this after each frame. Holding it up makes the client wait."""
        self.ring()
        while self._answered and len(self._frames) >= MAX_WAITING_FRAMES:
            time.sleep(0.005)

    def close(self) -> None:
        self._answered = False
