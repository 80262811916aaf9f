"""Picks the values worth hiding out of `.env` files and process environments."""

import re
from collections.abc import Iterator, Mapping

from kandev.redaction import rules
from kandev.redaction.batch import Batch
from kandev.redaction.names import Kind, is_public, kind_of
from kandev.redaction.values import is_location, is_placeholder, is_secret, looks_generated

# What tools put before a line: grep's file name, a line number, a diff's sign.
_MARGIN = re.compile(
    r"^(?:[^\s:=]{0,200}\.env[\w.]{0,30}[:-])?(?: *\d+(?:[\t:→|-] ?| +))?[-+<>]?", re.MULTILINE
)
_ENTRY = re.compile(
    r"""^[ \t#]*+(?:export[ \t]+|declare[ ]-x[ ]|set[ ])?(?P<name>[A-Za-z_][\w.-]*+)[ \t]*+(?:=|:[ ])[ \t]*+
    (?: "(?P<double>(?:[^"\\]|\\[\s\S])*+)" | '(?P<single>[^']*+)' | `(?P<back>[^`]*+)` | (?P<bare>.*) )""",
    re.MULTILINE | re.VERBOSE,
)
_COMMENT = re.compile(r"(?:^|\s)#.*")
_SHORTEST = 6
_UNDER_KEY_NAME = re.compile(r"(?=.*\d)(?=.*[A-Za-z])\S{10,200}")
# Models, buckets, versions and host names are in one case, or hold dots.
_UNDER_ANY_NAME = re.compile(r"(?=.*\d)(?=.*[a-z])(?=.*[A-Z])[^\s./,:]{12,200}")


def secrets_in_env(text: str) -> set[str]:
    """The secrets of a `.env` file, as it is saved or as a tool prints it. Commented-out entries count."""
    lines = _MARGIN.sub("", text.replace("\ufeff", "").replace("\r", ""))
    entries = [(entry["name"], value) for entry in _ENTRY.finditer(lines) for value in _readings(entry)]
    return _secrets_in(entries) | {value for name, value in entries if _looks_secret(name, value)}


def secrets_in_environment(environment: Mapping[str, str]) -> set[str]:
    """The values with a credential's name or shape. Unlike in a `.env` file, being opaque is not enough."""
    return _secrets_in(list(environment.items()))


def _readings(entry: re.Match[str]) -> Iterator[str]:
    if entry["double"] is not None:
        yield entry["double"]
        yield re.sub(r'\\(["\\$])', r"\1", entry["double"].replace("\\n", "\n"))
    elif entry["bare"] is not None:
        yield _COMMENT.sub("", entry["bare"]).strip().lstrip("\"'")
    else:
        yield entry["single"] or entry["back"] or ""


def _looks_secret(name: str, value: str) -> bool:
    """Such files are for secrets, so a value that a person made up needs little help from its name."""
    if is_public(name) or is_placeholder(value) or is_location(value):
        return False
    made_up = _UNDER_KEY_NAME if kind_of(name) is Kind.GENERATED else _UNDER_ANY_NAME
    return _is_opaque(value) or bool(made_up.fullmatch(value))


def _is_opaque(value: str) -> bool:
    return (
        bool(re.fullmatch(r"[\w+/=-]{16,}", value)) and looks_generated(value) and not is_placeholder(value)
    )


def _secrets_in(entries: list[tuple[str, str]]) -> set[str]:
    named = {value for name, value in entries if _is_named_secret(name, value)}
    batch = Batch([value for _, value in entries if not value.startswith(("/", "~"))])
    # Whether a token that is merely random counts is for the callers to say.
    embedded = {batch.raw[span.start : span.end] for span in rules.find_by_keyword(batch)}
    lines = {line.strip() for value in named | embedded if "\n" in value for line in value.splitlines()}
    return {value for value in named | embedded if len(value) >= _SHORTEST} | set(filter(_is_opaque, lines))


def _is_named_secret(name: str, value: str) -> bool:
    kind = kind_of(name)
    if kind is None:
        return False
    if is_secret(value, kind):
        return True
    # No value here is code, so plain words count too, if they are long enough to be told apart.
    chosen = kind in (Kind.PASSWORD, Kind.CREDENTIAL) and len(value) >= 12
    return chosen and not is_placeholder(value) and not is_location(value)
