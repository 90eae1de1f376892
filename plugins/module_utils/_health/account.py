"""The health checks on what the account has once for all its agents."""

from __future__ import annotations

from .._install.account_files import AccountFiles
from .._install.account_plan import WITHOUT_COMMAND
from .._install.adapter_files import AdapterFiles
from .._runtime.account_paths import AccountPaths
from .._runtime.choices import Choices
from .._runtime.errors import DkgError, Fault
from .checks import Check, Skipped
from .drift import describe_changed


def examine(installed: AdapterFiles) -> tuple[list[Check | Skipped], list[str]]:
    """The findings and the flags. Of the developer's choices, the operator learns only whether storing is paused."""
    if installed.receipt is None or installed.receipt.is_from_1_0_0:
        reason = "this agent was not set up by a release that has the dkg-fleet command"
        return [Skipped("command", reason), Skipped("choices", reason)], []
    faults, flags = [], []
    try:
        flags = ["paused"] if Choices.read(AccountPaths(installed.layout.account.home)).current_pause else []
    except DkgError as error:
        faults = [Fault(str(error), "That file is the developer's, so no playbook changes it: tell them.")]
    return [_command_check(installed), Check.of("choices", faults, "The developer's choices can be read.")], flags


def _command_check(installed: AdapterFiles) -> Check:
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
