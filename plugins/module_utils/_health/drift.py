"""The health checks on our own files: is everything as the last run left it?"""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from .._engine.file_steps import same_json
from .._engine.tree import Tree, fingerprint
from .._install.adapter_files import AdapterFiles
from .._install.policy import OPTIONAL_KEYS, is_opened, shown
from .._runtime.errors import Fault
from .checks import Check


def installed_check(installed: AdapterFiles) -> Check:
    folder, fix = installed.layout.agent_dir, f"Run the {installed.playbook} playbook, with the state present."
    if not installed.exists:
        return Check.of("installed", [Fault(f"The adapter is not installed in {folder}.", fix)], "", means="absent")
    if (former := installed.state.former_place) and not installed.state.is_disconnected:
        detail = f"The adapter in {folder} was set up in {former}, and has been moved or copied since."
        return Check.of("installed", [Fault(detail, installed.rerun)], "", means="drifted")
    faults = [Fault(f"The adapter in {folder} is disconnected.", fix)] if installed.state.is_disconnected else []
    return Check.of("installed", faults, f"The adapter is installed in {folder}.", means="disconnected")


def leftover_checks(is_installed: Check, name: str, faults: list[Fault]) -> list[Check]:
    """For an adapter that was removed or disconnected. `faults` are our edits that have come back since."""
    if not faults:
        return [is_installed]
    return [replace(is_installed, means="drifted"), Check.of(name, faults, "", means="drifted")]


def config_check(installed: AdapterFiles) -> Check:
    return Check.of("config", _config_faults(installed), "dkg.json is as installed.", means="drifted")


def files_check(installed: AdapterFiles, tree: Tree, folders: Iterable[Path] = ()) -> Check:
    """`tree` covers every file in the receipt, and the `folders` that have to be there too."""
    return Check.of("files", _file_faults(installed, tree, folders), "Our files are as installed.", means="drifted")


def modes_check(installed: AdapterFiles, tree: Tree, folders: Iterable[Path] = (), more: Iterable[Fault] = ()) -> Check:
    return Check.of(
        "modes", [*_mode_faults(installed, tree, folders), *more], "Our files are private.", means="drifted"
    )


def skill_check(installed: AdapterFiles, skill: Path) -> Iterator[Check]:
    if installed.receipt:
        has_skill = installed.layout.relative(skill / "SKILL.md") in installed.receipt.files
        missing = Fault(f"The skill could not be installed in {skill}.", f"Clear that place. {installed.rerun}")
        yield Check.of("skill", [] if has_skill else [missing], "The skill is installed.")


def describe_changed(folder: Path, names: Sequence[str]) -> str:
    more = f" and {len(names) - 5} more" if len(names) > 5 else ""
    return f"Missing or changed in {folder}: {', '.join(names[:5])}{more}."


def _config_faults(installed: AdapterFiles) -> Iterator[Fault]:
    path, rerun = installed.layout.config, installed.rerun
    if installed.has_foreign_config:
        yield Fault(f"{path} has another tool's managedBy, or none.", f"Move it away. {rerun}")
    elif installed.config is None:
        yield Fault(f"{path} is missing or is not valid JSON.", rerun)
    elif installed.config.get("managedBy") == installed.policy.upstream:
        yield Fault(f"managedBy in {path} is upstream's: its CLI or the node's Connect button wrote the file.", rerun)
    elif installed.receipt:
        found, recorded = installed.policy.recorded(installed.config), installed.receipt.config
        if not installed.receipt.is_from_1_0_0:  # to which these keys were the developer's
            found, recorded = {**OPTIONAL_KEYS, **found}, {**OPTIONAL_KEYS, **recorded}
        drifted = [key for key in found if key in recorded and not same_json(found[key], recorded[key])]
        # The next run would keep these, so they are the developer's choice.
        unset = installed.receipt.origin.unset_keys
        drifted = [key for key in drifted if not (key in unset and installed.policy.is_usable(key, found[key]))]
        for key in sorted(drifted, key=lambda key: not is_opened(key, recorded[key], found[key])):
            yield Fault(_describe_drift(key, found[key], recorded[key]), rerun)


def _describe_drift(key: str, found: Any, recorded: Any) -> str:
    opening = "A guard was opened: " if is_opened(key, recorded, found) else ""
    now, before = (json.dumps(shown(key, value), ensure_ascii=False) for value in (found, recorded))
    return f"{opening}{key} is {now}, but was installed as {before}."


def _file_faults(installed: AdapterFiles, tree: Tree, folders: Iterable[Path]) -> Iterator[Fault]:
    layout, rerun = installed.layout, installed.rerun
    if not installed.state.stored:
        yield Fault(f"{layout.state} is missing or damaged.", rerun)
    yield from (Fault(f"The folder {path} is missing.", rerun) for path in folders if not tree.has_folder(path))
    if installed.receipt is None:
        yield Fault(f"{layout.receipt} is missing or damaged: dkg.fleet has not completed a setup here.", rerun)
        return
    changed = [
        name
        for name, recorded in installed.receipt.files.items()
        if (content := tree.content(layout.agent_dir / name)) is None or fingerprint(content) != recorded
    ]
    if changed:
        yield Fault(describe_changed(layout.agent_dir, changed), rerun)


def _mode_faults(installed: AdapterFiles, tree: Tree, folders: Iterable[Path]) -> Iterator[Fault]:
    layout = installed.layout
    files = [layout.agent_dir / name for name in installed.receipt.files] if installed.receipt else []
    for path in (layout.state_dir, layout.config, layout.state, layout.receipt, *folders, *files):
        entry = tree.get(path)
        if entry and (entry.is_file or entry.is_folder) and entry.permissions != entry.private_permissions:
            detail = f"{path} has mode {entry.permissions:04o}, not {entry.private_permissions:04o}."
            yield Fault(detail, installed.rerun)
