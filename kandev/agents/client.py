"""What an agent calls on Kandev."""

import asyncio
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import acp
from acp import schema
from pydantic import BaseModel

from kandev.agents import dialects
from kandev.agents.dialects import Json
from kandev.agents.lines import PERMISSION_REQUEST, RETRY, Update
from kandev.agents.offer import Offer
from kandev.core.database import new_id
from kandev.core.schemas import MIB, storable

# With this much unstored, the agent has to wait.
_BACKLOG_CHARS = MIB
# What reading an agent's JSON raises when it has another shape.
MALFORMED = (AttributeError, KeyError, RecursionError, TypeError, ValueError)


class Client:
    def __init__(
        self, flowing: asyncio.Event, on_update: Callable[[], object], on_offer: Callable[[], object]
    ):
        self._flowing, self._on_update, self._on_offer = flowing, on_update, on_offer
        self._updates: list[Update] = []
        self._backlog = 0
        self._requests: dict[str, asyncio.Future[str | None]] = {}
        self._heard_at = time.monotonic()
        self._in_turn = False
        self.offer = Offer()
        # Outside a turn, and once it is being stopped, nobody is asked.
        self.asking = False

    @property
    def silent_seconds(self) -> float:
        """An agent that waits for the user is not silent."""
        return 0 if self._requests else time.monotonic() - self._heard_at

    def begin_turn(self) -> None:
        self._in_turn = self.asking = True
        self._heard_at = time.monotonic()

    def end_turn(self) -> None:
        self._in_turn = False
        self.stop_asking()

    async def handle(self, method: str, params: Any, is_notification: bool) -> Json | None:
        """Queues each update before any await, which keeps their order."""
        self._heard_at = time.monotonic()
        if method == "session/request_permission":
            return await self._request_permission(_checked(schema.RequestPermissionRequest, params))
        if not is_notification:
            raise acp.RequestError.method_not_found(method)
        if cause := dialects.retry_in(params):
            self._queue({"sessionUpdate": RETRY, "cause": storable(cause)})
        elif method == "session/update":
            # A newer agent may send kinds of update that the SDK does not know.
            with suppress(*MALFORMED):
                self._update(_checked(schema.SessionNotification, params)["update"])
        return None

    async def _request_permission(self, request: Json) -> Json:
        chosen = await self._ask(request) if self.asking else None
        if chosen is None:
            return {"outcome": {"outcome": "cancelled"}}
        return {"outcome": {"outcome": "selected", "optionId": chosen}}

    def _ask(self, request: Json) -> asyncio.Future[str | None]:
        request_id = new_id()
        self._queue({**request, "sessionUpdate": PERMISSION_REQUEST, "id": request_id})
        return self._requests.setdefault(request_id, asyncio.get_running_loop().create_future())

    def _update(self, update: Update) -> None:
        if self.offer.follow(update, in_turn=self.asking):
            self._on_offer()
        else:
            self._queue(update)

    def _queue(self, update: Update) -> None:
        """Between turns there is only the replay of a loaded conversation, which is stored already."""
        if not self._in_turn:
            return
        self._updates.append(update)
        self._backlog += len(str(update))
        if self._backlog > _BACKLOG_CHARS:
            self._flowing.clear()
        self._on_update()

    def take_updates(self) -> list[Update]:
        updates, self._updates, self._backlog = self._updates, [], 0
        self._flowing.set()
        return updates

    def answer(self, answers: Mapping[str, str | None]) -> None:
        for request_id in answers.keys() & self._requests.keys():
            request, self._heard_at = self._requests.pop(request_id), time.monotonic()
            if not request.done():
                request.set_result(answers[request_id])

    def stop_asking(self) -> None:
        self.asking = False
        self.answer(dict.fromkeys(self._requests))


def _checked(shape: type[BaseModel], params: Any) -> Json:
    checked: Json = storable_json(plain(shape.model_validate(params)))
    return checked


def plain(model: BaseModel) -> Json:
    return model.model_dump(by_alias=True, exclude_none=True)


def storable_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {storable(key): storable_json(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(storable_json, value))
    return storable(value) if isinstance(value, str) else value
