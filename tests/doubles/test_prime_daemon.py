"""The daemon's double says what the real daemon said: the same frames in the same order, with fewer fields."""

import json
import socket
import threading
from types import SimpleNamespace

import pytest

from tests.doubles.model import Answer
from tests.doubles.prime_daemon import PrimeDaemon
from tests.support.agents import PATIENCE
from tests.support.homes import FIXTURES

RECORDINGS = FIXTURES / "prime-daemon"
VOLATILE = {"activeSessionId", "sessionId", "sessionFile", "timestamp", "lastActivityAt", "workerPid", "sequence"}
# The service reads none of these.
LEFT_OUT = {"session_status", "heartbeats_changed", "tool_execution_update", "auth_stale"}


def cell(code):
    return "ipython", {"code": code}


def scenario(name, daemon, session):
    """The model's answers, and what else happens: each deed just before the first recorded frame that has its cue."""
    tool_may_end = threading.Event()
    busy = Answer("Working on it", hold=True)
    streamed = Answer("Busy", hold=True)
    # The recorded prompt was queued after the last delta. Sent at once, it could be queued before any of them.
    after_the_deltas = ("prompt_and_wait", lambda: streamed.reached.wait(PATIENCE))
    interrupt = ('"aborted"', session.interrupt)
    if name == "retry-fails":
        session.may_retry.clear()
    if name == "steered":
        daemon.run_tool = lambda *_: "" if tool_may_end.wait(PATIENCE) else None

    def typed(text):
        return "agent_start", lambda: session.type(text)

    return {
        "abort-by-client": ([Answer("Half an ans", hold=True)], []),
        "abort-by-developer": ([Answer("Half an ans", hold=True), Answer("Back.")], [interrupt]),
        "abort-in-tool": (
            [Answer(tool=cell("import time; time.sleep(30)"))],
            [("tool_execution_end", session.interrupt)],
        ),
        "busy": ([busy, Answer("Second answer.")], [typed("A long task"), ("text_end", busy.release)]),
        "closed": ([], [("session_closed", session.stop), ("daemon_closing", daemon.__exit__)]),
        "new-session": ([], [("session_replaced", session.renew)]),
        "parked": ([streamed], [typed("Typed and interrupted"), after_the_deltas, interrupt]),
        "retry-fails": (
            [Answer(status=500, error="Overloaded")] * 3,
            [('"sessions"', lambda: None), ("agent_start", session.may_retry.set)],
        ),
        "retry-succeeds": ([Answer("Cut o", error="Overloaded"), Answer("Whole answer.")], []),
        "steered": (
            [Answer(tool=cell("import time; time.sleep(3)")), Answer("Steered.")],
            [("steering", lambda: session.type("Do this instead", "steer")), ("tool_execution_end", tool_may_end.set)],
        ),
        "tool-call": ([Answer("Let me look.", tool=cell("print(6 * 7)")), Answer("It is 42.")], []),
        "typed-turn": ([Answer("Staging is up.")], [typed("Is staging up?")]),
        "unauthorized": ([Answer(status=401, error="Incorrect API key provided")] * 3, []),
        "worker-killed": ([Answer("Half", hold=True)], [("socket closed", session.kill)]),
    }.get(name, ([], []))


def assert_within(double, real, where):
    if isinstance(double, dict):
        for key, value in double.items():
            if key in VOLATILE:
                assert type(value) is type(real[key]), where
            elif key == "serverCapabilities":
                assert set(value) <= set(real[key]), where
            else:
                assert_within(value, real[key], f"{where}.{key}")
    elif isinstance(double, list):
        for index, pair in enumerate(zip(double, real, strict=True)):
            assert_within(*pair, f"{where}[{index}]")
    else:
        assert double == real, where


def without_noise(frames):
    """Of the queue's updates, only those that change it."""
    queue = [[], []]
    for frame in frames:
        event = frame.get("event", frame)
        if event["type"] == "session_action_update":
            before, queue = queue, [event["actions"]["steering"], event["actions"]["followUps"]]
            if before == queue:
                continue
        if event["type"] not in LEFT_OUT:
            yield frame


class Client:
    """Answers and events overtake each other, so it hands out each kind in its own order."""

    def __init__(self, reader, writer):
        self._frames = without_noise(map(json.loads, reader))
        self._writer, self._received, self.all = writer, [], []

    def send(self, frame):
        print(json.dumps(frame), file=self._writer, flush=True)

    def counterpart(self, recorded):
        while True:
            for frame in self._received:
                if frame.get("id") == recorded.get("id"):
                    self._received.remove(frame)
                    return frame
            self._received.append(next(self._frames))
            self.all.append(self._received[-1])


def runs_ended_before_each_wait(frames):
    ended, waits = 0, {}
    for frame in frames:
        ended += frame.get("event", {}).get("type") == "agent_end"
        if frame.get("command") == "prompt_and_wait":
            waits[frame["id"]] = ended
    return waits


@pytest.fixture
def stage(home, model):
    with PrimeDaemon(home.agent_dir, model) as daemon, socket.socket(socket.AF_UNIX) as stream:
        stream.settimeout(PATIENCE)
        stream.connect(daemon.socket_path)
        with stream.makefile("r") as reader, stream.makefile("w") as writer:
            yield SimpleNamespace(model=model, daemon=daemon, client=Client(reader, writer))


@pytest.mark.parametrize("name", sorted(path.stem for path in RECORDINGS.glob("*.jsonl")))
def test_the_double_repeats_the_recording(stage, name):
    daemon, client = stage.daemon, stage.client
    session = daemon.open_session()
    answers, deeds = scenario(name, daemon, session)
    stage.model.script(*answers)
    lines = [json.loads(line) for line in (RECORDINGS / f"{name}.jsonl").read_text().splitlines()]
    if name != "hello-list-attach":
        client.counterpart({})
        command = {"type": "attach", "activeSessionId": session.active_id}
        client.send({"type": "command", "id": "attach", "protocol": daemon.hello["protocol"], "command": command})
        client.counterpart({"id": "attach"})

    recorded = list(without_noise(line["frame"] for line in lines))
    for number, frame in enumerate(recorded):
        if deeds and deeds[0][0] in json.dumps(frame):
            deeds.pop(0)[1]()
        if any(line["frame"] is frame and line["from"] == "client" for line in lines):
            if frame.get("command", {}).get("activeSessionId", "0").strip("0"):
                frame["command"]["activeSessionId"] = session.active_id
            client.send(frame)
            continue
        assert_within(client.counterpart(frame), frame, f"{name}:{number}")
    assert not deeds
    assert runs_ended_before_each_wait(client.all) == runs_ended_before_each_wait(recorded)
