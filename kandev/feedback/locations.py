"""Where a capture was made, without credentials or paths outside the workspace."""

import re
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from kandev.core.errors import Invalid
from kandev.core.languages import gettext as _
from kandev.core.schemas import storable

MASK = "[masked]"
_CREDENTIAL_KEY = re.compile(
    r"token|secret|passw|passphrase|credential|signature|authoriz|assertion|saml|[cx]srf|sessid"
    r"|(?:api|access|private|license|auth)[_-]?key|session[_-]?id"
    r"|(?<![a-z])(?:key|auth|jwt|otp|sig|sid|pwd|pass|session|ticket|nonce|bearer)(?![a-z])|\Acode\Z",
    re.IGNORECASE,
)
_ORIGIN = re.compile(r"\A[a-z][a-z0-9+.-]*://[^/?#]*", re.IGNORECASE)


def page_route(route: str) -> str:
    """The decoded path and query, with no fragment and no credentials."""
    path, mark, query = _ORIGIN.sub("", route).partition("#")[0].partition("?")
    return _decoded(path or "/") + mark + "&".join(map(_masked, query.split("&")))


def _masked(pair: str) -> str:
    key, equals, value = pair.partition("=")
    # A value can itself be an address with a query, as in `next=/reset?token=…`.
    keys = [_decoded(key), *re.findall(r"[?&#]([^?&#=]*+)=", unquote(value))]
    secret = value and any(map(_CREDENTIAL_KEY.search, keys))
    return _decoded(key) + equals + (MASK if secret else _decoded(value))


def _decoded(text: str) -> str:
    # Separators stay encoded, or the decoded route would mean something else.
    return storable(unquote(re.sub(r"%(23|25|26|3[Ff])", r"%25\1", text))) if "%" in text else text


def hash_route(fragment: str | None) -> str | None:
    if not fragment or not fragment.startswith(("#/", "#!/")):
        return None
    return _decoded(re.split(r"[?&]", fragment)[0])


def whole_route(route: str, fragment: str | None) -> str:
    return route + (fragment or "")


def source_label(label: str) -> str:
    """An address loses its user information, query and fragment."""
    return re.sub(r"(\A|//)[^/@\s]*@", r"\1", re.split(r"[?#]", label)[0])


def html_path(path: str) -> str:
    relative = PurePosixPath(path)
    if relative.is_absolute() or ".." in relative.parts or not relative.parts:
        raise Invalid(_("The source path must be relative to the task's folder and stay inside it."))
    return str(relative)


def workspace_file(workspace: Path, reported: str) -> str | None:
    """Frameworks report absolute paths, or paths from the dev server's root."""
    file = PurePosixPath(reported)
    if ".." in file.parts or not file.parts:
        return None
    if file.is_relative_to(workspace):
        return str(file.relative_to(workspace))
    return None if file.is_absolute() else str(file)
