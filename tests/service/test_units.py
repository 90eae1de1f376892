"""Units as steps of a plan, against doubles of both managers. `make test-vm` has a real systemd."""

import os
import plistlib
import subprocess
from dataclasses import replace
from functools import partial

import pytest

from plugins.module_utils._setup.account import Account
from plugins.module_utils._setup.engine import Plan, converge
from plugins.module_utils._setup.units import InstalledUnit, Launchd, Systemd, Unit, UnitName
from plugins.module_utils._shared.errors import DkgError
from tests.doubles.service_manager import ServiceManager
from tests.support.homes import write

pytestmark = pytest.mark.slow

NAME = UnitName("example", "org.example")
UNIT = Unit("An example", ["/bin/sleep", "60"], revision="1")
UPGRADED = replace(UNIT, revision="2")
ONLY_SYSTEMD = pytest.mark.parametrize("kind", [Systemd])


@pytest.fixture(params=[Systemd, Launchd])
def kind(request):
    return request.param


@pytest.fixture
def manager(kind, home):
    return kind(Account("dev", home.path), NAME)


@pytest.fixture(autouse=True)
def double(tmp_path, home, monkeypatch):
    double = ServiceManager(tmp_path / "manager", home.path)
    for name, value in double.environ.items():
        monkeypatch.setenv(name, value)
    return double


def plan_for(manager, unit, **options):
    installed = InstalledUnit.observe(manager, is_wanted=unit is not None)
    return installed.present(unit, **options) if unit else Plan(list(installed.absent()))


def apply(manager, unit):
    """The plan that was carried out, which check mode must have foretold."""
    foretold = plan_for(manager, unit)
    done = converge(manager.account.home, lambda: unit, partial(plan_for, manager), check_mode=False)
    assert [step.summary for step in done.steps] == [step.summary for step in foretold.steps]
    return done


def verbs(plan):
    return [step.summary.split()[0] for step in plan.steps if not step.summary.startswith("enable")]


def runs(manager, double, unit):
    return double.running == {manager.file.name: manager.render(unit).decode()}


def test_a_unit_is_started_restarted_on_upgrade_and_removed_without_a_trace(home, manager, double):
    plan = apply(manager, UNIT)
    assert (verbs(plan), plan.result["state"], runs(manager, double, UNIT)) == (["write", "start"], "running", True)
    assert apply(manager, UNIT).steps == []
    assert verbs(plan_for(manager, UNIT, restart=True)) == ["stop", "start"]
    assert (verbs(apply(manager, UPGRADED)), runs(manager, double, UPGRADED)) == (["stop", "write", "start"], True)
    apply(manager, None)
    assert (home.snapshot(), double.running, double.loaded) == ({}, {}, {})


def test_a_unit_that_is_neither_wanted_nor_installed_runs_no_program(manager, double):
    assert (apply(manager, None).steps, double.calls) == ([], [])


@pytest.mark.parametrize("steps_taken", [1, 2])
def test_the_next_run_finishes_an_upgrade_that_was_killed(manager, double, steps_taken):
    apply(manager, UNIT)
    for step in plan_for(manager, UPGRADED).steps[:steps_taken]:
        for action in step.actions:
            action()
    apply(manager, UPGRADED)
    assert runs(manager, double, UPGRADED)


def test_without_a_manager_the_files_wait_and_the_result_says_so(home, manager, double):
    double.set(is_logged_in=False)
    plan = apply(manager, UNIT)
    [said] = plan.notes + plan.problems
    assert (verbs(plan), plan.result["state"] in ("next_login", "no_manager"), "login" in said) == (
        ["write"],
        True,
        True,
    )
    assert manager.link is None or manager.link.readlink() == manager.file
    apply(manager, None)
    assert home.snapshot() == {}


def test_a_start_that_fails_is_an_error_with_advice(manager, double):
    double.set(fault="cannot start")
    with pytest.raises(DkgError, match=r"exited with \d.*(journalctl|Login Items)"):
        apply(manager, UNIT)


@ONLY_SYSTEMD
def test_a_program_that_keeps_ending_is_a_problem(manager, double):
    double.set(fault="keeps ending")
    assert apply(manager, UNIT).problems == ["example keeps ending. See `journalctl --user -u example`."]


def test_somebody_elses_unit_of_that_name_is_left_alone(home, manager):
    write(manager.file, "Written by hand")
    before = home.snapshot()
    with pytest.raises(DkgError, match="was not written by"):
        apply(manager, UNIT)
    assert (apply(manager, None).steps, home.snapshot()) == ([], before)


@ONLY_SYSTEMD
def test_a_masked_unit_stays_masked(manager):
    manager.file.parent.mkdir(parents=True)
    manager.file.symlink_to(os.devnull)
    plan = apply(manager, UNIT)
    assert (plan.steps, "unmask" in plan.problems[0]) == ([], True)


def test_a_plist_says_what_the_unit_does(home):
    unit = Unit("", ["/opt/a <b> & c", "$HOME"], "7", {"PATH": "/opt"}, may_exit=True, stop_seconds=30)
    stored = plistlib.loads(Launchd(Account("dev", home.path), NAME).render(unit))
    expected = {
        "Label": "org.example",
        "ProgramArguments": unit.command,
        "EnvironmentVariables": {"PATH": "/opt", "DKG_FLEET_REVISION": "7"},
        "KeepAlive": {"SuccessfulExit": False},
        "ExitTimeOut": 30,
    }
    assert {key: stored[key] for key in expected} == expected


@ONLY_SYSTEMD
@pytest.mark.skipif(not os.path.exists("/usr/bin/systemd-analyze"), reason="needs systemd's tools")
def test_systemd_itself_accepts_the_unit_and_would_make_the_same_link(home, manager, tmp_path):
    program = write(home.path / "caf\u00e9 100%h $HOME" / "run", "#!/bin/sh\n", 0o755)
    apply(manager, Unit("An example", [str(program), 'a "b"\n\\'], "1", {"A": "%z\nB=c"}))
    environment = home.environ(XDG_RUNTIME_DIR=str(tmp_path), SYSTEMD_OFFLINE="1")
    options = {"env": environment, "capture_output": True, "text": True}
    verified = subprocess.run(["/usr/bin/systemd-analyze", "--user", "verify", manager.file], **options)
    assert (verified.returncode, verified.stderr) == (0, "")
    assert subprocess.run(["systemctl", "--user", "is-enabled", "example"], **options).stdout == "enabled\n"
