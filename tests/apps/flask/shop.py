"""A cookie login behind a CSRF-protected form, as strict as a production site."""

import secrets

from flask import Flask, abort, redirect, render_template_string, request, session, url_for

app = Flask(__name__)
app.config.update(SECRET_KEY="sample", SESSION_COOKIE_SAMESITE="Strict", SESSION_COOKIE_SECURE=True)

LOGIN = """<!doctype html><title>Log in</title>
<form method="post">
  <input type="hidden" name="csrf" value="{{ session.csrf }}">
  <input name="name" aria-label="Name"><button>Log in</button>
</form>"""
HOME = """<!doctype html><title>Shop</title><h1 id="title">Welcom, {{ session.name }}</h1>"""


@app.get("/")
def home():
    return render_template_string(HOME) if "name" in session else redirect(url_for("login", _external=True))


@app.route("/login", methods=["GET", "POST"])
def login():
    if request.method == "GET":
        session["csrf"] = secrets.token_hex()
        return render_template_string(LOGIN)
    if request.form["csrf"] != session.get("csrf") or f"{request.origin}/" != request.host_url:
        abort(403)
    session["name"] = request.form["name"]
    return redirect(url_for("home", _external=True))


@app.after_request
def protect(response):
    response.headers["Content-Security-Policy"] = "default-src 'none'; frame-ancestors 'none'"
    response.headers["Referrer-Policy"] = "no-referrer"
    response.headers["X-Frame-Options"] = "DENY"
    return response
