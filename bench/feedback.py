"""From creating feedback on one socket until another has it."""

import json
import statistics

from bench import targets
from bench.figures import report, timed_ms
from bench.serving import served
from tests.support import captures

PENDING = 50
RUNS = 100


def main():
    with served() as (client, _server), client.socket() as writer, client.socket() as reader:
        task = client.new_task()
        for _ in range(PENDING):
            task.add(captures.element())
        reader.ask("task.subscribe", task_id=task.id)
        times = [create_ms(task, writer, reader) for _ in range(RUNS)]
    report(targets.FEEDBACK, statistics.median(times))


def create_ms(task, writer, reader):
    item = captures.element(task_id=task.id)
    frame = json.dumps({"action": "task.preview_feedback.create", "payload": item})

    def create():
        writer.connection.send(frame)
        while item["id"] not in reader.connection.recv():
            pass

    took = timed_ms(create)
    writer.ask("task.preview_feedback.delete", task_id=task.id, id=item["id"], expected_version=1)
    reader.receive()
    return took
