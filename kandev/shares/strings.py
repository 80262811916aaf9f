"""Visits every string of a snapshot that came from outside Kandev, in a fixed order."""

from collections.abc import Callable
from typing import Any

from kandev.shares.snapshot import (
    DiffBlock,
    Message,
    SessionFacts,
    TaskFacts,
    TextBlock,
    ToolCallBlock,
    ToolResultBlock,
)

# Gets a string and the JSON key that it stands under, and gives what takes its place.
Change = Callable[[str, str | None], str]


def change_facts(task: TaskFacts, session: SessionFacts, change: Change) -> None:
    _change_fields(task, change, "title")
    _change_fields(session, change, "agent_type", "model")


def change_message(message: Message, change: Change) -> None:
    for block in message.blocks:
        match block:
            case TextBlock(feedback=None):
                _change_fields(block, change, "text")
            case TextBlock():
                _change_fields(block.feedback, change, "comment", "route", "label", "context")
            case ToolCallBlock():
                _change_fields(block, change, "name", "title", "action")
                block.args = _changed(block.args, None, change)
            case ToolResultBlock():
                _change_fields(block, change, "output")
            case DiffBlock():
                _change_fields(block, change, "path", "unified_diff")


def _change_fields(owner: object, change: Change, *names: str) -> None:
    for name in names:
        if text := getattr(owner, name):
            setattr(owner, name, change(text, None))


def _changed(value: Any, key: str | None, change: Change) -> Any:
    if isinstance(value, dict):
        return _changed_mapping(value, change)
    if isinstance(value, list):
        return [_changed(inner, key, change) for inner in value]
    if value is None or isinstance(value, bool):
        return value
    # A PIN may be a number.
    text = change(str(value), key)
    return value if text == str(value) else text


def _changed_mapping(mapping: dict[str, Any], change: Change) -> dict[str, Any]:
    changed: dict[str, Any] = {}
    for place, (key, value) in enumerate(mapping.items(), 1):
        name = change(key, None)
        changed[f"{name} ({place})" if name in changed else name] = _changed(value, key, change)
    return changed
