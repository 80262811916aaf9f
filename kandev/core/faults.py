"""Says in plain words what a failure of the disk or the database means. It imports neither's library."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

from kandev.core.errors import KandevError, Unavailable
from kandev.core.languages import gettext as _

# By SQLite's result code, PostgreSQL's SQLSTATE or its class, and the system's errno.
_KINDS = {
    "full": ("SQLITE_FULL", "53100", "ENOSPC", "EDQUOT"),
    "failing": ("SQLITE_IOERR", "58", "EIO"),
    "read-only": ("SQLITE_READONLY", "25006", "EROFS"),
    "damaged": ("SQLITE_CORRUPT", "SQLITE_NOTADB", "XX001", "XX002"),
    "busy": ("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_PROTOCOL", "40", "53", "55P03", "57014"),
    "away": ("SQLITE_CANTOPEN", "08", "28", "3D000", "57"),
}
_KIND_OF = {code: kind for kind, codes in _KINDS.items() for code in codes}


class StorageFault(Unavailable):
    """Nothing is wrong with the request: the same one works once the disk or the database does."""

    def __init__(self, kind: str, cause: str = ""):
        super().__init__(_explanation(kind))
        self.kind = kind
        # For the terminal. It may name the database's host and user, and a visitor may not be logged in.
        self.cause = cause


def fault(error: BaseException) -> StorageFault | None:
    """None for an error that is not the storage's."""
    if isinstance(error, StorageFault):
        return error
    error = getattr(error, "orig", None) or error
    code = _code(error)
    kind = _KIND_OF.get(code) or _KIND_OF.get(code[:2])
    return StorageFault(kind, str(error).partition("\n")[0]) if kind else None


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except StorageFault:
        raise
    except Exception as error:
        if found := fault(error):
            raise found from error
        raise


def described(error: KandevError) -> str:
    """For the terminal."""
    return f"{error} ({error.cause})" if isinstance(error, StorageFault) and error.cause else str(error)


def _code(error: BaseException) -> str:
    if isinstance(error, OSError):
        return errno.errorcode.get(error.errno or 0, "")
    if name := getattr(error, "sqlite_errorname", ""):
        return "_".join(name.split("_")[:2])
    match type(error).__module__.partition(".")[0], type(error).__name__:
        # A connection that fails or breaks has no SQLSTATE of its own.
        case "psycopg", "OperationalError" | "ConnectionTimeout":
            return "08"
        # The pool had no connection to spare.
        case "sqlalchemy", "TimeoutError":
            return "53"
    return getattr(error, "sqlstate", None) or ""


def _explanation(kind: str) -> str:
    match kind:
        case "full":
            return _("The disk is full. Free some space, then try again.")
        case "failing":
            return _("The disk cannot be read or written. Check that it is not full, then try again.")
        case "read-only":
            return _("Kandev's data is read-only. Make it writable, then try again.")
        case "damaged":
            return _("The database is damaged. Stop Kandev and bring back a backup with `kandev restore`.")
        case "busy":
            return _("The database is busy. Try again in a moment.")
    return _("Kandev cannot reach its database. Check that it runs where KANDEV_DATABASE_URL says.")
