"""What the roles do in their one task: accounts, results, failures and the checks of their variables."""

import base64
import json
import os
import re
import shutil
import tempfile
from pathlib import Path

import pytest

from tests.support.homes import read_json, write
from tests.support.mitogen import MITOGEN

pytestmark = pytest.mark.slow
needs_root = pytest.mark.skipif(os.geteuid() != 0 or not shutil.which("sudo"), reason="needs root and sudo")


def play(*tasks, **keywords):
    return {"hosts": "all", "gather_facts": False, "tasks": list(tasks), **keywords}


def show(expression):
    return {"debug": {"msg": f"SHOWN {{{{ inventory_hostname }}}} {{{{ ({expression}) | to_json | b64encode }}}}"}}


def shown(run):
    found = re.findall(r'SHOWN (\w+) ([\w+/=]+)"', run.output)
    return {host: json.loads(base64.b64decode(text)) for host, text in found}


@pytest.fixture
def accounts(fleet):
    """A host on which root and nobody can each be become, and have an agent's folder of their own."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        for user in ("nobody", "root"):
            Path(folder, user).mkdir()
            shutil.chown(Path(folder, user), user)
        fleet.controller.hosts["shared"] = {
            "ansible_connection": "local",
            "ansible_python_interpreter": "/usr/bin/python3",  # the tests' own may be in root's home
            "ansible_become": False,
            "ansible_become_user": "root",
            "ansible_become_method": "su",
            "ansible_become_flags": "--shell /bin/sh",
            "ansible_remote_tmp": f"{folder}/{{{{ ansible_become_user }}}}/remote",
            "dkg_node_dkg_home": f"{folder}/{{{{ ansible_become_user }}}}/node",
            "dkg_node_state": "configured",
        }
        yield Path(folder)


def test_a_playbook_is_the_module_and_its_result_and_skips_nothing(fleet):
    fleet.add("laptop", dkg_node_state="configured", hermes_adapter_state="absent", hermes_adapter_profiles="[a,b]")
    plays = [{"import_playbook": f"dkg.fleet.{name}"} for name in ("node", "prime", "hermes")]
    results = show("[dkg_node_result | length, prime_adapter_result[0].status, hermes_adapter_result | length]")
    run = fleet.playbook([*plays, play(results)], "--check", "--diff").succeeded()
    assert (run.output.count("TASK ["), "skipping" in run.output, "WARNING]: dkg" in run.output) == (9, False, False)
    assert "settings.json" in run.output
    assert shown(run) == {"laptop": [1, "configured", 2]}


def test_a_failure_and_a_host_that_is_away_are_in_the_result(fleet):
    fleet.add("wrong", prime_adapter_agent_dir="relative")
    fleet.add_offline("away", prime_adapter_users=["ada", "grace"])
    rescued = {
        "block": [{"include_role": {"name": "dkg.fleet.prime_adapter"}}],
        "rescue": [{"assert": {"that": "'Give an absolute path' in ansible_failed_result.msg"}}],
    }
    run = fleet.playbook([play(rescued, show("prime_adapter_result"), ignore_unreachable=True)]).succeeded()
    results = shown(run)
    assert [one["failed"] for one in results["wrong"]] == [True]
    assert [(one["user"], one["unreachable"]) for one in results["away"]] == [("ada", True), ("grace", True)]
    assert run.output.count("UNREACHABLE!") == 1


@needs_root
@pytest.mark.parametrize("environment", [{}, MITOGEN], ids=["plain", "mitogen"])
def test_each_listed_account_is_become_in_turn_and_one_failure_stops_no_other(fleet, accounts, environment):
    if environment:  # Mitogen's su takes no flags
        fleet.controller.hosts["shared"].update(ansible_become_method="sudo", ansible_become_flags="-H")
    role = {"import_role": {"name": "dkg.fleet.dkg_node"}, "ignore_errors": True}
    plays = [play(role, show("dkg_node_result | map(attribute='failed')"), vars={"ansible_pipelining": True})]
    variables = """dkg_node_users=[nobody,no-such-account,root] dkg_node_user_ports={"nobody":9201,"root":9202}"""
    playbook = write(accounts / "roles.yml", json.dumps(plays))  # Mitogen works in the playbook's folder
    run = fleet.controller.run("ansible-playbook", playbook, "-e", variables, **environment).succeeded()
    assert shown(run) == {"shared": [False, True, False]}, run.output
    assert '"msg": "no-such-account: ' in run.output
    configs = [accounts / user / "node/config.json" for user in ("nobody", "root")]
    assert [(path.owner(), read_json(path)["apiPort"]) for path in configs] == [("nobody", 9201), ("root", 9202)]


@needs_root
def test_the_operators_own_become_holds_without_users_and_after_dash_e(fleet, accounts):
    fleet.controller.hosts["shared"].update(ansible_become=True, ansible_become_user="nobody")
    fleet.playbook("dkg.fleet.node").succeeded()
    assert (accounts / "nobody/node/config.json").owner() == "nobody"
    run = fleet.playbook("dkg.fleet.node", ansible_become=False, dkg_node_users=["nobody"])
    assert "The task runs as root, not as nobody" in run.output


def test_ansible_doc_describes_each_role(fleet):
    roles = ["prime_adapter", "hermes_adapter", "dkg_node"]
    output = fleet.controller.run("ansible-doc", "-t", "role", *(f"dkg.fleet.{role}" for role in roles)).output
    assert all(f"{role}_users" in output for role in roles)
