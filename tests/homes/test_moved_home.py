"""A home is renamed, or copied to an account with its own node."""

import functools
import shutil

import pytest
from dkg_fleet.settings import Settings

from plugins.module_utils._shared.system import system
from tests.doubles.bridge import StubBridge
from tests.doubles.node import DkgNode
from tests.hermes.support import MEM0, Profile, assert_valid
from tests.homes.moves import copied, mentions_of, renamed
from tests.support import modules, prime
from tests.support.coding_adapters import Adapter as CodingAdapter
from tests.support.crashes import killed_runs
from tests.support.homes import read_json, write

pytestmark = pytest.mark.slow

CHATTING = {"prime": "prime-agent", "hermes": "hermes"}  # with their names in the node's registry


class Agent:
    def __init__(self, name, gateway_url):
        self.name, self.is_hermes = name, name == "hermes"
        self._config = {"gateway_url": gateway_url} if self.is_hermes else {}
        self.run = functools.partial(self._call, modules.run_module)
        self.converge = functools.partial(self._call, modules.converge)
        self.refusal = functools.partial(self._call, modules.refusal)
        self.killed_runs = functools.partial(self._call, killed_runs)

    def _call(self, how, home, config=(), **arguments):
        return how(f"{self.name}_adapter", home, config={**self._config, **dict(config)}, **arguments)

    def status(self, home):
        return modules.run_module(f"{self.name}_health", home)["status"]

    def files(self, home):
        return {"prime": home, "hermes": Profile.of(home)}.get(self.name) or CodingAdapter(self.name, home)

    def settings(self, home):
        """As the running agent loads them."""
        files = self.files(home)
        return Settings.load(files.config, f"{self.name}_adapter", files.state_file, home=home.path)


@pytest.fixture(params=["prime", "hermes", "claude", "codex"])
def agent(request, closed_url):
    return Agent(request.param, closed_url)


def node_of(home):
    return DkgNode(home.dkg_home, home.agent_dir)


def without_records(home):
    return {path for path in home.snapshot() if not path.startswith(".dkg")}


def test_a_copy_converges_on_its_own_node_and_leaves_the_original_alone(agent, home, node):
    folders = {"import_roots": ["~/notes", "/srv/docs"], "exclude_paths": ["~/private"]}
    agent.run(home, folders).succeeded()
    copy, original = copied(home), home.snapshot()
    node.requests.clear()
    with node_of(copy) as own:
        assert agent.status(copy) == "drifted"
        for _when in ("before the next run", "after it"):
            settings = agent.settings(copy)
            assert (settings.access.url, [one.value for one in settings.access.usable_tokens]) == (own.url, [own.token])
            assert settings.import_roots == [f"{copy.path}/notes", "/srv/docs"]
            assert settings.exclude_paths in ([f"{copy.path}/private"], ["~/private"])
            assert agent.converge(copy, folders)["status"] == "configured"
        assert (agent.status(copy), mentions_of(home, copy)) == ("idle", [])
        assert_valid(agent.files(copy).state_file, f"{agent.name if agent.name in CHATTING else 'coding-agent'}-state")
        if agent.is_hermes:
            assert Profile.of(copy).variables["API_SERVER_KEY"] != Profile.of(home).variables["API_SERVER_KEY"]
        agent.converge(copy, state="absent")
    assert (without_records(copy), home.snapshot(), node.requests) == (set(), original, [])


def test_a_copy_with_no_node_yet_keeps_neither_the_old_address_nor_the_old_token(agent, home, node):
    agent.run(home).succeeded()
    copy = copied(home)
    node.requests.clear()
    assert agent.settings(copy).access.guessed
    assert agent.converge(copy)["status"] == "degraded"
    assert agent.settings(copy).access.guessed
    assert (node.token in agent.files(copy).config.read_text(), node.requests) == (False, [])


@pytest.mark.parametrize(
    "runs", [["present", "absent"], ["absent"], ["disconnected", "present", "absent"]], ids="-".join
)
def test_a_renamed_home_is_left_as_it_was_found(agent, home, node, runs):
    agent.run(home).succeeded()
    new = renamed(home)
    for state in runs:
        assert agent.converge(new, state=state)["status"] == {"present": "configured"}.get(state, state)
    assert (without_records(new), home.path.exists()) == (set(), False)
    assert not any(node.integration(name)["enabled"] for name in CHATTING.values())


def test_a_node_in_a_folder_that_the_operator_named_stays(agent, home, tmp_path):
    with DkgNode(tmp_path / "srv", home.agent_dir) as shared:
        agent.run(home, {"dkg_home": str(shared.dkg_home)}).succeeded()
        new = renamed(home)
        assert agent.converge(new)["status"] == "configured"
        assert read_json(agent.files(new).config)["dkg_home"] == str(shared.dkg_home)


def test_an_agents_folder_that_the_operator_named_follows_the_homes_node(home, node, tmp_path):
    prime.run(home, agent_dir=str(tmp_path / "srv")).succeeded()
    new = renamed(home)
    prime.converge(new, agent_dir=str(tmp_path / "srv"))
    assert read_json(tmp_path / "srv/.dkg-adapter-prime-agent/dkg.json")["dkg_home"] == str(new.dkg_home)


def test_the_originals_sessions_get_no_token_from_a_copy(home, node):
    prime.run(home).succeeded()
    with StubBridge("one") as bridge:
        prime.write_descriptor(home, "one", bridgeUrl=bridge.url)
        copy = copied(home)
        with node_of(copy):
            assert prime.health(copy)["sessions"] == []
            prime.converge(copy)
            assert prime.health(copy)["sessions"] == []
    assert bridge.requests == []


def test_a_link_back_into_the_old_home_is_not_followed(agent, home):
    settings = agent.files(home).settings
    settings.parent.mkdir(parents=True)
    settings.symlink_to(write(home.path / "dotfiles" / settings.name, "{}"))
    agent.run(home).succeeded()
    copy = copied(home)
    assert "copied from" in agent.refusal(copy, state="absent")


def test_a_copied_api_port_does_not_lead_to_the_other_accounts_node(home, node, monkeypatch):
    prime.run(home).succeeded()
    copy = copied(home)
    shutil.copytree(home.dkg_home, copy.dkg_home)
    node.requests.clear()
    monkeypatch.setattr(system, "is_our_port", lambda _host, _port: False)
    assert "own node" in modules.run_here("prime_adapter", copy).failure
    assert modules.run_here("prime_adapter", copy, state="absent").failure is None
    assert node.requests == []


@pytest.mark.parametrize("agent", ["prime", "hermes", "codex"], indirect=True)
def test_a_kill_at_any_point_does_not_tie_a_copy_to_the_original(agent, home, node):
    write(Profile.of(home).settings, MEM0)
    agent.run(home).succeeded()
    copy, key = copied(home), Profile.of(home).variables.get("API_SERVER_KEY", "no key")
    node.requests.clear()
    for _kill in agent.killed_runs(copy):
        agent.run(copy).succeeded()
        assert (mentions_of(home, copy), node.requests) == ([], [])
        assert node.token not in agent.files(copy).config.read_text()
        assert Profile.of(copy).variables.get("API_SERVER_KEY") != key
