"""The real programs' sessions leave the same turns whether the hooks store them or an import does, and only once."""

import json

import pytest

from tests.coding_agents import scenes
from tests.coding_agents.support import settle
from tests.support.coding_agents import closed_url
from tests.support.command import dkg_fleet
from tests.support.modules import run_module
from tests.support.tools import holds, stored_turns

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("is_past", [False, True], ids=["live", "before the install"])
@pytest.mark.parametrize("agent", scenes.AGENTS)
def test_each_turn_is_what_was_asked_and_how_it_ended(agent, is_past, home, node, model):
    def connect():
        with closed_url() as closed:
            config = {"gateway_url": closed} if agent == "hermes" else {}
            run_module(f"{agent}_adapter", home, config=config).succeeded()

    expected = scenes.play(agent, home, model, (lambda: None) if is_past else connect)
    if is_past:
        connect()
        assert stored_turns(home) == []
        assert f"imported {len(expected)} turn(s)" in dkg_fleet(home, "import", "--history", "--yes").stdout
    settle(home)
    assert [(turn.text, turn.reply) for turn in stored_turns(home)] == expected
    assert dkg_fleet(home, "import", "--history").stdout.endswith(": nothing new.\n")

    (found,) = json.loads(dkg_fleet(home, "search", scenes.ERROR, "--limit=1", "--json").stdout)["items"]
    (shown,) = json.loads(dkg_fleet(home, "show", found["id"], "--json").stdout)["items"]
    (fix,) = shown["fixes"]
    assert (scenes.ERROR in fix["signature"], fix["failed"]["exit"], fix["succeeded"]["command"]) == (
        True,
        2,
        scenes.BUILD,
    )
    assert [step["changed"].removeprefix("ledger/") for step in fix["between"]] == ["build.sh"]
    assert agent not in ("claude", "codex") or shown["work"]["branch"]
    assert not any(holds(home.store.parent, word) for word in ("quagga", "okapi"))

    dkg_fleet(home, "sync")
    assert sorted((turn.user, turn.assistant) for turn in node.turns) == sorted(expected)
    assert "build.sh" not in node.held()
