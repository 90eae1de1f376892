"""What release 1.1.0 stored under a path, and what its removals hid, with its own hooks, server and command."""

import pytest

from tests.coding_agents.support import Host, settle
from tests.support.command import dkg_fleet, remembered
from tests.support.repositories import repository, worktree

pytestmark = pytest.mark.slow

HIDDEN, SHOWN, LATER = "Port the parser to Rust", "Why is the ledger slow?", "Port the lexer to Go"


@pytest.fixture
def ledger(v1_1_0, home, node):
    folder = repository(home.path / "ledger", "git@git.example:acme/ledger.git")
    v1_1_0.run("claude_adapter", home)
    session = Host(home, "claude", folder)
    session.turn(HIDDEN)
    session.turn(SHOWN)
    with session.server() as client:
        client.call("dkg_memory", action="add", content="Port 8080")
        client.call("dkg_memory", action="replace", content="Listen on 9090", old_text="Port 8080")
    assert remembered(home) == ["Listen on 9090", SHOWN]
    yield folder
    settle(home)


def test_a_turn_is_recalled_in_its_repository_and_a_fact_everywhere_with_the_node_down_too(new, home, node, ledger):
    new.run("claude_adapter", home)
    node.stop()
    tree, other = worktree(ledger, home.path / "tree"), repository(home.path / "other")
    assert [SHOWN in Host(home, "claude", one).prompt("slow ledger") for one in (tree, other)] == [True, False]
    assert "Listen on 9090" in Host(home, "claude", other).prompt("listen on 9090?")
    assert Host(home, "claude", ledger).prompt("port the parser") == ""


@pytest.mark.parametrize("first", ["prompt", "erase", "import"])
def test_what_a_removal_hid_is_marked_once_and_never_erased_unseen(new, home, node, ledger, first):
    dkg_fleet(home, "export", "old.jsonl")
    new.run("claude_adapter", home)
    if first == "erase":
        new.run("dkg_memory_archive", home, state="erased", what="forgotten")
    elif first == "import":
        dkg_fleet(home, "erase", "--all", "--yes")
        new.run("dkg_memory_archive", home, state="imported", path="~/old.jsonl", erased=True)
    session = Host(home, "claude", ledger)
    session.event("SessionStart")
    settle(home)
    session.turn(LATER)

    assert (remembered(home), remembered(home, "--hidden")) == ([LATER, "Listen on 9090", SHOWN], [HIDDEN])
    result = new.run("dkg_memory_archive", home, state="erased", what="forgotten")
    assert (result["turns"], len(node.turns), remembered(home, "--hidden")) == (0, 3, [HIDDEN])
    assert "Port 8080" not in str(list(node.triples.store))
