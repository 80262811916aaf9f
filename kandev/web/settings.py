from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue

from kandev.core.logs import logged
from kandev.core.requests import fields
from kandev.core.schemas import Schema
from kandev.shares import accounts, credentials

blueprint = Blueprint("settings", __name__, url_prefix="/settings/github")


class TokenForm(Schema):
    github_token: str


@blueprint.get("")
def show() -> ResponseReturnValue:
    return render_template("settings/github.html")


@blueprint.get("/account")
def account() -> ResponseReturnValue:
    return render_template("settings/_account.html", account=accounts.connected())


@blueprint.put("/token")
def save_token() -> ResponseReturnValue:
    with logged("github_token.save"):
        accounts.connect(fields(TokenForm).github_token)
    return "", 204


@blueprint.delete("/token")
def forget_token() -> ResponseReturnValue:
    with logged("github_token.forget"):
        credentials.forget()
    return "", 204
