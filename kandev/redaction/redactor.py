"""Runs every rule over a batch of strings."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from kandev.redaction import rules, scanner
from kandev.redaction.batch import Batch
from kandev.redaction.literals import find_phrases, find_values
from kandev.redaction.paths import find_paths
from kandev.redaction.rules.assignments import find_under_key
from kandev.redaction.spans import Redacted, Span, replace
from kandev.redaction.values import is_distinctive

BATCH_CHARS = 4_000_000


class Redactor:
    """Replaces secrets with `[redacted]` and shortens local paths. Safe to share between threads.

    Paths under `roots` become relative and `home` becomes `~`. `known` values and `phrases` (in any case) are
    removed wherever they stand. `cache_dir` keeps the scanner's compiled rules; without it, the first use in
    each process compiles them, which takes seconds.
    """

    def __init__(
        self,
        *,
        roots: Sequence[str] = (),
        home: str | None = None,
        known: Iterable[str] = (),
        phrases: Iterable[str] = (),
        cache_dir: Path | None = None,
    ) -> None:
        self._roots = tuple(roots)
        self._home = home
        self._known = dict.fromkeys(known, "known-value")
        self._phrases = frozenset(phrases)
        self._cache_dir = cache_dir

    def redact(self, text: str) -> Redacted:
        return self.redact_all([text])[0]

    def redact_all(self, texts: Sequence[str], keys: Sequence[str | None] | None = None) -> list[Redacted]:
        """One result for each text. A distinctive secret found in one is removed from all the others.

        `keys`, as long as `texts`, gives the JSON key that each text stands under, or None: "hunter2" is a
        secret under "password" and nowhere else.
        """
        parts = list(_parts(texts))
        # Only one batch is kept at a time: its views take up to ten bytes a character.
        batch_of = lru_cache(1)(lambda start, end: Batch(texts[start:end]))
        secrets: dict[int, list[Span]] = {}
        repeatable: dict[str, str] = {}
        for start, end in parts:
            batch = batch_of(start, end)
            secrets[start] = self._secrets(batch, texts[start:end], keys and keys[start:end])
            repeatable |= dict.fromkeys(_worth_following(batch, secrets[start]), "repeated-secret")
        return [
            result
            for start, end in parts
            for result in self._replaced(batch_of(start, end), texts[start:end], secrets[start], repeatable)
        ]

    def _secrets(self, batch: Batch, texts: Sequence[str], keys: Sequence[str | None] | None) -> list[Span]:
        return [
            *rules.find(batch),
            *_find_under_keys(batch, texts, keys),
            *scanner.find(batch, self._cache_dir),
        ]

    def _replaced(
        self, batch: Batch, texts: Sequence[str], secrets: list[Span], repeatable: dict[str, str]
    ) -> list[Redacted]:
        spans = batch.spans_by_string(
            [
                *secrets,
                *find_values(batch, repeatable | self._known),
                *find_phrases(batch, self._phrases),
                *find_paths(batch, self._roots, self._home),
            ]
        )
        return [
            replace(text, spans[index]) if index in spans else Redacted(text)
            for index, text in enumerate(texts)
        ]


def _parts(texts: Sequence[str]) -> Iterator[tuple[int, int]]:
    start = size = 0
    for end, text in enumerate(texts, 1):
        size += len(text)
        if size >= BATCH_CHARS or end == len(texts):
            yield start, end
            start, size = end, 0


def _find_under_keys(batch: Batch, texts: Sequence[str], keys: Sequence[str | None] | None) -> Iterator[Span]:
    if keys is None:
        return
    for index, (text, key) in enumerate(zip(texts, keys, strict=True)):
        if key:
            yield from find_under_key(key, batch.text, batch.starts[index], batch.starts[index] + len(text))


def _worth_following(batch: Batch, secrets: list[Span]) -> Iterator[str]:
    return filter(is_distinctive, {batch.raw[span.start : span.end] for span in secrets})
