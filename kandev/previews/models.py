"""A preview is a page of a site. A site has one port, which the tasks of its folder share."""

import re
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from pathlib import PurePosixPath
from urllib.parse import unquote

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column, relationship

from kandev.core.database import Model, new_id, now, one_of
from kandev.tasks import Task


class Kind(StrEnum):
    APP = "app"
    FILES = "files"
    # On another machine: framed as it is, with no listener and no capture.
    REMOTE = "remote"


@dataclass(frozen=True)
class Site:
    folder: str
    kind: str
    # An origin, or for files the workspace-relative directory of the page that was opened.
    target: str


class Preview(Model):
    __tablename__ = "previews"
    __table_args__ = (one_of("kind", Kind),)

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    task_id: Mapped[str] = mapped_column(sa.ForeignKey("tasks.id", ondelete="CASCADE"), index=True)
    kind: Mapped[str]
    target: Mapped[str]
    route: Mapped[str]
    opened_at: Mapped[datetime] = mapped_column(default=now)

    task: Mapped[Task] = relationship(lazy="joined")

    @property
    def site(self) -> Site:
        return Site(self.task.workspace_path, self.kind, self.target)

    @property
    def label(self) -> str:
        """Captures name their source by this, so it is the same for every page of the site."""
        if self.kind == Kind.FILES:
            return str(PurePosixPath(PurePosixPath(self.task.workspace_path).name, self.target))
        return self.target.removeprefix("http://") if self.kind == Kind.APP else self.target

    @property
    def address(self) -> str:
        """What a person would type to come here."""
        if self.kind == Kind.FILES:
            return unquote(re.sub(r"%(23|25|3F)", r"%25\1", self.route[1:]))
        return self.label + (self.route if self.route != "/" else "")


class Port(Model):
    """Outlives its previews, so that an app finds its storage again when it is next opened."""

    __tablename__ = "preview_ports"

    number: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    folder: Mapped[str]
    kind: Mapped[str]
    target: Mapped[str]
    # New with each owner of the port.
    lease: Mapped[str] = mapped_column(default=new_id)
    inherited: Mapped[bool]
    bound_at: Mapped[datetime] = mapped_column(default=now)

    @property
    def site(self) -> Site:
        return Site(self.folder, self.kind, self.target)


class Run(StrEnum):
    REQUESTED = "requested"
    RUNNING = "running"
    STOPPING = "stopping"
    STOPPED = "stopped"
    EXITED = "exited"


ENDED = (Run.STOPPED, Run.EXITED)


class DevServer(Model):
    """A task's latest run of a command that serves its app."""

    __tablename__ = "dev_servers"
    __table_args__ = (one_of("state", Run),)

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    task_id: Mapped[str] = mapped_column(sa.ForeignKey("tasks.id", ondelete="CASCADE"), unique=True)
    command: Mapped[str]
    state: Mapped[str] = mapped_column(default=Run.REQUESTED)
    url: Mapped[str | None]
    exit_code: Mapped[int | None]
    log: Mapped[str] = mapped_column(default="")

    task: Mapped[Task] = relationship(lazy="joined")

    @property
    def is_active(self) -> bool:
        return self.state not in ENDED

    def public(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in ("id", "command", "state", "url", "exit_code", "log")}
