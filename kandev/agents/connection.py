"""What Kandev asks of an agent over ACP. The SDK is slow to import, so this module loads on first use."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import contextmanager

import acp
import msgspec
from acp import schema
from acp.connection import Connection as JsonRpc

from kandev import __version__
from kandev.agents import limits
from kandev.agents.client import MALFORMED, Client, plain, storable_json
from kandev.agents.content import blocks_of
from kandev.agents.dialects import SESSION_META, Json
from kandev.agents.failures import NOT_LOGGED_IN
from kandev.agents.wire import Wire
from kandev.conversations.models import Message

log = logging.getLogger(__name__)

_REPLAY_QUIET_SECONDS = 0.3


class Connection:
    def __init__(self, wire: Wire, wake: asyncio.Event, steer: asyncio.Event):
        self.client = Client(wire.flowing, wake.set, steer.set)
        self.session_id = ""
        self.resumed = False
        # The SDK's typed layer drops `models` and cannot send `session/set_model`, which Gemini CLI needs.
        self._agent = JsonRpc(self.client.handle, wire)
        self._can = schema.AgentCapabilities()

    @property
    def can_resume(self) -> bool:
        return bool(self._can.load_session or self._resumes_without_replay)

    @property
    def _resumes_without_replay(self) -> bool:
        return (
            self._can.session_capabilities is not None and self._can.session_capabilities.resume is not None
        )

    async def open(self, folder: str, earlier_session: str | None) -> None:
        place = {"cwd": folder, "mcpServers": [], "_meta": SESSION_META}
        with _expecting_acp():
            await self._greet()
            opened = (
                await self._resume(place, earlier_session) if earlier_session and self.can_resume else None
            )
            if opened is None:
                opened = await self._request("session/new", place)
                self.session_id = msgspec.convert(opened["sessionId"], str)
            self.client.offer.read(opened)

    async def _greet(self) -> None:
        hello = {
            "protocolVersion": acp.PROTOCOL_VERSION,
            "clientCapabilities": {},
            "clientInfo": {"name": "kandev", "version": __version__},
        }
        greeting = schema.InitializeResponse.model_validate(await self._request("initialize", hello))
        self._can = greeting.agent_capabilities or self._can

    async def _resume(self, place: Json, session_id: str) -> Json | None:
        method = "session/resume" if self._resumes_without_replay else "session/load"
        try:
            opened = await self._request(method, place | {"sessionId": session_id})
        except acp.RequestError as error:
            # The conversation is still there once the user has logged in.
            if error.code == NOT_LOGGED_IN:
                raise
            log.info("event=agent.resume outcome=refused code=%s", error.code)
            return None
        self.session_id, self.resumed = session_id, True
        # Loading replays the conversation, for some agents even after their answer. It is stored already.
        while not self._resumes_without_replay:
            await asyncio.sleep(_REPLAY_QUIET_SECONDS)
            if self.client.silent_seconds >= _REPLAY_QUIET_SECONDS:
                break
        return opened

    async def choose(self, name: str, value: str) -> bool:
        """Whether the agent took the value."""
        method, params = self.client.offer.controls[name].request(value)
        try:
            answer = await self._request(method, params | {"sessionId": self.session_id})
        except acp.RequestError as error:
            log.info("event=agent.choose option=%s outcome=refused code=%s", name, error.code)
            return False
        with _expecting_acp():
            return self.client.offer.confirm(name, value, answer)

    async def prompt(self, message: Message) -> str:
        """Runs one turn and returns why it stopped."""
        takes = self._can.prompt_capabilities or schema.PromptCapabilities()
        self.client.begin_turn()
        try:
            blocks = await asyncio.to_thread(blocks_of, message, takes)
            if not self.client.asking:
                return "cancelled"
            params = {"sessionId": self.session_id, "prompt": list(map(plain, blocks))}
            return str((await self._request("session/prompt", params)).get("stopReason"))
        finally:
            self.client.end_turn()

    async def _request(self, method: str, params: Json) -> Json:
        answer = await self._agent.send_request(method, params)
        # The updates that came before the answer may be scheduled and not yet handled.
        await asyncio.sleep(0)
        with _expecting_acp():
            return msgspec.convert(storable_json(answer or {}), Json)

    async def cancel(self) -> None:
        self.client.stop_asking()
        await self._agent.send_notification("session/cancel", {"sessionId": self.session_id})

    async def aclose(self) -> None:
        await self._agent.close()


@contextmanager
def _expecting_acp() -> Iterator[None]:
    try:
        yield
    except MALFORMED as error:
        raise limits.not_acp() from error
