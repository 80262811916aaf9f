"""Looks at what Kandev depends on, and says how to mend what is wrong. It changes no data."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum

import sqlalchemy as sa

from kandev.agents import presets
from kandev.core.database import db, sqlite_file
from kandev.core.errors import KandevError, Unavailable
from kandev.core.faults import StorageFault, described, explained
from kandev.core.locks import AlreadyRunning, ServerLock
from kandev.core.migrations import current_revision, known_revisions
from kandev.core.schemas import MIB, readable_size
from kandev.core.settings import settings
from kandev.network import listen
from kandev.previews.ports import range_beside
from kandev.shares import accounts
from kandev.upkeep import rows
from kandev.upkeep.inventory import Inventory

LITTLE_SPACE = 200 * MIB


class Status(StrEnum):
    OK = "ok"
    # Kandev works, without something optional.
    NOTE = "note"
    FAULT = "fault"


@dataclass(frozen=True)
class Finding:
    check: str
    status: Status
    # For a note or a fault, it ends with the remedy.
    message: str


_Findings = Iterator[tuple[Status, str]]


def examine(host: str, port: int) -> Iterator[Finding]:
    checks: dict[str, Callable[[], _Findings]] = {
        "home": _home,
        "database": _database,
        "attachments": _attachments,
        "git": _git,
        "agents": _agents,
        "ports": lambda: _ports(host, port),
        "github": _github,
    }
    for name, check in checks.items():
        try:
            with explained():
                yield from (Finding(name, status, message) for status, message in check())
        except KandevError as error:
            yield Finding(name, Status.FAULT, described(error))
        except (OSError, sa.exc.DBAPIError) as error:
            cause = str(getattr(error, "orig", error)).partition("\n")[0]
            yield Finding(
                name, Status.FAULT, f"{cause}. Check its owner and permissions, or restore a backup."
            )


def _home() -> _Findings:
    home = settings().home
    with tempfile.TemporaryFile(dir=home, buffering=0) as probe:
        probe.write(b"probe")
    free = shutil.disk_usage(home).free
    if free < LITTLE_SPACE:
        yield Status.NOTE, f"{home} has only {readable_size(free)} free. Free some space."
    else:
        yield Status.OK, f"{home}, with {free / 1024 / MIB:.1f} GiB free."


def _database() -> _Findings:
    revision = current_revision()
    file = sqlite_file()
    where = f"SQLite in {file}" if file else f"PostgreSQL, database {db.engine.url.database}"
    if revision is None:
        yield Status.OK, f"{where}. It is set up at the first start."
        return
    with db.engine.connect() as connection:
        if damage := file and rows.damage_in(connection):
            raise StorageFault("damaged", damage)
        if _is_read_only(connection):
            raise StorageFault("read-only")
        tasks = connection.exec_driver_sql("SELECT count(*) FROM tasks").scalar()
    if revision == known_revisions()[-1]:
        yield Status.OK, f"{where}. Tasks: {tasks}."
    else:
        yield Status.NOTE, f"{where} is from an older Kandev. Start this one to upgrade it."


def _is_read_only(connection: sa.Connection) -> bool:
    if file := sqlite_file():
        return not os.access(file, os.W_OK)
    return connection.exec_driver_sql("SHOW transaction_read_only").scalar() == "on"


def _attachments() -> _Findings:
    try:
        inventory = Inventory.now() if current_revision() else Inventory({}, set())
    except (KandevError, sa.exc.DBAPIError):
        yield Status.NOTE, "Not checked. Mend the database first."
        return
    # The server may have deleted some meanwhile.
    if (lacking := inventory.lacking_in(settings().home)) and (
        lost := sorted(Inventory.now().attachments.keys() & lacking)
    ):
        yield (
            Status.FAULT,
            f"Missing or cut off: {len(lost)} of {len(inventory.attachments)}, such as {lost[0]}. Check that "
            "KANDEV_HOME is this database's folder, or unzip them into it from a backup.",
        )
    else:
        size = readable_size(sum(inventory.attachments.values()))
        yield Status.OK, f"Files: {len(inventory.attachments)}, {size}."


def _git() -> _Findings:
    if program := shutil.which("git"):
        yield Status.OK, program
    else:
        yield Status.NOTE, "Not installed, so there are no changes, reverts or worktrees. Install git."


def _agents() -> _Findings:
    for agent in presets.agents().values():
        if not agent.command:
            continue
        if not (obstacle := presets.obstacle(agent)):
            yield Status.OK, f"{agent.name}: {agent.program}"
        elif agent.installable:
            yield (
                Status.NOTE,
                f"{agent.name} needs its ACP adapter. Start a session with it, and press Install.",
            )
        else:
            # Nobody needs every preset; but the user wants one that they installed or configured.
            wanted = agent.installed or agent not in presets.PRESETS
            yield Status.FAULT if wanted else Status.NOTE, f"{agent.name}: {obstacle}"


def _ports(host: str, port: int) -> _Findings:
    if url := _running_server():
        port = int(url.rpartition(":")[2])
        yield Status.OK, f"Kandev is running at {url}."
    else:
        with listen(host, port) as listener:
            port = listener.getsockname()[1]
        yield Status.OK, f"Port {port} is free."
    ports = range_beside(port)
    free = sum(_is_free(host, number) for number in ports)
    span = f"{ports[0]}-{ports[-1]}"
    if free:
        yield Status.OK, f"Free for previews: {free} of {span}."
    else:
        yield Status.FAULT, f"No port of {span} is free for a preview. Set KANDEV_PREVIEW_PORTS to others."


def _running_server() -> str:
    try:
        with suppress(StorageFault):
            ServerLock().release()
    except AlreadyRunning as error:
        return error.url
    return ""


def _is_free(host: str, port: int) -> bool:
    try:
        listen(host, port).close()
    except Unavailable:
        return False
    return True


def _github() -> _Findings:
    account = accounts.connected()
    if account is None:
        remedy = "Save one on the GitHub settings page, set GH_TOKEN or run `gh auth login`."
        yield Status.NOTE, f"No token, so shares can be saved as files but not published. {remedy}"
    elif account.problem:
        yield Status.FAULT, f"{account.problem} (The token is from {account.source}.)"
    else:
        yield Status.OK, f"@{account.login}, with the token from {account.source}."
