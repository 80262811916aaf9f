"""What an agent calls on Kandev."""

import asyncio
from collections.abc import Callable, Mapping
from typing import Any

import acp
from acp import schema
from pydantic import BaseModel

from kandev.agents import dialects
from kandev.agents.dialects import Json
from kandev.agents.offer import Offer
from kandev.agents.recorder import PERMISSION_REQUEST, RETRY, Update
from kandev.core.database import new_id
from kandev.core.schemas import storable


class Client:
    def __init__(self, on_update: Callable[[], object], on_offer: Callable[[], object]):
        self._on_update, self._on_offer = on_update, on_offer
        self._updates: list[Update] = []
        self._requests: dict[str, asyncio.Future[str | None]] = {}
        self.offer = Offer()
        # Outside a turn, and once it is being stopped, nobody is asked.
        self.asking = False

    async def handle(self, method: str, params: Any, is_notification: bool) -> Json | None:
        """Queues each update before any await, which keeps their order."""
        if method == "session/request_permission":
            return await self._request_permission(_checked(schema.RequestPermissionRequest, params))
        if not is_notification:
            raise acp.RequestError.method_not_found(method)
        if cause := dialects.retry_in(params):
            self._queue({"sessionUpdate": RETRY, "cause": storable(cause)})
        elif method == "session/update":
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
        self._updates.append(update)
        self._on_update()

    def take_updates(self) -> list[Update]:
        updates, self._updates = self._updates, []
        return updates

    def answer(self, answers: Mapping[str, str | None]) -> None:
        for request_id in answers.keys() & self._requests.keys():
            request = self._requests.pop(request_id)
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
