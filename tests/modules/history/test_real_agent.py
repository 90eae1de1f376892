"""Transcripts that real pi writes, and what its hooks and the node's UI have stored of them."""

import json
import shutil

import pytest

from tests.doubles.model import Answer, Model
from tests.modules.history.sessions import import_once, info
from tests.support import prime
from tests.support.agents import Agent, tool_call, wait_for
from tests.support.homes import write
from tests.support.workers import await_worker

pytestmark = pytest.mark.slow


def type_in_the_ui(node, agent, text):
    since = len(agent.events)
    status, answer = node.call("POST", "/api/prime-agent-channel/send", {"text": text, "correlationId": "ui-1"})
    assert status == 200, answer
    agent.wait_for_event("agent_end", since=since)


def hold_a_conversation(home, node):
    """Four turns: one with a tool and a retry, one from the UI, one that a fork leaves behind, and the fork's own."""
    with Model() as model, Agent(home, model.url) as agent:
        first = agent.session_id
        model.script(Answer("Looking.", tool=tool_call("echo hi")), Answer("Fo", error="Overloaded"), Answer("Found."))
        agent.ask(f"Why does the zebra \U0001f993 use {node.token}?")
        type_in_the_ui(node, agent, "From the UI")
        agent.ask("Left behind")
        agent.call("fork", entryId=agent.call("get_fork_messages")["messages"][-1]["entryId"])
        agent.ask("In the fork " + "and on " * 2000)
        return first, agent.session_id


def everything_about(turns):
    return sorted((turn.session_id, turn.turn_id, turn.user, turn.assistant, turn.state) for turn in turns)


@pytest.fixture(autouse=True)
def _quick_retries(home):
    write(home.settings, {"retry": {"baseDelayMs": 10, "provider": {"maxRetries": 0}}})


def test_the_import_finds_and_repeats_exactly_what_the_hooks_stored(installed, node):
    first, fork = hold_a_conversation(installed, node)
    await_worker(installed)
    assert len(node.turns) == 4

    listed = info(installed).succeeded()
    assert not listed.warnings
    assert [
        (one["id"], one["turns"], one["parent_id"], one["models"], one["cwd"]) for one in listed["transcripts"]
    ] == [(session_id, 3, None, ["scripted"], str(installed.path)) for session_id in (fork, first)]
    assert [one["id"] for one in info(installed, search="behind")["transcripts"]] == [first]

    assert import_once(installed, node) == (0, 4)

    shutil.rmtree(installed.store.parent)
    with type(node)(installed.dkg_home, installed.agent_dir) as empty:
        prime.run(installed).succeeded()
        assert import_once(installed, empty) == (4, 0)
        assert everything_about(empty.turns) == everything_about(node.turns)


def test_without_hooks_only_the_turn_from_the_ui_is_there_and_later_sessions_recall_the_rest(home, node):
    prime.run(home, config={"memory_mode": "tools-only"}).succeeded()
    hold_a_conversation(home, node)
    assert import_once(home, node) == (3, 1)

    prime.run(home, config={"memory_mode": "hooks"}).succeeded()
    with Model() as model:

        def recalls():
            """Recall gives up after half a second, which a loaded machine can take."""
            with Agent(home, model.url) as agent:
                agent.ask("What was it about the zebra?")
            return "Looking. Found." in json.dumps(model.requests[-1].texts("user")).replace("\\\\n\\\\n", " ")

        wait_for(recalls, "the imported turn in a request")
