"""What only the service has to cope with in a turn. tests/host/wire has what it shares with the extension."""

import json

import pytest
from dkg_fleet.service import turn

from tests.doubles.model import Answer
from tests.support.agents import wait_for
from tests.support.bridge import Bridge
from tests.support.service import service

ONLY_0_10 = pytest.mark.parametrize("version", ["0.10"])
SLEEP = "bash", {"command": "sleep 60"}


def outcome(frames):
    """The failure's code, or None for a success, and the text."""
    *earlier, final = frames
    errors = [frame.get("code", "no code") for frame in earlier if frame["type"] == "error"]
    return errors[0].removeprefix("PRIME_AGENT_") if errors else None, final["text"]


@pytest.fixture
def local(daemon, session, model):
    """The held answer to a typed prompt that just beats ours to the session."""
    model.script(answer := Answer("Local", hold=True))
    daemon.before["prompt_and_wait"] = lambda: session.type("Hello")
    return answer


def queued(bridge, session, local):
    frames = bridge.stream("Hello")
    wait_for(lambda: local.reached.is_set() and session.row()["sessionActions"]["followUps"], "our prompt to queue")
    return frames


def test_it_is_attached_only_for_a_request_and_acknowledges_its_command(bridge, daemon, session):
    assert (bridge.health()[0], daemon.sent("attach")) == (200, [])
    assert bridge.send("Hello")[0] == 200
    wait_for(lambda: not session.attached, "the service to detach")
    assert [ack["commandId"] for ack in daemon.sent("ack_result")] == [daemon.sent("prompt_and_wait")[0]["id"]]


@pytest.mark.parametrize("is_prompt", [True, False])
def test_a_stopped_session_is_never_woken(bridge, daemon, session, is_prompt):
    session.state = "stopped"  # and no file tells the service yet: the first request does, and the bridge then closes
    assert (bridge.send("Hello") if is_prompt else bridge.health())[0] == 503
    assert (session.state, {command["type"] for command in daemon.commands}) == ("stopped", {"list"})


@pytest.mark.parametrize(("deed", "status"), [("renew", 503), ("type", 429)])
def test_what_happens_between_listing_and_attaching_is_noticed(bridge, daemon, session, model, deed, status):
    model.script(Answer(hold=True))
    daemon.before["attach"] = session.renew if deed == "renew" else lambda: session.type("Typed")
    assert (bridge.send("Hello")[0], daemon.sent("prompt_and_wait")) == (status, [])


def test_the_wait_before_a_retry_is_busy(bridge, session, model):
    session.may_retry.clear()
    model.script(Answer(status=500, error="Overloaded"))
    session.type("Typed")
    wait_for(lambda: model.requests and not session.is_streaming, "the wait")
    assert bridge.send("Hello")[0] == 429
    session.may_retry.set()


def test_a_prompt_waits_behind_a_typed_one_with_the_same_words(bridge, session, model, local):
    model.script(Answer("Ours"))
    frames = queued(bridge, session, local)
    assert bridge.health()[1]["turnState"] == "queued"
    local.release()
    assert [frame["text"] for frame in frames] == ["Ours", "Ours"]


def test_a_prompt_that_an_interrupt_has_parked_is_withdrawn(start, session, model, local):
    bridge = start(rest=0.05)
    frames = queued(bridge, session, local)
    session.interrupt()
    assert outcome(frames) == ("DELIVERY_FAILED", "")
    assert (bridge.health()[1]["busy"], len(model.requests)) == (False, 1)


def test_the_time_limit_withdraws_a_waiting_prompt_and_leaves_the_typed_turn_alone(start, daemon, session, local):
    assert outcome(start(turn=0.5).stream("Hello")) == ("TURN_TIMEOUT", "")
    wait_for(lambda: not session.row()["sessionActions"]["followUps"], "the withdrawal")
    assert (daemon.sent("abort"), session.is_busy) == ([], True)


def test_a_long_tool_call_is_no_silence_and_the_time_limit_aborts_it(start, session, model):
    model.script(Answer("Working.", tool=SLEEP))
    assert outcome(start(silence=0.9, turn=1.2).stream("Hello")) == ("TURN_TIMEOUT", "Working.")
    wait_for(lambda: not session.is_busy, "the abort")


def test_silence_lets_the_caller_go_while_the_turn_keeps_the_session(start, daemon, model):
    model.script(answer := Answer(hold=True))
    bridge = start(silence=0.2)
    status, body = bridge.send("Hello")
    assert (status, body["timedOut"], "code" in body) == (504, True, False)
    assert bridge.health()[1]["turnState"] == "running"
    answer.release()
    bridge.wait_until_free()
    assert daemon.sent("abort") == []


def test_a_quiet_stream_is_kept_alive(start, model):
    model.script(Answer(hold=True))
    with start(keepalive=0.01).request("POST", "/stream", json.dumps({"text": "Hi", "correlationId": "c"})) as stream:
        assert [stream.readline() for _ in range(4)] == [b": open\n", b"\n", b": keepalive\n", b"\n"]


@pytest.mark.parametrize("ending", ["kill", "stop", "renew", "daemon"])
def test_a_session_that_ends_in_a_turn_fails_it_without_a_code(bridge, daemon, session, model, ending):
    model.script(Answer("Half", hold=True))
    frames = bridge.stream("Hello")
    next(frames)
    (daemon.__exit__ if ending == "daemon" else getattr(session, ending))()
    assert outcome(frames) == ("no code", "Half")


@pytest.mark.parametrize("has_heard", [True, False])
def test_a_service_that_stops_tells_the_caller_and_takes_its_prompt_back(home, daemon, session, local, has_heard):
    if not has_heard:  # of the queue
        session.drop_events()
    with service(home):
        frames = queued(Bridge(home, session.id), session, local)
    assert outcome(frames) == ("no code", "")
    wait_for(lambda: not session.row()["sessionActions"]["followUps"], "the withdrawal")
    assert daemon.sent("abort") == []


@pytest.mark.parametrize(
    ("error", "code"),
    [
        ('Authentication failed for "x". See /home/dev/secret', "PRIME_AGENT_PROVIDER_UNAUTHORIZED"),
        ("No model is selected. See /home/dev/secret", "PRIME_AGENT_DELIVERY_FAILED"),
    ],
)
def test_a_refused_prompt_is_classified_and_never_quoted(bridge, session, error, code):
    session.refusal = error
    status, body = bridge.send("Hello")
    assert (status, body["code"], "secret" in str(body)) == (503, code, False)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        *(({"errorMessage": text}, turn.UNAUTHORIZED) for text in ("Unauthorised", "invalid_api_key", "HTTP 401")),
        ({"diagnostics": [7, {"details": {"kind": "auth"}}]}, turn.UNAUTHORIZED),
        ({"errorMessage": "500 used 401 tokens, status 4012"}, turn.PROVIDER),
        ({"errorMessage": " " * 4086 + "status 4012"}, turn.PROVIDER),
        ({"errorMessage": None, "diagnostics": 7}, turn.PROVIDER),
    ],
)
def test_a_providers_error_is_classified(fields, expected):
    assert turn.of_message({"stopReason": "error", **fields}) == expected


def test_an_answer_whose_end_the_daemon_dropped_is_read_from_the_conversation(bridge, session, model):
    assert bridge.send("Hello")[0] == 200
    model.script(first := Answer("Looking.", tool=("bash", {"command": "true"}), hold=True), Answer("Found."))
    frames = bridge.stream("Hello")
    wait_for(first.reached.is_set, "the turn")
    session.drop_events()
    first.release()
    assert outcome(frames) == (None, "Looking.\n\nFound.")


@pytest.mark.parametrize("overtakes", [False, True])
def test_a_turn_whose_start_the_daemon_dropped_is_picked_up(bridge, daemon, session, model, overtakes):
    model.script(Answer("Looking.", tool=("bash", {"command": "true"})), last := Answer("Found.", hold=True))
    daemon.before["prompt_and_wait"] = session.drop_events
    frames = bridge.stream("Hello")
    wait_for(last.reached.is_set, "the turn")
    session.resync(overtakes=overtakes)
    last.release()
    assert outcome(frames) == (None, "Looking.\n\nFound.")


def test_a_typed_turn_that_began_among_dropped_events_stays_out_of_the_reply(bridge, session, model):
    model.script(ours := Answer("Ours", hold=True), local := Answer("Local", hold=True))
    frames = bridge.stream("Hello")
    wait_for(ours.reached.is_set, "the turn")
    session.drop_events()
    session.type("Typed")
    ours.release()
    wait_for(local.reached.is_set, "the typed turn")
    session.resync()
    assert [frame["text"] for frame in frames] == ["Ours", "Ours"]


@ONLY_0_10
@pytest.mark.parametrize("is_ours_first", [True, False])
def test_an_answer_to_two_prompts_at_once_is_not_sent(bridge, daemon, session, model, is_ours_first):
    session.follow_up_mode = "all"
    model.script(running := Answer("Local", hold=True), Answer("To both"))
    daemon.before["prompt_and_wait"] = lambda: [session.type(text) for text in ["One", "Two"][: 2 - is_ours_first]]
    frames = bridge.stream("Hello")
    wait_for(lambda: len(session.row()["sessionActions"]["followUps"]) == 2 - is_ours_first, "our prompt to queue")
    if is_ours_first:
        session.type("Three")
    running.release()
    assert outcome(frames) == ("TURN_ABORTED", "")
    assert daemon.sent("abort") == []


@ONLY_0_10
def test_a_run_that_a_background_cell_starts_stays_out_of_the_reply(bridge, session, model):
    model.script(ours := Answer("Ours", hold=True), later := Answer("About the cell"))
    frames = bridge.stream("Hello")
    wait_for(ours.reached.is_set, "the turn")
    session.finish_background_cell()
    ours.release()
    assert [frame["text"] for frame in frames] == ["Ours", "Ours"]
    wait_for(later.reached.is_set, "the cell's run")


@ONLY_0_10
def test_a_session_that_waits_for_its_quota_is_busy(bridge, model):
    model.script(Answer(status=429, error="Quota"))
    assert outcome(bridge.stream("Hello")) == ("PROVIDER_ERROR", "")
    assert bridge.send("Again")[0] == 429
