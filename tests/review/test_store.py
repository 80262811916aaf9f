import shutil

from kandev.review import store
from tests.support.client import ok, refusal


def test_a_request_that_waited_for_the_checkpoints_of_a_deleted_task_is_told_so(app, task, monkeypatch):
    ok(task.request("GET", "/changes"))
    with app.app_context():
        checkpoints = store.store_path(task.id)
    monkeypatch.setattr("fcntl.flock", lambda *_lock: shutil.rmtree(checkpoints, ignore_errors=True))
    assert refusal(task.request("GET", "/changes")) == (404, "not_found")
    ok(task.request("DELETE"))
