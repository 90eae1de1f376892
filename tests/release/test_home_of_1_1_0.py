"""A home in which release 1.1.0 has stored one of everything, with its own modules, hooks, server and command."""

import itertools
import json

import pytest
from dkg_fleet.memory import Memory
from dkg_fleet.migration.steps import migrate, needs_migration
from dkg_fleet.shared.paths import AccountPaths
from dkg_fleet.store.entries import Filter
from dkg_fleet.store.review import Review

from tests.coding_agents.support import Host, settle
from tests.doubles.node import DkgNode, Network
from tests.hermes.support import MEM0
from tests.release.releases import WHERE, call_tool, in_skill
from tests.support.coding_adapters import Adapter
from tests.support.command import dkg_fleet, remembered
from tests.support.crashes import copy_of, is_killed, put_back
from tests.support.homes import write
from tests.support.tools import holds
from tests.support.workers import stop_workers

pytestmark = pytest.mark.slow

AGENTS = ("prime", "hermes", "claude", "codex")
KEPT, REMOVED, SHARED = "Staging runs on Postgres 16", "The office dog is called Rex", "Deploys freeze on Thursdays"
STORED, FORGOTTEN, QUEUED, REJECTED = "Why is the ledger slow?", "What is my salary?", "Sent later", "Never sent"
THE_DEVELOPERS = (".config", ".dkg", ".local", "transcripts", ".claude/projects", ".codex/sessions")

with_an_index = pytest.mark.parametrize("account", ["indexed"], indirect=True)


@pytest.fixture
def node(home):
    network = Network()
    with DkgNode(home.dkg_home, home.agent_dir, network=network, name="laptop") as running:
        running.is_rc_10 = True  # release 1.1.0 cannot share on a later one
        network.team("platform", running)
        yield running


class Account:
    def __init__(self, home, profile, gateway_url):
        self.home, self._gateway = home, {"gateway_url": gateway_url}
        write(home.settings, '{\r\n\t"theme": "dark",\r\n\t"extensions": ["~/src/adapter-prime-agent", "a.ts"]\r\n}')
        write(profile.settings, MEM0)
        write(profile.env, "OPENAI_API_KEY=made-up", 0o640)
        self.claude, self.codex = (Adapter(name, home).use() for name in ("claude", "codex"))
        self.original = self.files()

    def converge(self, release, **arguments):
        for agent in AGENTS:
            config = {"team_graphs": ["platform"], **(self._gateway if agent == "hermes" else {})}
            release.run(f"{agent}_adapter", self.home, config=config, **arguments)

    def files(self):
        """Less what stays after a removal."""
        return {
            path: entry
            for path, entry in self.home.snapshot().items()
            if not (path.startswith(THE_DEVELOPERS) or ".bak." in path or "/dkg-unsent" in path)
        }

    def queued(self, pattern):
        return {path: path.read_bytes() for path in self.home.path.glob(f".*/dkg-unsent/[1-9]{pattern}")}


@pytest.fixture
def account(request, v1_1_0, home, profile, node, closed_url):
    """It has an unfinished erase or else a recall index, since an erase begins by deleting that."""
    account = Account(home, profile, closed_url)
    account.converge(v1_1_0)
    claude, codex = Host(home, "claude"), Host(home, "codex")
    (home.path / "transcripts").mkdir()
    claude.turn(STORED)
    claude.turn(FORGOTTEN)
    for action, fact in (("add", KEPT), ("add", REMOVED), ("remove", REMOVED)):
        call_tool(home, "memory", action, fact)
    for words in (["share", SHARED, "--yes"], ["forget", "--matching", "salary", "--yes"], ["exclude", "transcripts"]):
        assert dkg_fleet(home, *words).returncode == 0
    node.inject("*/persist-turn", status=400, times=1)
    codex.turn(REJECTED)

    for number in itertools.count(1) if getattr(request, "param", "erasing") == "erasing" else ():
        assert not v1_1_0.run_module("dkg_memory_archive", home, state="erased", what="forgotten", kill_at=number)
        if any(request.path.endswith("/discard") for request in node.requests):
            break
    node.inject("*/persist-turn", status=503)
    claude.turn(QUEUED)
    node.faults.clear()
    assert dkg_fleet(home, "pause").returncode == 0
    assert (len(account.queued("*.json")), len(account.queued("*.rejected"))) == (1, 1)
    yield account
    settle(home)


def test_an_upgrade_reads_all_of_it_and_a_removal_gives_the_bytes_back(new, account, home, profile, node):
    edited = [home.settings, profile.settings, profile.env, account.claude.servers_file, account.codex.servers_file]
    theirs = [path.read_bytes() for path in edited]
    account.converge(new)
    assert ([path.read_bytes() for path in edited], account.queued("*")) == (theirs, {})
    assert (account.claude.is_hooked_up, account.codex.is_hooked_up) == (True, True)

    assert dkg_fleet(home, "sync").returncode == 0
    Host(home, "claude").turn("Typed during the pause")
    assert sorted(remembered(home)) == sorted([KEPT, SHARED, STORED, QUEUED, REJECTED])
    assert [text for text in (REMOVED, FORGOTTEN) if text in node.held() or holds(home.data / "store", text)] == []
    status = json.dumps(json.loads(dkg_fleet(home, "status", "--json").stdout))
    assert str(home.path / "transcripts") in status
    health = [new.run(f"{agent}_health", home) for agent in AGENTS]
    assert [one["status"] for one in health] == ["idle", "idle", "ready", "degraded"]
    assert [check["name"] for check in health[-1]["checks"] if not check["ok"]] == ["trust"]
    assert all("paused" in one["flags"] and "platform" in one["teams"] for one in health)

    account.converge(new, state="absent")
    assert account.files() == account.original
    assert [path.name for path in (home.path / ".local").glob("*/*/*")] == ["store"]
    assert not list(home.path.rglob("*-erasing.*"))


def test_one_agents_run_moves_all_four_and_changes_no_setting(new, account, home, profile):
    configs = [home.config, profile.config, account.claude.config]
    before, own_release = [path.read_bytes() for path in configs], home.state_dir / "releases"
    assert "This run closes what was open" in new.run("codex_adapter", home).warnings
    assert ([path.read_bytes() for path in configs], own_release.exists()) == (before, True)
    again = new.run("codex_adapter", home)
    assert (again["changed"], "closes" in again.warnings) == (False, False)
    assert not any("outdated" in new.run(f"{agent}_health", home)["flags"] for agent in AGENTS)
    assert in_skill(home, WHERE) == str(home.release / "dkg_fleet")

    home.make_older_release()
    new.run("codex_adapter", home)
    assert not own_release.exists()
    account.converge(new, state="absent")
    assert account.files() == account.original


def test_a_removal_needs_no_upgrade_first(new, account, home, node):
    account.converge(new, state="absent")
    assert account.files() == account.original
    assert not any(node.integration(name)["enabled"] for name in ("prime-agent", "hermes"))

    new.run("dkg_memory_archive", home, state="erased")
    assert sorted(turn.user for turn in node.turns) == sorted([STORED, QUEUED, REJECTED])


def test_an_unfinished_erase_that_the_upgrade_could_not_end_is_named_and_ended_later(new, account, home, node):
    node.stop()
    account.converge(new)
    stop_workers(home.path)
    node.start()
    assert "An erase of an earlier release is not finished" in dkg_fleet(home, "status").stdout
    assert dkg_fleet(home, "erase").returncode == 0
    assert [text in node.held() for text in (KEPT, STORED, REMOVED, FORGOTTEN)] == [True, True, False, False]


@with_an_index
@pytest.mark.parametrize("fate", ["down", "reset"])
def test_with_the_node_down_or_reset_the_index_and_the_queues_give_all_of_it(new, account, home, node, fate):
    node.stop() if fate == "down" else node.reset()
    account.converge(new)
    own = [KEPT, STORED, QUEUED, REJECTED]
    assert sorted(remembered(home)) == sorted([*own, SHARED])
    node.running or node.start()
    dkg_fleet(home, "sync")
    assert [node.held().count(text) for text in (*own, REMOVED, FORGOTTEN)] == [1, 1, 1, 1, 0, 0]


@with_an_index
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_after_a_kill_at_any_step_the_migration_gives_it_whole_and_once(account, home):
    def migrated():
        migrate(memory := Memory.of(AccountPaths(home.path)))
        found = [(item.entry.text, item.entry.origin) for item in Review(memory).newest(None, Filter())]
        return sorted(found), needs_migration(memory), memory.store.files.aside.exists()

    saved = copy_of(home, "before")
    expected = migrated()
    assert (len(expected[0]), *expected[1:]) == (5, False, False)
    for step in itertools.count(1):
        put_back(saved, home)
        if not is_killed(migrated, step):
            break
        assert migrated() == expected, step
    assert step > 20


@pytest.mark.parametrize("damaged", [".config/dkg-fleet/erased.json", ".claude/dkg-unsent/1.json"])
def test_a_file_that_cannot_be_read_is_set_aside_and_named_and_the_rest_goes_on(new, account, home, damaged):
    write(home.path / damaged, "{damaged")
    account.converge(new)
    assert {KEPT, STORED, QUEUED} <= set(remembered(home))
    assert [path.read_text() for path in home.store.parent.glob("set-aside/*")] == ["{damaged"]
    (failed,) = (check for check in new.run("claude_health", home)["checks"] if check["name"] == "store")
    assert (failed["ok"], "set-aside" in failed["detail"]) == (False, True)
