"""The node under doubles of systemd and launchd, which really run the unit's command."""

import os
import shutil
import subprocess

import pytest

from plugins.module_utils._node import daemon, service
from plugins.module_utils._node.commands import Commands
from plugins.module_utils._node.lifecycle import converge
from plugins.module_utils._node.observed import Wanted
from plugins.module_utils._setup.account import Account
from plugins.module_utils._setup.units import Launchd, Systemd
from plugins.module_utils._shared.errors import DkgError
from plugins.module_utils._shared.macos import MacOS
from tests.support.agents import wait_for
from tests.support.homes import write

pytestmark = pytest.mark.slow

UNIT = "dkg-fleet-node.service"
AS_SERVICE = {"--foreground", "daemon-foreground-worker"}
BY_HAND = {"daemon-supervisor", "daemon-worker"}


def verbs(steps):
    return [step.split()[0] for step in steps]


def unit_file(machine):
    return machine.home.path / ".config/systemd/user" / UNIT


def log_in(machine, manager):
    """What the manager does at a login or a boot."""
    manager.set(is_logged_in=True, running={}, pids={})
    for arguments in (["daemon-reload"], ["start", UNIT]):
        subprocess.run(["systemctl", "--user", *arguments], env=machine.environment, check=True, capture_output=True)


def test_a_node_started_by_hand_is_taken_over_and_handed_back(machine, manager):
    machine.behave(start_waits=True)
    machine.run(state="configured").succeeded()
    assert machine.by_hand("start").returncode == 0

    result = machine.converge(service=True)
    assert verbs(result["steps"]) == ["stop", "write", "enable", "start"]
    assert (set(machine.processes()), list(manager.running)) == (AS_SERVICE, [UNIT])
    assert result["service"] == {"state": "running", "outlives_logout": False}
    assert "logs out" in machine.run(service=True).warnings  # however healthy it looks

    assert verbs(machine.run(state="restarted")["steps"]) == ["stop", "start"]
    assert set(machine.processes()) == AS_SERVICE

    assert machine.converge(service=False)["service"]["state"] == "off"
    assert set(machine.processes()) == BY_HAND
    assert os.listdir(machine.home.path) == [".dkg"]


@pytest.mark.parametrize("cause", ["DKG_WALLETS_PASSPHRASE", "command was not found", "A container", "another service"])
def test_a_node_that_a_unit_could_not_replace_keeps_running(machine, manager, cause):
    machine.run(state="configured").succeeded()
    if cause == "A container":
        machine.hide_processes()
    environment = machine.home.environ(**machine.environment, **({cause: "made-up"} if "DKG" in cause else {}))
    flags = ["--foreground"] if cause == "another service" else []
    starter = subprocess.Popen([machine.command, "start", *flags], env=environment)
    machine.callback(starter.wait)
    machine.callback(starter.terminate)
    wait_for((machine.dkg_home / "api.port").exists, "the node")
    worker = (machine.dkg_home / "daemon.pid").read_text()
    if cause == "command was not found":
        machine.environment["PATH"] = manager.environ["PATH"]

    result = machine.converge(service=True)
    assert (result["changed"], result["service"]["state"]) == (False, "off")
    assert cause in result.warnings
    assert (machine.dkg_home / "daemon.pid").read_text() == worker


def test_a_new_node_does_not_lose_the_passphrase_that_the_task_gives_it(machine, manager):
    result = machine.converge(service=True, environment={"DKG_WALLETS_PASSPHRASE": "made-up"})
    assert "which a unit would lack" in result.warnings
    assert machine.processes()["daemon-worker"].environ()["DKG_WALLETS_PASSPHRASE"] == "made-up"


def test_a_host_with_no_systemd_gets_a_running_node_and_no_further_change(machine):
    result = machine.converge(service=True, environment={"PATH": str(machine.command.parent)})
    assert (result["started"], result["service"]["state"], set(machine.processes())) == (True, "no_manager", BY_HAND)
    assert "Set service to false" in result.warnings


def test_a_stopped_node_has_no_unit_for_a_reboot_to_start(machine, manager):
    machine.run(service=True).succeeded()
    machine.converge(state="stopped", service=True)
    assert (machine.processes(), manager.running, os.listdir(machine.home.path)) == ({}, {}, [".dkg"])
    assert not machine.converge(state="configured", service=True)["changed"]


def test_the_unit_starts_after_a_power_cut_whoever_has_the_pid_by_then(machine, manager):
    options = {"service": True, "bin_dirs": ["~/100% $HOME's"]}
    machine.run(**options).succeeded()
    machine.kill_daemons()
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        write(machine.dkg_home / "daemon.pid", str(bystander.pid))
        log_in(machine, manager)
        wait_for(
            lambda: set(machine.processes()) == AS_SERVICE and (machine.dkg_home / "api.port").exists(), "the node"
        )
        assert bystander.poll() is None
    path = f"{machine.folder}/elsewhere:{machine.environment['PATH']}"
    assert not machine.converge(**options, environment={"PATH": path})["changed"]


def test_a_node_that_the_developer_stopped_is_started_under_the_unit_again(machine, manager):
    machine.run(service=True).succeeded()
    assert machine.by_hand("stop").returncode == 0
    wait_for(lambda: not machine.processes(), "the node's end")
    assert machine.converge()["service"]["state"] == "running"
    assert set(machine.processes()) == AS_SERVICE


def test_without_a_manager_the_node_runs_detached_and_the_unit_leaves_it_alone(machine, manager):
    manager.set(is_logged_in=False)
    result = machine.converge(service=True)
    assert result["service"]["state"] in ("next_login", "no_manager")  # by whether this machine has systemd
    assert "runs outside the service" in result.warnings
    files = machine.home.snapshot()

    log_in(machine, manager)
    wait_for(lambda: not machine.is_alive(manager.pids[UNIT]), "the unit's end")
    assert (set(machine.processes()), machine.home.snapshot()) == (BY_HAND, files)
    assert verbs(machine.converge(service=True)["steps"]) == ["stop", "start"]
    assert set(machine.processes()) == AS_SERVICE


def test_a_service_whose_node_never_answers_fails_and_names_both_logs(machine, manager):
    machine.behave(crashes=True)
    message = machine.run(service=True, timeout=0.2)["msg"]
    assert "daemon.log and `journalctl --user -u dkg-fleet-node`" in message


def test_a_unit_of_the_developers_is_refused(machine, manager):
    write(unit_file(machine), "[Service]\n")
    assert "was not written by dkg.fleet" in machine.refusal(service=True)


def test_each_home_has_its_own_unit(machine, manager):
    machine.run(service=True).succeeded()
    other = {"dkg_home": "~/n\xf6de 2", "port": machine.reserve_port()}
    machine.run(service=True, **other).succeeded()
    assert len(manager.running) == 2
    machine.run(state="absent", **other).succeeded()
    assert (list(manager.running), bool(machine.status())) == ([UNIT], True)


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd")
def test_systemd_accepts_the_unit(machine, manager):
    machine.run(service=True).succeeded()
    command = ["systemd-analyze", "--user", "verify", unit_file(machine)]
    done = subprocess.run(command, env=machine.home.environ(**machine.environment), capture_output=True, text=True)
    assert (done.returncode, [line for line in done.stderr.splitlines() if UNIT in line]) == (0, [])


@pytest.fixture
def run_here(machine, manager, monkeypatch):
    """In this process, where the kind of manager and the mark of linger can be chosen."""
    for name, value in machine.environment.items():
        monkeypatch.setenv(name, value)

    def run(state="started", *, linger=False, check_mode=False):
        wanted = Wanted(state, None, None, machine.port, None, None, True, linger, False, "", 60, [])
        return converge(
            wanted, Commands(None, Account("dev", machine.home.path), machine.dkg_home, []), check_mode=check_mode
        )

    return run


def test_linger_is_turned_on_only_if_asked_for(machine, manager, run_here, monkeypatch):
    mark = machine.folder / "linger"
    monkeypatch.setattr(Systemd, "outlives_logout", lambda _: mark.exists())
    write(machine.command.with_name("loginctl"), "#!/bin/sh\necho Access denied >&2; exit 1\n", 0o755)
    assert "Set linger" in run_here().problems[0]
    with pytest.raises(DkgError, match=r"Access denied.*as root"):
        run_here(linger=True)

    write(machine.command.with_name("loginctl"), f'#!/bin/sh\necho "$@" >>{mark}\n', 0o755)
    for check_mode in (True, False):
        plan = run_here(linger=True, check_mode=check_mode)
        assert [step.summary for step in plan.steps] == ["turn on linger for dev"]
        assert (plan.result["service"]["outlives_logout"], plan.problems, mark.exists()) == (True, [], not check_mode)
    assert (run_here(linger=True).steps, mark.read_text()) == ([], "enable-linger dev\n")


def test_launchd_and_ps_serve_as_on_a_mac(machine, manager, run_here, monkeypatch):
    monkeypatch.setattr(service, "manager_for", Launchd)
    monkeypatch.setattr(daemon, "system", MacOS())
    run_here("configured")
    assert machine.by_hand("start").returncode == 0
    assert "logs out of the desktop" in run_here(linger=True).problems[0]
    assert (set(machine.processes()), list(manager.running)) == (AS_SERVICE, ["io.dkg.fleet.node.plist"])
    assert run_here().steps == []
    run_here("absent")
    assert (machine.processes(), os.listdir(machine.home.path)) == ({}, [".dkg"])
