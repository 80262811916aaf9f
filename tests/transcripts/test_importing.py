from tests.support.client import ok, refusal
from tests.transcripts.samples import CLAUDE, chat, claude, lines


def upload(kandev, data):
    imported = ok(kandev.request("POST", "/imports", files={"file": ("s.jsonl", data)}), 201)
    return imported, f"/tasks/{imported['task_id']}/sessions/{imported['session_id']}"


def contents(kandev, session):
    return [message["content"] for message in ok(kandev.request("GET", f"{session}/messages"))["messages"]]


def test_importing_again_brings_the_same_task_up_to_date(kandev):
    records = chat("One", "Answer", "Two", "Half\0")
    first, session = upload(kandev, lines(records[:3]))
    assert upload(kandev, b"\xef\xbb\xbf" + lines(records[:3]).replace(b"\n", b"\r\n"))[0] == first
    assert upload(kandev, lines(records))[0] == first | {"messages": 4}
    assert contents(kandev, session) == ["One", "Answer", "Two", "Half\ufffd"]
    upload(kandev, lines([*records, claude("user", "Instead", "a", "m1")]))
    assert contents(kandev, session) == ["One", "Answer", "Instead"]
    assert len(ok(kandev.request("GET", "/tasks"))["tasks"]) == 1


def test_an_imported_session_is_read_only(kandev):
    imported, session = upload(kandev, lines(CLAUDE))
    for path, body in [
        (f"{session}/messages", {"client_message_id": "1", "content": "Go on"}),
        (f"/tasks/{imported['task_id']}/sessions", {"agent": "handoff"}),
    ]:
        assert refusal(kandev.request("POST", path, body)) == (409, "conflict")
    ok(kandev.request("DELETE", f"/tasks/{imported['task_id']}"))


def test_only_a_file_chosen_on_this_machine_has_its_folder_read(kandev, workspace, saved, run):
    (workspace / ".env").write_text("DB_PASSWORD=marmalade-otter-42\n")
    records = chat(f"Try marmalade-otter-42 on {workspace}/a.css", cwd=str(workspace))

    def shared():
        return ok(kandev.request("POST", f"{session}/shares?dry_run=true"))["messages"][0]["blocks"][0][
            "text"
        ]

    imported, session = upload(kandev, lines(records))
    assert shared() == "Try marmalade-otter-42 on a.css"
    assert ok(kandev.request("GET", f"/tasks/{imported['task_id']}"))["workspace_path"] != str(workspace)
    assert run("import", saved(records)).stdout.strip() == imported["session_id"]
    assert shared() == "Try [redacted] on a.css"


def test_a_request_without_a_transcript_is_refused(kandev, agents_folders):
    assert refusal(kandev.request("POST", "/imports")) == (400, "validation_error")
    assert refusal(kandev.request("POST", "/imports/recent/nothing")) == (404, "not_found")
