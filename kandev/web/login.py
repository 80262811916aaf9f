from datetime import timedelta
from urllib.parse import quote, urlencode

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug import Response

from kandev.core import access, logins
from kandev.core.errors import Unauthorized
from kandev.web import guard

blueprint = Blueprint("login", __name__)

COOKIE_LIFETIME = timedelta(days=400)


@blueprint.before_app_request
def follow_link() -> Response | None:
    if not guard.is_login_link():
        return None
    query = urlencode([pair for pair in request.args.items(multi=True) if pair[0] != "token"])
    page = _local(f"{quote(request.path)}?{query}".rstrip("?"))
    try:
        return _log_in(request.args["token"], page)
    except Unauthorized:
        # A used link still leads in where it was used.
        if logins.is_logged_in(request.cookies.get(guard.cookie_name(), "")):
            return redirect(page, 303)
        raise


@blueprint.get("/login")
def new() -> ResponseReturnValue:
    return render_template("login.html", next=request.args.get("next", "/"))


@blueprint.post("/login")
def create() -> ResponseReturnValue:
    access.require_own_origin(request.headers.get("Origin", ""), request.host)
    page = _local(request.form.get("next", "/"))
    try:
        return _log_in(request.form.get("token", ""), page)
    except Unauthorized as error:
        return render_template("login.html", next=page, error=error), error.status


@blueprint.delete("/login")
def delete() -> ResponseReturnValue:
    logins.log_out(request.cookies.get(guard.cookie_name(), ""))
    response = Response(status=204, headers={"HX-Redirect": url_for(".new")})
    response.delete_cookie(guard.cookie_name())
    return response


def _log_in(token: str, page: str) -> Response:
    credentials = logins.log_in(token.strip())
    # The page's script moves the secret from the fragment to this origin's storage.
    response = redirect(f"{page}#login={credentials.secret}", 303)
    response.set_cookie(
        guard.cookie_name(), credentials.cookie, COOKIE_LIFETIME, httponly=True, samesite="Lax"
    )
    return response


def _local(page: str) -> str:
    return "/" + quote(page.partition("#")[0], safe="/?&=%+").lstrip("/")
