"""Tokens that nothing gives away but their randomness. Hexadecimal alone never counts: it is mostly hashes."""

import re
import string
from base64 import b64decode
from collections.abc import Iterator

from kandev.redaction.batch import Batch
from kandev.redaction.spans import Span
from kandev.redaction.values import is_placeholder, looks_generated

_RULE = "random-token"
_TOKEN_BYTES = (string.ascii_letters + string.digits + "+/_-").encode()
_AS_RUNS = bytes(ord("x" if byte in _TOKEN_BYTES else " ") for byte in range(256))
# Spelled out, because the engine skips ahead quickly only to a literal prefix.
_RUN = re.compile(b"x" * 24 + b"x*")
_SHORTEST = 30
_LONGEST = 400
_WRAPPED_LINE = 60

_MIXED = re.compile(r"[a-z][A-Z0-9]{1,3}[a-z]{1,2}[A-Z0-9]|[A-Z][a-z]?\d|[a-f]\d{1,4}[a-z]|\d[a-z]{1,3}\d")
_LABELLED = re.compile(
    r"(?:[A-Za-z0-9]{1,12}[_-]){0,2}(?i:live|test|prod|key|token|tok|secret|pat|api|sk|ak|sec|auth)[_-]"
    r"(?:[a-z0-9]{1,4}[_-])?([A-Za-z0-9]{20,})$"
)
_PUBLIC_START = re.compile(
    r"sha\d+-|(?:pk|pub|phc|toolu|srvtoolu|call|msg|req|resp|rs|fc|ses|prt|chatcmpl|run|thread|asst|file|evt|cs|"
    r"price|dpl|prj|sb_publishable)[_-]|AAAA[BCE]|iVBOR|/9j/|R0lGOD|UklGR|d09G|Qm\w{44}$|MFkw|MCow|MI[GI].{1,6}BgkqhkiG"
)
_PUBLIC_LEAD = re.compile(
    r"""(?ix)(?: (?:(?<![a-z])id|(?-i:I[dD])|uid|ids|hash|sha\d*|md5|digest|checksum|integrity|etag|nonce|cursor|
        fingerprint|thumbprint|signature|revision|version|mappings|pub(?:lic|lishable)?[\w -]{0,20}|site.?key|
        (?:page|next|continuation).?token|verification|certificate[\w-]{0,20}|address|challenge|state|
        \b(?:h1|n|x|y|p|kid|x5[ct]))(?:[ ]is)?[\\"'`\]]{0,3}[ ]?[:= ][ ]?(?:W/)?[\\"'`\[]{0,3}
      | base64, | ssh-\w+[ ] | nistp\d+[ ] | \w\. | :/ | [\\~] )$"""
)
_FILE_TYPE = re.compile(r"\.[a-z][a-z0-9]{1,4}\b")
_PUBLIC_ARMOUR = re.compile(r"BEGIN (?![A-Z0-9 ]*PRIVATE)[A-Z0-9 ]+--(?![\s\S]*--END)")
_PRIVATE_DER = re.compile(r"MI[GI].{1,3}(?:IBADAN|IBAAK|AgEAM)|MC4CAQAw|MHcCAQEE|b3BlbnNzaC1rZXktdjE")
_ENCODED_SECRET = re.compile(rb"-----BEGIN [A-Z ]*PRIVATE|\"private_key|^[\w.@-]{1,60}:[!-.0-~][!-~]{5,}$")


def find(batch: Batch) -> Iterator[Span]:
    text = batch.text
    public_until = -1
    for run in _RUN.finditer(batch.ascii.translate(_AS_RUNS)):
        start, end = run.span()
        if text[start - 1] == "\n" and text[start] in "+-":
            start += 1  # a diff's sign
        if start <= public_until and _continues_block(text, start, end, public_until):
            public_until = end + 16
        elif _MIXED.search(text, start, end) and looks_generated(text[start:end]):
            if _is_secret(text, start, end):
                yield Span(
                    start, end + len(text[end : end + 2]) - len(text[end : end + 2].lstrip("=")), _RULE
                )
            elif end - start >= _WRAPPED_LINE:
                public_until = end + 16


def _continues_block(text: str, start: int, end: int, public_until: int) -> bool:
    """Whether this is the next line of a certificate or other wrapped data that was let through."""
    gap = text[public_until - 16 : start]
    return "\n" in gap and not re.search(r"[A-Za-z=\0]", gap) and not re.search("[_-]", text[start + 1 : end])


def _is_secret(text: str, start: int, end: int) -> bool:
    token = text[start:end]
    decoded = _decoded(token)
    if _PRIVATE_DER.match(token) or _ENCODED_SECRET.search(decoded):
        return True
    if _PUBLIC_START.match(token) or is_placeholder(token):
        return False
    if (labelled := _LABELLED.match(token)) and looks_generated(labelled[1]):
        return not _FILE_TYPE.match(text, end)
    return _has_token_shape(token, decoded) and not _stands_as_public(text, start, end)


def _decoded(token: str) -> bytes:
    head = token[:_LONGEST]
    return b64decode(head[: len(head) - (len(head) % 4 == 1)] + "==", altchars=b"-_")


def _has_token_shape(token: str, decoded: bytes) -> bool:
    if not _SHORTEST <= len(token) <= _LONGEST or decoded.isascii():
        return False
    # Paths and slugs have more separators than chance gives, and hashes have one case.
    parts = re.split(r"[/_-]", token)
    if len(parts) > 3 + len(token) // 12 or ("/" in token and re.search(r"[_-]", token)):
        return False
    letters = re.sub(r"[0-9a-f]{12,}|[0-9A-F]{12,}|[^A-Za-z]", "", token)
    capitals = sum(map(str.isupper, letters))
    return len(letters) >= 16 and 0.15 < capitals / len(letters) < 0.85


def _stands_as_public(text: str, start: int, end: int) -> bool:
    before = text[max(0, start - 100) : start].rpartition("\0")[2]
    mime_line = end - start == 76 and before.rstrip("+-").endswith("\n")
    return mime_line or any(
        (_PUBLIC_LEAD.search(before[-48:]), _PUBLIC_ARMOUR.search(before), _FILE_TYPE.match(text, end))
    )
