"""From a bare account to a working one, and back."""

import os

import pytest

from tests.doubles.node import DkgNode
from tests.hermes.support import Profile
from tests.modules.node.machine import Machine
from tests.support.homes import ROOT, TOKEN, read_json, write
from tests.support.modules import run_module
from tests.support.playbooks import Controller
from tests.support.tools import Tools, store_turn

pytestmark = pytest.mark.slow


@pytest.fixture
def machine(home, tmp_path):
    """No node runs. Once the stand-in command has started one, the node's double answers for it."""
    with Machine(home) as machine, DkgNode(tmp_path / "double", home.agent_dir) as machine.node:
        machine.behave(rest_of_api=[machine.node.port, machine.node.token])
        yield machine


def controller_for(machine, tmp_path, **environment):
    variables = {"dkg_node_port": machine.port, "dkg_node_network": "testnet", "dkg_node_fund": False}
    environment = machine.environment | environment
    return Controller(tmp_path / "controller").add_host("laptop", machine.home, environment=environment, **variables)


def test_site_then_a_new_token_then_offboard(machine, home, tmp_path):
    controller = controller_for(machine, tmp_path)
    site = controller.playbook("dkg.fleet.site", dkg_node_cli_version="10.0.18").succeeded()
    assert "says how to install it" in site.output
    report = read_json(controller.path / "dkg-report/report.json")
    assert (report["rollout"]["passed"], report["rows"][0]["status"]) == (["laptop"], "idle")

    pid = (home.dkg_home / "daemon.pid").read_text()
    write(home.dkg_home / "auth.token", TOKEN)
    rotation = controller.playbook(ROOT / "examples/rotate-token.yml").succeeded()
    assert "The node needs a restart" in " ".join(rotation.output.split())
    assert (read_json(home.config)["bridge_token"], (home.dkg_home / "daemon.pid").read_text() != pid) == (TOKEN, True)

    wallets = (home.dkg_home / "wallets.json").read_bytes()
    Tools(home.config).memory("add", "Ada drinks tea.")
    store_turn(machine.node, "A private word", "Yes")
    choices = {"dkg_offboard_memory": "absent", "dkg_offboard_node": "absent"}
    controller.playbook("dkg.fleet.offboard", dkg_hosts="laptop", **choices).succeeded()
    assert (machine.node.turns, (home.dkg_home / "wallets.json").read_bytes()) == ([], wallets)
    assert not any(path.exists() for path in (home.agent_dir, home.dkg_home / "api.port", home.path / ".local/bin/dkg"))


def test_site_says_first_that_nodejs_is_missing_and_changes_nothing(machine, home, tmp_path):
    old = write(tmp_path / "old" / "node", "#!/bin/sh\necho v18.20.0\n", 0o755)
    controller = controller_for(machine, tmp_path, PATH=f"{old.parent}{os.pathsep}{machine.environment['PATH']}")
    run = controller.playbook("dkg.fleet.site", dkg_node_cli_version="10.0.18")
    assert (run.status, home.snapshot()) == (2, {})
    assert "v18.20.0" in run.output.partition("Try the canary")[0]


def test_offboard_takes_every_agent_and_profile_whatever_the_inventory_says(fleet):
    home, other = fleet.add("leaver", installed=True), fleet.add("other", installed=True)
    gateway = fleet.controller.hosts["leaver"]["hermes_adapter_gateway_url"]
    for place in ({}, {"profile": "work"}, {"hermes_home": "~/elsewhere"}):
        run_module("hermes_adapter", home, config={"gateway_url": gateway}, **place).succeeded()
    store_turn(fleet.nodes["leaver"], "Kept", "Yes")

    fleet.playbook(ROOT / "examples/offboard.yml", leaver="leaver", dkg_agents="prime").succeeded()

    assert not Profile.of(home, "work").config.exists()
    assert [path for path in home.snapshot() if "dkg" in path and not path.startswith(".dkg")] == []
    assert (len(fleet.nodes["leaver"].turns), other.entry.exists()) == (1, True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((), "Name the leaver's machines"),
        (("-e", "dkg_hosts=laptop,lapotp"), "matches lapotp"),
        (("-e", "dkg_hosts=laptop", "--limit", "away"), "leaves no host"),
        (("-e", "dkg_hosts=away"), "unreachable=1"),
    ],
)
def test_offboard_fails_unless_it_reached_the_leaver(fleet, arguments, cause):
    home = fleet.add("laptop", installed=True)
    fleet.add_offline("away")
    run = fleet.playbook("dkg.fleet.offboard", *arguments)
    assert (run.status != 0, cause in " ".join(run.output.split()), home.entry.exists()) == (True, True, True), (
        run.output
    )
