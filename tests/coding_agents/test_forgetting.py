"""Nothing is destroyed that was not named: through the MCP server, the hooks and the command."""

import json

import pytest

from tests.coding_agents.support import Host, settle
from tests.support.command import dkg_fleet, remembered

pytestmark = pytest.mark.slow

FACTS = ["The cache is Redis", "Ada owns the ledger", "Lunch is at the corner"]


@pytest.fixture
def memory(claude):
    with claude.server() as client:
        yield lambda action, content, **more: client.call("dkg_memory", action=action, content=content, **more)


def prompts(node):
    return [turn.user for turn in node.turns]


@pytest.mark.parametrize("is_up", [True, False], ids=["node up", "node down"])
def test_an_ambiguous_removal_is_answered_with_the_matches(memory, home, node, is_up):
    for fact in FACTS:
        memory("add", fact)
    if not is_up:
        node.stop()
    answer = memory("remove", "the")
    assert [fact in answer for fact in FACTS] == [True] * 3
    assert "nothing was changed" in answer
    if not is_up:
        node.start()
    assert sorted(remembered(home)) == sorted(FACTS)


def test_a_common_word_names_no_fact_even_if_only_one_has_it(memory, home):
    memory("add", FACTS[0])
    assert "does not name one" in memory("remove", "the")
    assert memory("remove", "redis")["removed"] == [FACTS[0]]


def test_a_correction_hides_nothing_else_and_forget_takes_only_whole_quotations(memory, claude, home, node):
    staying = ["Port the parser to Rust", "Use port 8080 for now", "Why is pytest slow?", "Nobody prefers pytests"]
    quoting = "Remember: Ada **prefers\npytest**"
    for prompt in (*staying, quoting):
        claude.turn(prompt)
    for fact in ("Port 8080", "Prefers pytest."):
        memory("add", fact)
    memory("replace", "Port 9090", old_text="Port 8080")
    (fact,) = (
        one
        for one in json.loads(dkg_fleet(home, "list", "--json").stdout)["items"]
        if one.get("text") == "Prefers pytest."
    )

    shown = dkg_fleet(home, "forget", fact["id"]).stdout
    assert ("Remember: Ada" in shown, "To forget 1 fact and 1 turn" in shown) == (True, True)
    assert len(remembered(home)) == 7
    assert dkg_fleet(home, "forget", fact["id"], "--yes").returncode == 0
    settle(home)
    assert (sorted(remembered(home)), prompts(node)) == (sorted([*staying, "Port 9090"]), staying)
    assert "Port the parser" in Host(home, "claude").prompt("port the parser")


def test_a_models_removal_destroys_no_turn_and_does_not_come_back_through_one(memory, claude, home, node):
    fact, question = "Ada lives in Oslo.", "Where does Ada live, in Oslo?"
    claude.turn("Note that Ada lives in Oslo")
    memory("add", fact)
    memory("remove", fact)
    claude.turn("Forget where Ada lives", f'I removed "{fact}"')

    assert "2 turn(s) that a removed fact hides stay" in dkg_fleet(home, "erase", "--forgotten", "--yes").stdout
    assert Host(home, "claude").prompt(question) == ""
    assert (remembered(home), remembered(home, "--hidden")) == ([], prompts(node)[::-1])
    assert len(node.turns) == 2

    assert "Note that Ada" in dkg_fleet(home, "forget", "--hidden").stdout
    dkg_fleet(home, "forget", "--hidden", "--yes")
    settle(home)
    assert "Oslo" not in node.held()
