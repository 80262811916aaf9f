"""The GitHub account that shares are published to."""

from dataclasses import dataclass

from kandev.core.errors import Invalid
from kandev.shares import credentials, github


@dataclass(frozen=True)
class Account:
    # Where its token came from.
    source: str
    login: str = ""
    # Why the token would not work.
    problem: str = ""


def connected() -> Account | None:
    credential = credentials.find()
    if credential is None:
        return None
    try:
        return Account(credential.source, github.login_of(credential.token))
    except github.GitHubError as error:
        return Account(credential.source, problem=str(error))


def connect(pasted: str) -> None:
    """A token that GitHub refuses does not replace the stored one."""
    token = pasted.strip()
    try:
        github.login_of(token)
    except github.BadToken as error:
        raise Invalid(str(error)) from None
    credentials.store(token)
