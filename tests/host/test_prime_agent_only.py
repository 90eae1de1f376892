"""What pi does not have. Tools and sub-agents need a kernel, which CONTRIBUTING.md says how to name."""

import pytest

from tests.doubles.model import Answer
from tests.support.agents import Agent, wait_for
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


def test_the_model_calls_the_skill_in_a_cell_and_a_guarded_call_is_refused(connected, node, model):
    cells = [
        'await dkg.memory("add", "Staging runs on Postgres 16")',
        'print((await dkg.memory_search("which database does staging use?"))["hits"][0]["snippet"].upper())',
        'await dkg.knowledge_asset_publish("team", "services")',
    ]
    model.script(*(Answer(tool=("ipython", {"code": cell})) for cell in cells), Answer("Done."))
    with Agent(connected, model.url) as agent:
        agent.ask("Use the skill")
        wait_for(lambda: node.turns, "the turn")
    assert "Lasting memory and shared knowledge" in str(model.requests[0].body["messages"][0])
    _, found, refused = model.requests[-1].texts("tool")
    assert "STAGING RUNS ON POSTGRES 16" in found
    assert "GuardError" in refused
    assert "prime_adapter_allow_direct_publish" in refused
    assert not [request for request in node.requests if "publish" in request.path]
    assert [(turn.user, turn.assistant) for turn in node.turns] == [("Use the skill", "Done.")]


def test_a_sub_agents_work_is_not_stored(connected, node, model):
    model.script(Answer(tool=("ipython", {"code": "await rlm('A task')"})))
    with Agent(connected, model.url) as agent:
        agent.ask("Delegate")
        wait_for(lambda: len(model.requests) >= 4, "the parent to hear of its child")
        agent.ask("Last")
        wait_for(lambda: "Last" in [turn.user for turn in node.turns], "the last turn")
    assert [turn.user for turn in node.turns] == ["Delegate", "Last"]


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
