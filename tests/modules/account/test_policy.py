"""The keys of dkg.json that say what is kept and what may leave the machine, and what health says of the developer."""

import json
from contextlib import ExitStack
from unittest.mock import ANY

import pytest
import yaml
from dkg_fleet.settings import Settings

from tests.hermes import support as hermes
from tests.support import prime
from tests.support.command import dkg_fleet
from tests.support.fleet import edit_json, validate
from tests.support.homes import read_json, write
from tests.support.sshd import reserve_port
from tests.support.tools import holds

GUARDS = ("allow_direct_publish", "allow_context_graph_admin_tools", "allow_sharing", "allow_messaging")
DEFAULTS = {"store_turns": True, "exclude_paths": [], "recall_from": "project", **dict.fromkeys(GUARDS, False)}
CLOSED = {
    "store_turns": False,
    "exclude_paths": ["~/clients/*", "/srv"],
    "recall_from": "profile",
    "allow_sharing": ["team"],
    "allow_messaging": False,
}


class Agent:
    def __init__(self, name, home, always):
        self.name, self.home, self._always = name, home, always
        self._modules, self.paths = (prime, home) if name == "prime" else (hermes, hermes.Profile.of(home))

    def run(self, state="present", **config):
        return self._modules.run(self.home, state=state, config={**self._always, **config}).succeeded()

    def health(self):
        return self._modules.health(self.home)

    def guards(self):
        policy = json.loads(dkg_fleet(self.home, "status", "--json").stdout)["agents"][0]["policy"]
        return {key: policy[key] for key in GUARDS}


@pytest.fixture(params=["prime", "hermes"])
def agent(request, home, node):
    with ExitStack() as stack:
        gateway = {"gateway_url": f"http://127.0.0.1:{reserve_port(stack)}"} if request.param == "hermes" else {}
        yield Agent(request.param, home, gateway)


def test_a_limit_holds_while_it_is_set_and_a_run_that_opens_it_warns(agent):
    agent.run()
    original = agent.paths.config.read_bytes()
    assert not agent.run(**DEFAULTS)["changed"]

    result = agent.run(**CLOSED)
    assert CLOSED.items() <= yaml.safe_load(result["diff"][1]["after"]).items()
    validate(read_json(agent.paths.config), f"{agent.name}-config")
    assert agent.health().failing == {}
    policy = json.loads(dkg_fleet(agent.home, "status", "--json").stdout)["agents"][0]["policy"]
    assert CLOSED.items() <= policy.items()

    warnings = agent.run(store_turns=True).warnings
    reopened = [key for key in CLOSED if f"Set {agent.name}_adapter_{key} to keep it closed" in warnings]
    assert reopened == ["exclude_paths", "recall_from"]
    assert agent.paths.config.read_bytes() == original


@pytest.mark.parametrize(
    ("installed", "edit", "is_opened"),
    [
        ({}, {"allow_messaging": True}, True),
        ({"allow_sharing": ["a"]}, {"allow_sharing": ["a", "b"]}, True),
        ({"allow_sharing": ["a"]}, {"allow_sharing": True}, True),
        ({"exclude_paths": ["/a", "/b"]}, {"exclude_paths": ["/a"]}, True),
        ({"recall_from": "profile"}, {"recall_from": "project"}, True),
        ({}, {"recall_from": "all"}, True),
        ({"allow_sharing": True}, {"allow_sharing": ["a"]}, False),
        ({}, {"exclude_paths": ["/a"]}, False),
    ],
)
def test_an_edit_on_the_host_is_drift(home, node, installed, edit, is_opened):
    prime.run(home, config=installed).succeeded()
    edit_json(home.config, **edit)
    result = prime.health(home)
    assert result["status"] == "drifted"
    assert result.failing["config"]["detail"].startswith("A guard was opened: " * is_opened + next(iter(edit)))


@pytest.mark.parametrize(
    ("given", "stored"),
    [
        ({"allow_sharing": "no", "store_turns": "false"}, {"allow_sharing": False, "store_turns": False}),
        ({"allow_sharing": "team, ops"}, {"allow_sharing": ["team", "ops"]}),
        (
            {"allow_sharing": '["team"]', "exclude_paths": "~,/a/../b/"},
            {"allow_sharing": ["team"], "exclude_paths": ["~/.", "/b"]},
        ),
        ({"chat_owners": "slack:U1,matrix:@a:b.example"}, {"chat_owners": ["slack:U1", "matrix:@a:b.example"]}),
    ],
)
def test_text_is_understood_as_extra_vars_give_it(home, node, given, stored):
    hermes.run(home, config=given).succeeded()
    assert stored.items() <= read_json(hermes.Profile.of(home).config).items()


@pytest.mark.parametrize(
    ("key", "value"),
    [
        *(("chat_owners", [one]) for one in ("123", 123, "telegram:", "Telegram:1", "telegram: 1", "telegram:*")),
        ("exclude_paths", ["clients"]),
        ("recall_from", "mine"),
        ("allow_sharing", {"team": True}),
        ("store_turns", "sometimes"),
    ],
)
def test_a_wrong_value_is_refused(home, key, value):
    assert f"hermes_adapter_{key} (config.{key}) must be" in hermes.refusal(home, config={key: value})


def test_the_limits_outlive_the_nodes_connect_button(home, node):
    profile, config = hermes.Profile.of(home), {**CLOSED, "chat_owners": ["telegram:1"]}
    hermes.run(home, config=config).succeeded()
    write(profile.config, {"managedBy": "@origintrail-official/dkg-adapter-hermes", "daemon_url": node.url})
    settings = Settings.load(profile.config, "hermes_adapter", profile.state_file)
    assert {key: getattr(settings, key) for key in config} == config


@pytest.mark.parametrize("is_open", [False, True])
def test_the_nodes_connect_button_neither_opens_nor_closes_a_guard(agent, is_open):
    agent.run(**dict.fromkeys(GUARDS if is_open else (), True))
    theirs = {"managedBy": "@origintrail-official/dkg-adapter", **dict.fromkeys(GUARDS, not is_open)}
    write(agent.paths.config, theirs | {"daemon_url": read_json(agent.paths.config)["daemon_url"]})
    assert agent.guards() == dict.fromkeys(GUARDS, is_open)


def test_sharing_follows_the_teams_unless_it_is_set(agent):
    assert agent.run().warnings == agent.run(team_graphs=["web"]).warnings == ""
    assert agent.guards() == {**dict.fromkeys(GUARDS, False), "allow_sharing": ["web"]}
    agent.run(team_graphs=["web"], allow_sharing=False)
    assert not any(agent.guards().values())
    assert "allow_sharing was closed on this host" in agent.run(team_graphs=["web"]).warnings


def test_a_pause_is_a_flag_and_no_more(agent, account):
    agent.run()
    before = agent.health()
    assert (before["flags"], before["status"]) == ([], "idle")
    (agent.home.path / "private-client").mkdir()
    assert [dkg_fleet(agent.home, *words).returncode for words in (("exclude", "private-client"), ("pause", "2h"))] == [
        0,
        0,
    ]
    assert not agent.run()["changed"]
    assert agent.health() == {**before, "flags": ["paused"], "flag_reasons": {"paused": ANY}}

    write(account.config / "choices.json", '{"excluded": ["private-client"')
    result = agent.health()
    assert (result["status"], list(result.failing)) == ("degraded", ["choices"])
    assert "private-client" not in json.dumps(result)


def test_rejected_writes_are_counted_and_never_quoted(agent, node):
    agent.run()
    node.inject("*/wm/write", 400, {"error": "No salary here"}, holding="salary")
    for fact in ("Ada's salary", "Grace's salary", "Tea is green"):
        dkg_fleet(agent.home, "add", fact)
    assert "No salary here" in dkg_fleet(agent.home, "sync").stdout

    result = agent.health()
    assert (result["status"], list(result.failing), "Tea" in node.held()) == ("degraded", ["rejected"], True)
    assert "The node refused 2 write(s)" in result.failing["rejected"]["detail"]
    assert "salary" not in json.dumps(result)
    assert str(agent.home.store.parent) in agent.run("absent").warnings
    assert holds(agent.home.store.parent, "salary")
