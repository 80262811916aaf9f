import gzip
import os
import socket
import ssl
import subprocess
import threading
import zlib

import brotli
import pytest
import requests
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect
from websockets.sync.server import serve

from tests.previews.upstream import PAGE, Upstream
from tests.support.apps import free_port

# The page as one raw block in a Zstandard frame needs no compressor.
ZSTD = b"\x28\xb5\x2f\xfd\x20%c%b" % (len(PAGE), (len(PAGE) << 3 | 1).to_bytes(3, "little")) + PAGE.encode()


@pytest.fixture
def tag(kandev):
    return f'<script src="/__kandev/bridge/boot.js" data-kandev-parent="{kandev.url}"></script>'


@pytest.fixture
def bridged(tag):
    return PAGE.replace("<head>", f"<head>{tag}")


def test_a_page_gains_the_bridges_tag_and_nothing_else(proxied, upstream, tag):
    pages = [
        '<!DOCTYPE html>\r\n<HTML lang="a>b">\r\n<HEAD data-x=">">|<script>1</script></HEAD><p>x',
        "<!-- <head> --><!doctype html><html><head>|</head>",
        "<!doctype html>|<title><head></title><header>no head</header>",
        "\ufeff|<p>bare</p>",
        "<!doctype html>|<![broken <p>",
        "|",
        f"<head>|<style>{'p{}' * 9000}</style></head>{'<p>é' * 99_000}",
    ]
    for page in pages:
        upstream.serve("/", page.replace("|", ""))
        assert proxied.navigate().content.decode() == page.replace("|", tag)


def test_fragments_downloads_and_other_types_pass_untouched(proxied, upstream):
    upstream.serve("/row", "<tr><td>1</td></tr>")
    upstream.serve("/export", PAGE, {"Content-Disposition": "attachment"})
    upstream.serve("/source", PAGE, kind="text/plain")
    assert proxied.get("/row").text == "<tr><td>1</td></tr>"
    assert proxied.navigate("/export").text == proxied.navigate("/source").text == PAGE


def test_compressed_pages_get_the_bridge_and_other_files_stay_compressed(proxied, upstream, bridged):
    data = PAGE.encode()
    packed = {
        "gzip": gzip.compress(data),
        "deflate": zlib.compress(data),
        "br": brotli.compress(data),
        "zstd": ZSTD,
    }
    for coding, body in packed.items():
        upstream.serve("/", iter([body[:9], body[9:]]), {"Content-Encoding": coding})
        assert proxied.navigate().text == bridged, coding
    upstream.serve("/a.js", packed["gzip"], {"Content-Encoding": "gzip"}, kind="text/javascript")
    assert proxied.get("/a.js", stream=True).raw.read() == packed["gzip"]


def test_a_page_keeps_its_encoding(proxied, upstream, tag):
    for codec, declared, mark, text in [
        ("shift_jis", "; charset=Shift_JIS", "", "表示"),
        ("cp1251", "", "", "Магазин"),
        ("utf-16-le", "", "\ufeff", "🌿"),
        ("utf-16-be", "; charset=utf-16be", "", "é"),
    ]:
        page = mark + PAGE.replace("Shop", text)
        data = page.encode(codec)
        upstream.serve("/", iter([data[:1], data[1:71], data[71:]]), kind=f"text/html{declared}")
        assert proxied.navigate().content == page.replace("<head>", f"<head>{tag}").encode(codec), codec


@pytest.mark.parametrize(
    ("kind", "first"), [("text/html", b"<html><head></head><p>shell"), ("text/event-stream", b"data: shell")]
)
def test_a_stream_arrives_before_it_has_ended(proxied, upstream, kind, first):
    seen = threading.Event()

    def pieces():
        yield first
        yield b"rest" if seen.wait(10) else b"held back"

    upstream.serve("/", pieces(), kind=kind)
    chunks = proxied.navigate(stream=True).iter_content(None)
    assert next(chunks).endswith(b"shell")
    seen.set()
    assert b"".join(chunks) == b"rest"


def test_an_answer_that_breaks_off_is_not_passed_on_as_whole(proxied, upstream):
    def pieces():
        yield b"half"
        raise ConnectionError

    upstream.serve("/a.js", pieces(), kind="text/javascript")
    with pytest.raises(requests.exceptions.ChunkedEncodingError):
        proxied.get("/a.js")


def test_the_app_sees_a_visitor_on_its_own_origin(proxied, upstream):
    sent = {"Origin": proxied.origin, "Referer": f"{proxied.origin}/cart", "X-Forwarded-Host": "shop.test"}
    proxied.request("POST", "//a%2Fb;c?q=%20+%26&q=[]", headers=sent)
    seen = upstream.seen[-1]
    assert seen.requestline.split()[1] == "//a%2Fb;c?q=%20+%26&q=%5B%5D"
    assert seen.headers["Host"] == upstream.url.removeprefix("http://")
    assert (seen.headers["Origin"], seen.headers["Referer"]) == (upstream.url, f"{upstream.url}/cart")
    assert "X-Forwarded-Host" not in seen.headers


def test_another_pages_origin_is_never_passed_off_as_the_apps(proxied, upstream):
    proxied.get(headers={"Origin": f"{proxied.origin}0"})
    assert upstream.seen[-1].headers["Origin"] == f"{proxied.origin}0"


def test_redirects_to_the_app_stay_in_the_preview_and_others_leave(proxied, upstream):
    port = upstream.server_port
    for location, expected in {
        f"{upstream.url}/cart?a=1": f"{proxied.origin}/cart?a=1",
        f"http://127.0.0.1:{port}": proxied.origin,
        "/login": "/login",
        f"{upstream.url}0/": f"{upstream.url}0/",
        f"https://id.test/?back={upstream.url}/": f"https://id.test/?back={upstream.url}/",
    }.items():
        upstream.serve("/", headers={"Location": location}, status=302)
        assert proxied.get().headers["Location"] == expected


def test_the_apps_cookies_hold_on_any_host_name(proxied, upstream):
    sent = ["sid=1; Domain=localhost; Path=/; Secure; SameSite=None; HttpOnly", "__Host-a=2; Secure; Path=/"]
    upstream.serve("/", headers=[("Set-Cookie", cookie) for cookie in sent])
    assert proxied.get().raw.headers.getlist("Set-Cookie") == ["sid=1; Path=/; HttpOnly", sent[1]]


def test_large_and_unusual_headers_pass(proxied, upstream):
    upstream.serve("/", headers={"Link": "x" * 30_000, "Content-Disposition": 'inline; filename="caf\xe9"'})
    answer = proxied.get(headers={"X-State": "y" * 30_000})
    assert len(answer.headers["Link"]) == len(upstream.seen[-1].headers["X-State"]) == 30_000
    assert answer.headers["Content-Disposition"].encode("latin-1").decode() == 'inline; filename="café"'


def test_an_upload_arrives_byte_for_byte(proxied, upstream):
    upload = gzip.compress(os.urandom(12_000_000), 1)
    proxied.request("POST", data=upload, headers={"Origin": proxied.origin, "Content-Encoding": "gzip"})
    assert upstream.seen[-1].body == upload


def test_ranges_and_heads_describe_the_apps_own_bytes(proxied, upstream):
    upstream.serve("/part", "<html>", {"Content-Range": "bytes 0-5/90"}, status=206)
    part = proxied.navigate("/part", {"Range": "bytes=0-5"})
    assert upstream.seen[-1].headers["Range"] == "bytes=0-5"
    assert (part.status_code, part.text, part.headers["Content-Range"]) == (206, "<html>", "bytes 0-5/90")
    upstream.serve("/film", b"x" * 90, kind="video/mp4")
    assert proxied.request("HEAD", "/film").headers["Content-Length"] == "90"
    assert [proxied.request("HEAD").status_code for _again in range(3)] == [200] * 3


def test_validators_pass_and_a_revalidated_page_keeps_its_relaxed_policy(proxied, upstream):
    headers = {"ETag": '"v1"', "Content-Security-Policy": "script-src 'none'"}
    upstream.serve("/", PAGE, headers)
    first = proxied.navigate()
    upstream.serve("/", headers=headers, status=304)
    again = proxied.navigate(headers={"If-None-Match": first.headers["ETag"]})
    assert upstream.seen[-1].headers["If-None-Match"] == 'W/"v1"'
    assert again.status_code == 304
    assert again.headers["Content-Security-Policy"] == first.headers["Content-Security-Policy"]


def test_a_policy_is_relaxed_only_for_the_bridge_and_its_images(proxied, upstream, kandev):
    own = f"{proxied.origin}/__kandev/"
    app = upstream.url.removeprefix("http://")
    for policy, expected in {
        "default-src 'none'": f"default-src 'none'; script-src {own}; img-src data: blob:, ",
        "script-src 'unsafe-inline'; font-src *": f"script-src 'unsafe-inline' {own}; font-src *, ",
        f"connect-src ws://{app}": f"connect-src ws://{app} ws://localhost:{proxied.port}, ",
        "frame-ancestors 'none'; upgrade-insecure-requests": "",
    }.items():
        upstream.serve("/", PAGE, {"Content-Security-Policy": policy, "X-Frame-Options": "DENY"})
        headers = proxied.navigate().headers
        assert headers["Content-Security-Policy"] == f"{expected}frame-ancestors 'self' {kandev.url}"
        assert "X-Frame-Options" not in headers


def test_an_app_that_listens_only_on_ipv6_is_reached(listen, bridged):
    try:
        app = Upstream("::1")
    except OSError:
        pytest.skip("this machine has no IPv6 loopback")
    with app:
        assert listen(url=app.url).navigate().text == bridged
        assert listen(url=f"http://[::1]:{app.server_port}").navigate().text == bridged


def test_an_app_with_a_self_signed_certificate_is_reached(listen, bridged, tmp_path):
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=shop"
    subprocess.run([*command.split(), "-keyout", "key", "-out", "cert"], cwd=tmp_path, check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    with Upstream(tls=tls) as app:
        assert listen(url=app.url).navigate().text == bridged
        assert "http:// or https://" in listen(url=app.url.replace("https", "http")).navigate().text


def test_an_app_that_is_down_is_a_waiting_page(listen):
    port = free_port()
    answer = listen(url=str(port)).navigate()
    assert (answer.status_code, answer.headers["Cache-Control"]) == (502, "no-store")
    assert f"Waiting for localhost:{port}" in answer.text
    assert "Nothing is listening" in answer.text


def test_the_bridges_files_are_compressed_and_revalidated(proxied, upstream):
    first = proxied.get("/__kandev/bridge/boot.js")
    assert (first.headers["Content-Encoding"], "kandevParent" in first.text) == ("gzip", True)
    assert (
        proxied.get("/__kandev/bridge/boot.js", headers={"If-None-Match": first.headers["ETag"]}).status_code
        == 304
    )
    assert proxied.get("/__kandev/vendor/finder/finder.js").ok
    assert proxied.get("/__kandev/bridge/missing.js").status_code == 404
    assert proxied.get("/__kandev/bridge/..%2F..%2Fbin/x.js").status_code == 404
    assert upstream.seen == []


@pytest.fixture
def open_socket(listen, browser_session):
    """Connects through a listener to an app that echoes, and closes when told to."""

    def echo(connection):
        connection.send(f"{connection.request.path} {connection.request.headers.get('Cookie')}")
        for message in connection:
            connection.close(4001, "told to") if message == "close" else connection.send(message)

    def refuse(connection, request):
        return connection.respond(403, "no") if request.path == "/private" else None

    listening = socket.create_server(("127.0.0.1", 0))
    with serve(echo, sock=listening, subprotocols=["hmr"], process_request=refuse, max_size=None) as app:
        threading.Thread(target=app.serve_forever, daemon=True).start()
        listener = listen(url=str(listening.getsockname()[1]))
        yield lambda path, origin=listener.origin: connect(
            f"ws://localhost:{listener.port}{path}",
            origin=origin,
            subprotocols=["other", "hmr"],
            additional_headers={"Cookie": f"{browser_session.headers['Cookie']}; sid=1"},
            max_size=None,
            proxy=None,
        )


def test_a_socket_carries_its_protocol_messages_and_closing_code(open_socket):
    with open_socket("/hot?token=1") as connection:
        assert (connection.subprotocol, connection.recv(10)) == ("hmr", "/hot?token=1 sid=1")
        for message in ("é", os.urandom(5_000_000)):
            connection.send(message)
            assert connection.recv(20) == message
        connection.send("close")
        with pytest.raises(ConnectionClosed) as closed:
            connection.recv(10)
    assert (closed.value.rcvd.code, closed.value.rcvd.reason) == (4001, "told to")


def test_a_socket_is_refused_by_the_app_or_for_a_foreign_origin(open_socket):
    for arguments in (["/private"], ["/hot", "http://localhost:1"]):
        with pytest.raises(InvalidStatus, match="403"), open_socket(*arguments):
            pass
