"""Credentials after an authorisation scheme, and the values of cookies."""

import re
from collections.abc import Iterator

from kandev.redaction.names import Kind, kind_of
from kandev.redaction.rules.anchored import WORD_START, Rule, pattern_rule, read_up_to
from kandev.redaction.spans import Span
from kandev.redaction.values import is_secret

_COOKIE = re.compile(r"""(?<![\w.-])([\w.-]++)=\\?"?([^\s;"'\\,]++)""")
_CREDENTIALS = r"([\w+/.~:|%!@#$*-]{6,}+=*)(?![(\[\"\w=]\w)"


def find_cookies(text: str, start: int, end: int) -> Iterator[Span]:
    for cookie in _COOKIE.finditer(text, start, end):
        named = kind_of(cookie[1]) and is_secret(cookie[2], Kind.CREDENTIAL)
        if named or (is_secret(cookie[2], Kind.GENERATED) and not cookie[1].startswith("_g")):
            yield Span(*cookie.span(2), "cookie")


RULES = [
    pattern_rule(
        "auth-header",
        ["authorization"],
        rf"""(?i)authorization[\\"'\] ]{{0,4}}[:=,]>?[\\"'`\[ ]{{0,5}}[a-z][\w-]{{1,20}} +{_CREDENTIALS}""",
        Kind.CREDENTIAL,
    ),
    pattern_rule(
        "auth-header", ["bearer"], rf"(?i){WORD_START}bearer(?: +|%20){_CREDENTIALS}", Kind.CREDENTIAL
    ),
    pattern_rule("auth-header", ["basic "], rf"{WORD_START}Basic ([A-Za-z0-9+/]{{14,}}+=*)", Kind.GENERATED),
    Rule(
        ["cookie", " -b "],
        (
            r"""(?i)(?:cookies?[\\"'\]]{0,3}(?: ?[:=,] ?| (?=["']))| -b )"""
            r"""(?=[\\"'\[ ]{0,4}[\w.-]{1,80}=)(.+)"""
        ),
        lambda match: [*find_cookies(match.string, *match.span(1)), read_up_to(match.end())],
    ),
]
