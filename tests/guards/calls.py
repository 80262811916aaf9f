"""One HTTP request as plain data, which can be varied and then sent with any bytes in it."""

import json
import re
from dataclasses import dataclass, field
from urllib.parse import quote

from werkzeug.routing import Rule

from tests.support.client import TOKEN

BEARER = {"Authorization": f"Bearer {TOKEN}"}
_PARAMETER = re.compile(r"<(?:[^>]*:)?(\w+)>")


@dataclass(frozen=True)
class Route:
    rule: Rule
    method: str

    def __str__(self):
        return f"{self.method} {self.rule.rule}"

    @property
    def writes(self):
        return self.method != "GET"


def routes(app):
    """All but the socket's."""
    rules = [rule for rule in app.url_map.iter_rules() if not rule.websocket]
    return [Route(rule, method) for rule in rules for method in sorted(rule.methods - {"HEAD", "OPTIONS"})]


@dataclass(frozen=True)
class Call:
    route: Route
    path: dict
    query: dict = field(default_factory=dict)
    body: object = None
    form: dict = field(default_factory=dict)
    # Each field's file name and content.
    files: dict = field(default_factory=dict)

    @property
    def address(self):
        path = _PARAMETER.sub(lambda name: quote(_bytes(self.path[name[1]]), safe=""), self.route.rule.rule)
        return f"{path}?{_encoded(self.query)}".rstrip("?")

    @property
    def content(self):
        """Its media type and its bytes."""
        if self.files:
            return "multipart/form-data; boundary=BOUNDARY", self._multipart()
        if self.form:
            return "application/x-www-form-urlencoded", _encoded(self.form).encode()
        return ("application/json", json.dumps(self.body).encode()) if self.body is not None else (None, b"")

    def _multipart(self):
        parts = [(b'name="%b"' % _bytes(name), _bytes(value)) for name, value in self.form.items()]
        for name, (file_name, data) in self.files.items():
            quoted = re.sub(rb'["\r\n]', lambda byte: b"%%%02X" % ord(byte[0]), _bytes(file_name))
            parts.append((b'name="%b"; filename="%b"' % (_bytes(name), quoted), _bytes(data)))
        part = b"--BOUNDARY\r\nContent-Disposition: form-data; %b\r\n\r\n%b\r\n"
        return b"".join(part % each for each in parts) + b"--BOUNDARY--\r\n"

    def send(self, app, headers=BEARER, content=None):
        media_type, data = content or self.content
        return app.test_client(use_cookies=False).open(
            self.address,
            method=self.route.method,
            data=data,
            content_type=media_type,
            headers={"Origin": "http://localhost", **headers},
            buffered=True,
        )


def _encoded(fields):
    return "&".join(f"{quote(_bytes(name))}={quote(_bytes(value))}" for name, value in fields.items())


def _bytes(value):
    if isinstance(value, bytes):
        return value
    return (value if isinstance(value, str) else json.dumps(value)).encode(errors="surrogatepass")
