"""One line of `key=value` pairs for each mutation: ids, kinds and outcomes, never content."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager

from kandev.core.errors import KandevError

log = logging.getLogger("kandev.events")


@contextmanager
def logged(event: str, **fields: object) -> Iterator[dict[str, object]]:
    """Logs the block's outcome. The block may add fields that it learns."""
    try:
        yield fields
    except Exception as error:
        code = error.code if isinstance(error, KandevError) else KandevError.code
        _write(event, {**fields, "outcome": "refused", "code": code})
        raise
    _write(event, {"outcome": "ok", **fields})


def _write(event: str, fields: dict[str, object]) -> None:
    log.info("event=%s %s", event, " ".join(f"{key}={_word(str(value))}" for key, value in fields.items()))


def _word(text: str) -> str:
    return text if text.isprintable() and " " not in text else json.dumps(text)
