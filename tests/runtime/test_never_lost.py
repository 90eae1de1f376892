"""However agents, forgetting, kills and the node's troubles interleave, nothing is lost and nothing comes back."""

import itertools
import json
import re
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest
from dkg_fleet.capture.remember import remember
from dkg_fleet.cli.table import run_typed
from dkg_fleet.cli.verb import Caller
from dkg_fleet.settings import Connection
from dkg_fleet.shared.connections import CODING_AGENTS
from dkg_fleet.sync import replica
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from tests.doubles.node import DkgNode
from tests.support.crashes import is_killed
from tests.support.homes import Home, write
from tests.support.tools import holds, say, store_turn, sync

pytestmark = pytest.mark.slow

AGENTS = st.sampled_from(["claude", "codex"])
KILLS = st.integers(0, 60)
FAULTS = [
    {"status": 500},
    {"status": 503},
    {"drop": True},
    {"drop": True, "handled": True},
    {"status": 200, "body": {"written": 1}},
]


class Laptop(RuleBasedStateMachine):
    is_rc_10 = False

    def __init__(self):
        super().__init__()
        self.scratch = tempfile.TemporaryDirectory()
        self.home = Home(Path(self.scratch.name))
        self.node = DkgNode(self.home.dkg_home, self.home.agent_dir).__enter__()
        self.node.is_rc_10, self.on_disk = self.is_rc_10, []
        self.words = (f"word{number}x" for number in itertools.count())
        self.kept, self.only_on_node, self.gone, self.is_paused = set(), set(), set(), False
        self.agents = {
            name: Connection(*agent.connection(self.home.path / name)) for name, agent in CODING_AGENTS.items()
        }
        for name, connection in self.agents.items():
            write(connection.config, {"daemon_url": self.node.url, "dkg_home": str(self.home.dkg_home)})
            write(self.home.data / "agents" / f"{name}.json", connection.stored(self.home.path))

    def settings(self, agent="claude"):
        return self.agents[agent].settings(home=self.home.path, cwd=self.home.path)

    def typed(self, text):
        return run_typed(Caller("/dkg", self.settings().account, self.home.path, list(self.agents.values())), text)

    def listed(self):
        items = json.loads(self.typed("list --limit 999 --json"))["items"]
        return sorted(item.get("text") or item["prompt"] for item in items)

    @rule(agent=AGENTS, reports=st.integers(1, 2), kill=st.integers(0, 3))
    def store(self, agent, reports, kill):
        """A process that dies over a turn is started again and told of it once more."""
        word = next(self.words)
        is_killed(lambda: say(self.settings(agent), word), kill)
        assert {say(self.settings(agent), word) for _ in range(reports)} == {not self.is_paused}
        (self.gone if self.is_paused else self.kept).add(word)

    @rule(agent=AGENTS)
    def add_fact(self, agent):
        self.kept.add(word := next(self.words))
        remember(self.settings(agent), {"action": "add", "content": word})

    @rule(verb=st.sampled_from(["pause", "resume", "resume"]))
    def choose(self, verb):
        self.typed(verb)
        self.is_paused = verb == "pause"

    @precondition(lambda self: self.node.running)
    @rule()
    def chat_in_the_ui(self):
        self.node.faults.clear()
        self.only_on_node.add(word := next(self.words))
        store_turn(self.node, word, "Done")

    @precondition(lambda self: self.kept)
    @rule(choice=st.integers(0, 99), kill=st.integers(0, 12))
    def forget(self, choice, kill):
        """After a kill, the developer types it again."""
        word = sorted(self.kept)[choice % len(self.kept)]
        if is_killed(lambda: self.typed(f"forget --matching {word} --yes"), kill):
            self.typed(f"forget --matching {word} --yes")
        else:
            assert not holds(self.home.store.parent, word)
        self.kept.remove(word)
        self.gone.add(word)

    @rule(kills=st.lists(KILLS, min_size=1, max_size=3))
    def run_the_worker(self, kills):
        for kill in kills:
            is_killed(lambda: sync(self.settings(), thorough=False), kill)

    @rule(route=st.sampled_from(["*/wm/write", "*/wm/discard", "/api/query"]), fault=st.sampled_from(FAULTS))
    def disturb(self, route, fault):
        self.node.inject(route, times=2, **fault)

    @rule(rows=st.sampled_from([None, 1, 5]))
    def cap_answers(self, rows):
        self.node.most_rows = rows

    @rule(is_up=st.sampled_from([True, True, False]))
    def switch_node(self, is_up):
        if is_up != self.node.running:
            self.node.start() if is_up else self.node.stop(clean=False)

    @rule()
    def flush_node(self):
        self.on_disk = list(self.node.triples.store)

    @rule(is_crash=st.booleans())
    def lose_the_nodes_data(self, is_crash):
        """A crash goes back to what was on its disk. What only the node had is the node's to lose."""
        if is_crash:
            self.node.triples.store.clear()
            self.node.triples.store.extend(self.on_disk)
            if "agent-context" in self.node.graphs:
                self.node.note_change(SimpleNamespace(name="chat-turns"))
        else:
            self.node.reset()
            self.on_disk = []
        self.only_on_node = {word for word in self.only_on_node if word in self.node.held()}

    @invariant()
    def nothing_is_lost_and_nothing_is_back(self):
        listed = self.listed()
        self.kept |= self.only_on_node.intersection(listed)
        self.only_on_node -= {*listed}
        assert listed == sorted(self.kept)
        assert [word for word in self.only_on_node if word not in self.node.held()] == []

    def teardown(self):
        try:
            self.node.faults.clear()
            self.switch_node(is_up=True)
            assert self.typed("sync") == "Nothing waits for the node."
            words = sorted(self.kept | self.only_on_node)
            assert sorted(re.findall(r'"(word\d+x)"', self.node.held())) == self.listed() == words
            assert [word for word in self.gone if holds(self.home.store.parent, word)] == []
        finally:
            self.node.__exit__()
            self.scratch.cleanup()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("is_rc_10", [False, True])
def test_nothing_is_lost_nothing_returns_and_the_replica_converges(is_rc_10, monkeypatch):
    monkeypatch.setattr(Laptop, "is_rc_10", is_rc_10)
    monkeypatch.setattr(replica, "QUIET_SECONDS", 0)
    monkeypatch.setattr(replica, "_SMALL", 0 if is_rc_10 else 4)
    quick = {
        "max_examples": 12,
        "stateful_step_count": 40,
        "suppress_health_check": list(HealthCheck),
        "phases": ["generate"],
    }
    run_state_machine_as_test(Laptop, settings=settings(derandomize=True, deadline=None, database=None, **quick))
