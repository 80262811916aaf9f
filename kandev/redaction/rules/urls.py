"""Secrets inside addresses: passwords, webhook paths and signatures."""

import re
from collections.abc import Iterator

from kandev.redaction.names import Kind
from kandev.redaction.rules.anchored import Rule, pattern_rule
from kandev.redaction.spans import Span
from kandev.redaction.values import is_placeholder, is_secret, looks_generated

# People leave `@`, `/` and `#` unescaped in passwords, so the password runs to the last `@` before a host.
_USER_INFO = r"""(?x)
    :\\?/\\?/(?P<user>[^\s:/?#"'<>\0]{0,200}?)
    (?::(?!\d{1,5}[/?#,])(?P<password>(?:(?!://)[^\s"`\0]){1,200}))?
    @(?=[\w\[${%/<-])"""
_PATH_PART = re.compile(r"[\w-]{16,}")


def _read_user_info(match: re.Match[str]) -> Iterator[Span]:
    if is_secret(match["user"], Kind.GENERATED) and "@" not in match["user"]:
        yield Span(*match.span("user"), "url-password")
    if match["password"] and not is_placeholder(match["password"]):
        yield Span(*match.span("password"), "url-password")


def _read_secret_path(match: re.Match[str]) -> Iterator[Span]:
    if "://" in match.string[max(0, match.start() - 120) : match.start()].rpartition(" ")[2]:
        for part in _PATH_PART.finditer(match.string, *match.span("path")):
            if looks_generated(part[0]) and not is_placeholder(part[0]):
                yield Span(*part.span(), "url-secret")


RULES = [
    Rule(["://", ":\\/"], _USER_INFO, _read_user_info),
    Rule(
        [
            "hook",
            "/trigger",
            "/reset",
            "/invite",
            "/magic",
            "/verify",
            "hc-ping",
            "infura.",
            "alchemy",
            "quiknode",
        ],
        r"(?i)/?[\w.-]{4,60}+\\?/(?P<path>[\w./@\\-]{16,400})",
        _read_secret_path,
    ),
    pattern_rule(
        "url-secret",
        ["sig=", "signature=", "code=", "key=", "hmac=", "ticket=", "appid="],
        r"(?i)(?:(?<=[?&;])|(?<=, )(?=signature)|(?<=amz-)|(?<=goog-))[a-z]+=([\w%+/=.~-]{16,})",
        Kind.GENERATED,
    ),
]
