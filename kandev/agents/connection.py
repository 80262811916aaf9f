"""Kandev's end of the Agent Client Protocol. The SDK is slow to import, so this module loads on first use."""

import asyncio
import logging
from collections.abc import Mapping
from typing import Any, cast

import acp
from acp import schema
from pydantic import BaseModel

from kandev import __version__
from kandev.agents.content import blocks_of
from kandev.agents.recorder import PERMISSION_REQUEST, Update
from kandev.conversations.models import Message
from kandev.core.database import new_id

log = logging.getLogger(__name__)

_REPLAY_QUIET_SECONDS = 0.3


class Client:
    """What the agent calls. Handlers queue their update before any await, which keeps the order."""

    def __init__(self, wake: asyncio.Event):
        self._wake = wake
        self._updates: list[Update] = []
        self._requests: dict[str, asyncio.Future[str | None]] = {}
        # Outside a turn, and once it is being stopped, nobody is asked.
        self.asking = False

    async def session_update(self, session_id: str, update: BaseModel, **_meta: Any) -> None:
        self._queue(_plain(update))

    async def request_permission(
        self, session_id: str, tool_call: BaseModel, options: list[BaseModel], **_meta: Any
    ) -> schema.RequestPermissionResponse:
        chosen = await self._ask(tool_call, options) if self.asking else None
        if chosen is None:
            return schema.RequestPermissionResponse(outcome=schema.DeniedOutcome(outcome="cancelled"))
        return schema.RequestPermissionResponse(
            outcome=schema.AllowedOutcome(outcome="selected", option_id=chosen)
        )

    def _ask(self, tool_call: BaseModel, options: list[BaseModel]) -> asyncio.Future[str | None]:
        request_id = new_id()
        request = {"id": request_id, "toolCall": _plain(tool_call), "options": list(map(_plain, options))}
        self._queue({"sessionUpdate": PERMISSION_REQUEST, **request})
        return self._requests.setdefault(request_id, asyncio.get_running_loop().create_future())

    def _queue(self, update: Update) -> None:
        self._updates.append(update)
        self._wake.set()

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


def _plain(model: BaseModel) -> Update:
    return model.model_dump(by_alias=True, exclude_none=True)


class Connection:
    def __init__(self, process: asyncio.subprocess.Process, wake: asyncio.Event):
        self.client = Client(wake)
        self.session_id = ""
        self.resumed = False
        self.model: str | None = None
        self._agent = acp.connect_to_agent(
            cast(acp.Client, self.client), process.stdin, process.stdout, use_unstable_protocol=True
        )
        self._can = schema.AgentCapabilities()

    @property
    def can_resume(self) -> bool:
        return bool(self._can.load_session or self._resumes_without_replay)

    @property
    def _resumes_without_replay(self) -> bool:
        return (
            self._can.session_capabilities is not None and self._can.session_capabilities.resume is not None
        )

    async def open(self, folder: str, earlier_session: str | None, mode: str) -> None:
        info = schema.Implementation(name="kandev", version=__version__)
        greeting = await self._agent.initialize(protocol_version=acp.PROTOCOL_VERSION, client_info=info)
        self._can = greeting.agent_capabilities or self._can
        opened = await self._resume(folder, earlier_session) if earlier_session and self.can_resume else None
        if opened is None:
            opened = await self._agent.new_session(cwd=folder, mcp_servers=[])
            self.session_id = opened.session_id
        await self._choose_mode(opened.modes, mode)
        models = [option for option in opened.config_options or [] if "model" in (option.id, option.category)]
        self.model = str(models[0].current_value) if models else None

    async def _resume(self, folder: str, session_id: str) -> Any:
        resume = self._agent.resume_session if self._resumes_without_replay else self._agent.load_session
        try:
            opened = await resume(cwd=folder, session_id=session_id, mcp_servers=[])
        except acp.RequestError as error:
            log.info("event=agent.resume outcome=refused code=%s", error.code)
            return None
        self.session_id, self.resumed = session_id, True
        # Loading replays the conversation, for some agents even after their answer. It is stored already.
        while not self._resumes_without_replay:
            await asyncio.sleep(_REPLAY_QUIET_SECONDS)
            if not self.client.take_updates():
                break
        return opened

    async def _choose_mode(self, modes: schema.SessionModeState | None, mode: str) -> None:
        if (
            modes
            and mode != modes.current_mode_id
            and mode in [offered.id for offered in modes.available_modes]
        ):
            await self._agent.set_session_mode(session_id=self.session_id, mode_id=mode)

    async def prompt(self, message: Message) -> str:
        """Runs one turn and returns why it stopped."""
        takes = self._can.prompt_capabilities or schema.PromptCapabilities()
        self.client.asking = True
        try:
            blocks = await asyncio.to_thread(blocks_of, message, takes)
            if not self.client.asking:
                return "cancelled"
            return (await self._agent.prompt(session_id=self.session_id, prompt=blocks)).stop_reason
        finally:
            self.client.stop_asking()

    async def cancel(self) -> None:
        self.client.stop_asking()
        await self._agent.cancel(session_id=self.session_id)

    async def close(self) -> None:
        await self._agent.close()
