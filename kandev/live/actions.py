"""The socket's requests: for each, its payload's schema and the feature function that answers it."""

from collections.abc import Callable
from typing import Any

from kandev import pending
from kandev.delivery.send import COLLECTIONS
from kandev.live.pages import PageSubscription
from kandev.live.subscriptions import JsonSubscription, ListSubscription, Subscription

Action = tuple[type[Any], Callable[[Any], object]]


def _collection_actions(collection: pending.Collection[Any, Any]) -> dict[str, Action]:
    return {
        "list": (pending.OfTask, lambda request: collection.snapshot(request.task_id)),
        "create": (collection.schema, collection.create),
        "update": (pending.Update, collection.update),
        "delete": (pending.Delete, collection.delete),
        "clear": (pending.Clear, collection.clear),
    }


SUBSCRIPTIONS: dict[str, type[Subscription]] = {
    "task.subscribe": JsonSubscription,
    "tasks.subscribe": ListSubscription,
    "page.subscribe": PageSubscription,
}
ACTIONS = {
    f"task.{topic}.{verb}": action
    for topic, collection in COLLECTIONS.items()
    for verb, action in _collection_actions(collection).items()
}
