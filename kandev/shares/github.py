"""Kandev's requests to GitHub. None is ever retried."""

import math
import re
import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from kandev import __version__
from kandev.core.errors import KandevError
from kandev.core.languages import gettext as _
from kandev.core.settings import settings

if TYPE_CHECKING:
    from requests import PreparedRequest, RequestException, Response

T = TypeVar("T")

CONNECT_SECONDS = 15
ANSWER_SECONDS = 60
_HEADERS = {
    "Accept": "application/vnd.github+json",
    "Content-Type": "application/json",
    "User-Agent": f"Kandev/{__version__}",
    "X-GitHub-Api-Version": "2022-11-28",
}


class GitHubError(KandevError):
    code, status = "github_failed", 502


class NoAnswer(GitHubError):
    """The request may have been carried out."""


class BadToken(GitHubError):
    """It is no token, or GitHub does not know it."""


class _User(msgspec.Struct):
    login: str


class Gist(msgspec.Struct):
    id: str
    html_url: str = ""
    owner: _User | None = None

    @property
    def url(self) -> str:
        """`html_url` may lack the owner, whom the share link needs."""
        return f"https://gist.github.com/{self.owner.login}/{self.id}" if self.owner else self.html_url


def login_of(token: str) -> str:
    """The login of the token's owner. Only classic tokens tell whether they may write gists."""
    response = _request(token, "GET", "/user")
    user = _answer(response, _User)
    scopes = response.headers.get("X-OAuth-Scopes")
    if scopes is not None and "gist" not in re.split(r"[,\s]+", scopes):
        raise GitHubError(_lacks_scope())
    return user.login


def create_gist(token: str, description: str, files: Mapping[str, bytes]) -> Gist:
    contents = {name: {"content": content.decode()} for name, content in files.items()}
    try:
        response = _request(
            token, "POST", "/gists", {"description": description, "public": False, "files": contents}
        )
        return _answer(response, Gist)
    except NoAnswer as error:
        raise GitHubError(
            _(
                "%(cause)s The gist may have been created, so Kandev did not try again. "
                "Look at https://gist.github.com/mine before you publish once more.",
                cause=error,
            )
        ) from None


def delete_gist(token: str, gist_id: str) -> bool:
    """Whether it still existed."""
    response = _request(token, "DELETE", f"/gists/{gist_id}")
    if response.status_code != 404:
        _require_success(response)
        return True
    # GitHub gives a token that may not delete the gist the same answer.
    response = _request(token, "GET", f"/gists/{gist_id}")
    if response.status_code == 404:
        return False
    _require_success(response)
    raise GitHubError(
        _(
            "The gist still exists, but this token may not delete it. Save a token of its owner with the "
            "“gist” scope on the GitHub settings page, then revoke it again."
        )
    )


def _request(token: str, method: str, path: str, body: Any = None) -> "Response":
    import requests

    # Not among the headers, where an entry in ~/.netrc would replace it.
    def authorize(request: "PreparedRequest") -> "PreparedRequest":
        request.headers["Authorization"] = f"Bearer {token}"
        return request

    if not re.fullmatch(r"[!-~]{1,1000}", token):
        raise BadToken(_("That is not a GitHub token. Copy it again, without spaces or other text."))
    try:
        return requests.request(
            method,
            settings().github_api_url + path,
            data=body and msgspec.json.encode(body),
            headers=_HEADERS,
            auth=authorize,
            timeout=(CONNECT_SECONDS, ANSWER_SECONDS),
            allow_redirects=False,
        )
    except requests.RequestException as error:
        raise _network_failure(error) from None


def _network_failure(error: "RequestException") -> GitHubError:
    from urllib3.exceptions import MaxRetryError

    # These two arise before anything is sent: no connection, and an unusable address.
    if isinstance(error, ValueError) or any(isinstance(cause, MaxRetryError) for cause in error.args):
        return GitHubError(
            _(
                "Cannot reach GitHub at %(url)s. Check the connection, then try again.",
                url=settings().github_api_url,
            )
        )
    return NoAnswer(_("GitHub did not answer: the request timed out or the connection broke."))


def _answer(response: "Response", shape: type[T]) -> T:
    _require_success(response)
    try:
        return msgspec.json.decode(response.content, type=shape)
    except (msgspec.DecodeError, UnicodeError):
        raise NoAnswer(_("GitHub’s answer could not be read.")) from None


def _require_success(response: "Response") -> None:
    if response.status_code >= 300:
        said = _message(response)
        raise (BadToken if response.status_code == 401 else GitHubError)(
            _(
                "GitHub answered %(status)d (%(answer)s). %(remedy)s",
                status=response.status_code,
                answer=said,
                remedy=_remedy(response, said),
            )
        )


def _message(response: "Response") -> str:
    try:
        message = str(response.json()["message"])
    except (ValueError, LookupError, TypeError):
        message = response.reason
    token = str(response.request.headers["Authorization"]).removeprefix("Bearer ")
    return " ".join(message.replace(token, "…").split())[:300]


def _remedy(response: "Response", said: str) -> str:
    status, headers = response.status_code, response.headers
    limited = (
        "Retry-After" in headers
        or headers.get("X-RateLimit-Remaining") == "0"
        or "rate limit" in said.lower()
    )
    if status == 429 or (status == 403 and limited):
        return _("That is its rate limit: try again in %(minutes)d min.", minutes=_minutes_to_wait(headers))
    if status == 401:
        return _("The token is wrong or has expired. Save a new one on the GitHub settings page.")
    if status in (403, 404):
        return _lacks_scope()
    if status in (413, 422):
        return _("It refused the files. Leave out images or messages, then try again.")
    return _("Try again in a moment.")


def _minutes_to_wait(headers: Mapping[str, str]) -> int:
    after, reset = headers.get("Retry-After", ""), headers.get("X-RateLimit-Reset", "")
    exhausted = headers.get("X-RateLimit-Remaining") == "0" and reset.isdecimal()
    seconds = int(after) if after.isdecimal() else int(reset) - time.time() if exhausted else 0
    return max(1, math.ceil(seconds / 60))


def _lacks_scope() -> str:
    return _(
        "The token may not write gists. Give it the “gist” scope (fine-grained: Gists, read and write), "
        "or save another on the GitHub settings page."
    )
