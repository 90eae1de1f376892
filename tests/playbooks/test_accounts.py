"""dkg_users, and the accounts that offboard acts on. The login account is root, and the developer's is nobody."""

import shutil
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.playbooks.test_roles import needs_root
from tests.support.coding_adapters import Adapter
from tests.support.homes import Home, read_json, write
from tests.support.playbooks import TARGET_PYTHON
from tests.support.sshd import reserve_port

pytestmark = pytest.mark.slow

OPS, DEV = "root", "nobody"


def said(run):
    return " ".join(run.output.split())


@pytest.fixture
def shared(fleet):
    """A host on which each of the two accounts has a scratch home."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        for user in (OPS, DEV):
            Path(folder, user).mkdir()
            shutil.chown(Path(folder, user), user)
        python = f'#!/bin/sh\nexec env -i PATH=/usr/bin:/bin HOME={folder}/$(id -un) /usr/bin/python3 "$@"\n'
        variables = fleet.controller.hosts["shared"] = {
            "ansible_connection": "local",
            "ansible_python_interpreter": str(write(Path(folder, "python"), python, 0o755)),
            "ansible_become_method": "su",
            "ansible_become_flags": "--shell /bin/sh",
            "dkg_policy": {"daemon_url": f"http://127.0.0.1:{reserve_port(fleet)}"},
            "dkg_report_search_as_root": False,
        }
        yield SimpleNamespace(variables=variables, ops=Home(Path(folder, OPS)), dev=Home(Path(folder, DEV)))


@needs_root
def test_dkg_users_reaches_every_role_and_a_roles_own_list_wins(fleet, shared):
    shared.variables.update(dkg_users=[DEV], codex_adapter_users=[OPS], dkg_agents=["claude", "codex"])
    for playbook in ("claude", "codex", "report"):
        fleet.playbook(f"dkg.fleet.{playbook}").succeeded()
    assert [(row["agent"], row["user"]) for row in fleet.report()["rows"]] == [("claude", DEV), ("codex", OPS)]
    assert Adapter("claude", shared.dev).is_hooked_up
    assert Adapter("codex", shared.ops).is_hooked_up

    ports = {DEV: reserve_port(fleet), OPS: reserve_port(fleet)}
    node = {"dkg_users": [DEV, OPS], "dkg_node_state": "configured", "dkg_node_service": False}
    fleet.playbook("dkg.fleet.node", dkg_node_user_ports=ports, **node).succeeded()
    assert read_json(shared.dev.dkg_home / "config.json")["apiPort"] == ports[DEV]

    fleet.playbook("dkg.fleet.offboard", dkg_hosts="shared").succeeded()
    assert not any(path.exists() for path in (shared.dev.path / ".claude", shared.ops.path / ".codex"))


@needs_root
def test_offboard_finds_the_account_in_a_roles_list_and_knows_that_it_has_been_there(fleet, shared):
    def offboard(*arguments, **variables):
        return fleet.playbook("dkg.fleet.offboard", *arguments, dkg_hosts="shared", **variables)

    listed = {"claude_adapter_users": [DEV]}
    fleet.playbook("dkg.fleet.claude", **listed).succeeded()
    wrong = offboard()
    assert (wrong.status, f"Found nothing to remove for {OPS}" in said(wrong)) == (2, True), wrong.output

    offboard("--check", **listed).succeeded()
    assert (Adapter("claude", shared.dev).is_hooked_up, fleet.report_dir.exists()) == (True, False)
    offboard(**listed).succeeded()
    assert shared.dev.snapshot() == shared.ops.snapshot() == {}
    assert f"Offboarded before: {DEV} on 2" in said(offboard("--check", **listed).succeeded())
    assert offboard().status == 2


@needs_root
def test_offboard_fails_while_the_login_account_has_an_agent_that_no_list_covers(fleet, shared):
    shared.variables.update(claude_adapter_users=[DEV], dkg_agents=["claude", "codex"])
    for playbook in ("claude", "codex"):
        fleet.playbook(f"dkg.fleet.{playbook}").succeeded()
    run = fleet.playbook("dkg.fleet.offboard", dkg_hosts="shared")
    assert (run.status, f"{OPS} is in no list of accounts" in said(run)) == (2, True), run.output
    assert (shared.dev.snapshot(), Adapter("codex", shared.ops).is_hooked_up) == ({}, True)
    fleet.playbook("dkg.fleet.offboard", dkg_hosts="shared", dkg_offboard_users=[DEV]).succeeded()


def test_offboard_takes_out_the_hooks_that_outlived_our_folder(fleet):
    claude = Adapter("claude", fleet.add("laptop"))
    claude.run().succeeded()
    shutil.rmtree(claude.state_dir)
    fleet.playbook("dkg.fleet.offboard", dkg_hosts="laptop").succeeded()
    assert not any(path.exists() and "dkg-fleet" in path.read_text() for path in claude.theirs)


def test_offboard_fails_if_a_dotfile_manager_puts_the_hooks_back(fleet, tmp_path):
    saved = tmp_path / "settings.json"
    script = f'#!/bin/sh\nmkdir -p ~/.claude && cp {saved} ~/.claude\nexec {TARGET_PYTHON} "$@"\n'
    claude = Adapter("claude", fleet.add("laptop", python=write(tmp_path / "python", script, 0o755)))
    claude.run().succeeded()
    shutil.copy(claude.settings, saved)
    run = fleet.playbook("dkg.fleet.offboard", dkg_hosts="laptop")
    assert run.status == 2, run.output
    assert f"is still connected. {claude.settings}" in said(run)


def test_an_erase_in_an_empty_account_does_not_pass_for_an_offboarding(fleet):
    fleet.add("laptop")
    run = fleet.playbook("dkg.fleet.offboard", dkg_hosts="laptop", dkg_offboard_memory="absent")
    assert (run.status, "Found nothing to remove" in said(run)) == (2, True), run.output
