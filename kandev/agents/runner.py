"""Runs one session's agent: starts it, feeds it turn by turn, and ends it."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING, Concatenate, ParamSpec, TypeVar

from blinker import Signal

from kandev.agents import adapters, failures, presets, turns
from kandev.agents.agent import Agent
from kandev.agents.launch import launched
from kandev.agents.logs import Log
from kandev.agents.recorder import Recorder
from kandev.agents.steering import steer
from kandev.conversations import signals
from kandev.conversations.models import Delivery, Message, Session
from kandev.core.errors import NotFound
from kandev.core.languages import gettext as _
from kandev.core.runtime import Runtime
from kandev.tasks import Archived

if TYPE_CHECKING:
    from kandev.agents.connection import Connection

log = logging.getLogger(__name__)

P = ParamSpec("P")
T = TypeVar("T")

START_SECONDS = 120
STOP_SECONDS = 10
IDLE_SECONDS = 15 * 60
SILENCE_SECONDS = 5 * 60
# What an agent writes is passed on at most this often.
BATCH_SECONDS = 0.03


class _Stopped(Exception):
    """The user pressed Stop, and the agent cannot or will not listen."""


class _AdapterMissing(Exception):
    """Nothing has failed yet: the page offers to install it."""


class Runner:
    def __init__(self, runtime: Runtime, task_id: str, session_id: str):
        self._runtime = runtime
        self._task_id, self._session_id = task_id, session_id
        self._agent: Agent | None = None
        self._wake, self._steer = asyncio.Event(), asyncio.Event()
        self._has_orders = True
        self._log = Log(session_id)

    def notify(self) -> None:
        """The session's row may have changed."""
        self._has_orders = True
        self._wake.set()
        self._steer.set()

    async def run(self) -> None:
        # The session was deleted, or its task archived.
        with suppress(NotFound, Archived):
            try:
                async with self._started() as (connection, alive):
                    await self._serve(connection, alive)
            except _AdapterMissing:
                pass
            except _Stopped:
                await self._change(turns.finish, "cancelled")
            except Exception as error:
                await self._fail(error)

    @asynccontextmanager
    async def _started(self) -> AsyncIterator[tuple["Connection", list[asyncio.Future[None]]]]:
        """The connection, and the work beside it, which lasts as long as the agent is of use."""
        ids = (self._task_id, self._session_id)
        session, agent, folder = await self._prepare()
        async with launched(agent, folder, self._log, self._wake, self._steer) as (connection, exited):
            await self._unless_stopped(connection.open(folder, session.agent_session_id), START_SECONDS)
            await self._change(turns.finish_start, connection.client.offer.take_report(), connection.resumed)
            steering = self._background(steer(self._runtime, ids, connection, self._steer))
            try:
                yield connection, [exited, steering]
            finally:
                await _cancel(steering)

    async def _prepare(self) -> tuple[Session, Agent, str]:
        session, self._agent, folder = await self._change(turns.begin_start)
        if session.install_requested:
            install = adapters.install(self._agent, session.id, self._show_activity)
            await self._unless_stopped(install, None)
            await self._change(turns.finish_install)
            return await self._prepare()
        if self._agent.installable and await self._change(turns.put_off_start):
            raise _AdapterMissing
        await self._runtime.call(presets.require_startable, self._agent)
        return session, self._agent, folder

    async def _show_activity(self, activity: str) -> None:
        await self._change(turns.show_activity, activity)

    async def _unless_stopped(self, work: Awaitable[None], seconds: float | None) -> None:
        working = self._background(work)
        self.notify()
        try:
            async with asyncio.timeout(seconds):
                while not working.done():
                    if (orders := await self._next_orders(None)) and orders.stop:
                        raise _Stopped
            working.result()
        finally:
            await _cancel(working)

    async def _serve(self, connection: "Connection", alive: list[asyncio.Future[None]]) -> None:
        clock = asyncio.get_running_loop().time
        last_busy, has_worked = clock(), False
        folder = (await self._change(turns.orders)).folder
        # In a new folder the next message starts the agent anew.
        while not (orders := await self._change(turns.orders)).ended and orders.folder == folder:
            if ended := [work for work in alive if work.done()]:
                ended[0].result()
                # Left busy, the session would start an agent that never lasts again and again.
                if orders.busy and not has_worked:
                    raise ConnectionError
                return
            if orders.stop:
                await self._change(turns.finish, "cancelled")
            elif orders.busy and await self._next_turn(connection):
                last_busy, has_worked = clock(), True
            else:
                # Ending an agent that cannot resume would lose its memory of the conversation.
                stays = orders.busy or (has_worked and not connection.can_resume)
                if not await self._rest(None if stays else last_busy + IDLE_SECONDS - clock()):
                    return

    async def _next_turn(self, connection: "Connection") -> bool:
        """Whether a message was ready for it."""
        message = await self._change(turns.reserve, connection.session_id)
        if message is None:
            return False
        await self._signal(signals.turn_starting, message)
        try:
            stop_reason = await self._turn(connection, message)
        finally:
            await self._signal(signals.turn_ended, message)
        await self._change(turns.finish, stop_reason)
        return True

    async def _rest(self, seconds: float | None) -> bool:
        """Whether something happened in that time."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._wake.wait()
        woken = self._wake.is_set()
        self._wake.clear()
        return woken

    async def _turn(self, connection: "Connection", message: Message) -> str:
        recorder = Recorder(self._task_id, self._session_id)
        turn = self._background(connection.prompt(message))
        deadline, pause = asyncio.timeout(None), None
        self.notify()
        try:
            async with deadline:
                while not turn.done():
                    orders = await self._next_orders(SILENCE_SECONDS / 10 if pause is None else pause)
                    if orders and orders.stop and deadline.when() is None:
                        deadline.reschedule(asyncio.get_running_loop().time() + STOP_SECONDS)
                        await connection.cancel()
                    connection.client.answer(orders.answers if orders else {})
                    recorder.updates += connection.client.take_updates()
                    pause = await self._runtime.insist(recorder.record, _silence(connection))
                    await asyncio.sleep(BATCH_SECONDS)
            return turn.result()
        except Exception:
            if deadline.when() is None:
                raise
            raise _Stopped from None
        finally:
            turn.cancel()
            recorder.updates += connection.client.take_updates()
            await self._runtime.insist(recorder.finish)

    async def _next_orders(self, seconds: float | None) -> turns.Orders | None:
        """Waits until something happens. Streamed text alone does not read the orders again."""
        await self._rest(seconds)
        has_orders, self._has_orders = self._has_orders, False
        return await self._change(turns.orders) if has_orders else None

    async def _fail(self, error: Exception) -> None:
        log.info(
            "event=agent.run session_id=%s outcome=failed error=%s", self._session_id, type(error).__name__
        )
        explanation = await self._runtime.call(failures.explain, error, self._agent, self._log.tail())
        refused = await self._runtime.call(failures.was_refused, error)
        await self._change(turns.fail, explanation, Delivery.FAILED if refused else Delivery.UNKNOWN)

    async def _signal(self, signal: Signal, message: Message) -> None:
        await self._runtime.call(signal.send, self._task_id, message_ids=[message.id])

    def _background(self, work: Awaitable[T]) -> asyncio.Future[T]:
        task = asyncio.ensure_future(work)
        task.add_done_callback(lambda _task: self._wake.set())
        return task

    async def _change(
        self, function: Callable[Concatenate[str, str, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        return await self._runtime.insist(function, self._task_id, self._session_id, *args, **kwargs)


def _silence(connection: "Connection") -> str | None:
    """A long command is silent too, so only the user can tell whether the agent hangs."""
    if connection.client.silent_seconds < SILENCE_SECONDS:
        return None
    return _(
        "The agent has been silent for over %(count)d minutes. Wait, or press Stop.",
        count=SILENCE_SECONDS // 60,
    )


async def _cancel(work: asyncio.Future[None]) -> None:
    work.cancel()
    await asyncio.gather(work, return_exceptions=True)
