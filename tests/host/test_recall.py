"""Recall in a real agent: the provider's cache, other projects, and a turn that was mended."""

from itertools import pairwise

import pytest

from tests.doubles.model import Answer
from tests.support.agents import Agent, tool_call, wait_for
from tests.support.homes import write
from tests.support.tools import Tools, items_in, store_turn

pytestmark = pytest.mark.slow

FACT = "Staging runs on Postgres 16"


def first_block(agent, model, prompt):
    agent.ask(prompt)
    return items_in("\n".join(text for text in model.requests[-1].texts("user") if "<recalled-memory>" in text))


def test_each_request_starts_with_the_whole_of_the_one_before(connected, node, model):
    Tools(connected.config).memory("add", FACT)
    with Agent(connected, model.url) as agent:
        assert [item["fact"] for item in first_block(agent, model, "which database does staging use?")] == [FACT]
        first = len(model.requests) - 1
        model.script(Answer(tool=tool_call("seq 9000")), Answer("Read."))
        agent.ask("Read the log")
        agent.ask("And the staging database, again?")
    requests = [request.body["messages"] for request in model.requests[first:]]
    assert [later[: len(earlier)] for earlier, later in pairwise(requests)] == requests[:-1]
    assert (len(requests), str(requests[-1]).count("<recalled-memory>")) == (4, 1)


def test_another_projects_turn_is_labelled_or_left_out_and_a_mended_turn_is_whole(connected, node, model):
    first, second = (write(connected.path / name / ".git", "").parent for name in "ab")
    prompt = "reset the database in this repo"
    with Agent(connected, model.url, cwd=first) as agent:
        agent.ask("To reset the database in this repo, run make wipe")
        wait_for(lambda: node.turns, "the turn")
    for reply, state in (("Let me che", "failed"), ("It uses port 7431.", "stored")):
        store_turn(node, "Which port resets the database of the repo?", reply, turnId="t", persistenceState=state)
    Tools(connected.config).recall(prompt)
    Tools(connected.config).configure(store_turns=False, recall_from="all")
    with Agent(connected, model.url, cwd=second) as agent:
        old, foreign = first_block(agent, model, prompt)
        assert (old["talk"][0]["agent"], foreign["other_project"]) == ("It uses port 7431.", str(first))
        Tools(connected.config).configure(recall_from="project")
        agent.call("new_session")
        assert [item["id"] for item in first_block(agent, model, prompt)] == [old["id"]]
