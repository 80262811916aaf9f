"""What a task's page has been shown, and the fragments that bring it up to date."""

from collections.abc import Callable, Iterator

from flask import render_template

from kandev import pending
from kandev.conversations import messages, streams
from kandev.conversations.models import Message
from kandev.conversations.streams import Stream
from kandev.core.changes import Topic
from kandev.core.schemas import Count, Id
from kandev.live import tails
from kandev.live.subscriptions import TaskSubscription, notification
from kandev.rendering import markdown
from kandev.tasks import Task
from kandev.web.workbench import Workbench

# A page that is further behind starts again from the transcript's end.
MAX_NEW_MESSAGES = 200


class PageCursor(pending.OfTask):
    """How far the page's transcript goes."""

    session_id: Id | None
    revision: Count
    position: Count


class _Reading:
    """How much of a stream the page shows."""

    def __init__(self, stream: Stream):
        self.stream = stream
        self._taken = 0
        self._tail = ""

    def frames(self) -> list[str]:
        if not (chunks := self.stream.chunks[self._taken :]):
            return []
        first, self._taken = not self._taken, self._taken + len(chunks)
        settled, self._tail = tails.split(self._tail + "".join(chunks))
        html = {"settled": str(markdown(settled)), "tail": str(markdown(self._tail, highlighted=False))}
        return [notification("page.words", {"id": self.stream.message_id, "first": first, **html})]


class PageSubscription(TaskSubscription):
    """Starts with every fragment, which is how a page catches up after a reconnect."""

    schema = PageCursor

    def __init__(self, cursor: PageCursor):
        super().__init__(cursor.task_id)
        self._cursor = cursor
        self._reading: _Reading | None = None

    def start(self, wake: Callable[[], object]) -> None:
        super().start(wake)
        if self._cursor.session_id:
            self._watches.enter_context(streams.watch(wake, self._cursor.session_id))

    def news(self) -> list[str]:
        # Before the rows, so that they are at least as new.
        stream = streams.current(self._cursor.session_id or "")
        if self._reading and self._reading.stream.ended:
            self._stale, self._seen[Topic.MESSAGES] = True, -1
        frames = super().news()
        is_shown = stream and stream.position <= self._cursor.position
        if stream and is_shown and not stream.ended and not self._reading:
            self._reading = _Reading(stream)
        return frames + (self._reading.frames() if self._reading else [])

    def _frames(self, task: Task, changed: set[Topic], current: dict[Topic, int]) -> Iterator[str]:
        cursor = self._cursor
        bench = Workbench(task, cursor.session_id, current)
        position = bench.session.last_position if bench.session else 0
        afresh = not 0 <= position - cursor.position <= MAX_NEW_MESSAGES
        if afresh:
            self._reading = None
        news = [] if afresh or Topic.MESSAGES not in changed else self._changed_messages(bench, position)
        if changed == {Topic.MESSAGES} and not (news or afresh):
            return
        shown = {"news": news, "shown": cursor.position, "position": position, "afresh": afresh}
        yield render_template("workbench/_news.html", bench=bench, changed=changed, **shown)
        cursor.revision, cursor.position = current[Topic.MESSAGES], position

    def _changed_messages(self, bench: Workbench, position: int) -> list[Message]:
        """Without the one that is being streamed, until its row is whole."""
        if not bench.session:
            return []
        stream = self._reading.stream if self._reading else None
        streamed = stream.message_id if stream else ""
        rows = messages.changed_since(bench.session, self._cursor.revision, without=streamed)
        if (
            stream
            and stream.ended
            and stream.is_stored_in(row := messages.get_message(bench.session, streamed))
        ):
            self._reading = None
            rows.insert(0, row)
        return [row for row in rows if (row.position or 0) <= position]

    def _farewell(self) -> str:
        return render_template("workbench/_deleted.html")
