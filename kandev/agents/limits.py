"""How much an agent may write. No working agent comes near these; one that passes them is ended."""

from kandev.core.errors import KandevError
from kandev.core.languages import gettext as _
from kandev.core.schemas import MIB, readable_size

# A loaded conversation replays its images, each on one line.
MAX_LINE_BYTES = 32 * MIB
MAX_UNREADABLE_LINES = 1000
MAX_OPEN_REQUESTS = 100
MAX_MESSAGE_CHARS = 1_000_000
MAX_TURN_LINES = 10_000
MAX_TURN_BYTES = 64 * MIB


class Misbehaved(KandevError):
    def __init__(self, cause: str):
        super().__init__(f"{cause} {_('Kandev ended it. Send again to restart it.')}")


def not_acp() -> Misbehaved:
    return Misbehaved(_("The agent wrote something that is not the Agent Client Protocol."))


def require_short_line(size: int) -> None:
    if size > MAX_LINE_BYTES:
        limit = readable_size(MAX_LINE_BYTES)
        raise Misbehaved(_("The agent wrote a line of more than %(limit)s.", limit=limit))


def require_few_requests(count: int) -> None:
    if count > MAX_OPEN_REQUESTS:
        raise Misbehaved(_("The agent made more than %(limit)d requests at once.", limit=MAX_OPEN_REQUESTS))


def require_short_message(length: int) -> None:
    if length > MAX_MESSAGE_CHARS:
        raise Misbehaved(
            _("The agent wrote a message of more than %(limit)d characters.", limit=MAX_MESSAGE_CHARS)
        )


def require_few_lines(count: int) -> None:
    if count > MAX_TURN_LINES:
        raise Misbehaved(
            _("The agent made more than %(limit)d messages and tool calls in one turn.", limit=MAX_TURN_LINES)
        )


def require_small_turn(size: int) -> None:
    if size > MAX_TURN_BYTES:
        limit = readable_size(MAX_TURN_BYTES)
        raise Misbehaved(_("The agent wrote more than %(limit)s in one turn.", limit=limit))
