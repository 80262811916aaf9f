"""Reads the value that follows a name, and tells a literal from code."""

import re
from typing import NamedTuple

from kandev.redaction.names import Kind
from kandev.redaction.values import (
    JUDGED,
    is_passphrase,
    is_placeholder,
    is_secret,
    is_words,
    looks_generated,
)

_QUOTED = re.compile(
    r"""(?:\[ ?|\(|(?:Secret(?:Str)?|String::from|Buffer\.from|\[\]byte|Some)\()?[bru@$N]?
    (?: (?P<quote>\\{1,3}["']|\"\"\"|&quot;)(?P<escaped>[^\n]*?)(?P=quote)
      | "(?P<double>(?:[^"\\\n]|\\.)*+)" | '(?P<single>(?:[^'\\\n]|\\.|'')*+)' | `(?P<back>[^`\n]*+)`
      | [“‘](?P<curly>[^“‘”’\n]*+)[”’] )""",
    re.VERBOSE,
)
_BETWEEN_STRINGS = re.compile(r"\s|[,;)\]}+.%].*[\s(\[,:]|\+[\w.()]{1,24}\+$|[,:]$")
_BARE = re.compile(rf"""\\?["'`]?(\S{{1,{JUDGED}}})""")
_REST_OF_WORD = re.compile(r"""[^\s"'&;,<\\]*""")
_NEXT_FIELD = re.compile(
    r"""[&;,][A-Za-z][\w.-]{2,}=|,[a-z]\w+:|&amp;|;[A-Z][a-z]+$|\\?["'`](?:[,;:)\]}>/.]|$)|</|\]\]>"""
)
_CALL = re.compile(r"[!&*(\[{<-]*([A-Za-z_$][\w$]*(?:(?:[?!]?\.|::|->)[\w$]+)*)!?[(\[<]")
_EXPRESSION = re.compile(r"[!&*(\[{+-]*[A-Za-z_$][\w$]*(?:(?:[?!]?\.#?|::|->|[,|=+])[A-Za-z_$][\w$]*)*[!?]?$")
_MARKUP_OR_MINIFIED = re.compile(
    r"^[*&]+[A-Za-z.]+\**$|^[a-z]+\*\*$|^--[a-z]{3}|\]\(|\}\)|\)\{|\)[&|]{2}|=>|=\{"
)
_LINE = re.compile(r"[a-z]+(?: [a-z]+){3,23}(?= *\n)")
_APP_PASSWORD = re.compile(r"[a-z]{4}(?: [a-z]{4}){3}(?= *\n)")
_CODE_WORDS = re.compile(
    r"(?i)pass|pw|secret|cred|hash|input|value|type|field|^(?:string|bytes|bool|boolean|number|object|unknown|"
    r"await|async|function|lambda|varchar|char|self|this|plain|plaintext|required|reset|enabled|disabled)$"
)


class Place(NamedTuple):
    """What stands before a value."""

    name: str
    lead: str  # the text before the name
    link: str  # an assignment's operator, or else the kind of link
    spaced: bool


def secret_at(text: str, position: int, kind: Kind, place: Place) -> tuple[int, int] | None:
    if quoted := _QUOTED.match(text, position):
        group = quoted.lastindex or 0
        found = not _BETWEEN_STRINGS.match(quoted[group][:JUDGED]) and _is_quoted_secret(
            quoted[group], kind, place
        )
        return quoted.span(group) if found else None
    words = _LINE if re.search("(?i)phrase|mnemonic|seed", place.name) else _APP_PASSWORD
    if line := words.match(text, position):
        return line.span() if is_passphrase(line[0]) else None
    return _bare_secret_at(text, position, kind, place)


def _is_quoted_secret(value: str, kind: Kind, place: Place) -> bool:
    if place.link in ("argument", "space") and not place.name.startswith("-") and is_words(value[:JUDGED]):
        # `("password", "email")` lists fields, but `define("DB_PASSWORD", "swordfish")` sets one.
        return place.name.isupper() and not value.isupper() and is_secret(value, kind)
    return is_secret(value, kind)


def _bare_secret_at(text: str, position: int, kind: Kind, place: Place) -> tuple[int, int] | None:
    bare = _BARE.match(text, position)
    if not bare:
        return None
    word = _NEXT_FIELD.split(bare[1], maxsplit=1)[0]
    value = word.rstrip(".,;:)]}\\")
    start, end = bare.start(1), bare.start(1) + len(value)
    if (
        not is_secret(value, kind)
        or is_placeholder(word)
        or _is_code(word, value, text[end : end + 3], place)
    ):
        return None
    rest = _REST_OF_WORD.match(text, end) if len(word) == JUDGED else None
    return start, rest.end() if rest else end


def _is_code(word: str, value: str, after: str, place: Place) -> bool:
    if _is_call(word) or (place.link != "=" and _MARKUP_OR_MINIFIED.search(value)):
        return True
    if is_words(value):
        return not _is_setting(value, after, place)
    if value.isdigit():
        return place.link == "space" and not place.name.startswith("-")
    return not _is_shell_or_query(place) and _is_variable(value, after)


def _is_call(word: str) -> bool:
    call = _CALL.match(word)
    if not call or not is_words(call[1]):
        return False
    return word[-1] in "([)]>,;{" or bool(re.search("[\"']", word)) or not looks_generated(word)


def _is_variable(value: str, after: str) -> bool:
    """`args.pw2` and `password1,` are variables, while `hunter2` is not."""
    if not _EXPRESSION.match(value) or re.search(r"\d{3}|\d[a-z]", value):
        return False
    if len(value) >= 16 and looks_generated(value):
        return False
    return bool(re.search(r"[._]|->|::", value) or (after[:1] in ",;:)" and _CODE_WORDS.search(value)))


def _is_setting(value: str, after: str, place: Place) -> bool:
    """Whether plain words stand where only a literal can: `PASSWORD=swordfish`, not `password = supplied`."""
    if place.link in ("element", "field") or _is_shell_or_query(place):
        return not value.isupper() and after[:1] != ","
    if not after.lstrip(" ").startswith("\n") or re.search(r"[._]", value) or _CODE_WORDS.search(value):
        return False
    margin = place.lead.rpartition("\n")[2]
    if margin.strip(" \t-+0123456789:"):
        return False
    if "-" in value or len(value) >= 16:
        return True
    # An INI file's lines are flush left, where a program's assignments seldom are.
    in_ini = place.link == "=" and not (place.spaced and margin.endswith(" "))
    return value.islower() and (place.link == ":" or in_ini)


def _is_shell_or_query(place: Place) -> bool:
    if place.name.startswith("--"):
        return True
    tight = place.link in ("=", ":-") and not place.spaced
    return tight and (
        place.name.isupper() or place.name.startswith("-") or place.lead.endswith(("?", "&", ";"))
    )
