"""The memory hooks in a real agent, against the node's double."""

from pathlib import Path

import psutil
import pytest
from dkg_fleet.recall.reminder import Cue, Reminder

from tests.doubles.model import Answer
from tests.support.agents import Agent, run_once, tool_call, wait_for
from tests.support.bridge import Bridge
from tests.support.modules import run_module
from tests.support.repositories import repository
from tests.support.tools import Tools, say, stored_turns

pytestmark = pytest.mark.slow

FACT, OTHER_FACT = "Staging runs on Postgres 16", "Staging is rebuilt on Sundays"
QUESTION = "which database does staging use?"


def stored(node, count):
    """The node's turns, once it has that many."""
    wait_for(lambda: len(node.turns) >= count, f"{count} turn(s)")
    return [(turn.user, turn.assistant, turn.state) for turn in node.turns]


def ask_with_recall(agent, model, answer):
    """The model's request for QUESTION. On a loaded machine recall can miss its deadline; a new session tries again."""
    for _ in range(10):
        model.script(Answer(answer))
        agent.ask(QUESTION)
        if OTHER_FACT in (request := str(model.requests[-1].body)):
            return request
        agent.call("new_session")
    raise AssertionError("Nothing was recalled")


def test_a_fact_reaches_the_next_session_until_it_is_removed(connected, node, model):
    dkg = Tools(connected.config)
    skill = connected.agent_dir / "skills" / "dkg" / "src"
    code = f"import asyncio, dkg; asyncio.run(dkg.memory('add', '{FACT}'))"
    model.script(Answer(tool=tool_call(f'PYTHONPATH={skill} python -c "{code}"')), Answer("Noted."))
    assert run_once(connected, model.url, f"Remember: {FACT}").returncode == 0
    dkg.memory("add", OTHER_FACT)

    with Agent(connected, model.url) as agent:
        assert f'"fact":"{FACT}"}}' in ask_with_recall(agent, model, "I would rather not say.")
        assert model.requests[-1].prompt == QUESTION
        assert "<recalled-memory>" not in Path(agent.call("get_state")["sessionFile"]).read_text()
        since = len(agent.events)
        agent.prompt(f"/dkg {QUESTION}")
        assert FACT in agent.wait_for_event("extension_ui_request", since, method="notify")["message"]

        dkg.memory("remove", FACT)
        assert "Postgres" not in ask_with_recall(agent, model, "I do not know.")
        agent.call("new_session")
        assert "Postgres" not in ask_with_recall(agent, model, "I do not know.")
        assert {user for user, *_ in stored(node, 4)} == {f"Remember: {FACT}", QUESTION}


def test_each_prompt_is_stored_once(connected, node, model):
    with Agent(connected, model.url) as agent:
        bridge = Bridge(connected, agent.session_id, node.token)
        model.script(
            Answer("Looking.", tool=tool_call("true")), Answer(status=500, error="Overloaded"), Answer("Done.")
        )
        agent.prompt("Tool and retry")
        stored(node, 1)
        bridge.wait_until_free()
        model.script(Answer(status=400, error="prompt is too long: 9 tokens > 1 maximum"), Answer("Compacted."))
        agent.prompt("Overflow")
        stored(node, 2)
        assert model.side_requests, "It did not compact"

        bridge.wait_until_free()
        chat = {"text": "From the UI", "correlationId": "ui-1"}
        assert node.call("POST", "/api/prime-agent-channel/send", chat)[0] == 200
        bridge.wait_until_free()
        first = agent.call("get_state")["sessionFile"]
        agent.call("fork", entryId=agent.call("get_fork_messages")["messages"][-1]["entryId"])
        agent.ask("Forked")
        agent.call("switch_session", sessionPath=first)
        agent.ask("Resumed")
        assert stored(node, 5) == [
            ("Tool and retry", "Looking.\n\nDone.", "stored"),
            ("Overflow", "Compacted.", "stored"),
            *((prompt, f"Echo: {prompt}", "stored") for prompt in ("From the UI", "Forked", "Resumed")),
        ]


def test_a_turn_that_goes_on_after_a_compaction_gets_the_digest_again(connected, model):
    Tools(connected.config, cwd=(shop := repository(connected.path / "shop"))).memory("add", FACT)
    with Agent(connected, model.url, cwd=shop) as agent:
        agent.ask("Good morning")
        overflow = Answer(status=400, error="prompt is too long: 9 tokens > 1 maximum")
        model.script(Answer(tool=tool_call("true")), overflow, Answer(tool=tool_call("true")), Answer("Done."))
        agent.prompt("Tidy up")
        wait_for(lambda: "Done." in [turn.reply for turn in stored_turns(connected)], "the turn")
    assert "Good morning" not in model.requests[-1].texts("user"), "It did not compact"
    assert [str(request.body).count(FACT) for request in model.requests] == [1] * 5


def test_the_prompt_after_such_a_compaction_gets_no_further_digest(home):
    settings = Tools(home.config, cwd=repository(home.path / "shop")).configure(use_node=False).settings
    session, kept, summary = Reminder(), Cue("1", "Tidy up"), Cue("2", "", is_compaction=True)
    for cues in ([Cue("0", "Hello")], [kept, summary]):
        session.blocks(settings, cues, 1)
    say(settings, "Paint the gallery", session_id="parallel")
    assert session.blocks(settings, [summary, kept, Cue("3", "Good morning")], 1)[-1] is None


def test_a_hanging_node_does_not_hold_up_a_prompt(connected, node, model):
    node.inject("/api/*", delay=3600)
    result = run_once(connected, model.url, QUESTION)
    assert (result.returncode, result.stdout, result.stderr) == (0, f"Echo: {QUESTION}\n", "")
    assert len(stored_turns(connected)) == 1


def test_tools_only_neither_recalls_nor_stores_nor_advertises_memory(connected, node, model):
    assert node.integration("prime-agent")["capabilities"]["dkgPrimaryMemory"] is True
    run_module("prime_adapter", connected, config={"memory_mode": "tools-only"}).succeeded()
    assert node.integration("prime-agent")["capabilities"]["dkgPrimaryMemory"] is False
    Tools(connected.config).memory("add", FACT)
    assert run_once(connected, model.url, QUESTION).returncode == 0
    assert (model.requests[-1].texts("user"), stored_turns(connected)) == ([QUESTION], [])


def test_a_turn_made_while_the_node_is_down_survives_a_kill_and_a_removal_and_arrives_once(connected, node, model):
    node.stop()
    with Agent(connected, model.url) as agent:
        agent.ask("While it was down")
        wait_for(lambda: stored_turns(connected), "the turn")
        psutil.Process(Bridge(connected, agent.session_id).descriptor["pid"]).kill()
    assert run_module("prime_health", connected)["unsent_turns"] == 1
    assert str(connected.store.parent) in run_module("prime_adapter", connected, state="absent").succeeded().warnings

    node.inject("*/chat-turns/wm/write", drop=True, handled=True, times=1)
    node.start()
    run_module("prime_adapter", connected).succeeded()
    with Agent(connected, model.url) as agent:
        agent.ask("It is back")
        assert [user for user, *_ in stored(node, 2)] == ["While it was down", "It is back"]
    wait_for(lambda: run_module("prime_health", connected)["unsent_turns"] == 0, "an empty queue")
