"""The GitHub token: from the settings page, else the environment, else the `gh` program."""

import os
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from kandev.core.errors import KandevError
from kandev.core.languages import gettext as _
from kandev.core.settings import settings, write_private

STORED = "settings"
_VARIABLES = ("GH_TOKEN", "GITHUB_TOKEN")
_GH_SECONDS = 5

_given_by_gh: set[str] = set()


class CredentialMissing(KandevError):
    code, status = "github_credential_missing", 412


@dataclass(frozen=True)
class Credential:
    token: str = field(repr=False)
    # `STORED`, a variable's name, or "gh".
    source: str


def require() -> Credential:
    if credential := find():
        return credential
    raise CredentialMissing(
        _(
            "Kandev has no GitHub token. Save one on the GitHub settings page, "
            "set GH_TOKEN or run `gh auth login`."
        ),
        details={"settings_url": "/settings/github"},
    )


def find() -> Credential | None:
    if token := _stored_token():
        return Credential(token, STORED)
    for name in _VARIABLES:
        if token := os.environ.get(name, "").strip():
            return Credential(token, name)
    return Credential(token, "gh") if (token := _token_of_gh()) else None


def _stored_token() -> str:
    try:
        return _path().read_text(encoding="utf-8-sig", errors="replace").strip()
    except FileNotFoundError:
        return ""


def _token_of_gh() -> str:
    # Naming the host keeps a github.com login from being sent to another server.
    host = urlsplit(settings().github_api_url).netloc.removeprefix("api.")
    try:
        answer = subprocess.run(
            ["gh", "auth", "token"],
            env=os.environ | {"GH_HOST": host},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_GH_SECONDS,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return ""
    token = answer.stdout.decode(errors="replace").strip()
    _given_by_gh.add(token)
    return token


def known_tokens() -> list[str]:
    """For redaction. Starting `gh` takes longer than a repeated preview, so its earlier answers count."""
    return [_stored_token(), *(os.environ.get(name, "").strip() for name in _VARIABLES), *_given_by_gh]


def store(token: str) -> None:
    write_private(_path(), token)


def forget() -> None:
    _path().unlink(missing_ok=True)


def _path() -> Path:
    return settings().home / "github-token"
