"""A value after a credential's name, in any syntax: env, YAML, JSON, INI, XML, code, flags, queries."""

import re
from collections.abc import Iterator

from kandev.redaction.names import kind_of
from kandev.redaction.rules import operands
from kandev.redaction.rules.anchored import Rule
from kandev.redaction.rules.headers import find_cookies
from kandev.redaction.spans import Span
from kandev.redaction.values import is_secret

_RULE = "named-secret"
_KEYWORDS = (
    *(
        "pass",
        "pw",
        "pswd",
        "psk",
        "pin",
        "kennwort",
        "senha",
        "mnemonic",
        "phrase",
        "seed",
        "salt",
        "pepper",
    ),
    *("secret", "tok", "key", "auth", "cred", "bearer", "jwt", "otp", "_pat", "hmac", "licens", "cookie"),
    *("sess", "sid", "signature", "_code", "_sk"),
)
_LINK = r"""(?x)
    (?P<rest>[\w.-]{1,60}+) (?P<close>[\\"'`\]*]{0,4}+)
    (?: # name = value, perhaps with a type between, or with the value on the next line
        (?:[ ]?\??:[ ]?[A-Za-z&][\w\[\]<>|.' ]{0,30}?(?=[ ]=[ ]) | [ ]string(?=[ ]=))? [ \t]{0,40}+
        (?P<assign>:= | => | \?= | [=!]==?(?=[ ]?\\?["']) | =(?!=) | <- | %3D
                 | :-(?!\s) | (?<![ ]):(?!:) | :(?=[ "']) | ：)
        (?:\*\*(?=[ ]))? [ \t]{0,40}+
        (?:(?:[|>][-+]?[ ]*)? \n (?:[ ]{0,8}\d{1,6}[\t:→]|\+)? [ \t]{1,40}+ (?![\w-]{1,60}:\s|[-#]|"{3}))?
      | # name="password" value="..."
        (?P<field>(?:</\w{1,12}> | , | \s[\s\d+]{0,40}+ | \{ | [ ]?type[ ]{0,9}=[ ]?\\?"?\w{1,12}\\?"?){1,5}
          [-\\"'<]{0,2} (?i:(?:parameter|default)?_?value|string|content|default(?=[ ]+=))
          [\\"']{0,2} [ ]{0,9} (?:[:=>]|(?<=--value[ ])) [ ]?)
      | # <password>...</password>
        (?P<element>(?:[ ][\w:]{1,20}=\\?"[^"\n]{0,120}"){0,3}
          >(?=[^<>]{1,400}</|<!\[CDATA) \s{0,40} (?:<!\[CDATA\[)?)
      | # define("PASSWORD", "..."), setPassword("..."), PASSWORD || "..."
        (?P<argument>(?:,[ ]?(?:default=)? | \( | \)?[ ]?(?:\|\||\?\?|[ ]or)[ ]?
                      | \)\.(?:fill|type|send_keys)\() (?=\\?["']))
      | (?P<cell>[ ]{0,40}+ [|│] [ ]{1,40}+ (?=\S{1,400}[ ]+[|│]))
      | # --password ..., but not every word that follows "password" in prose
        (?P<space>[ \t]{1,40}+
          (?=\\?["'] | [^\s\d!@#$%^&*(\[]{0,64}+[\d!@#$%^&*] | [A-Za-z+/_-]{8,200}+[ ]?(?:\n|-)))
    )(?=[^\s,;)\]}])"""
_NAME_BACKWARDS = re.compile(r"[\w.-]*")
_QUALIFIER = re.compile(
    r"(?i)\b(?:api|access|secret|private|licen[cs]e|seed|recovery|signing|public|master) $"
)
_SCHEME = re.compile(r"[A-Za-z][\w-]{1,20} +(?=\S+$)")


def find_under_key(key: str, text: str, start: int, end: int) -> Iterator[Span]:
    """The secret in a whole JSON string, judged by its key."""
    kind = kind_of(key)
    if kind is None:
        return
    if "cookie" in key.lower() and "=" in text[start:end].rstrip("="):
        yield from find_cookies(text, start, end)
        return
    if "auth" in key.lower() and (scheme := _SCHEME.match(text, start, end)):
        start = scheme.end()
    if is_secret(text[start:end], kind):
        yield Span(start, end, _RULE)


def _read_assignment(match: re.Match[str]) -> Iterator[Span]:
    before = match.string[max(0, match.start() - 60) : match.start()]
    head = _NAME_BACKWARDS.match(before[::-1])
    lead = before[: len(before) - (head.end() if head else 0)]
    name = before[len(lead) :] + match["rest"]
    if lead.endswith(" ") and (qualifier := _QUALIFIER.search(lead[-10:])):
        name = qualifier[0] + name
    kind = kind_of(name)
    if kind and _joins_name_and_value(match, name, lead):
        place = operands.Place(name, lead, match["assign"] or match.lastgroup or "", match[0][-1].isspace())
        if value := operands.secret_at(match.string, match.end(), kind, place):
            yield Span(*value, _RULE)


def _joins_name_and_value(match: re.Match[str], name: str, lead: str) -> bool:
    """Whether the punctuation after the name pairs it with what follows, as opposed to listing or calling."""
    if match["space"]:
        return name.lower() != "pass"
    if match["cell"]:
        return "'" not in match["close"] and '"' not in match["close"]
    if match["element"]:
        return lead.endswith(("<", ":", '="', '=\\"'))
    if match["argument"] and match["argument"].startswith(","):
        return name.startswith("--") or bool(
            match["close"] and re.search(r"(?:\w\( ?|^\s*\[)\\?[\"']#?$", lead[-8:])
        )
    if match["argument"] == "(":
        method = name.rpartition(".")[2]
        return bool(kind_of(method)) and not method.lower().startswith(("get", "ask", "read", "prompt"))
    if match["assign"] == ":":
        # `/etc/passwd:12` and `arn:aws:secretsmanager:...:secret:name` are places.
        return match[0][-1] != ":" or bool(match["close"]) or not lead.endswith(("/", ":"))
    return True


RULES = [Rule(_KEYWORDS, _LINK, _read_assignment)]
