import pytest

from tests.support import captures
from tests.support.client import ok, refusal

KIB = 1024
PATH = "/preview_feedback"


def assert_refused_whole(task, item, expected=(413, "limit_exceeded")):
    before = task.pending()
    assert refusal(task.request("POST", PATH, item)) == expected
    assert task.pending() == before


def test_a_task_holds_a_hundred_items(task):
    for _ in range(100):
        task.add(captures.element())
    assert_refused_whole(task, captures.element())


@pytest.mark.parametrize(
    ("make", "limit"),
    [
        (lambda text: captures.element(comment=text), 64 * KIB),
        (lambda text: captures.text(selected_text=text), 256 * KIB),
        (lambda text: captures.element(element_snapshot={"tag": "p", "outer_html": text}), 256 * KIB),
    ],
    ids=["comment", "selected text", "markup"],
)
def test_texts_are_limited_in_bytes(task, make, limit):
    task.add(make("é" * (limit // 2)))
    assert_refused_whole(task, make("é" * (limit // 2) + "x"))


def test_the_whole_collection_is_limited_on_create_and_on_edit(task):
    items = [task.add(captures.text(selected_text="x" * 250 * KIB)) for _ in range(4)]
    assert_refused_whole(task, captures.text(selected_text="x" * 30 * KIB))
    edit = {"expected_version": 1, "comment": "x" * 30 * KIB}
    assert refusal(task.request("PATCH", f"{PATH}/{items[0]['id']}", edit)) == (413, "limit_exceeded")
    assert task.pending()["items"] == items


def test_a_task_holds_ten_screenshots_and_a_refused_one_stays_staged(task):
    items = [task.add(captures.screenshot(task.upload())) for _ in range(10)]
    extra = captures.screenshot(task.upload())
    assert_refused_whole(task, extra)
    ok(task.request("DELETE", f"{PATH}/{items[0]['id']}", {"expected_version": 1}))
    task.add(extra)


def test_a_claim_is_undone_when_a_later_check_fails(task, session):
    for _ in range(4):
        task.add(captures.text(selected_text="x" * 250 * KIB))
    image = task.upload()
    assert_refused_whole(task, captures.screenshot(image, comment="x" * 60 * KIB))
    ok(session.send(attachment_ids=[image]), 201)


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"not an image",
        b"\x89PNG\r\n\x1a\n" + b"\0" * 50,
        captures.png()[:-40],
        captures.png(image_format="JPEG"),
    ],
    ids=["empty", "text", "signature only", "cut off", "jpeg"],
)
def test_a_screenshot_must_be_a_whole_png(task, content):
    assert_refused_whole(task, captures.screenshot(task.upload(content)), (400, "validation_error"))


def test_a_screenshot_has_at_most_sixteen_megapixels(task):
    task.add(captures.screenshot(task.upload(captures.png((4000, 4000), 0, mode="1"))))
    for size in [(4000, 4001), (9000, 9000), (14000, 14000)]:
        assert_refused_whole(task, captures.screenshot(task.upload(captures.png(size, 0, mode="1"))))


def test_a_screenshot_has_at_most_ten_mebibytes(task):
    assert_refused_whole(task, captures.screenshot(task.upload(captures.png().ljust(10 * KIB * KIB + 1))))
