"""The installed service beside a real Prime Agent in a terminal. wire/ has its turns; this has what befalls it."""

import contextlib
import os
import signal
import subprocess

import psutil
import pytest
from dkg_fleet.shared.service_files import ServiceFiles
from dkg_fleet.store.notes import SERVICE_PROGRESS

from tests.doubles.model import Answer
from tests.support.agents import run_once, wait_for
from tests.support.bridge import Bridge, descriptors
from tests.support.service import service
from tests.support.terminal import terminal
from tests.support.tools import notes_in
from tests.support.workers import await_worker

pytestmark = pytest.mark.slow


@pytest.fixture
def ordered(connected):
    files = ServiceFiles(connected.state_dir)
    files.marker.write_text('{"formatVersion": 1, "since": "2020-01-01T00:00:00.000Z"}')
    return connected


@contextlib.contextmanager
def serving(home):
    with subprocess.Popen([home.path / ".local/bin/dkg-fleet", "serve"], env=home.environ()) as process:
        try:
            wait_for(ServiceFiles(home.state_dir).is_served, "the service")
            yield process
        finally:
            process.terminate()


def half_answered(bridge, model, text):
    model.script(answer := Answer("Half", hold=True))
    frames = bridge.stream(text)
    assert next(frames)["text"] == "Half"
    return frames, answer


def prompts(node):
    return [turn.user for turn in node.turns]


def test_new_session_killed_service_restarted_daemon_and_killed_worker(ordered, node, model):
    def bridge_of(session_id, process):
        wait_for(lambda: descriptors(ordered).get(session_id, {}).get("pid") == process.pid, "the descriptor")
        return Bridge(ordered, session_id, node.token)

    with terminal(ordered, model.url, "--no-extensions") as session:
        with serving(ordered) as process:
            first = session.id
            old = bridge_of(first, process)
            from_node = {"text": "Before /new", "correlationId": "c1"}
            assert node.call("POST", "/api/prime-agent-channel/send", from_node)[0] == 200
            session.type("/new")
            wait_for(lambda: session.id != first and list(descriptors(ordered)) == [session.id], "the new session")
            wait_for(lambda: not old.is_listening(), "the old bridge to close")

            _, answer = half_answered(bridge_of(session.id, process), model, "Service killed")
            process.kill()
        answer.release()

        with serving(ordered) as process:
            bridge_of(session.id, process).wait_until_free()
            session.type("Typed")
            wait_for(lambda: "Typed" in prompts(node), "the typed turn")

            supervisor = psutil.Process(session.listed.worker_pid).parent()
            assert supervisor.environ()["HOME"] == str(ordered.path)
            session_id = session.id
            supervisor.kill()
            wait_for(lambda: not supervisor.is_running() or supervisor.status() == "zombie", "the daemon to end")
            wait_for(lambda: session.listed, "the terminal to start another daemon")

            def answers():
                with contextlib.suppress(ConnectionError):
                    return bridge_of(session_id, process).health()[0] == 200

            wait_for(answers, "the session's bridge")
            assert bridge_of(session_id, process).send("Daemon restarted")[0] == 200

            frames, _ = half_answered(bridge_of(session_id, process), model, "Worker killed")
            os.kill(session.listed.worker_pid, signal.SIGKILL)
            error, final = frames
            assert (error["type"], "code" in error, final["text"]) == ("error", False, "Half")
            wait_for(lambda: "Daemon restarted" in prompts(node), "the last whole turn")
    whole = [turn.user for turn in node.turns if turn.state == "stored"]
    assert whole == ["Before /new", "Service killed", "Typed", "Daemon restarted"]


def test_the_time_limit_aborts_our_turn(home, model):
    with service(home, tick=0.2, turn=10), terminal(home, model.url, "--no-extensions") as session:
        bridge = Bridge(home, session.id)
        error, _ = half_answered(bridge, model, "Hello")[0]
        assert error["code"] == "PRIME_AGENT_TURN_TIMEOUT"
        bridge.wait_until_free()


def test_with_the_extension_loaded_there_is_one_descriptor_and_each_turn_once(ordered, node, model):
    with serving(ordered), terminal(ordered, model.url) as session:
        session.type("Typed")
        wait_for(lambda: prompts(node), "the typed turn")
        Bridge(ordered, session.id, node.token).wait_until_free()
        assert node.call("POST", "/api/prime-agent-channel/send", {"text": "Sent", "correlationId": "c1"})[0] == 200
        assert [one["pid"] for one in descriptors(ordered).values()] == [session.listed.worker_pid]
        assert run_once(ordered, model.url, "Printed").returncode == 0
        wait_for(lambda: str(notes_in(ordered, SERVICE_PROGRESS)).count("'promptId': '1") == 2, "both transcripts")
    await_worker(ordered)
    assert prompts(node) == ["Typed", "Sent", "Printed"]
