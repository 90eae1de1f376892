"""Prime Agent at 1.0.0 takes no lock, and still loses no turn to an erase."""

import time

import pytest
from dkg_runtime.account_paths import AccountPaths
from dkg_runtime.archive import writing
from dkg_runtime.archive.erasing import erase
from dkg_runtime.archive.memories import memories_of
from dkg_runtime.archive.wish import Wish

from tests.support.agents import Agent, wait_for

pytestmark = pytest.mark.slow


def test_a_turn_just_before_the_discard_is_kept(old, home, node, model, monkeypatch):
    old.run("prime_adapter", home)
    [memory], discard = memories_of(AccountPaths(home.path), home.dkg_home), writing.discard
    with Agent(home, model.url) as agent:

        def discard_after_a_turn(*arguments):
            agent.ask("Meanwhile")
            time.sleep(0.5)  # for a sender that is not held up to send it
            discard(*arguments)

        agent.ask("Before")
        wait_for(lambda: node.turns, "a stored turn")
        monkeypatch.setattr(writing, "discard", discard_after_a_turn)
        erase(memory, Wish.of("all", None, []), "operator", check_mode=False)
        wait_for(lambda: [turn.user for turn in node.turns] == ["Meanwhile"], "only the later turn")
