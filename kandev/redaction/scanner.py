"""Kingfisher's catalogue of token shapes. Only its offline scanner: validation sends secrets out."""

import threading
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from kandev.redaction.batch import Batch
from kandev.redaction.spans import Span
from kandev.redaction.values import is_placeholder

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

# Our own rules cover these, and tell them from placeholders and code more exactly.
_SUPERSEDED = (
    "curl-auth-header",
    "curl-auth-user",
    "credential-uri",
    ".private-key",
    "kubernetes-secret-yaml",
)

_lock = threading.Lock()
_scanner: "Scanner | None" = None


def find(batch: Batch, cache_dir: Path | None) -> Iterator[Span]:
    for finding in _shared_scanner(cache_dir).scan(batch.ascii):
        if (
            finding.visible
            and not finding.rule_id.endswith(_SUPERSEDED)
            and not is_placeholder(finding.secret)
        ):
            yield Span(finding.location["start_offset"], finding.location["end_offset"], "provider-token")


def _shared_scanner(cache_dir: Path | None) -> "Scanner":
    global _scanner
    with _lock:
        if _scanner is None:
            from kingfisher_sdk import Rules, Scanner

            # Without a `DetectionPolicy` it pays no heed to "ignore" comments in the text.
            _scanner = Scanner(Rules(cache=cache_dir is not None, cache_dir=cache_dir))
        return _scanner
