"""The role, the playbook and the examples, under the real ansible-playbook."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
import yaml

from plugins.modules.dkg_node import ARGUMENT_SPEC
from tests.support.examples import examples_play, tap_syslog
from tests.support.homes import ROOT, read_json
from tests.support.playbooks import Controller


def role_then_assert(*conditions):
    tasks = [{"ansible.builtin.assert": {"that": list(conditions)}}]
    return [{"import_playbook": "dkg.fleet.node"}, {"hosts": "all", "gather_facts": False, "tasks": tasks}]


def test_the_role_takes_each_option_with_the_modules_default():
    defaults = yaml.safe_load((ROOT / "roles" / "dkg_node" / "defaults" / "main.yml").read_text())
    options = {name: spec for name, spec in ARGUMENT_SPEC.items() if name != "user" and not name.startswith("_")}
    expected = {f"dkg_node_{name}": spec.get("default") for name, spec in options.items()}
    assert {name: defaults[name] for name in expected} == {**expected, "dkg_node_service": True}


@pytest.mark.slow
def test_the_playbook_checks_starts_and_funds_in_one_module_run_and_shows_no_secret(machine, tmp_path):
    environment, syslog = tap_syslog(tmp_path / "tap")
    controller = Controller(tmp_path / "controller")
    controller.add_host("laptop", machine.home, environment={**machine.environment, **environment})
    variables = {
        "dkg_node_network": "testnet",
        "dkg_node_port": machine.port,
        "dkg_node_faucet_url": machine.faucet.url,
    }

    assert (
        "start the node" in controller.playbook("dkg.fleet.node", "--check", "--diff", **variables).succeeded().output
    )
    assert machine.home.snapshot() == {}

    plays = role_then_assert(
        f"dkg_node_result | map(attribute='daemon_url') == ['{machine.url}']",
        "dkg_node_result[0].started",
        "dkg_node_result[0].funded_wallets | length == 4",
    )
    output = controller.playbook(plays, "-vvvv", "--diff", **variables).succeeded().output
    logged = syslog.read_text()
    assert logged.count("Invoked with") == 2  # one for each of the two runs
    assert not any(secret in output + logged for secret in machine.secrets())

    assert "changed=0" in controller.playbook("dkg.fleet.node", **variables).succeeded().output


@pytest.mark.slow
def test_with_no_variable_a_node_started_by_hand_becomes_a_service(machine, manager, tmp_path):
    machine.run().succeeded()
    controller = Controller(tmp_path / "controller").add_host("laptop", machine.home, environment=machine.environment)
    controller.playbook(role_then_assert("dkg_node_result[0].service.state == 'running'")).succeeded()
    assert list(manager.running) == ["dkg-fleet-node.service"]


@pytest.mark.slow
@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_a_listed_account_gets_its_own_node_and_port_whatever_the_inventory_becomes(machine, tmp_path):
    with tempfile.TemporaryDirectory() as folder:
        shutil.chown(folder, "nobody")
        controller = Controller(tmp_path / "controller")
        controller.hosts["laptop"] = {
            "ansible_connection": "local",
            "ansible_python_interpreter": "/usr/bin/python3",  # the tests' own may be in root's home
            "ansible_become_user": "root",
            "ansible_become_method": "su",
            "ansible_become_flags": "--shell /bin/sh",
            "ansible_remote_tmp": f"{folder}/remote",
        }
        shared = {"dkg_node_dkg_home": f"{folder}/node", "dkg_node_state": "configured"}
        refused = controller.playbook("dkg.fleet.node", dkg_node_users=["nobody", "root"], **shared)
        assert "that of root would both have port 9200" in refused.output
        assert not Path(folder, "node").exists()

        controller.playbook(
            role_then_assert(f"dkg_node_result | map(attribute='daemon_url') == ['{machine.url}']"),
            dkg_node_users=["nobody"],
            dkg_node_user_ports={"nobody": machine.port},
            **shared,
        ).succeeded()
        assert Path(folder, "node", "config.json").owner() == "nobody"


@pytest.mark.slow
def test_the_examples_run(machine, tmp_path):
    controller = Controller(tmp_path / "controller").add_host("laptop", machine.home, environment=machine.environment)
    play = examples_play("dkg_node", port=machine.port, faucet_url=machine.faucet.url)
    assert "changed=3" in controller.playbook([play]).succeeded().output
    assert (machine.logged("calls").count("start"), machine.processes()) == (1, {})
    assert len(machine.faucet.requests) == 1
    assert read_json(machine.home.path / ".dkg-base" / "config.json")["networkConfig"] == "mainnet-base"
