"""The health checks that need no network: is everything as the last run left it?"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from ..._engine.tree import Tree
from ..._health import drift
from ..._health.checks import Check
from ..._runtime.errors import DkgError, Fault
from . import settings
from .machine import PrimeAdapterFiles
from .settings import Settings, quoted


def file_checks(installed: PrimeAdapterFiles) -> Iterator[Check]:
    layout = installed.layout
    tree = Tree({**installed.tree, **Tree.scan(layout.skill)})
    yield drift.config_check(installed)
    yield from _settings_checks(installed)
    yield drift.files_check(installed, tree, [layout.sessions])
    yield drift.modes_check(installed, tree, [layout.sessions])
    yield from drift.skill_check(installed, layout.skill)


def removal_checks(installed: PrimeAdapterFiles, is_installed: Check) -> list[Check]:
    """A running agent can save old settings, and so bring the entry of a removed adapter back."""
    with suppress(DkgError):
        is_removed = is_installed.means != "drifted"
        if is_removed and any(
            map(installed.entries.is_ours_in_any_home, Settings.observe(installed.layout).extensions.items)
        ):
            fault = Fault(f"{installed.layout.settings} still lists our entry.", installed.rerun)
            return drift.leftover_checks(is_installed, "entry", [fault])
    return [is_installed]


def _settings_checks(installed: PrimeAdapterFiles) -> Iterator[Check]:
    entries, path, rerun = installed.entries, installed.layout.settings, installed.rerun
    try:
        current = Settings.observe(installed.layout)
        extensions = current.extensions
    except DkgError as error:
        yield Check.of("settings", [Fault(str(error), f"Mend {path}. {rerun}")], "", means="drifted")
        return
    yield Check.of("settings", settings.reasons_to_be_ignored(current, entries), "Prime Agent can read its settings.")

    adapters = [item for item in extensions.items if entries.is_adapter(item)]
    others = [item for item in adapters if not entries.is_ours(item)]
    faults = [Fault(f"Another DKG adapter is listed: {quoted(item)}.", rerun) for item in others]
    count = len(adapters) - len(others)
    if count != 1:
        what = f"is there {count} times" if count else "was replaced" if others else "is missing"
        faults.insert(0, Fault(f'Our entry in the "extensions" of {path} {what}.', rerun))
    faults += settings.reasons_to_be_off(extensions, entries)
    yield Check.of("entry", faults, "The settings list the adapter once, switched on.", means="drifted")
