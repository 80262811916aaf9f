"""What the environment configures, and where Kandev keeps its files."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import platformdirs
from flask import current_app
from flask_babel import gettext as _

from kandev.core.errors import Invalid

_PACKAGE = Path(__file__).parent.parent
# A wheel holds templates, static files and migrations in the package; a checkout, beside it.
ROOT = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent


@dataclass(frozen=True)
class Settings:
    home: Path
    database_url: str = field(repr=False)
    token: str | None = field(repr=False)
    allowed_hosts: frozenset[str]
    preview_ports: range | None
    github_api_url: str

    @classmethod
    def from_environment(cls, environment: Mapping[str, str] = os.environ) -> Self:
        def read(name: str) -> str:
            return environment.get(name, "").strip()

        home = _private_folder(read("KANDEV_HOME") or platformdirs.user_data_dir("kandev"))
        return cls(
            home=home,
            database_url=read("KANDEV_DATABASE_URL") or f"sqlite:///{home / 'kandev.sqlite3'}",
            token=read("KANDEV_TOKEN") or None,
            allowed_hosts=frozenset(re.findall(r"[^\s,]+", read("KANDEV_ALLOWED_HOSTS").lower())),
            preview_ports=_port_range(read("KANDEV_PREVIEW_PORTS")),
            github_api_url=read("KANDEV_GITHUB_API_URL").rstrip("/") or "https://api.github.com",
        )


def settings() -> Settings:
    configured: Settings = current_app.config["KANDEV"]
    return configured


def write_private(path: Path, text: str) -> None:
    """Replaces a file that only its owner may read; readers see the old text or the new."""
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    draft.touch(0o600, exist_ok=False)
    draft.write_text(text, encoding="utf-8")
    draft.replace(path)


def _private_folder(name: str) -> Path:
    folder = Path(name).expanduser().resolve()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        folder.chmod(0o700)
    except OSError as error:
        raise Invalid(
            _(
                "Cannot keep data in %(folder)s (%(cause)s). Set KANDEV_HOME to a folder of yours.",
                folder=folder,
                cause=error.strerror,
            )
        ) from error
    return folder


def _port_range(text: str) -> range | None:
    if not text:
        return None
    match = re.fullmatch(r"(\d{1,5})\s*-\s*(\d{1,5})", text)
    if not match or not 0 < int(match[1]) <= int(match[2]) < 2**16:
        raise Invalid(_("KANDEV_PREVIEW_PORTS is “%(text)s”. Write a range such as 7421-7470.", text=text))
    return range(int(match[1]), int(match[2]) + 1)
