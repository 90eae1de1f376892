"""The health checks that need no network: is everything as the last run left it?"""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from .._checks import Check
from .._config_diff import shown
from .._errors import Fault, FleetError
from .._steps import same_json
from .._tree import Tree, fingerprint
from . import settings
from .config import GUARDS, UPSTREAM, policy_of
from .machine import Installation
from .receipt import Receipt
from .settings import Settings, quoted

RERUN = "Run the dkg.fleet.prime playbook again."


def file_checks(installed: Installation) -> Iterator[Check]:
    tree = Tree({**installed.tree, **Tree.scan(installed.layout.skill)})
    receipt = installed.receipt
    yield Check.of("config", _config_faults(installed), "dkg.json is as installed.", means="drifted")
    yield from _settings_checks(installed)
    yield Check.of("files", _file_faults(installed, tree), "Our files are as installed.", means="drifted")
    yield Check.of("modes", _mode_faults(installed, tree), "Our files are private.", means="drifted")
    if receipt:
        skill = installed.layout.skill
        has_skill = installed.layout.relative(skill / "SKILL.md") in receipt.files
        missing = Fault(f"The kernel skill could not be installed in {skill}.", f"Clear that place. {RERUN}")
        yield Check.of("skill", [] if has_skill else [missing], "The kernel skill is installed.")


def _config_faults(installed: Installation) -> Iterator[Fault]:
    path = installed.layout.config
    if installed.has_foreign_config:
        yield Fault(f"{path} has another tool's managedBy, or none.", f"Move it away. {RERUN}")
    elif installed.config is None:
        yield Fault(f"{path} is missing or is not valid JSON.", RERUN)
    elif installed.config.get("managedBy") == UPSTREAM:
        yield Fault(f"managedBy in {path} is upstream's: its CLI or the node's Connect button wrote the file.", RERUN)
    elif installed.receipt:
        found, recorded = policy_of(installed.config), installed.receipt.config
        drifted = [key for key in found if key in recorded and not same_json(found[key], recorded[key])]
        for key in sorted(drifted, key=lambda key: key not in GUARDS):
            yield Fault(_describe_drift(key, found[key], recorded[key]), RERUN)


def _describe_drift(key: str, found: Any, recorded: Any) -> str:
    opening = "A guard was opened: " if key in GUARDS and found and not recorded else ""
    now, before = (json.dumps(shown(key, value), ensure_ascii=False) for value in (found, recorded))
    return f"{opening}{key} is {now}, but was installed as {before}."


def _settings_checks(installed: Installation) -> Iterator[Check]:
    entries, path = installed.entries, installed.layout.settings
    try:
        extensions = Settings.observe(installed.layout).extensions
    except FleetError as error:
        yield Check.of("settings", [Fault(str(error), f"Mend {path}. {RERUN}")], "", means="drifted")
        return
    yield Check.of(
        "settings", settings.reasons_to_be_ignored(extensions, entries), "Prime Agent can read its settings."
    )

    adapters = [item for item in extensions.items if entries.is_adapter(item)]
    others = [item for item in adapters if not entries.is_ours(item)]
    faults = [Fault(f"Another DKG adapter is listed: {quoted(item)}.", RERUN) for item in others]
    count = len(adapters) - len(others)
    if count != 1:
        what = f"is there {count} times" if count else "was replaced" if others else "is missing"
        faults.insert(0, Fault(f'Our entry in the "extensions" of {path} {what}.', RERUN))
    faults += settings.reasons_to_be_off(extensions, entries)
    yield Check.of("entry", faults, "The settings list the adapter once, switched on.", means="drifted")


def _file_faults(installed: Installation, tree: Tree) -> Iterator[Fault]:
    layout = installed.layout
    if not installed.state.stored:
        yield Fault(f"{layout.state} is missing or damaged.", RERUN)
    if not tree.has_folder(layout.sessions):
        yield Fault(f"The folder {layout.sessions} is missing.", RERUN)
    if installed.receipt is None:
        yield Fault(f"{layout.receipt} is missing or damaged: dkg.fleet has not completed a setup here.", RERUN)
        return
    changed = _changed_files(installed, installed.receipt, tree)
    if changed:
        more = f" and {len(changed) - 5} more" if len(changed) > 5 else ""
        yield Fault(f"Missing or changed in {layout.agent_dir}: {', '.join(changed[:5])}{more}.", RERUN)


def _changed_files(installed: Installation, receipt: Receipt, tree: Tree) -> list[str]:
    contents = {name: tree.content(installed.layout.agent_dir / name) for name in receipt.files}
    return [
        name for name, content in contents.items() if content is None or fingerprint(content) != receipt.files[name]
    ]


def _mode_faults(installed: Installation, tree: Tree) -> Iterator[Fault]:
    layout = installed.layout
    files = [layout.agent_dir / name for name in installed.receipt.files] if installed.receipt else []
    for path in (layout.state_dir, layout.config, layout.state, layout.receipt, layout.sessions, *files):
        entry = tree.get(path)
        if entry and (entry.is_file or entry.is_folder) and entry.permissions != entry.private_permissions:
            yield Fault(f"{path} has mode {entry.permissions:04o}, not {entry.private_permissions:04o}.", RERUN)
