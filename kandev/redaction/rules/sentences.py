"""Secrets that a sentence introduces: "the staging password is ...", "log in with admin / ..."."""

import re
from collections.abc import Iterator

from kandev.redaction.names import Kind
from kandev.redaction.rules.anchored import Rule, pattern_rule
from kandev.redaction.spans import Span
from kandev.redaction.values import is_secret, is_surely_password, is_words, looks_generated

_RULE = "stated-secret"
_FEW_WORDS = r"(?: [\w'’@./()-]{1,40}+){0,7}?"
_VERB = r"(?: (?:is|was|to|be|as|are|reads)(?: (?:now|still|just|currently|set to))?:?|'s|:| [-–—→]| it's)"
# Only a word with a digit or a sign in it, a quoted one or a very long one is worth a closer look.
_CANDIDATE = (
    r"""\s{1,4}(?:```\w{0,10}\n)?(?:\*\*)?(?:\\?["'`“](?P<quoted>[^\n"'`”]{4,200}?)\\?["'`”]"""
    r"|(?=[^\s\d!@#$%^&*]{0,64}+[\d!@#$%^&*]|[\w-]{20}|\w{0,20}[a-z][A-Z])(?P<bare>\S{6,200}))"
)
_NOT_A_PASSWORD = re.compile(
    r"(?i)(?:[\d.,-]+(?:-?[a-z]{1,10})?|v?\d+(?:\.\d+)+\S*|(?:sha|md|aes|utf|base|argon|pbkdf|rfc|oauth|x)-?\d+\S{0,8}"
    r"|#\d+|[a-z-]+=|\S+@\S+\.[a-z]{2,6}|[\w./-]+\.[a-z]{1,4}(?::\d+)*|[a-z_.]+[(\[].*|[*_]+[a-z]+[*_]+|[a-z]+!)$"
)
_LOOSE_WORD = re.compile(
    r"""(?<![^\s"'`(/：])(?=[^\s\d]{0,40}\d)([^\s"'`()/：]{7,40}?)[.,;?\\]?(?=[\s"'`)])"""
)
_NAMED_AFTERWARDS = re.compile(r"""(?<![^\s"'`])([^\s"'`]{6,200}+)["'`]? $""")
# Each word starts with a literal, which lets the engine skip ahead several times as fast.
_IN_OTHER_SCRIPTS = re.compile(
    r"(?:密[码碼钥鑰]|口令|令牌|パスワード|トークン|비밀번호|토큰|Пароль|пароль|Токен|токен)"
    r"""(?:[^\x00-\x7f]|[ :="'`-]){1,12}+([!#-&*+\--:=?-_a-~]{6,200})"""
)
_IDENTIFIED = re.compile(
    r"(?i)(?:public|primary|foreign|cache|idempotency|partition|host|gpg|publishable)[ _-]$"
)


def _read_password(match: re.Match[str]) -> Iterator[Span]:
    value, span = _candidate(match)
    plain = is_words(value) or " " in value
    if plain and not (
        match["quoted"] and re.fullmatch(r"(?i)pass\w+(?: is:?|'s) .*", match[0]) and value.islower()
    ):
        return
    if is_secret(value, Kind.PASSWORD) and (
        not _NOT_A_PASSWORD.match(value) or re.fullmatch(r"\d{6,}", value)
    ):
        yield span


def _read_key(match: re.Match[str]) -> Iterator[Span]:
    value, span = _candidate(match)
    if _IDENTIFIED.search(match.string, max(0, match.start() - 12), match.start()):
        return
    about_a_hash = re.search(r"(?i)commit|hash|\bsha|digest|\bid\b|fingerprint|checksum", match[0])
    if is_secret(value, Kind.GENERATED) and not about_a_hash:
        yield span


def _read_login(match: re.Match[str]) -> Iterator[Span]:
    value, _ = _candidate(match)
    if "/" not in value or looks_generated(value):
        yield from _read_password(match)


def _read_surroundings(match: re.Match[str]) -> Iterator[Span]:
    """Whatever the grammar or the language, a word that can only be a password is one when it stands near."""
    text = match.string
    start = max(match.start() - 50, text.rfind("\n", max(0, match.start() - 50), match.start()) + 1)
    for word in _LOOSE_WORD.finditer(text, start, match.end()):
        if is_surely_password(word[1]):
            yield Span(*word.span(1), _RULE)


def _read_near_account(match: re.Match[str]) -> Iterator[Span]:
    """These words are common, so the password must also have what policies ask for: a capital and a sign."""
    for span in _read_surroundings(match):
        word = match.string[span.start : span.end]
        if not word.islower() and re.search(r"[!@#$%^&*]|[a-z]\d?-[A-Z]", word):
            yield span


def _read_named_afterwards(match: re.Match[str]) -> Iterator[Span]:
    start = max(0, match.start() - 200)
    named = _NAMED_AFTERWARDS.search(match.string, start, match.start())
    if named and not _IDENTIFIED.search(match.string, match.start(), match.start(1)):
        kind = Kind.PASSWORD if match[1].lower().startswith("pass") else Kind.GENERATED
        if is_secret(named[1], kind) and not is_words(named[1]) and not _NOT_A_PASSWORD.match(named[1]):
            yield Span(*named.span(1), _RULE)


def find_in_other_scripts(text: str) -> Iterator[Span]:
    """Keywords are ASCII, so these words take a pass of their own."""
    for match in () if text.isascii() else _IN_OTHER_SCRIPTS.finditer(text):
        value = match[1].rstrip(".")
        if is_secret(value, Kind.PASSWORD) and not is_words(value) and not _NOT_A_PASSWORD.match(value):
            yield Span(match.start(1), match.start(1) + len(value), _RULE)


def _candidate(match: re.Match[str]) -> tuple[str, Span]:
    group = "quoted" if match["quoted"] else "bare"
    value = match["quoted"] or match["bare"].removesuffix("**").rstrip(".,;:)?\"'`\\")
    return value, Span(match.start(group), match.start(group) + len(value), _RULE)


RULES = [
    Rule(
        ["password", "passphrase", "passcode", "passwd", "pass is", "pwd ", "pw "],
        rf"(?i)(?<![a-z])[a-z]++{_FEW_WORDS}{_VERB}{_CANDIDATE}",
        _read_password,
    ),
    Rule(
        ["key ", "key:", "token ", "token:", "secret ", "secret:", "credential"],
        rf"(?i)(?<![a-z])[a-z]++(?:{_FEW_WORDS}{_VERB})?{_CANDIDATE}",
        _read_key,
    ),
    Rule(
        ["log in", "login", "logged in", "sign in", "signed in", "credentials", "creds", "account"],
        (
            rf"(?i)(?:\w+ in|\w++){_FEW_WORDS}(?: with| as| are| is|:) `?[\w.@+-]{{2,60}}+`?"
            rf"(?: /| and|[:/](?=[^\s/])){_CANDIDATE.replace('{1,4}', '{0,1}', 1)}"
        ),
        _read_login,
    ),
    Rule(
        [
            "passw",
            "passphrase",
            "passe ",
            "contrase",
            "senha",
            "wachtwoord",
            "kennwort",
            "creds",
            "credentials",
        ],
        r"(?!PassW(?!ord))[^\n]{1,90}(?:(?<=:)\n[^\n]{1,60})?\n?",
        _read_surroundings,
    ),
    Rule(
        [
            "admin",
            "root",
            "user",
            "login",
            "log in",
            "pass ",
            "pw",
            "bcrypt",
            "argon2",
            "ssh ",
            "wifi",
            " -p ",
        ],
        r"(?=[^\n\d]{1,80}+\d)[^\n]{1,90}\n?",
        _read_near_account,
    ),
    Rule(
        ["as the ", "as my ", "as your ", "as a ", "is the ", "is my ", "for the "],
        r"(?i)\w+ \w+ (?:[\w-]{1,20} ){0,2}?(pass(?:word|phrase)|(?:api )?key|token|secret)\b(?! \w+ing)",
        _read_named_afterwards,
    ),
    # A command that prints a credential, and the one word that it printed.
    pattern_rule(
        _RULE,
        ["echo ", "printenv ", "cat ", "auth token", "-access-token"],
        r"(?i)(?:(?:echo \\?\"?\$|printenv |cat )[\w{./~-]{0,80}?(?:token|secret|key|pass\w{0,6})"
        r"[\w.}\\\"]{0,20}"
        r"|auth token|-access-token) *\n(?:\0\n|[ \d]{1,8}\t|\+)?([^\s\0]{8,400}+) *\n",
        Kind.CREDENTIAL,
    ),
    pattern_rule(_RULE, ["pin ", "passcode "], r"(?i)\b\w+ (?:code )?(?:is|to):? (\d{4,8})(?![\w-]|\.\d)"),
    pattern_rule(
        _RULE,
        ["phrase", "mnemonic", "seed "],
        r"\w+(?: words)?(?: is| are)?:?\s+[\"'`]?((?:[a-z]{3,8} ){11,23}[a-z]{3,8})\b",
        Kind.PASSWORD,
    ),
]
