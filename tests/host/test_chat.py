import json
from pathlib import Path

import pytest

from tests.doubles.model import Answer
from tests.doubles.node import DkgNode
from tests.support.agents import Agent, tool_call, wait_for
from tests.support.bridge import Bridge
from tests.support.playbooks import provision

pytestmark = pytest.mark.slow

SECRET = "sk-made-up-secret"


def test_chat_goes_from_the_node_to_the_session_and_back(home, model):
    with DkgNode(home.dkg_home, home.agent_dir) as node:
        provision(home)
        with Agent(home, model.url) as agent:
            Bridge(home, agent.session_id)
            status, body = node.call("POST", "/api/prime-agent-channel/send", {"text": "Hello", "correlationId": "c1"})
            assert (status, body["text"]) == (200, "Echo: Hello")
            assert body["sessionId"] == f"prime-agent:dkg-ui:{agent.session_id}"


def test_send_answers_and_leaves_no_mark_in_the_session(agent, bridge, model):
    text = 'Caf\u00e9 "quoted"\nsecond line'
    expected = {"text": f"Echo: {text}", "correlationId": "c1", "sessionId": agent.session_id}
    assert bridge.send(f"  {text}\n", correlationId="c1") == (200, expected)
    assert model.requests[0].texts("user") == [text]
    transcript = Path(agent.call("get_state")["sessionFile"])
    wait_for(lambda: transcript.exists() and "Echo" in transcript.read_text(), "the transcript")
    assert "dkg-fleet-turn" not in transcript.read_text()


def test_prompts_may_follow_each_other_without_a_pause(bridge):
    assert [bridge.send(str(number))[1].get("text") for number in range(10)] == [f"Echo: {n}" for n in range(10)]


@pytest.mark.parametrize("text", ["/compact", "/again", "!echo hello"])
def test_a_prompt_is_never_a_command(bridge, text):
    assert bridge.send(text)[1]["text"] == f"Echo: {text}"


def test_stream_delivers_text_while_the_model_is_still_writing(bridge, model):
    answer = Answer("A streamed answer", thinking="Private thoughts", hold=True)
    model.script(answer)
    frames = bridge.stream("Hello", correlationId="c1")
    first = next(frames)
    assert (first["type"], first["correlationId"]) == ("delta", "c1")
    answer.release()
    *deltas, final = [first, *frames]
    assert "".join(delta["text"] for delta in deltas) == final["text"] == "A streamed answer"
    assert final["type"] == "final"


def test_text_around_a_tool_call_is_kept_apart(bridge, model):
    model.script(Answer("Let me look.", tool=tool_call("echo $((6 * 7))")), Answer("Found it."))
    *deltas, final = bridge.stream("Look")
    assert "".join(delta["text"] for delta in deltas) == final["text"] == "Let me look.\n\nFound it."
    assert "42" in model.requests[1].texts("tool")[0]


@pytest.mark.parametrize(
    ("status", "code"), [(500, "PRIME_AGENT_PROVIDER_ERROR"), (401, "PRIME_AGENT_PROVIDER_UNAUTHORIZED")]
)
def test_a_provider_failure_is_named_but_never_quoted(provisioned, model, status, code):
    # In an agent of its own: Prime Agent stops using a key that was rejected.
    with Agent(provisioned, model.url) as agent:
        bridge = Bridge(provisioned, agent.session_id)
        model.script(*[Answer(status=status, error=f"No luck with {SECRET}")] * 10)
        error, final = bridge.stream("Hello")
        assert (error["type"], error["code"], final["type"], final["text"]) == ("error", code, "final", "")
        assert SECRET not in json.dumps([error, final])
        assert bridge.health()[1]["busy"] is False


def test_the_hosts_retry_saves_the_turn_and_repeats_no_text(bridge, model):
    model.script(Answer("The first att", error="503 overloaded"), Answer("The second attempt"))
    *deltas, final = bridge.stream("Hello")
    assert {delta["type"] for delta in deltas} == {"delta"}
    assert final["text"] == "The second attempt"


def test_the_hosts_compaction_saves_a_turn_that_overflowed(agent, bridge, model):
    agent.ask("Something to compact")
    model.script(Answer(status=400, error="Your input exceeds the context window of this model"), Answer("It fits now"))
    status, body = bridge.send("Hello")
    assert (status, body["text"]) == (200, "It fits now")
    agent.wait_for_event("compaction_end")


def test_an_abort_is_not_a_success(agent, bridge, model):
    model.script(Answer("Half", hold=True))
    frames = bridge.stream("Hello")
    assert next(frames)["text"] == "Half"
    agent.call("abort")
    error, final = frames
    assert (error["code"], final["text"]) == ("PRIME_AGENT_TURN_ABORTED", "Half")
    assert bridge.send("Again")[1]["text"] == "Echo: Again"


def test_an_abort_during_a_tool_call_is_not_a_success(agent, bridge, model, tmp_path):
    started = tmp_path / "started"
    model.script(Answer("Working.", tool=tool_call(f"touch {started}; sleep 60")))
    frames = bridge.stream("Hello")
    wait_for(started.exists, "the tool to start")
    agent.call("abort")
    *_, error, final = frames
    assert (error["code"], final["text"]) == ("PRIME_AGENT_TURN_ABORTED", "Working.")


def test_a_caller_that_leaves_does_not_stop_the_turn(agent, bridge, model):
    answer = Answer("For nobody", hold=True)
    model.script(answer)
    frames = bridge.stream("Hello")
    next(frames)
    frames.close()
    wait_for(lambda: bridge.health()[1]["clientConnected"] is False, "the bridge to notice")
    answer.release()
    assert agent.wait_for_event("agent_end")["messages"][-1]["stopReason"] == "stop"
    assert bridge.send("Again")[1]["text"] == "Echo: Again"
