"""What the health modules say of versions and policy, against the controller's release and the inventory."""

import json

import pytest

from plugins.module_utils._setup.account import Account
from plugins.module_utils._setup.installs import installs_of
from plugins.plugin_utils import _payload
from tests.doubles.node.about import VERSION
from tests.support.fleet import edit_json, validate
from tests.support.homes import read_json, write
from tests.support.modules import run_module

pytestmark = pytest.mark.usefixtures("node")


def test_another_release_or_build_is_outdated(agent, node):
    agent.install()
    current, receipt = agent.health(), read_json(agent.receipt)
    validate(receipt, "receipt")
    assert (current["flags"], current["versions"]["collection"]) == ([], _payload.VERSION)
    assert (current["versions"]["node"], current["policy"]["store_turns"]) == (VERSION, True)
    assert node.token not in json.dumps(current)

    for change, words in (({"version": "0.9.0"}, "Release 0.9.0"), ({"release": "0" * 16}, "Another build")):
        write(agent.receipt, {**receipt, **change})
        result = agent.health()
        assert (result["status"], result["flags"]) == ("idle", ["outdated"])
        assert words in result["flag_reasons"]["outdated"]


def test_a_policy_that_is_not_the_inventorys_is_noncompliant(agent):
    policy = {"allow_direct_publish": True, "import_roots": ["~/a", "/b"], "exclude_paths": ["~/c"]}
    policy |= {"dkg_home": "~/.dkg", "memory_mode": "provider" if agent.name == "hermes" else "hooks"}
    agent.install(**policy)
    assert agent.health(**{**policy, "import_roots": ["/b", "~/a"]})["flags"] == []

    result = agent.health(**{**policy, "allow_direct_publish": False, "store_turns": False})
    assert (result["status"], result["flags"]) == ("idle", ["noncompliant"])
    assert result["flag_reasons"]["noncompliant"] == (
        "allow_direct_publish is true, but the inventory says false. store_turns is true, but the inventory says false."
    )
    assert agent.health("absent", **policy)["flags"] == ["noncompliant"]


@pytest.mark.parametrize("agent", ["hermes"], indirect=True)
def test_hermes_env_opens_no_guard_and_may_close_one(agent):
    policy = {"allow_context_graph_admin_tools": True, "allow_sharing": True, "allow_messaging": True}
    agent.install(**policy)
    with agent.paths.env.open("a") as env:
        env.write("DKG_ALLOW_DIRECT_PUBLISH=true\nDKG_ALLOW_CONTEXT_GRAPH_ADMIN_TOOLS=false\n")
        env.write("DKG_ALLOW_SHARING=on\nDKG_ALLOW_MESSAGING=junk\n")
    result = agent.health(**policy)
    assert result["flags"] == []
    assert [key for key, value in result["policy"].items() if key.startswith("allow_") and value] == ["allow_sharing"]


@pytest.mark.parametrize("is_set", [False, True])
def test_health_and_the_next_run_agree_on_whether_an_edit_is_drift(agent, is_set):
    edits = {"memory_mode": "tools-only", "context_graph": "mine"}
    mode = "hooks" if agent.name == "prime" else "provider"
    inventory = {"memory_mode": mode, "context_graph": "agent-context"} if is_set else {}
    agent.install(**inventory)
    edit_json(agent.paths.config, **edits)

    result = agent.health(**inventory)
    agent.install(**inventory)

    is_undone = [read_json(agent.paths.config)[key] != value for key, value in edits.items()]
    assert (result["status"] == "drifted", result["flags"] == ["noncompliant"], *is_undone) == (is_set,) * 4


@pytest.mark.parametrize("agent", ["hermes"], indirect=True)
def test_installs_are_found_by_their_connection_or_in_the_usual_folders(agent, home, tmp_path):
    agent.install()
    run_module("prime_adapter", home, agent_dir="~/elsewhere").succeeded()
    assert [(one["agent"], one["profile"]) for one in agent.health()["installs"]][:2] == [
        ("hermes", "default"),
        ("prime", None),
    ]
    write(tmp_path / "bob/.hermes/profiles/work/.dkg-adapter-hermes/installed.json", {})
    write(tmp_path / "bob/.local/share/dkg-fleet/agents", "not a folder")
    accounts = [Account("bob", tmp_path / "bob"), Account("gone", tmp_path / "gone")]
    assert installs_of(accounts) == [{"user": "bob", "agent": "hermes", "profile": "work"}]


@pytest.mark.parametrize("agent", ["hermes"], indirect=True)
def test_hermes_version_is_that_of_its_package(agent, home):
    agent.install()
    python = write(home.path / "venv/bin/python", "#!/bin/sh\n", 0o755)
    (home.path / "venv/lib/python3.12/site-packages/hermes_agent-0.19.0.dist-info").mkdir(parents=True)
    assert run_module("hermes_health", home, hermes_python=str(python))["versions"]["agent"] == "0.19.0"
