"""The node's unit in the account's service manager, and the linger that keeps that manager running."""

from __future__ import annotations

import hashlib
import os
import shutil
import time
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from .._setup.account import Account
from .._setup.engine import Step
from .._setup.units import InstalledUnit, Manager, Systemd, Unit, UnitName, UnitState, manager_for, run
from .._shared.errors import DkgError
from .commands import Commands
from .daemon import PASSPHRASE_VARIABLE, Daemon
from .install import Package

OFF = {"state": "off", "outlives_logout": False}

# `dkg start` refuses any live pid in daemon.pid, and after a power cut that may be anybody's. Where the pid is a node
# that was started by hand, the unit ends with 0 and leaves it running. $0 is the dkg command.
_START = "; ".join(
    [
        'pid=$(cat "$DKG_HOME/daemon.pid" 2>/dev/null)',
        'worker() { kill -0 "$pid" && { cat "/proc/$pid/cmdline" || ps -ww -o command= -p "$pid"; }; }',
        "if worker 2>/dev/null | grep -aEq 'daemon-(foreground-)?worker'; then exit 0; fi",
        'rm -f "$DKG_HOME/daemon.pid" "$DKG_HOME/api.port"',
        'exec "$0" start --foreground',
    ]
)
_SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin", "/usr/sbin", "/sbin")
_STOP_SECONDS = 30  # the node gives its own shutdown 16
_MANAGER_SECONDS = 30


def observe(account: Account, dkg_home: Path, *, is_wanted: bool | None) -> InstalledUnit:
    """None wants the unit if it is there."""
    suffix = "" if dkg_home == account.home / ".dkg" else "-" + hashlib.sha256(os.fsencode(dkg_home)).hexdigest()[:8]
    manager = manager_for(account, UnitName(f"dkg-fleet-node{suffix}", f"io.dkg.fleet.node{suffix}"))
    return InstalledUnit.observe(manager, is_wanted=manager.file.exists() if is_wanted is None else is_wanted)


def describe(unit: InstalledUnit) -> dict[str, Any]:
    if unit.is_installed and unit.state:
        return {"state": unit.state.value, "outlives_logout": unit.outlives_logout}
    return OFF


def obstacle(daemon: Daemon, package: Package) -> str | None:
    """Why a new unit must not take this node over: it could not start it again, or something else would."""
    others = [process for process in daemon.processes if not process.is_of_service]
    if os.environ.get(PASSPHRASE_VARIABLE) or any(process.has_passphrase for process in others):
        return (
            f"It has {PASSPHRASE_VARIABLE}, which a unit would lack. Give that to the service manager, stop the node, "
            "and run again without it."
        )
    if not daemon.is_running:
        return None
    if not daemon.processes or any(process.is_in_foreground for process in others):
        return "A container, a terminal or another service runs it. Stop it there and run again."
    if not (package.command or package.missing_version):
        return package.commands.not_found("dkg", "Set cli_version to have it installed")
    return None


def unit_for(commands: Commands, dkg: Path) -> Unit:
    """Its PATH has only the folders that the node needs: the task's own differs between ssh and become."""
    tools = [os.path.dirname(found) for found in map(commands.find, ("node", "npm")) if found]
    path = os.pathsep.join(dict.fromkeys([*tools, str(dkg.parent), *map(str, commands.bin_dirs), *_SYSTEM_PATH]))
    environment = {"PATH": path, **commands.node_variables(dkg)}
    # A new version needs no new revision: the node is restarted until its own status gives that version.
    command = ["/bin/sh", "-c", _START, str(dkg)]
    return Unit("DKG node (dkg.fleet)", command, "1", environment, may_exit=True, stop_seconds=_STOP_SECONDS)


def can_linger(unit: InstalledUnit) -> bool:
    """Whether it is off, and there is a way to turn it on."""
    has_systemd = isinstance(unit.manager, Systemd) and unit.state is not UnitState.NO_MANAGER
    return has_systemd and not unit.outlives_logout and bool(shutil.which("loginctl"))


def lingering(unit: InstalledUnit) -> InstalledUnit:
    """As it will be after `linger_step`, which starts the manager."""
    return replace(
        unit, outlives_logout=True, state=UnitState.STOPPED if unit.state is UnitState.NEXT_LOGIN else unit.state
    )


def linger_step(manager: Manager) -> Step:
    return Step(f"turn on linger for {manager.account.name}", [partial(_enable_linger, manager)])


def logout_warning(manager: Manager) -> str:
    name = manager.account.name
    if isinstance(manager, Systemd):
        return (
            f"The node stops when {name} logs out, and Ansible's own connection counts as a login. It starts again "
            "at the next login. Set linger to keep it running, and to start it at boot."
        )
    return f"The node stops when {name} logs out of the desktop, and starts again at the next login there."


def _enable_linger(manager: Manager) -> None:
    command = ["loginctl", "enable-linger", manager.account.name]  # under sudo it is refused without the name
    run(command, advice="A host without polkit lets only root do that: run it as root, or turn linger off.")
    deadline = time.monotonic() + _MANAGER_SECONDS
    while manager.state() is UnitState.NEXT_LOGIN:  # loginctl returns before the manager is ready
        if time.monotonic() > deadline:
            raise DkgError(f"Linger is on, but systemd did not answer within {_MANAGER_SECONDS} seconds. Run again.")
        time.sleep(0.2)
