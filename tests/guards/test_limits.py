"""What is too large is refused before it is read, and nothing makes the server's memory run away."""

import http.client
import io
import json
import re
import struct
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import brotli
import psutil
import pytest
import requests
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

from kandev.attachments import images
from kandev.core.requests import MAX_ESCAPES
from kandev.core.schemas import MAX_JSON_BYTES, MIB
from kandev.previews.serving import files
from tests.guards.calls import BEARER, Call, routes
from tests.support import captures
from tests.support.client import ok, refusal

pytestmark = pytest.mark.database("sqlite")
# What any one input may add to the server's memory.
CAP_MIB = 400


@pytest.fixture
def kandev(serve):
    return serve()


@pytest.fixture
def growth(kandev):
    """By how many MiB the server's peak memory has risen."""
    if sys.platform != "linux":
        pytest.skip("only Linux tells another process's peak memory")
    leader = psutil.Process(kandev.process.pid)
    statuses = [Path(f"/proc/{process.pid}/status") for process in [leader, *leader.children()]]

    def peak():
        return sum(int(re.search(r"VmHWM:\s*(\d+)", status.read_text())[1]) for status in statuses) / 1024

    before = peak()
    return lambda: peak() - before


def test_no_route_waits_for_a_body_that_is_too_large(app, kandev, session):
    ids = {"task_id": session.task.id, "session_id": session.id, "topic": "plan_comments"}
    statuses = {}
    for route in (route for route in routes(app) if route.writes):
        call = Call(route, {name: ids.get(name, "x") for name in route.rule.arguments})
        for kind in (
            "application/json",
            "application/x-www-form-urlencoded",
            "multipart/form-data; boundary=B",
        ):
            connection = http.client.HTTPConnection("127.0.0.1", kandev.port, timeout=30)
            headers = BEARER | {"Origin": f"http://127.0.0.1:{kandev.port}", "Content-Type": kind}
            connection.request(route.method, call.address, headers=headers | {"Content-Length": 2**40})
            statuses[str(route), kind] = connection.getresponse().status
            connection.close()
    assert {case: status for case, status in statuses.items() if status != 413} == {}


@pytest.mark.slow
def test_a_body_that_states_no_length_is_cut_off_at_the_limit(task):
    plan = json.dumps({"content": "Mine", "expected_version": 0}).encode()
    answer = task.request("PUT", "/plan", data=iter([plan, b" " * MAX_JSON_BYTES]))
    assert refusal(answer) == (413, "limit_exceeded")


def filled(start, unit, end=""):
    return start + unit * ((MAX_JSON_BYTES - 200) // len(unit)) + end


@pytest.mark.slow
def test_text_of_the_largest_size_and_any_shape_fits_in_memory(kandev, session, growth):
    keys = "{" + ",".join(f'"{number:x}":0' for number in range(MAX_JSON_BYTES // 11)) + "}"
    shapes = [
        filled('{"comment":[', "[],", "0]}"),
        filled("", '{"a":'),
        filled('{"attachment_ids":[', '"ab",', '"a"]}'),
        keys,
    ]
    for data in [*shapes, filled("", "ab&"), filled("a=", "%41"), "a=" + "%41" * MAX_ESCAPES]:
        form = {"Content-Type": "application/x-www-form-urlencoded", "Origin": kandev.url}
        for target, path in ((session, "/messages"), (session.task, "/preview_feedback")):
            assert target.request("POST", path, data=data, headers=form).status_code in (400, 413)
        assert requests.post(f"{kandev.url}/login", data, headers=form).status_code in (401, 413)
        assert growth() < CAP_MIB, data[:30]
    fields = {str(number): "\1" * (MAX_JSON_BYTES - 200) for number in range(14)}
    assert kandev.request("POST", "/attachments", data=fields, files={"file": b""}).status_code == 413
    with kandev.socket() as socket:
        for payload in shapes:
            socket.connection.send(f'{{"action": "task.preview_feedback.create", "payload": {payload}}}')
            assert socket.receive()["payload"]["code"] in ("validation_error", "limit_exceeded")
            assert growth() < CAP_MIB, payload[:30]


def blank_png(width, height, rows=None):
    """Made without ever holding its pixels."""

    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    packer, row = zlib.compressobj(1), bytes(1 + 4 * width)
    pixels = b"".join(packer.compress(row) for _row in range(rows or height)) + packer.flush()
    header = struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")


def upload(task, content, name="shot.png"):
    form = {"data": {"task_id": task.id}, "files": {"file": (name, content)}}
    return ok(task.client.request("POST", "/attachments", **form))


def test_images_of_any_size_fit_in_memory_however_many_come_at_once(task, growth):
    screen, clearing = b"GIF89a\1\0\1\0\x80\0\0\0\0\0\xff\xff\xff", b"!\xf9\4\x08\0\0\0\0"
    gif = screen + clearing + b"," + struct.pack("<HHHH", 0, 0, 40_000, 40_000) + b"\0\2\2D\1\0;"
    jpeg = re.sub(rb"(?s)(?<=\xff\xc0\0\x11\x08).{4}", b"\xff\0\xff\0", captures.png(image_format="JPEG"))
    for bomb in (blank_png(2**20, 2**30, rows=1), blank_png(7072, 7072, rows=1), gif, jpeg):
        assert upload(task, bomb)["width"] is None
        assert growth() < CAP_MIB
    with ThreadPoolExecutor(4) as pool:
        largest = pool.map(upload, [task] * 4, [blank_png(7071, 7071)] * 4)
    assert [image["width"] for image in largest] == [7071] * 4
    assert growth() < CAP_MIB


def animated(image_format):
    frames = [Image.new("RGB", (9, 9), colour) for colour in ("red", "blue")]
    frames[0].save(encoded := io.BytesIO(), image_format, save_all=True, append_images=frames[1:])
    return encoded.getvalue()


@pytest.mark.parametrize("image_format", ["PNG", "MPO", "GIF", "WEBP"])
@settings(max_examples=150, suppress_health_check=[HealthCheck.differing_executors])
@given(damage=st.dictionaries(st.integers(0, 1500), st.integers(0, 255), min_size=1, max_size=4))
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_damaged_image_is_read_or_found_unreadable(image_format, damage):
    data = bytearray(animated(image_format))
    for place, byte in damage.items():
        data[place % len(data)] = byte
    try:
        with images.opened(io.BytesIO(data), ["PNG", "JPEG", "GIF", "WEBP"]) as image:
            image.load()
    except images.Unreadable:
        return
    assert image.width * image.height <= images.MAX_PIXELS


def test_a_page_that_unpacks_to_far_more_than_it_weighs_passes_in_pieces(proxied, upstream, growth):
    for coding, packer in {"gzip": zlib.compressobj(1, wbits=31), "br": brotli.Compressor(quality=1)}.items():
        pack, finish = (
            (packer.compress, packer.flush) if coding == "gzip" else (packer.process, packer.finish)
        )
        body = b"".join([pack(b"<p>"), *(pack(bytes(MIB)) for _mib in range(200)), finish()])
        upstream.serve("/", body, {"Content-Encoding": coding})
        assert sum(map(len, proxied.navigate(stream=True).iter_content(MIB))) > 200 * MIB
        assert growth() < 100
        upstream.serve("/", b"not packed at all", {"Content-Encoding": coding})
        assert "gave no answer" in proxied.navigate().text


def test_an_html_file_that_is_too_large_is_named(listen, workspace):
    with (workspace / "index.html").open("wb") as file:
        file.truncate(files.MAX_PAGE_BYTES + 1)
    assert "the limit is 64 MiB" in listen(path="index.html").navigate("/index.html").text
