"""Runs one session's agent: starts it, feeds it turn by turn, and ends it."""

import asyncio
import importlib
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import TYPE_CHECKING, Concatenate, ParamSpec, TypeVar

from blinker import Signal

from kandev.agents import failures, turns
from kandev.agents.presets import Agent, get_agent
from kandev.agents.recorder import Recorder
from kandev.conversations import signals
from kandev.conversations.models import Delivery, Message
from kandev.core.errors import NotFound
from kandev.core.processes import child_process
from kandev.core.runtime import Runtime

if TYPE_CHECKING:
    from kandev.agents.connection import Connection

log = logging.getLogger(__name__)

P = ParamSpec("P")
T = TypeVar("T")

START_SECONDS = 120
STOP_SECONDS = 10
IDLE_SECONDS = 15 * 60
# Streamed text is committed at most this often.
BATCH_SECONDS = 0.03


class _Stopped(Exception):
    """The user pressed Stop, and the agent cannot or will not listen."""


class Runner:
    def __init__(self, runtime: Runtime, task_id: str, session_id: str):
        self._runtime = runtime
        self._task_id, self._session_id = task_id, session_id
        self._agent: Agent | None = None
        self._wake = asyncio.Event()
        self._has_orders = True

    def notify(self) -> None:
        """The session's row may have changed."""
        self._has_orders = True
        self._wake.set()

    async def run(self) -> None:
        # NotFound here means that the session was deleted.
        with suppress(NotFound):
            try:
                async with self._started() as (connection, exited):
                    await self._serve(connection, exited)
            except _Stopped:
                await self._change(turns.finish, "cancelled")
            except Exception as error:
                await self._fail(error)

    @asynccontextmanager
    async def _started(self) -> AsyncIterator[tuple["Connection", asyncio.Future[int]]]:
        session, folder = await self._change(turns.begin_start)
        agent = self._agent = await self._runtime.call(get_agent, session.agent)
        await self._runtime.call(failures.require_startable, agent, folder)
        async with AsyncExitStack() as stack:
            log_path = failures.log_path(session.id)
            log_path.parent.mkdir(exist_ok=True)
            # A file, because an undrained pipe would hang the agent.
            stderr = stack.enter_context(log_path.open("wb"))
            process = await stack.enter_async_context(
                child_process(agent.command, folder=folder, environment=agent.env, stderr=stderr)
            )
            sdk = await asyncio.to_thread(importlib.import_module, "kandev.agents.connection")
            connection: Connection = sdk.Connection(process, self._wake)
            stack.push_async_callback(connection.close)
            exited = self._background(process.wait())
            stack.callback(exited.cancel)
            await self._open(connection.open(folder, session.agent_session_id, agent.mode))
            await self._change(turns.finish_start, connection.model, connection.resumed)
            yield connection, exited

    async def _open(self, work: Awaitable[None]) -> None:
        opening = self._background(work)
        try:
            async with asyncio.timeout(START_SECONDS):
                while not opening.done():
                    if (orders := await self._next_orders()) and orders.stop:
                        raise _Stopped
            opening.result()
        finally:
            opening.cancel()

    async def _serve(self, connection: "Connection", exited: asyncio.Future[int]) -> None:
        while not exited.done():
            connection.client.take_updates()
            if message := await self._change(turns.reserve, connection.session_id):
                await self._signal(signals.turn_starting, message)
                try:
                    stop_reason = await self._turn(connection, message)
                finally:
                    await self._signal(signals.turn_ended, message)
                await self._change(turns.finish, stop_reason)
                continue
            orders = await self._change(turns.orders)
            if orders.stop:
                await self._change(turns.finish, "cancelled")
            elif orders.ended or not await self._rest(IDLE_SECONDS if connection.can_resume else None):
                return

    async def _rest(self, seconds: float | None) -> bool:
        """Whether something happened in that time."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._wake.wait(), seconds)
        woken = self._wake.is_set()
        self._wake.clear()
        return woken

    async def _turn(self, connection: "Connection", message: Message) -> str:
        recorder = Recorder(self._task_id, self._session_id)
        turn = self._background(connection.prompt(message))
        deadline = asyncio.timeout(None)
        self.notify()
        try:
            async with deadline:
                while not turn.done():
                    orders = await self._next_orders()
                    if orders and orders.stop and deadline.when() is None:
                        deadline.reschedule(asyncio.get_running_loop().time() + STOP_SECONDS)
                        await connection.cancel()
                    connection.client.answer(orders.answers if orders else {})
                    await self._runtime.call(recorder.record, connection.client.take_updates())
                    await asyncio.sleep(BATCH_SECONDS)
            return turn.result()
        except Exception:
            if deadline.when() is None:
                raise
            raise _Stopped from None
        finally:
            turn.cancel()
            await self._runtime.call(recorder.record, connection.client.take_updates(), last=True)

    async def _next_orders(self) -> turns.Orders | None:
        """Waits until something happens. Streamed text alone does not read the orders again."""
        await self._rest(None)
        has_orders, self._has_orders = self._has_orders, False
        return await self._change(turns.orders) if has_orders else None

    async def _fail(self, error: Exception) -> None:
        log.info(
            "event=agent.run session_id=%s outcome=failed error=%s", self._session_id, type(error).__name__
        )
        explanation = await self._runtime.call(failures.explain, error, self._agent, self._session_id)
        refused = await self._runtime.call(failures.was_refused, error)
        await self._change(turns.fail, explanation, Delivery.FAILED if refused else Delivery.UNKNOWN)

    async def _signal(self, signal: Signal, message: Message) -> None:
        await self._runtime.call(signal.send, message.id, task_id=self._task_id, session_id=self._session_id)

    def _background(self, work: Awaitable[T]) -> asyncio.Future[T]:
        task = asyncio.ensure_future(work)
        task.add_done_callback(lambda _task: self._wake.set())
        return task

    async def _change(
        self, function: Callable[Concatenate[str, str, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        return await self._runtime.call(function, self._task_id, self._session_id, *args, **kwargs)
