"""Tells secret values from placeholders, references, words and other look-alikes."""

import re

from kandev.redaction.names import Kind, word_set

# A value is judged by this much of it, which keeps the work for each candidate constant.
JUDGED = 200

_REFERENCE = re.compile(
    r"""\\?\$(?:[{(]|[A-Z_][A-Z0-9_]*$|[a-z_]+(?:[A-Z][a-z]+)*$|\d$|env:|[a-z_]+(?:->|\[|\.[a-z]))
    | \{\{ | [#%]\{ | <%|<\?\w | %\(\w+\)s | %\w+%$ | %[sdvq]$ | \{[\w.\[\]'"():! ]*\}$
    | <[\w .:/'|-]+>?$ | \[[A-Za-z _.:-]+\]?$ | __\w+__$ | [:@][a-z_]+$ | (?:op|vault|env|arn|ref\+\w+):\S
    | (?:process\.env|import\.meta|os\.environ|secrets|var|env)[.\[(]
    | \#[0-9a-fA-F]{6}$ | !(?:secret|vault|Ref|Sub|GetAtt|env|ENV)$ | \d+%$ | /\^ | ENC[\[(]""",
    re.VERBOSE,
)
_FILLER = re.compile(
    r"""\$\{\w | \{\{[ ]?[\w.]+[ ]?\}\} | \{[a-z_][a-z_.!]{2,}\} | <[A-Za-z_-]{3,}>  # a template
    | (?i:x{5}|redacted|placeholder) | \*{3} | \.{3} | … | • | 0{12}  # a mask
    | a-z\] | \[a-z | A-Z\] | \[0-9 | \\[dws][+*]  # a regular expression""",
    re.VERBOSE,
)
_INSTRUCTION = re.compile(
    r"(?:^|[^a-z])(?:your|example|sample|dummy|insert|(?:here|todo|tbd)$"
    r"|(?:change|replace)[_ -]?(?:me|this|it|with))"
)
_STAND_INS = word_set(
    """null none nil undefined true false yes no on off empty unset hidden masked required optional string str
    include omit same origin basic bearer postgres localhost development production default value text foo bar
    baz xxx xxxx my the a an some new old current db test fake mock user username name api access auth client
    app private key apikey token secret password pass passwd pwd pw passphrase credentials mypassword mysecret
    mytoken mypass not set needed n"""
)
_FILE_OR_URL = re.compile(
    r"[A-Za-z]:\\|\w+://|[\w./~-]+\.(?:pem|json|key|txt|png|jpg|pdf|csv|zip|gz|html|ya?ml|js|ts|py)$"
)
_PATH = re.compile(r"(?:~|\.{1,2})?(?:/[\w.@-]+)+/?$")
_HASH = re.compile(r"[0-9a-fA-F-]+$|sha\d+[-:]")
_PIECE = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z][a-z]{2}|[A-Z]{3,}(?![a-z])")
_NO_WORD = re.compile(r"[^aeiouy]+|[a-f]+")
_UNSPEAKABLE = re.compile(r"[^aeiouy]{5}|q[^ul]|j[^aeious]|[^aeiouyn][xz]|v[^aeiougc]")
_TOKEN = re.compile(r"[\w+/=.~:%|!@#$^&*-]{16,}")
_DIGITS_IN_WORD = re.compile(r"[A-Za-z]\d+(?=[A-Za-z])")
_ONE_CASE_CODE = re.compile(
    r"(?=.*\d)(?:[A-Z0-9]{16,}|(?:[A-Z0-9]{4,6}-){3,}[A-Z0-9]{4,6}|(?=.*\d[a-z]+\d)[a-z0-9]{20,})"
)
_ALPHABET = re.compile(r"(?i)abcdefgh|01234567")
_WORDS = re.compile(r"[_$@#-]*(?:(?:[A-Z]?[a-z]+|[A-Z]+)(?:\d(?=[_.A-Z-]))?[_.:/-]*)++$")
_NUMBERED_TERM = re.compile(
    r"(?i)(base|\bb|_b|sha|md|utf-?|int|float|aes|oauth|auth|argon|pbkdf|[hre]s(?=\d{3})|\bv|_v)\d{1,3}(?!\d)"
)
_PROSE = re.compile(
    r"(?i)\b(?:pass(?:word|phrase|code)s?|passe|is|are|be|the|to|of|an?|must|not|no|your|enter|please|at|or|and"
    r"|for|with|if|in|de|required|invalid)\b"
)
_CHOSEN_PASSWORD = re.compile(
    r"(?=.*[a-z]{2})[A-Za-z][A-Za-z0-9@$]{3,}(?:[-_!#@][A-Za-z]{3,}){0,2}[!#@]?(?:\d{2,4}[!@#$%&*]*|\d[!@#$%&*]+)|[A-Za-z]+(?:\d[a-z]+)+[-_!#@][A-Za-z]+\d|[a-z]+[-!#@][A-Z][a-z]+\d"
    r"|(?:[a-z]{4,}-){2,3}[a-z]{4,}\d"
)
_GENERATED_PASSWORD = re.compile(r"(?=.*[a-z])(?=.*[A-Z])(?=.*\d)[A-Za-z0-9!@#$%^&*]{10,40}")
_VERSIONED = re.compile(
    r"(?i)(?:python|node|java|postgres|mysql|ubuntu|windows|ed|latin|cp|iso|rfc|pkcs|line|issue|user)#?\d+$"
)
_LABELS = re.compile(r"(?i)(?:passwor[td]|contraseña|senha|wachtwoord|hasło|lösenord|kennwort|пароль)s?\W*$")


def is_secret(value: str, kind: Kind) -> bool:
    """Whether a literal is a secret, given what its name promises."""
    value = value[:JUDGED].strip()
    if len(value) < 4 or is_placeholder(value) or is_location(value):
        return False
    if kind is Kind.PASSWORD:
        return _is_password(value)
    if " " in value:
        return kind is Kind.CREDENTIAL and is_passphrase(value) and value.count(" ") >= 3
    if kind is Kind.CREDENTIAL:
        return looks_generated(value) or (len(value) >= 6 and _is_more_than_words(value))
    hashed = kind is Kind.AMBIGUOUS and _HASH.match(value)
    return bool(_TOKEN.fullmatch(value)) and looks_generated(value) and not hashed


def is_placeholder(value: str) -> bool:
    """Whether the value stands in for a secret: `$TOKEN`, `<key>`, `****`, `your-key-here`."""
    value = value[:JUDGED]
    if _REFERENCE.match(value) or _FILLER.search(value) or len(set(value)) <= 1:
        return True
    lower = value.lower()
    return bool(_INSTRUCTION.search(lower)) or _STAND_INS.issuperset(
        re.split(r"[ _./-]", lower.rstrip("?[]"))
    )


def is_distinctive(value: str) -> bool:
    """Whether another occurrence of this secret can be nothing but the secret."""
    if not 7 <= len(value) <= 4096 or value.isdigit():
        return False
    return len(value) >= 16 or not is_words(value)


def is_surely_password(value: str) -> bool:
    """Whether a value that nothing names has a password's look: `Winter2024!`, `hunter22`, `x7!Kq2#vB4`."""
    if len(value) < 7 or _HASH.match(value) or _VERSIONED.match(value):
        return False
    generated = _GENERATED_PASSWORD.fullmatch(value) and (not value.isalnum() or looks_generated(value))
    return bool(generated or _CHOSEN_PASSWORD.fullmatch(value)) and not (
        is_words(value) or is_placeholder(value)
    )


def looks_generated(value: str) -> bool:
    """Whether the value reads as a random generator's output, not as words, a date or a number."""
    value = value[:JUDGED]
    letters = sum(map(str.isalpha, value))
    if len(value) < 8 or letters * 20 < len(value) or len(set(value)) < 6 or _ALPHABET.search(value):
        return False
    if len(_DIGITS_IN_WORD.findall(value)) >= 3 + len(value) // 32 or _ONE_CASE_CODE.fullmatch(value):
        return True
    spoken = sum(map(_speakable_letters, _PIECE.findall(value)))
    return spoken < 0.62 * letters


def is_no_word(part: str) -> bool:
    """For what follows a telling prefix. A generator may yield something speakable, but not a long word."""
    return (len(part) >= 16 and looks_generated(part)) or (
        len(part) >= 20 and bool(_DIGITS_IN_WORD.search(_NUMBERED_TERM.sub("", part)))
    )


def is_words(value: str) -> bool:
    """Whether the value could be an identifier or a slug: `userPassword`, `api-key`, `config.token`."""
    return bool(_WORDS.match(_NUMBERED_TERM.sub(r"\1", value))) and not (
        len(value) >= 10 and looks_generated(value)
    )


def is_passphrase(value: str) -> bool:
    """Whether several words are a secret and not a message."""
    if not value.isascii() or re.search(r"[(){}<>=:,/]|[.?]$", value):
        return False
    if value.count(" ") >= 11 and value.replace(" ", "").isalpha() and value.islower():
        return min(map(len, value.split()[:-1])) >= 3 and " the " not in value
    few_small_words = value.islower() and value.count(" ") < 6
    mangled = bool(re.search(r"[A-Za-z]\d|\d[A-Za-z!]|\d\d$", value))
    return not _PROSE.search(value) and (
        few_small_words or mangled or (value.istitle() and value.count(" ") >= 3)
    )


def _speakable_letters(piece: str) -> int:
    piece = piece.lower()
    return 0 if _NO_WORD.fullmatch(piece) else max(0, len(piece) - 4 * len(_UNSPEAKABLE.findall(piece)))


def is_location(value: str) -> bool:
    return bool(_FILE_OR_URL.match(value)) or (
        bool(_PATH.match(value)) and not (len(value) >= 16 and looks_generated(value))
    )


def _is_password(value: str) -> bool:
    if " " in value:
        return is_passphrase(value)
    if not re.search(r"[A-Za-z0-9]" if value.isascii() else r"\d|^[a-z]+\w[a-z]+$", value) or _LABELS.match(
        value
    ):
        return False
    # `DB_PASSWORD` and `auth.password` name a password, whereas `supersecretpassword` is one.
    return not (is_words(value) and re.search(r"(?i:[_.:/-]pass|^pass\w*[_.:/-])|[a-z]Password$", value))


def _is_more_than_words(value: str) -> bool:
    if is_words(value):
        return not value.isupper() and bool(re.search(r"(?i)(?:super|top|very)[_-]?secret", value))
    if value.isdigit():
        return len(value) >= 12
    return value.isascii() and bool(
        re.search(r"[A-Za-z].*[A-Za-z]", value) and re.search(r"[\d!@#$%^&*+]", value)
    )
