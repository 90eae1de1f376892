"""How the extension shares a session with its host and other extensions. wire/ has what holds for the service too."""

from pathlib import Path

import pytest

from tests.doubles.model import Answer
from tests.support.agents import wait_for

pytestmark = pytest.mark.slow


def test_a_prompt_leaves_no_mark_in_the_session(agent, bridge, model):
    assert bridge.send("Hello")[0] == 200
    assert model.requests[0].texts("user") == ["Hello"]
    transcript = Path(agent.call("get_state")["sessionFile"])
    wait_for(lambda: transcript.exists() and "Echo" in transcript.read_text(), "the transcript")
    assert "dkg-fleet-turn" not in transcript.read_text()


def test_the_hosts_compaction_saves_a_turn_that_overflowed(agent, bridge, model):
    agent.ask("Something to compact")
    model.script(Answer(status=400, error="Your input exceeds the context window of this model"), Answer("It fits now"))
    status, body = bridge.send("Hello")
    assert (status, body["text"]) == (200, "It fits now")
    agent.wait_for_event("compaction_end")


def test_a_prompt_that_another_extension_rewrites_is_still_ours(bridge):
    assert bridge.send("REWRITE this")[1]["text"] == "Echo: Be brief. REWRITE this"


def test_a_prompt_that_another_extension_takes_frees_the_session(bridge):
    status, body = bridge.send("CONSUME this")
    assert (status, body["code"]) == (503, "PRIME_AGENT_DELIVERY_FAILED")
    assert bridge.send("Again")[1]["text"] == "Echo: Again"
