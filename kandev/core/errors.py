"""Every failure that a user is told about, with its public code and HTTP status."""

from typing import Any, ClassVar


class KandevError(Exception):
    """The message names the cause and the remedy, in the user's language."""

    code: str = "internal_error"
    status: ClassVar[int] = 500

    def __init__(self, message: str, *, code: str | None = None, details: dict[str, Any] | None = None):
        super().__init__(message)
        self.code = code or self.code
        self.details = details

    def body(self, message_key: str = "error") -> dict[str, Any]:
        details = {"details": self.details} if self.details else {}
        return {message_key: str(self), "code": self.code, **details}


class Invalid(KandevError):
    code, status = "validation_error", 400


class Unauthorized(KandevError):
    code, status = "unauthorized", 401


class Forbidden(KandevError):
    code, status = "forbidden", 403


class NotFound(KandevError):
    code, status = "not_found", 404


class Conflict(KandevError):
    code, status = "conflict", 409


class LimitExceeded(KandevError):
    code, status = "limit_exceeded", 413


class Unavailable(KandevError):
    code, status = "unavailable", 503
