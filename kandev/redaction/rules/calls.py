"""Secrets that code passes by position: `connect(host, "app", "...")`, `jwt.sign(claims, "...")`."""

import re
from collections.abc import Iterator

from kandev.redaction.names import Kind
from kandev.redaction.rules.anchored import Rule, pattern_rule
from kandev.redaction.spans import Span
from kandev.redaction.values import is_secret, is_surely_password

_RULE = "secret-argument"
_STRING = r"""\\?(?:'([^'\n]{1,200}?)\\?'|"([^"\n]{1,200}?)\\?")"""
_OTHER_ARGUMENT = r"""(?:\{[^{}\n]{0,200}\}|\\?["'][^"'\n]{1,80}["']|[\w.]{1,40}), ?"""
_POSITIONAL = re.compile(rf"[(,]\s{{0,20}}{_STRING}(?=\s{{0,20}}[,)])")


def _read_arguments(match: re.Match[str]) -> Iterator[Span]:
    for argument in _POSITIONAL.finditer(match.string, *match.span("arguments")):
        group = argument.lastindex or 0
        value = argument[group]
        if is_surely_password(value) or (
            value.isalnum() and len(value) >= 20 and is_secret(value, Kind.GENERATED)
        ):
            yield Span(*argument.span(group), _RULE)


RULES = [
    pattern_rule(
        _RULE,
        [
            "auth(",
            "auth=(",
            "auth = (",
            "login(",
            "credential(",
            "credentials(",
            "authenticate(",
            "password(",
        ],
        rf"(?i)[a-z]+ ?=? ?\({_OTHER_ARGUMENT}{_STRING}",
        Kind.PASSWORD,
    ),
    pattern_rule(
        _RULE,
        ["jwt.sign(", "jwt.verify(", "jwt.encode(", "jwt.decode(", "createhmac("],
        rf"[\w.]+\({_OTHER_ARGUMENT}{_STRING}",
        Kind.CREDENTIAL,
    ),
    Rule(
        [
            "connect",
            "client(",
            "login",
            "signin",
            "sign_in",
            "auth",
            "mysqli",
            "pdo(",
            "sequelize(",
            "bind",
            "api(",
            "user(",
        ],
        r"\w{1,30}+(?=(?P<arguments>\([^\0]{1,300}?\)))",
        _read_arguments,
    ),
]
