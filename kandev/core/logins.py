"""The owner's token, and the browser logins that it grants."""

import hmac
import secrets
from dataclasses import dataclass
from datetime import datetime, timedelta

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from kandev.core.database import Model, db, now, transaction
from kandev.core.errors import Invalid, Unauthorized
from kandev.core.languages import gettext as _
from kandev.core.locks import exclusively
from kandev.core.settings import settings, write_private

LINK_LIFETIME = timedelta(minutes=30)


class Login(Model):
    """Holds digests keyed with the token, so a new token ends every login."""

    __tablename__ = "logins"

    cookie_digest: Mapped[str] = mapped_column(primary_key=True)
    secret_digest: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now)


class LoginLink(Model):
    __tablename__ = "login_links"

    code_digest: Mapped[str] = mapped_column(primary_key=True)
    expires_at: Mapped[datetime]


@dataclass(frozen=True)
class Credentials:
    cookie: str
    secret: str


def token() -> str:
    if fixed := settings().token:
        return fixed
    path = settings().home / "token"
    if not path.exists():
        with exclusively("token"):
            if not path.exists():
                rotate_token()
    return path.read_text(encoding="utf-8-sig").strip()


def rotate_token() -> None:
    if settings().token:
        raise Invalid(_("KANDEV_TOKEN sets the token. Change that variable and restart Kandev."))
    write_private(settings().home / "token", secrets.token_hex(24))


def is_token(candidate: str) -> bool:
    return bool(candidate) and hmac.compare_digest(candidate.encode(errors="replace"), token().encode())


def new_link_code() -> str:
    """Stands in for the token in one login."""
    code = secrets.token_urlsafe(18)
    with transaction():
        db.session.execute(sa.delete(LoginLink).where(LoginLink.expires_at < now()))
        db.session.add(LoginLink(code_digest=_digest(code), expires_at=now() + LINK_LIFETIME))
    return code


def log_in(token_or_code: str) -> Credentials:
    credentials = Credentials(cookie=secrets.token_hex(24), secret=secrets.token_hex(24))
    with transaction():
        if not is_token(token_or_code) and not _use_link(token_or_code):
            raise Unauthorized(_("That token is wrong, or that link was already used or has expired."))
        db.session.add(
            Login(cookie_digest=_digest(credentials.cookie), secret_digest=_digest(credentials.secret))
        )
    return credentials


def _use_link(code: str) -> bool:
    live = (LoginLink.code_digest == _digest(code)) & (LoginLink.expires_at > now())
    return db.session.scalar(sa.delete(LoginLink).where(live).returning(LoginLink.code_digest)) is not None


def log_out(cookie: str) -> None:
    with transaction():
        db.session.execute(sa.delete(Login).where(Login.cookie_digest == _digest(cookie)))


def is_logged_in(cookie: str, secret: str | None = None) -> bool:
    """Checks the secret too, where one is given."""
    login = db.session.get(Login, _digest(cookie))
    return login is not None and (secret is None or hmac.compare_digest(login.secret_digest, _digest(secret)))


def _digest(value: str) -> str:
    return hmac.new(token().encode(), value.encode(errors="replace"), "sha256").hexdigest()
