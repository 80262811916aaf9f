from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.durability.owner import TaskOwner
from tests.support import captures


@pytest.mark.parametrize(
    ("seed", "steps"), [(1, 100), *(pytest.param(seed, 250, marks=pytest.mark.slow) for seed in (2, 3))]
)
def test_each_item_is_pending_deleted_or_delivered_exactly_once(kandev, app, tmp_path, home, seed, steps):
    owner = TaskOwner(seed, kandev, app, tmp_path)
    for _ in range(steps):
        owner.step()
        owner.check()
    owner.finish()

    model = owner.model
    images = [*model.staged, *(item.image for item in model.pending.values() if item.image)]
    images += [image for sent in model.sent.values() for image in sent.images]
    assert sorted(folder.name for folder in (home / "attachments").iterdir()) == sorted(images)
    walked = {("create", "screenshot"), ("edit", "done"), ("delete", "done"), ("clear", "done")}
    walked |= {("send", "direct"), ("send", "queued"), ("replay", "send"), ("replay", "create")}
    assert walked <= set(owner.outcomes)


def test_of_racing_sends_and_deletes_exactly_one_gets_each_item(task, session, home):
    other, winners = task.new_session(), Counter()
    for _ in range(8):
        item = task.add(captures.screenshot(task.upload()))
        rivals = [
            lambda item=item: task.request(
                "DELETE", f"/preview_feedback/{item['id']}", {"expected_version": 1}
            ),
            *(lambda item=item, each=each: each.send(feedback=[item]) for each in (session, other, session)),
        ]
        with ThreadPoolExecutor(len(rivals)) as pool:
            statuses = list(pool.map(lambda rival: rival().status_code, rivals))
        [winner] = [status for status in statuses if status not in (404, 409)]
        winners[winner] += 1
    images = [
        file["id"] for each in (session, other) for sent in each.messages() for file in sent["attachments"]
    ]
    assert (task.pending()["items"], len(images)) == ([], winners[201])
    assert winners[200] + winners[201] == 8
    assert sorted(folder.name for folder in (home / "attachments").iterdir()) == sorted(images)
