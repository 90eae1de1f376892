import functools

import pytest

from tests.support.modules import run_module

CODES = ["PROVIDER_UNAUTHORIZED", "PROVIDER_ERROR", "TURN_ABORTED", "TURN_TIMEOUT", "DELIVERY_FAILED"]


@pytest.fixture
def message(installed):
    return functools.partial(run_module, "prime_message", installed, text='Say "hi"\n{{ 7*7 }}')


def prompts(bridge):
    return [body["text"] for method, body in bridge.requests if method == "POST"]


def test_the_elected_session_answers_and_the_final_frame_ends_it(message, session):
    older, newer = session("older"), session("newer", lastActiveAt="2026-08-12T10:00:00.000Z")
    result = message().succeeded()
    assert (result["text"], result["session_id"], result["changed"]) == ("From newer", "newer", True)
    assert (prompts(older), prompts(newer)) == ([], ['Say "hi"\n{{ 7*7 }}'])
    assert message(session_id="older")["text"] == "From older"


def test_a_named_session_that_is_gone_is_no_reason_to_ask_another(message, session):
    bridge = session("one")
    assert "No live session has the id other" in message(session_id="other")["msg"]
    assert bridge.requests == []


def test_check_mode_names_the_session_and_sends_nothing(message, session):
    bridge = session("one")
    assert (message(check=True)["session_id"], bridge.requests) == ("one", [])


def test_each_failure_has_its_own_message(message, session):
    assert "No live session" in message()["msg"]
    bridge, explanations = session("one"), set()
    for code in (f"PRIME_AGENT_{name}" for name in CODES):
        bridge.frames = [{"type": "error", "code": code}, {"type": "final", "text": "Half"}]
        result = message()
        assert (result.failed, result["code"], result["text"]) == (True, code, "Half")
        explanations.add(result["msg"].replace(code, ""))
    assert len(explanations) == len(CODES)
    bridge.status["POST"] = 429
    assert "busy" in message()["msg"]
    bridge.status["GET"] = 503
    assert "offline" in message()["msg"]


@pytest.mark.parametrize(("hangs_up", "words"), [(True, "went offline"), (False, "timed out")])
def test_an_answer_without_its_end_is_a_failure_and_is_not_sent_again(message, session, hangs_up, words):
    bridge = session("one")
    bridge.frames, bridge.hangs_up = [{"type": "delta", "text": "Half"}], hangs_up
    result = message(timeout=2)
    assert words in result["msg"]
    assert (result["text"], len(prompts(bridge))) == ("Half", 1)


@pytest.mark.parametrize("text", [" ", pytest.param("x" * 1_000_000, id="too long")])
def test_a_prompt_that_cannot_be_sent_is_refused(message, session, text):
    bridge = session("one")
    assert message(text=text)["msg"].startswith("text ")
    assert bridge.requests == []
