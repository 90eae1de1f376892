"""On Prime Agent, a prompt that is in its input handlers keeps its place, so a typed one cannot overtake it."""

import pytest

from tests.doubles.model import Answer
from tests.support.agents import wait_for

pytestmark = pytest.mark.slow


def test_the_same_text_typed_just_ahead_of_ours_stays_out_of_the_reply(agent, bridge, model, tmp_path):
    text = f"WAIT FOR {tmp_path}/gate"
    local = Answer("Local", hold=True)
    model.script(local, Answer("Ours"))
    frames = bridge.stream(text)
    agent.prompt(text)
    wait_for(local.reached.is_set, "the local turn")
    (tmp_path / "gate").touch()
    agent.wait_for_event("queue_update")
    assert bridge.health()[1]["turnState"] == "queued"
    local.release()
    assert [frame["text"] for frame in frames] == ["Ours", "Ours"]


def test_a_prompt_that_starts_after_its_verdict_never_reaches_the_model(agent, bridge, model, tmp_path):
    local = Answer("Local", hold=True)
    model.script(local)
    frames = bridge.stream(f"WAIT FOR {tmp_path}/gate")
    agent.prompt("Typed")
    wait_for(local.reached.is_set, "the local turn")
    (tmp_path / "gate").touch()
    agent.wait_for_event("queue_update")
    agent.call("abort")
    assert next(frames)["code"] == "PRIME_AGENT_DELIVERY_FAILED"

    agent.ask("Typed again")
    assert bridge.send("Again")[1]["text"] == "Echo: Again"
    assert [request.prompt for request in model.requests] == ["Typed", "Typed again", "Again"]
    assert "withdrawn" in model.requests[-1].texts("user")[2]
