"""What the environment configures, and where Kandev keeps its files."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self
from urllib.parse import quote

from kandev.core import home
from kandev.core.errors import Invalid
from kandev.core.files import replacing
from kandev.core.languages import gettext as _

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
            # Docker's --env-file and some editors' launch settings pass the quotes on.
            return re.sub(r"""\A(["'])(.*)\1\Z""", r"\2", environment.get(name, "").strip())

        folder = home.prepare(read("KANDEV_HOME") or _platform_folder())
        return cls(
            home=folder,
            database_url=read("KANDEV_DATABASE_URL") or default_database_url(folder),
            token=environment.get("KANDEV_TOKEN", "").strip() or None,
            allowed_hosts=_host_names(read("KANDEV_ALLOWED_HOSTS")),
            preview_ports=_port_range(read("KANDEV_PREVIEW_PORTS")),
            github_api_url=_web_address(read("KANDEV_GITHUB_API_URL") or "https://api.github.com"),
        )


def settings() -> Settings:
    from flask import current_app

    configured: Settings = current_app.config["KANDEV"]
    return configured


def default_database_url(folder: Path) -> str:
    return sqlite_url(folder / "kandev.sqlite3")


def sqlite_url(file: Path) -> str:
    return f"sqlite:///{quote(str(file))}"


def write_private(path: Path, text: str) -> None:
    """Replaces a file that only its owner may read; readers see the old text or the new."""
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


def _platform_folder() -> str:
    import platformdirs

    return platformdirs.user_data_dir("kandev")


def _host_names(text: str) -> frozenset[str]:
    """People paste whole addresses."""
    names = frozenset(
        re.sub(r"\A\w+://|(:\d+)?(/.*)?\Z", "", entry) for entry in re.findall(r"[^\s,;]+", text.lower())
    )
    if any("*" in name for name in names):
        raise Invalid(_("KANDEV_ALLOWED_HOSTS takes no wildcards. List each name in full."))
    return names


def _port_range(text: str) -> range | None:
    if not text:
        return None
    match = re.fullmatch(r"(\d{1,5})(?:\s*(?:[-–:]|\.\.)\s*(\d{1,5}))?", text)
    first, last = (int(match[1]), int(match[2] or match[1])) if match else (0, 0)
    if not 0 < first <= last < 2**16:
        raise Invalid(_("KANDEV_PREVIEW_PORTS is “%(text)s”. Write a range such as 7421-7470.", text=text))
    return range(first, last + 1)


def _web_address(text: str) -> str:
    return (text if "://" in text else f"https://{text}").rstrip("/")
