"""Runs every rule over many strings, a batch at a time."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from pathlib import Path

from kandev.redaction import rules, scanner
from kandev.redaction.batch import Batch
from kandev.redaction.literals import Values, find_phrases
from kandev.redaction.paths import Folders
from kandev.redaction.rules.assignments import find_under_key
from kandev.redaction.spans import Redacted, Span, replace
from kandev.redaction.values import is_distinctive

# A batch's views take up to twenty bytes a character.
BATCH_CHARS = 500_000
# Searching for a secret's spellings takes about a hundred bytes for each of its characters.
MAX_FOLLOWED_CHARS = 1_000_000

# A text, and the JSON key that it stands under: "hunter2" is a secret under "password" and nowhere else.
Keyed = tuple[str, str | None]
# A batch's distinct strings, which of them stood at each place, and their secrets.
_Searched = tuple[list[Keyed], list[int], list[Span]]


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
        self._folders = Folders(roots, home)
        self._known = dict.fromkeys(known, "known-value")
        self._phrases = frozenset(phrases)
        self._cache_dir = cache_dir

    def redact(self, text: str) -> Redacted:
        return self.redact_all([text])[0]

    def redact_all(self, texts: Sequence[str], keys: Sequence[str | None] | None = None) -> list[Redacted]:
        """`keys`, as long as `texts`, gives the JSON key that each text stands under, or None."""
        return list(self.redact_each(zip(texts, [None] * len(texts) if keys is None else keys, strict=True)))

    def redact_each(self, strings: Iterable[Keyed]) -> Iterator[Redacted]:
        """One result for each string. A distinctive secret found in one is removed from all the others.

        So all are read at once. Each is let go when its batch's results have been taken.
        """
        searched: deque[_Searched] = deque()
        followed: set[str] = set()
        for distinct, order in _batches(strings):
            batch = Batch([text for text, _key in distinct])
            secrets = [*rules.find(batch), *_find_under_keys(batch, distinct)]
            secrets += scanner.find(batch, secrets, self._cache_dir)
            followed.update(filter(is_distinctive, {batch.raw[span.start : span.end] for span in secrets}))
            searched.append((distinct, order, secrets))
        values = Values(dict.fromkeys(_shortest(followed), "repeated-secret") | self._known)
        return self._results(searched, values)

    def _results(self, searched: deque[_Searched], values: Values) -> Iterator[Redacted]:
        while searched:
            distinct, order, secrets = searched.popleft()
            results = self._replaced([text for text, _key in distinct], secrets, values)
            yield from map(results.__getitem__, order)

    def _replaced(self, texts: list[str], secrets: list[Span], values: Values) -> list[Redacted]:
        batch = Batch(texts)
        spans = batch.spans_by_string(
            [*secrets, *values.find(batch), *find_phrases(batch, self._phrases), *self._folders.find(batch)]
        )
        return [
            replace(text, spans[index]) if index in spans else Redacted(text)
            for index, text in enumerate(texts)
        ]


def _batches(strings: Iterable[Keyed]) -> Iterator[tuple[list[Keyed], list[int]]]:
    places: dict[Keyed, int] = {}
    order, size = [], 0
    for string in strings:
        if string not in places:
            places[string] = len(places)
            size += len(string[0])
        order.append(places[string])
        if size >= BATCH_CHARS:
            yield list(places), order
            places, order, size = {}, [], 0
    if order:
        yield list(places), order


def _find_under_keys(batch: Batch, strings: Sequence[Keyed]) -> Iterator[Span]:
    for start, (text, key) in zip(batch.starts, strings, strict=False):
        if key:
            yield from find_under_key(key, batch.text, start, start + len(text))


def _shortest(secrets: set[str]) -> Iterator[str]:
    """A long secret gives itself away wherever it stands; a short one may need to be known."""
    ordered = sorted(sorted(secrets), key=len)
    totals = accumulate(map(len, ordered))
    return (secret for secret, total in zip(ordered, totals, strict=True) if total <= MAX_FOLLOWED_CHARS)
