"""What a message holds beside its text. The transcript and shares read these, whichever agent wrote them."""

import difflib
from typing import Any, Literal, Self

import msgspec


class Shape(msgspec.Struct, omit_defaults=True):
    @classmethod
    def of(cls, data: dict[str, Any] | None) -> Self:
        return msgspec.convert(data or {}, cls)

    def stored(self) -> dict[str, Any]:
        data: dict[str, Any] = msgspec.to_builtins(self)
        return data


class Diff(Shape):
    path: str
    unified_diff: str

    @classmethod
    def between(cls, path: str, old: str | None, new: str) -> Self:
        lines = difflib.unified_diff(
            (old or "").splitlines(), new.splitlines(), path if old else "/dev/null", path, lineterm=""
        )
        return cls(path, "".join(f"{line}\n" for line in lines))


class ToolCall(Shape):
    """A call together with its result."""

    name: str = ""
    title: str = ""
    # ACP's kinds: read, edit, delete, move, search, execute, think, fetch, switch_mode, other.
    kind: str = "other"
    status: Literal["pending", "in_progress", "completed", "failed"] = "pending"
    args: dict[str, Any] = {}
    paths: list[str] = []
    output: str = ""
    diffs: list[Diff] = []

    @property
    def is_running(self) -> bool:
        return self.status in ("pending", "in_progress")

    @property
    def longest_diff(self) -> int:
        return max((len(diff.unified_diff.splitlines()) for diff in self.diffs), default=0)


class PermissionOption(Shape):
    id: str
    name: str
    kind: str


class Permission(Shape):
    call: ToolCall
    options: list[PermissionOption]
    # An option's id, once the user has chosen.
    answer: str | None = None
    withdrawn: bool = False

    @property
    def is_open(self) -> bool:
        return self.answer is None and not self.withdrawn


class PlanStep(Shape):
    content: str
    status: str


class AgentPlan(Shape):
    steps: list[PlanStep]


class SentFeedback(Shape):
    number: int
    comment: str
    # The page's path, without a query.
    route: str
    # What was marked, such as `h1#title`; it holds none of the page's text.
    label: str
    # The rest of the item's part of the prompt, as Markdown: the app's own data.
    context: str
    attachment_id: str | None = None
    # The item as it was pending, by which it is found again for review. Captured data, like `context`.
    item: dict[str, Any] = {}


class Sent(Shape):
    """A user's message in parts, for readers that must tell the user's words from what was captured."""

    # Plan comments and typed text.
    text: str = ""
    feedback: list[SentFeedback] = []
    client_message_id: str = ""


class Origin(Shape):
    """Where an imported conversation says that it took place."""

    folder: str = ""
    home: str = ""
    # Whether the user chose its file on this machine. Only then are the folder's `.env` files read.
    local: bool = False
