"""Files and connection strings in which only its position marks a password."""

import re
from collections.abc import Iterator

from kandev.redaction.names import Kind
from kandev.redaction.rules.anchored import Rule, pattern_rule, read_up_to
from kandev.redaction.spans import Span
from kandev.redaction.values import is_secret, is_surely_password

_RULE = "credential-file"
_SECRET_DATA = re.compile(r"\n[^\n\0]{0,12}?\b(?:data|stringData): *(?=\n)")
_DATA_ENTRY = re.compile(r"""\n(?: *\d+[\t:→]|[-+])? {2,}[\w.-]{1,80}: +["']?([^\s"']+)["']? *(?=\n)""")
_DRIVER_USER = re.compile(r"(?<![^\s\"'`=(+])[\w.-]+:([^\s\"'`]+)$")


def _read_kubernetes_secret(match: re.Match[str]) -> Iterator[Span]:
    """`data` stands before `kind` in what kubectl prints, and after it in what people write."""
    text = match.string
    before = (
        text[max(0, match.start() - 2000) : match.start()].rpartition("apiVersion")[2].rpartition("\0")[2]
    )
    after = text[match.end() : match.end() + 600].partition("---")[0].partition("\0")[0]
    if data := _SECRET_DATA.search(text, match.start() - len(before), match.end() + len(after)):
        end = data.end()
        while entry := _DATA_ENTRY.match(text, end):
            end = entry.end()
            if is_secret(entry[1], Kind.PASSWORD):
                yield Span(*entry.span(1), _RULE)
        yield read_up_to(end)


def _read_driver_address(match: re.Match[str]) -> Iterator[Span]:
    user = _DRIVER_USER.search(match.string, max(0, match.start() - 200), match.start())
    if user and is_secret(user[1], Kind.PASSWORD):
        yield Span(*user.span(1), "url-password")


def _read_account(match: re.Match[str]) -> Iterator[Span]:
    """`ann@example.com:password`, which only the password's look tells from a target of scp."""
    if is_surely_password(match[1]):
        yield Span(*match.span(1), _RULE)


RULES = [
    # .netrc
    pattern_rule(
        _RULE, ["login "], r"login \S{1,80}\s[\s\d:+-]{0,16}password +(\S{1,200})(?= *\n)", Kind.PASSWORD
    ),
    # .pgpass
    pattern_rule(
        _RULE,
        [":543", ":6432:", ":6543:", ":25060:", ":*:"],
        r":(?:\d{4,5}|\*):[\w*-]{1,63}:[\w*.@-]{1,63}:(\S{1,200})",
        Kind.PASSWORD,
    ),
    # Oracle's JDBC address, and that of Go's MySQL driver
    pattern_rule("url-password", [":thin:"], r":thin:\w{1,40}/(\S{1,200})@", Kind.PASSWORD),
    Rule(["@tcp(", "@unix("], "@", _read_driver_address),
    Rule(["@"], r"(?<=\w)@[\w-]{1,63}(?:\.[\w-]{1,63}){1,4}:(\S{7,40})(?= *\n)", _read_account),
    Rule(["kind: secret"], r"kind: Secret\b", _read_kubernetes_secret),
]
