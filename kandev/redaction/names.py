"""Judges whether a variable, key, flag or column is named like a credential."""

import re
from enum import Enum, auto
from functools import lru_cache


class Kind(Enum):
    """What a name promises, which sets how secret its value has to look."""

    PASSWORD = auto()  # anything that a person might choose
    CREDENTIAL = auto()  # anything but plain words
    GENERATED = auto()  # only something random, hexadecimal included
    AMBIGUOUS = auto()  # only something random that is neither a hash nor a UUID


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_PASSWORD = re.compile(
    r"(?:pass(?:words?|wd|wort|phrase|code)|pwd|psk|mnemonic|(?:seed|recovery|secret)phrase)$"
    r"|^(?:(?:db|pg|ssh|store|key|require|root|admin|user|smtp|ftp|src|dest)?pass|(?:root|bind|db)?pw"
    r"|masterauth|pin|pswd|kennwort|senha)$"
)
_CREDENTIAL = re.compile(
    r"(?:secrets?|tokens?|credentials?|authorization|(?:api|access|secret|private|auth|app|license)keys?)$"
    r"|^(?:auth|creds?|bearer|jwt|tok|pepper|totp|otp|apisig)$"
)
_CHOSEN_SECRET = re.compile(
    r"(?:jwt|session|client|app|cookie|webhook|signing|shared|api|auth|token)secret$|^secretkey$"
)
_SESSION = re.compile(
    r"(?:sess(?:ion)?(?:id)?|cookie)$|^(?:sid|sig|signature|salt|hmac|seed|licen[cs]e|sk|pat)$"
)
_KEY_PURPOSES = word_set(
    """api access secret private priv auth app application license licence master encryption encrypt crypto
    signing sign shared preshared client consumer account subscription service role admin server session jwt
    hmac aes webhook deploy write ingest integration routing activation product recovery stream functions"""
)
_VARIANTS = word_set(
    """value val string str text plain plaintext raw hex b base data bytes encoded prod production dev staging
    test live local old new current confirm confirmation again primary secondary v default hash"""
)
_ABOUT = word_set(
    """url uri endpoint host port file filename path dir name names id ids arn ref type kind count limit
    length len size min max ttl expiry expires expiration timeout at field label hint placeholder
    prompt message error header prefix pattern re regex policy provider method mode version algorithm
    alg format enabled required sock fingerprint digest sha checksum usage env var title description
    input class selector scope domain user username email address issuer audience"""
)
_HARMLESS = word_set(
    """public pub publishable site page next continuation pagination cursor sync max num total cache
    idempotency partition sort foreign row object storage translation design color eos bos pad unk sep
    cls mask cancel cancellation has is show hide use forgot invalid incorrect wrong missing first
    second last recv gpg"""
)


@lru_cache(maxsize=4096)
def kind_of(name: str) -> Kind | None:
    words = _words(name)
    while len(words) > 1 and words[-1] in _VARIANTS:
        words.pop()
    if not words or name in ("PWD", "OLDPWD", "PASS"):
        return Kind.CREDENTIAL if name == "PASS" else None
    if len(words) > 1 and words[-2] in _HARMLESS and words[-2:] != ["storage", "key"]:
        return Kind.GENERATED if _PASSWORD.search(words[-1]) else None
    return _kind_of_ending(words, shouted=name.isupper()) or _kind_of_middle(words)


def is_public(name: str) -> bool:
    """Whether the name says that its value, however random, is an identifier or meant to be seen."""
    words = _words(name)
    return bool(words) and (words[-1] in _ABOUT or not {"public", "publishable", "commit"}.isdisjoint(words))


def _words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


def _kind_of_ending(words: list[str], *, shouted: bool) -> Kind | None:
    last, pair = words[-1], "".join(words[-2:])
    if _PASSWORD.search(last) or (last in ("phrase", "word") and _PASSWORD.search(pair)):
        return Kind.PASSWORD
    if _CHOSEN_SECRET.search(pair) and (shouted or pair != "secretkey"):
        return Kind.PASSWORD
    if _CREDENTIAL.search(last):
        return Kind.CREDENTIAL
    if last in ("key", "keys"):
        if len(words) == 1:
            return Kind.GENERATED if shouted else Kind.AMBIGUOUS
        return Kind.CREDENTIAL if words[-2] in _KEY_PURPOSES else Kind.GENERATED
    if pair in ("secretid", "authcode", "accesscode", "recoverycode", "backupcode", "authorizationcode"):
        return Kind.CREDENTIAL
    if _SESSION.search(last) or pair == "sessionid":
        return Kind.GENERATED if shouted or last in ("salt", "phpsessid", "cookie") else Kind.AMBIGUOUS
    return Kind.GENERATED if last.endswith("key") and not last.endswith(("pubkey", "publickey")) else None


def _kind_of_middle(words: list[str]) -> Kind | None:
    """`TOKEN_GITHUB` may hold a token; `TOKEN_URL` only says something about one."""
    if words[-1] in _ABOUT:
        return None
    kinds = {_kind_of_ending(words[:end], shouted=False) for end in range(1, len(words))}
    if Kind.PASSWORD in kinds:
        return Kind.CREDENTIAL
    return Kind.GENERATED if Kind.CREDENTIAL in kinds else None
