"""The pages that a listener writes itself."""

import time

from aiohttp import web
from flask import render_template

from kandev.core.errors import KandevError, Unauthorized
from kandev.core.schemas import storable
from kandev.previews.serving.visits import PageVisit

WAITING_HEADER = "Kandev-Waiting"


def refusal(visit: PageVisit, error: KandevError) -> web.Response:
    if not visit.navigates:
        return web.json_response(error.body(), status=error.status, headers={"Cache-Control": "no-store"})
    logged_out = isinstance(error, Unauthorized)
    return _page(visit, "refused", error.status, error=error, logged_out=logged_out, read_at=time.time_ns())


def waiting(visit: PageVisit, refused: bool) -> web.Response:
    """`refused` is a port on which nothing listens, as against a server that gave no proper answer."""
    response = _page(visit, "waiting", 502, refused=refused)
    response.headers[WAITING_HEADER] = "1"
    return response


def clearing(visit: PageVisit) -> web.Response:
    """Comes before the first page on a port that another app had. Plain HTTP ignores the header."""
    response = _page(visit, "clearing", 200)
    response.headers["Clear-Site-Data"] = '"cache", "storage"'
    return response


def _page(visit: PageVisit, name: str, status: int, **values: object) -> web.Response:
    headers = visit.own_headers()
    headers["Cache-Control"] = "no-store"
    html = render_template(f"previews/{name}.html", visit=visit, **values)
    return web.Response(text=storable(html), status=status, content_type="text/html", headers=headers)
