"""The developer, other extensions and the bridge share a session, and the bridge reports only its own turns."""

import pytest

from tests.doubles.model import Answer
from tests.support.agents import tool_call, wait_for

pytestmark = pytest.mark.slow


def test_a_local_turn_makes_the_bridge_busy(agent, bridge, model):
    local = Answer("Local", hold=True)
    model.script(local)
    agent.prompt("Typed")
    wait_for(local.reached.is_set, "the local turn")
    status, body = bridge.send("Hello")
    assert (status, body["retryAfter"]) == (429, 5)
    local.release()
    bridge.wait_until_free()
    assert bridge.send("Hello")[1]["text"] == "Echo: Hello"
    assert [request.prompt for request in model.requests] == ["Typed", "Hello"]


def test_a_local_follow_up_with_the_same_text_stays_out_of_the_reply(agent, bridge, model):
    ours, local = Answer("Ours", hold=True), Answer("Local")
    model.script(ours, local)
    frames = bridge.stream("Hello")
    wait_for(ours.reached.is_set, "our turn")
    agent.prompt("Hello")
    ours.release()
    assert [(frame["type"], frame["text"]) for frame in frames] == [("delta", "Ours"), ("final", "Ours")]
    wait_for(local.reached.is_set, "the local turn")


def test_a_local_steer_ends_the_turn_and_stays_out_of_the_reply(agent, bridge, model):
    ours, local = Answer("Ours", tool=tool_call("true"), hold=True), Answer("Local")
    model.script(ours, local)
    frames = bridge.stream("Hello")
    wait_for(ours.reached.is_set, "our turn")
    agent.prompt("Do this instead", "steer")
    ours.release()
    delta, error, final = frames
    assert (delta["text"], error["code"], final["text"]) == ("Ours", "PRIME_AGENT_TURN_ABORTED", "Ours")
    wait_for(lambda: agent.call("get_last_assistant_text").get("text") == "Local", "the local answer")


def test_a_prompt_that_another_extension_rewrites_is_still_ours(bridge):
    assert bridge.send("REWRITE this")[1]["text"] == "Echo: Be brief. REWRITE this"


def test_a_prompt_that_another_extension_takes_frees_the_session(bridge):
    status, body = bridge.send("CONSUME this")
    assert (status, body["code"]) == (503, "PRIME_AGENT_DELIVERY_FAILED")
    assert bridge.send("Again")[1]["text"] == "Echo: Again"
