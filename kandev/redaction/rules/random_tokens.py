"""Tokens that little gives away but their randomness.

Mixed case is enough. A token in one case is mostly a hash, so it also needs a label or a telling word.
"""

import re
import string
from base64 import b64decode
from collections.abc import Iterator

from kandev.redaction.batch import Batch
from kandev.redaction.names import is_public
from kandev.redaction.spans import Span
from kandev.redaction.values import is_no_word, is_placeholder, looks_generated

_RULE = "random-token"
_TOKEN_BYTES = (string.ascii_letters + string.digits + "+/_~-").encode()
_AS_RUNS = bytes(ord("x" if byte in _TOKEN_BYTES else " ") for byte in range(256))
_AS_SHAPE = bytes.maketrans(_TOKEN_BYTES[:62], b"a" * 26 + b"A" * 26 + b"0" * 10)
_SHORTEST_RUN = b"x" * 20
_SHORTEST_ALONE = 30
_LONGEST = 400
_WRAPPED_LINE = 60
_LONGEST_MARGIN = 16

_PRIVATE_DER = re.compile(r"MI[GI].{1,3}(?:IBADAN|IBAAK|AgEAM)|MC4CAQAw|MHcCAQEE|b3BlbnNzaC1rZXktdjE")
_ENCODED_SECRET = re.compile(rb"-----BEGIN [A-Z ]*PRIVATE|\"private_key|^[\w.@-]{1,60}:[!-.0-~][!-~]{5,}$")
_PUBLIC_START = re.compile(
    r"""(?:sha\d+|md5|nonce|pk|pub|chatcmpl|run|file)[_-]
    | (?:phc|toolu|srvtoolu|call|msg|req|resp|rs|fc|ses|prt|thread|asst|evt|price|dpl|prj|sb_publishable)_
    | (?:user|org|cus|acct|pi|sub|cs_test|cs_live)_ | baf[ky] | 0x\w{40}$ | age1 | bc1
    | AAAA[BCE] | iVBOR | /9j/ | R0lGOD | UklGR | d09G | Qm\w{44}$ | MFkw | MCow | MI[GI].{1,6}BgkqhkiG""",
    re.VERBOSE,
)
_LABELLED = re.compile(
    r"""(?:[A-Za-z0-9]{1,12}[_-]){0,2}(?i:live|test|prod|key|token|tok|secret|pat|api|sk|ak|sec|auth)[_-]
        (?:[a-z0-9]{1,4}[_-])?([A-Za-z0-9]{20,})$
    | [a-z][a-z0-9]{1,7}_(?:[a-z0-9]{1,6}_)?([a-z0-9]{40,})$
    | (?!SHA|MD|ID)[A-Z]{3,8}_([0-9a-f]{32,})$
    | (?=\w*[g-z])([a-z0-9]{42,64})$""",
    re.VERBOSE,
)
_FILE_TYPE = re.compile(r"\.[a-z][a-z0-9]{1,4}\b")
_NAME_BACKWARDS = re.compile(
    r"""[\\"'`\[:]{0,3}(?:/W)?(?: ?[:=] ?| si | )[\\"'`\]]{0,3}([\w.-]+(?: [a-zA-Z]+)?)"""
)
_PUBLIC_NAME = re.compile(
    r"(?i)(?:uid|integrity|etag|nonce|cursor|thumbprint|signature|revision|mappings|site.?key|list|keyid|md5"
    r"|(?:page|next|continuation).?token|verification|certificate[\w-]*|challenge|state|pubkey|hash"
    r"|ssh-\w+|nistp\d+|\b(?:h1|n|x|y|kid|x5[ct]))$"
)
_PUBLIC_ARMOUR = re.compile(r"BEGIN (?![A-Z0-9 ]*PRIVATE)[A-Z0-9 ]+--(?![\s\S]*--END)")
_CREDENTIAL_WORD = re.compile(
    r"secret|token(?!iz)|pass(?:word|phrase)|credential|(?:api|access|private|license).?key"
    r"|login |bearer|authorization"
)
_HASH_WORD = re.compile(
    r"commit|hash|sha\d*\b|md5|digest|checksum|(?:\b|_)id\b|fingerprint|\brev|merge|trace|cache|://"
)
_VARIABLE = re.compile(r"(?:^|\s)\+?[A-Z][A-Z0-9_]{2,}=\\?[\"']?$")
_ID_BEFORE_SECRET = re.compile(r"(?:[0-9a-f]{12}|\d{9}):$")
_UUID = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-")
_MORE_PARTS = re.compile(r"(?:(?:%[0-9A-F]{2}|\.(?=[\w-]{6}))[\w+/-]*+)*+={0,2}")
_EARLIER_PARTS = re.compile(r"(?:(?:%|\.)[\w-]{6,}+)*+")


def find(batch: Batch) -> Iterator[Span]:
    text = batch.text
    public_end = reported = -_LONGEST_MARGIN
    for start, end in _runs(batch):
        if start - public_end <= _LONGEST_MARGIN and _continues_block(
            text[public_end:start], text[start:end]
        ):
            public_end = end
        elif start >= reported and _changes_often(batch.ascii[start:end]) and _may_be_random(text[start:end]):
            if _is_secret(text, start, end):
                span = _with_other_parts(text, start, end)
                reported = span.end
                yield span
            elif end - start >= _WRAPPED_LINE:
                public_end = end


def _runs(batch: Batch) -> Iterator[tuple[int, int]]:
    search = batch.ascii.translate(_AS_RUNS).find
    end = 0
    while (start := search(_SHORTEST_RUN, end)) >= 0:
        end = search(b" ", start)
        diff_sign = batch.text.startswith(("\n+", "\n-"), start - 1) or (start == 0 and batch.text[0] in "+-")
        yield start + diff_sign, end


def _continues_block(gap: str, line: str) -> bool:
    """Whether this is the next line of a certificate or other wrapped data that was let through."""
    return "\n" in gap and not re.search(r"[A-Za-z=\0]", gap) and not re.search(r"[_-]|^[0-9a-f]+$", line)


def _changes_often(run: bytes) -> bool:
    """A cheap test of case and digits that spares most identifiers and paths the closer look."""
    count = run.translate(_AS_SHAPE).count
    return (count(b"aA") + count(b"a0") + count(b"0a") + count(b"0A") + count(b"AAa")) * 6 >= min(
        len(run), 54
    )


def _may_be_random(token: str) -> bool:
    return looks_generated(token) or _is_labelled(token)


def _is_labelled(token: str) -> bool:
    labelled = _LABELLED.match(token)
    return labelled is not None and is_no_word(labelled[labelled.lastindex or 0])


def _is_secret(text: str, start: int, end: int) -> bool:
    token = text[start:end]
    decoded = _decoded(token)
    if _PRIVATE_DER.match(token) or _ENCODED_SECRET.search(decoded):
        return True
    if _PUBLIC_START.match(token) or is_placeholder(token) or _FILE_TYPE.match(text, end):
        return False
    if _is_labelled(token):
        return True
    before = text[max(0, start - 120) : start].rpartition("\0")[2]
    if len(token) > _LONGEST or _is_path_or_slug(token) or _stands_as_public(token, before):
        return False
    if _has_mixed_case(token) and len(token) >= _SHORTEST_ALONE and not decoded.isascii():
        return True
    return _is_introduced(token, before, after=text[end : end + 50].partition("\n")[0])


def _decoded(token: str) -> bytes:
    head = token[:_LONGEST].replace("~", "-")
    return b64decode(head[: len(head) - (len(head) % 4 == 1)] + "==", altchars=b"-_")


def _is_path_or_slug(token: str) -> bool:
    """Those have more separators than chance gives, or words between them."""
    parts = re.split(r"[/_-]", token)
    if "/" in token and re.search(r"[_~-]|(?:^|/)[a-z]{3,}/|[0-9a-f]{20}", token):
        return True
    return len(parts) > 4 + len(token) // 12


def _stands_as_public(token: str, before: str) -> bool:
    in_address = before.endswith(("\\", "base64,", "@", "#")) or (
        "/" in token and before.endswith((".", ":", "%"))
    )
    mime_line = len(token) == 76 and before.rstrip("+-").endswith("\n")
    if in_address or mime_line or _PUBLIC_ARMOUR.search(before):
        return True
    backwards = _NAME_BACKWARDS.match(before[::-1])
    name = backwards[1][::-1] if backwards else ""
    return is_public(name) or bool(_PUBLIC_NAME.search(name))


def _has_mixed_case(token: str) -> bool:
    letters = re.sub(r"[0-9a-f]{12,}|[0-9A-F]{12,}|[^A-Za-z]", "", token)
    return len(letters) >= 16 and 0.15 < sum(map(str.isupper, letters)) / len(letters) < 0.85


def _is_introduced(token: str, before: str, after: str) -> bool:
    """Whether the words around a token that could be a hash or an id say that it is a credential."""
    could_be_commit = bool(re.fullmatch(r"[0-9a-f]{40}", token))
    if _UUID.search(token) or re.match(r"[A-Za-z]{3,}[_-]", token):
        return False
    if _ID_BEFORE_SECRET.search(before[-40:]) and len(token) == 32:
        return True
    if _VARIABLE.search(before[-48:]) and len(token) >= 32 and not could_be_commit:
        return True
    earlier, _, line = before.rpartition("\n")
    if not re.search(r"[A-Za-z]", line + after):
        # Alone on its line, it may answer a heading or belong to a list.
        line = "".join(re.findall(r"(.*):[\s\d>|+`-]*(?:[\w\"',-]{20,}[\s\d+-]*)?$", earlier)[:1])
    nearby = (line[-80:] + ("" if could_be_commit or after.startswith("  ") else after)).lower()
    return bool(_CREDENTIAL_WORD.search(nearby)) and not _HASH_WORD.search(nearby)


def _with_other_parts(text: str, start: int, end: int) -> Span:
    """Tokens also come in parts, joined by dots or percent escapes."""
    earlier = _EARLIER_PARTS.match(text[max(0, start - _LONGEST) : start][::-1])
    more = _MORE_PARTS.match(text, end)
    return Span(start - (earlier.end() if earlier else 0), more.end() if more else end, _RULE)
