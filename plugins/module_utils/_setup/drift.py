"""The health checks on our own files: is everything as the last run left it?"""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from .._shared.config import DEFAULT
from .._shared.disk import fingerprint
from .._shared.errors import Fault
from .checks import Check, Finding, Skipped
from .file_steps import Tree, same_json
from .installed import Installed
from .policy import KEPT_IF_UNSET, is_opened, shown
from .release import WITHOUT_COMMAND, AccountFiles


def installed_check(installed: Installed) -> Check:
    folder, fix = installed.layout.agent_dir, f"Run the {installed.layout.playbook} playbook, with the state present."
    if not installed.exists:
        return Check.of("installed", [Fault(f"The adapter is not installed in {folder}.", fix)], "", means="absent")
    if (former := installed.state.former_place) and not installed.state.is_disconnected:
        detail = f"The adapter in {folder} was set up in {former}, and has been moved or copied since."
        return Check.of("installed", [Fault(detail, installed.layout.rerun)], "", means="drifted")
    faults = [Fault(f"The adapter in {folder} is disconnected.", fix)] if installed.state.is_disconnected else []
    return Check.of("installed", faults, f"The adapter is installed in {folder}.", means="disconnected")


def config_check(installed: Installed) -> Check:
    return Check.of("config", _config_faults(installed), "dkg.json is as installed.", means="drifted")


def files_check(installed: Installed, tree: Tree, account: AccountFiles) -> Check:
    """`tree` covers every file in the agent's receipt."""
    layout, receipt, details = installed.layout, installed.receipt, []
    if not installed.state.stored:
        details.append(f"{layout.state} is missing or damaged.")
    if receipt is None:
        details.append(f"{layout.receipt} is missing or damaged: dkg.fleet has not completed a setup here.")
    else:
        contents = {name: tree.content(layout.agent_dir / name) for name in receipt.files}
        changed = [name for name, data in contents.items() if data is None or fingerprint(data) != receipt.files[name]]
        details += _describe_changed(layout.agent_dir, changed)
    if receipt and not installed.has_own_release:
        shared = [path for path in account.changed_files if path != account.paths.command]
        details += _describe_changed(account.paths.home, shared)
    faults = [Fault(detail, layout.rerun) for detail in details]
    return Check.of("files", faults, "Our files are as installed.", means="drifted")


def modes_check(installed: Installed, tree: Tree, account: AccountFiles) -> Check:
    layout, faults = installed.layout, []
    files = [layout.agent_dir / name for name in installed.receipt.files] if installed.receipt else []
    own = (layout.state_dir, layout.config, layout.state, layout.receipt, layout.undo, *files)
    for path, inode in [
        *((path, tree.get(path)) for path in own),
        (account.paths.data, account.tree.get(account.paths.data)),
    ]:
        if inode and (inode.is_file or inode.is_folder) and inode.permissions != inode.private_permissions:
            faults.append(
                Fault(f"{path} has mode {inode.permissions:04o}, not {inode.private_permissions:04o}.", layout.rerun)
            )
    return Check.of("modes", faults, "Our files are private.", means="drifted")


def command_check(installed: Installed, account: AccountFiles) -> Finding:
    layout, paths, well = installed.layout, account.paths, f"{account.paths.command} is as installed."
    if installed.receipt is None or installed.has_own_release:
        return Skipped("command", "this agent is not on the account's release")
    if account.why_no_command:  # advice, since no run can mend it
        return Check.of("command", [Fault(account.why_no_command, WITHOUT_COMMAND)], well, means=None)
    is_changed = not account.has_command or paths.command in account.changed_files
    details = _describe_changed(paths.home, [paths.command] if is_changed else [])
    if not account.lists(layout.connection):
        details.append(f"{paths.connections} does not list this agent.")
    return Check.of("command", [Fault(detail, layout.rerun) for detail in details], well, means="drifted")


def _describe_changed(folder: Path, paths: Sequence[str | Path]) -> list[str]:
    names = [str(path).removeprefix(f"{folder}/") for path in paths]
    more = f" and {len(names) - 5} more" if len(names) > 5 else ""
    return [f"Missing or changed in {folder}: {', '.join(names[:5])}{more}."] if names else []


def _config_faults(installed: Installed) -> Iterator[Fault]:
    path, policy, rerun = installed.layout.config, installed.layout.policy, installed.layout.rerun
    if installed.has_foreign_config:
        yield Fault(f"{path} has another tool's managedBy, or none.", f"Move it away. {rerun}")
    elif installed.config is None:
        yield Fault(f"{path} is missing or is not valid JSON.", rerun)
    elif installed.config.get("managedBy") == policy.upstream:
        yield Fault(f"managedBy in {path} is upstream's: its CLI or the node's Connect button wrote the file.", rerun)
    elif installed.receipt:
        defaults = {key: one.default if one.if_unset == DEFAULT else None for key, one in policy.settings.items()}
        found, recorded = ({**defaults, **policy.recorded(one)} for one in (installed.config, installed.receipt.config))
        # The next run would keep these, so they are the developer's choice.
        chosen = [key for key in KEPT_IF_UNSET if key in installed.receipt.unset_keys and policy.is_usable(key, found)]
        drifted = [key for key in defaults if key not in chosen and not same_json(found[key], recorded[key])]
        for key in sorted(drifted, key=lambda key: not is_opened(key, recorded[key], found[key])):
            yield Fault(_describe_drift(key, found[key], recorded[key]), rerun)


def _describe_drift(key: str, found: Any, recorded: Any) -> str:
    opening = "A guard was opened: " if is_opened(key, recorded, found) else ""
    now, before = (json.dumps(shown(key, value), ensure_ascii=False) for value in (found, recorded))
    return f"{opening}{key} is {now}, but was installed as {before}."
