"""What pi does not have. Tools and sub-agents need a kernel, which PRIME_AGENT_KERNEL_PYTHON names."""

import pytest

from tests.doubles.model import Answer
from tests.support.agents import wait_for
from tests.support.bridge import descriptors

pytestmark = pytest.mark.slow


def test_a_sub_agent_publishes_nothing_and_stays_out_of_the_reply(agent, bridge, model, tmp_path):
    gate = tmp_path / "gate"
    cell = f"import asyncio, os\nawait rlm('A task')\nwhile not os.path.exists('{gate}'): await asyncio.sleep(0.02)"
    child = Answer("Child", hold=True)
    model.script(Answer("Delegating.", tool=("ipython", {"code": cell})), child, Answer("Delegated."))
    frames = bridge.stream("Hello")
    wait_for(child.reached.is_set, "the sub-agent")
    assert "A task" in model.requests[1].prompt
    assert list(descriptors(agent.home)) == [agent.session_id]
    gate.touch()
    *deltas, final = frames
    assert "".join(delta["text"] for delta in deltas) == final["text"] == "Delegating.\n\nDelegated."
    child.release()
    wait_for(lambda: "Child" in agent.call("get_last_assistant_text")["text"], "the parent to hear of its child")


@pytest.fixture
def parked(agent, model):
    """The held answer to a local prompt that an interrupt has left in the queue."""
    interrupted, answer = Answer("Interrupted", hold=True), Answer("Local", hold=True)
    model.script(interrupted, answer)
    agent.prompt("Typed")
    wait_for(interrupted.reached.is_set, "the local turn")
    agent.prompt("Parked")
    agent.call("abort")
    return answer


def test_a_parked_prompt_runs_first_and_stays_out_of_the_reply(bridge, model, parked):
    frames = bridge.stream("Hello")
    wait_for(parked.reached.is_set, "the parked prompt")
    assert bridge.health()[1]["turnState"] == "queued"
    parked.release()
    *deltas, final = frames
    assert "".join(delta["text"] for delta in deltas) == final["text"] == "Echo: Hello"
    assert [request.prompt for request in model.requests] == ["Typed", "Parked", "Hello"]


def test_a_prompt_that_an_interrupt_left_behind_never_reaches_the_model(agent, bridge, model, parked):
    frames = bridge.stream("Left behind")
    wait_for(parked.reached.is_set, "the parked prompt")
    agent.call("abort")
    assert next(frames)["code"] == "PRIME_AGENT_DELIVERY_FAILED"
    assert bridge.send("Again")[1]["text"] == "Echo: Again"
    assert "Left behind" not in str(model.requests)
