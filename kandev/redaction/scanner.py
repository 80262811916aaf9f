"""Kingfisher's catalogue of token shapes. Only its offline scanner: validation sends secrets out.

Loading the catalogue takes a third of a second, nearly all of it for the filters that rule findings out.
So its bare patterns are tried first, and it is loaded only to judge what they add to our own findings.
"""

import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from kandev.core.files import replacing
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
_NOT_FOR_MATCHING = ("betterleaks_filter", "validation", "revocation", "references", "detection_regex")

_lock = threading.RLock()
# By whether it has only the bare patterns.
_scanners: dict[bool, "Scanner"] = {}


def find(batch: Batch, found: Iterable[Span], cache_dir: Path | None) -> list[Span]:
    places = {(span.start, span.end) for span in found}
    candidates = _scan(batch, _scanner(cache_dir, bare=True))
    if all((span.start, span.end) in places for span in candidates):
        return []
    return list(_scan(batch, _scanner(cache_dir, bare=False)))


def _scan(batch: Batch, scanner: "Scanner") -> Iterator[Span]:
    for finding in scanner.scan(batch.ascii):
        if (
            finding.visible
            and not finding.rule_id.endswith(_SUPERSEDED)
            and not is_placeholder(finding.secret)
        ):
            yield Span(finding.location["start_offset"], finding.location["end_offset"], "provider-token")


def _scanner(cache_dir: Path | None, *, bare: bool) -> "Scanner":
    with _lock:
        if bare not in _scanners:
            _scanners[bare] = _of_patterns(cache_dir) if bare else _loaded([], cache_dir)
        return _scanners[bare]


def _loaded(files: list[Path], cache_dir: Path | None) -> "Scanner":
    from kingfisher_sdk import Rules, Scanner

    # Without a `DetectionPolicy` it pays no heed to "ignore" comments in the text.
    return Scanner(Rules(files, builtins=not files, cache=cache_dir is not None, cache_dir=cache_dir))


def _of_patterns(cache_dir: Path | None) -> "Scanner":
    """Until they are in the cache, the whole catalogue does their job."""
    from kingfisher_sdk import __version__

    file = cache_dir and cache_dir / f"patterns-{__version__}.yml"
    with suppress(OSError, RuntimeError, ValueError):
        if file and file.exists():
            return _loaded([file], cache_dir)
    whole = _scanner(cache_dir, bare=False)
    with suppress(OSError):
        if file:
            _save_patterns(whole, file)
    return whole


def _save_patterns(whole: "Scanner", file: Path) -> None:
    details = (whole.rules.detail(rule["id"]) for rule in whole.rules.metadata())
    rules = [
        {name: value for name, value in rule.items() if value is not None and name not in _NOT_FOR_MATCHING}
        for rule in details
    ]
    with replacing(file) as draft:
        draft.write_bytes(msgspec.json.encode({"rules": rules}))
