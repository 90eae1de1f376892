"""The health checks on what the account has once for all its agents."""

from __future__ import annotations

from .._install.account_files import AccountFiles
from .._install.account_plan import WITHOUT_COMMAND
from .._install.adapter_files import AdapterFiles
from .._runtime.errors import Fault
from .checks import Check, Skipped
from .drift import describe_changed


def command_check(installed: AdapterFiles) -> Check | Skipped:
    if installed.receipt is None or installed.receipt.is_from_1_0_0:
        return Skipped("command", "this agent was not set up by a release that has the dkg-fleet command")
    found, connection = AccountFiles.observe(installed.layout.account.home), installed.layout.connection
    paths, well = found.paths, f"{found.paths.command} is as installed."
    if found.why_no_command:  # advice, since no run can mend it
        return Check.of("command", [Fault(found.why_no_command, WITHOUT_COMMAND)], well, means=None)
    changed = found.changed_files if found.has_command else [paths.command]
    if found.connection_path(connection) not in found.connections:
        changed.append(found.connection_path(connection))
    names = [str(path).removeprefix(f"{paths.home}/") for path in dict.fromkeys(changed)]
    faults = [Fault(describe_changed(paths.home, names), installed.rerun)] if names else []
    return Check.of("command", faults, well, means="drifted")
