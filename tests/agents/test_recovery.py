import os
import signal

import psutil
import pytest

from tests.support.agents import has_ended
from tests.support.client import Session, Task, eventually, ok


def crash_and_restart(serve, server, session):
    processes = [psutil.Process(server.process.pid), *psutil.Process(server.process.pid).children()]
    os.killpg(server.process.pid, signal.SIGKILL)
    server.process.wait()
    psutil.wait_procs(processes, timeout=1)
    return Session(Task(serve(), session.task.id), session.id)


def test_a_send_that_a_crash_cut_off_is_unknown_and_never_repeated_unasked(serve, agent):
    agent.plays([{"gate": "never"}])
    server = serve()
    session = server.new_task().new_session("scripted")
    sent = ok(session.send("First", client_message_id="once"))
    ok(session.send("Queued"))
    eventually(agent.prompts)

    session = crash_and_restart(serve, server, session).reaches("FAILED")
    assert session.messages(role="user")[0]["delivery"] == "unknown"
    assert ok(session.send("First", client_message_id="once"), 200) == sent
    assert (session.queue()["paused"], agent.prompts()) == (True, ["First"])

    ok(session.request("POST", f"/messages/{sent['id']}/resend"))
    ok(session.request("POST", "/queue/resume"))
    session.reaches("IDLE")
    assert agent.prompts() == ["First", "First", "Queued"]


@pytest.mark.slow
def test_a_send_that_had_not_reached_the_agent_is_delivered_after_a_crash(serve, agent):
    agent.plays(**{"session/new": [{"gate": "gate"}]})
    server = serve()
    session = server.new_task().new_session("scripted")
    ok(session.send("First"))
    session = crash_and_restart(serve, server, session)
    agent.open_gate()
    assert session.reaches("IDLE").messages(role="user")[0]["delivery"] == "delivered"
    assert agent.prompts() == ["First"]


@pytest.mark.parametrize("kill", [os.killpg, os.kill], ids=["with its worker", "alone"])
@pytest.mark.slow
def test_no_child_outlives_a_killed_server(serve, agent, kill):
    orphan = ["sh", "-c", f"trap '' TERM; sleep 600 & echo $! > {agent.folder}/orphan"]
    unmarked = ["env", "-i", "sleep", "600"]
    agent.plays([{"spawn": orphan}, " ", {"spawn": unmarked}, " started"], outlives_input=True)
    server = serve()
    session = server.new_task().new_session("scripted")
    ok(session.send("Go"))
    parent, grandchild, _started = session.reaches("IDLE").messages()[-1]["content"].split()
    eventually(lambda: has_ended(int(parent)))
    pids = [agent.process()["pid"], int(grandchild), int((agent.folder / "orphan").read_text())]
    assert not any(map(has_ended, pids))
    kill(server.process.pid, signal.SIGKILL)
    eventually(lambda: all(map(has_ended, pids)))
