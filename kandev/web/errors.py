"""Answers a failure with a page for people, and with `{error, code}` for scripts."""

from flask import Flask, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import BadHost, HTTPException

from kandev.core.errors import Invalid, KandevError, LimitExceeded, NotFound, Unauthorized
from kandev.core.faults import fault
from kandev.core.languages import gettext as _
from kandev.core.schemas import readable_size
from kandev.web.guard import is_login_link, wants_page


def install(app: Flask) -> None:
    app.register_error_handler(KandevError, lambda error: _answer(error, error.status))
    app.register_error_handler(HTTPException, lambda error: _answer(_translated(error), error.code))
    app.register_error_handler(OSError, _answer_fault)


def _answer_fault(error: OSError) -> ResponseReturnValue:
    if found := fault(error):
        return _answer(found, found.status)
    raise error


def _answer(error: KandevError, status: int) -> ResponseReturnValue:
    # A page's links cannot be built on a host name that is none.
    if not wants_page() or isinstance(request.routing_exception, BadHost):
        return error.body(), status
    if isinstance(error, Unauthorized):
        page = request.path if is_login_link() else request.full_path.rstrip("?")
        return render_template("login.html", next=page, error=error if is_login_link() else None), status
    return render_template("error.html", error=error), status


def _translated(error: HTTPException) -> KandevError:
    match error.code:
        case 404:
            return NotFound(_("There is nothing at this address."))
        case 413:
            limit = readable_size(request.max_content_length or 0)
            return LimitExceeded(
                _("The form is over %(limit)s, or has too many or too long fields.", limit=limit)
            )
        case 500:
            return unexpected()
    return Invalid(str(error.description))


def unexpected() -> KandevError:
    return KandevError(_("Kandev hit an unexpected error. Its terminal shows the cause."))
