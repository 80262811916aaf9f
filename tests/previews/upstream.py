"""An app whose every byte a test decides, and which records what it was asked."""

import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PAGE = "<!doctype html><html><head><title>Shop</title></head><body><h1>Plants</h1></body></html>"


class Upstream(ThreadingHTTPServer):
    def __init__(self, host="127.0.0.1", port=0, tls=None):
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        super().__init__((host, port), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://localhost:{self.server_port}"
        self.routes, self.seen = {}, []
        self.serve("/", PAGE)
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def serve(self, path, body=b"", headers=(), status=200, kind="text/html"):
        """A body that is not text or bytes is streamed piece by piece."""
        pairs = list(headers.items() if isinstance(headers, dict) else headers)
        self.routes[path] = (status, [("Content-Type", kind), *pairs], body)

    def __exit__(self, *_error):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_request):
        """Tests hang up and break handshakes on purpose."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def answer(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append(self)
        status, headers, body = self.server.routes.get(self.path.partition("?")[0], (404, [], b""))
        body = body.encode() if isinstance(body, str) else body
        whole = isinstance(body, bytes)
        self.send_response(status)
        framing = ("Content-Length", len(body)) if whole else ("Transfer-Encoding", "chunked")
        for name, value in [*headers, framing, ("Connection", "close")]:
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            for piece in [body] if whole else _chunked(body):
                self.wfile.write(piece)

    do_GET = do_HEAD = do_POST = answer

    def log_message(self, *_arguments):
        pass


def _chunked(pieces):
    for piece in pieces:
        yield b"%x\r\n%b\r\n" % (len(piece), piece)
    yield b"0\r\n\r\n"
