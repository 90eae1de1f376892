"""However stores, pauses, removals, node faults and kills interleave, only permitted turns arrive, each once."""

import itertools
import os
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from dkg_fleet.capture.turns import Turn
from dkg_fleet.cli.table import run_typed
from dkg_fleet.cli.verb import Caller
from dkg_fleet.settings import Connection, Settings
from dkg_fleet.store.edits import Edit
from dkg_fleet.store.facts import Facts
from dkg_fleet.sync.outbox import Outbox
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test

from tests.doubles.node import DkgNode
from tests.support.homes import Home, write

pytestmark = pytest.mark.slow

AGENTS = st.sampled_from(["prime", "hermes"])
FOLDERS = st.sampled_from(["work", "private"])
FAULTS = [{"status": 500}, {"status": 503}, {"drop": True}, {"drop": True, "handled": True}]
CHANGES = {"os.rename", "os.remove", "os.mkdir", "tempfile.mkstemp", "http.client.send"}


def is_killed(work, before_change):
    """Do `work` in a process that dies before its Nth change, with no chance to clean up."""
    if pid := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        assert status in (0, 9)
        return status == 9
    changes = itertools.count(1)
    sys.addaudithook(lambda event, _: event in CHANGES and next(changes) == before_change and os._exit(9))
    with suppress(BaseException):
        work()
        os._exit(0)
    return os._exit(1)


class Laptop(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.scratch = tempfile.TemporaryDirectory()
        self.home = Home(Path(self.scratch.name))
        self.node = DkgNode(self.home.dkg_home, self.home.agent_dir).__enter__()
        self.numbers = itertools.count()
        self.permitted, self.facts, self.is_paused, self.excluded = [], set(), False, set()
        for agent, folder in (("prime", "work"), ("hermes", "private")):
            write(self.config(agent), {"daemon_url": self.node.url, "dkg_home": str(self.home.dkg_home)})
            (self.home.path / folder).mkdir()

    def config(self, agent):
        return self.home.path / agent / "state" / "dkg.json"

    def settings(self, agent, folder="work"):
        return Settings.load(self.config(agent), f"{agent}_adapter", home=self.home.path, cwd=self.home.path / folder)

    @rule(agent=AGENTS, folder=FOLDERS, reports=st.integers(1, 2), kill=st.integers(0, 3))
    def store(self, agent, folder, reports, kill):
        """A process that dies over a turn is started again and told of it once more."""
        text, outbox = f"turn-{next(self.numbers)}", Outbox(self.settings(agent, folder))
        turn = Turn("session", text, text, "Done")
        if kill:
            is_killed(lambda: outbox.put_turn(turn), kill)
        for _ in range(reports):
            outbox.put_turn(turn)
        self.permitted += [] if self.is_paused or folder in self.excluded else [text]

    @rule(verb=st.sampled_from(["pause", "resume", "exclude", "include"]), folder=FOLDERS)
    def choose(self, verb, folder):
        own = self.settings("prime", folder)
        run_typed(Caller("/dkg", own.account, own.cwd, [Connection(own.role, own.path, own.state_path)]), verb)
        self.is_paused = {"pause": True, "resume": False}.get(verb, self.is_paused)
        self.excluded = {"exclude": self.excluded | {folder}, "include": self.excluded - {folder}}.get(
            verb, self.excluded
        )

    @rule(action=st.sampled_from(["add", "remove"]), text=st.sampled_from(["Ada drinks tea.", "The team is small."]))
    def edit(self, action, text):
        Outbox(self.settings("hermes")).put_edit(Edit(action, text))
        self.facts = self.facts | {text} if action == "add" else self.facts - {text}

    @rule(route=st.sampled_from(["*/persist-turn", "*/wm/write", "/api/*"]), fault=st.sampled_from(FAULTS))
    def disturb(self, route, fault):
        self.node.inject(route, times=2, **fault)

    @rule(agent=AGENTS, kill=st.integers(0, 12))
    def deliver(self, agent, kill):
        is_killed(Outbox(self.settings(agent)).deliver, kill)

    def teardown(self):
        try:
            self.node.faults.clear()
            for outbox in (Outbox(self.settings(agent)) for agent in ("prime", "hermes")):
                assert (outbox.deliver(), outbox.waiting(), outbox.rejected()) == (None, [], [])
            assert sorted(turn.user for turn in self.node.turns) == sorted(self.permitted)
            own = self.settings("prime")
            assert {fact.text for fact in Facts(own, own.node()).read()[0]} == self.facts
        finally:
            self.node.__exit__()
            self.scratch.cleanup()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_each_permitted_turn_arrives_exactly_once():
    quick = {"max_examples": 20, "stateful_step_count": 25, "suppress_health_check": list(HealthCheck)}
    run_state_machine_as_test(Laptop, settings=settings(derandomize=True, deadline=None, database=None, **quick))
