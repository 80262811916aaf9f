import json
from base64 import b64decode, b64encode

import pytest

from tests.shares.conversations import blocks
from tests.support import captures
from tests.support.client import ok
from tests.transcripts.samples import CODEX, GEMINI, chat, event, item, lines, read
from tests.transcripts.test_importing import upload

PNG = b64encode(captures.png()).decode()
ADDRESS = f"data:image/png;base64,{PNG}"


def pasted(data=PNG, text="Look"):
    return chat([{"type": "text", "text": text}, {"type": "image", "source": {"data": data}}])


def shown(snapshot):
    return [(block["text"], "image" in block) for block in blocks(snapshot)]


@pytest.mark.parametrize(
    "records",
    [
        pasted(),
        [
            CODEX[0],
            item("message", role="user", content=[{"type": "input_image", "image_url": ADDRESS}, "Look"]),
            event(
                "item_completed", item={"type": "UserMessage", "content": [{"type": "local_image"}, "Look"]}
            ),
        ],
        [
            GEMINI[0],
            {"type": "user", "content": ["Look", {"inlineData": {"mimeType": "image/png", "data": PNG}}]},
        ],
        [
            {"info": {"id": "s"}, "messages": []},
            {
                "info": {"role": "user"},
                "parts": [
                    {"type": "file", "mime": "image/png", "url": ADDRESS},
                    {"type": "text", "text": "Look"},
                ],
            },
        ],
    ],
)
def test_a_pasted_image_is_kept(records):
    [line] = read(records).conversation().lines
    assert (line.content, [picture.read() for picture in line.pictures]) == (
        "Look\n\n[Image]",
        [captures.png()],
    )


def test_an_export_holds_a_pasted_image_only_on_request(run, saved, tmp_path):
    def exported(records, *options):
        outcome = run("share", "export", saved(records), "--out", tmp_path / "out", *options)
        return outcome.stderr, json.loads((tmp_path / "out/snapshot.json").read_text())

    summary, snapshot = exported(pasted())
    assert ("Only with --include 1.i1" in summary, shown(snapshot)) == (True, [("Look\n\n[Image]", False)])
    _summary, snapshot = exported(pasted(), "--include", "1.i1")
    assert shown(snapshot) == [("Look", False), ("[Image]", True)]
    assert b64decode(blocks(snapshot)[1]["image"]["data"]).startswith(b"\x89PNG")
    assert shown(exported([snapshot])[1]) == [("Look", False), ("[Image]", False)]
    assert "Cannot read an image of message 1" in exported(pasted(PNG[:41]), "--include", "1.i1")[0]
    assert "--include" not in exported(pasted(b64encode(b"<svg/>").decode()))[0]


def test_an_imported_image_is_attached_once_and_goes_with_its_message(kandev, github):
    def attached(records):
        session = upload(kandev, lines(records))[1]
        messages = ok(kandev.request("GET", f"{session}/messages"))["messages"]
        return session, [file["id"] for message in messages for file in message["attachments"]]

    session, [image] = attached(pasted())
    assert attached(pasted())[1] == [image]
    for include in ([], [image]):
        preview = ok(
            kandev.request("POST", f"{session}/shares?dry_run=true", {"choices": {"include": include}})
        )
        assert sum(is_image for _text, is_image in shown(preview)) == len(include)
    rewound = pasted() + [record | {"uuid": "again"} for record in pasted(PNG[:41], "Damaged")]
    assert attached(rewound) == (session, [])
    assert kandev.request("GET", f"/attachments/{image}/content").status_code == 404
