"""The end of the plan for `absent`, once the settings and the node have let go of us."""

from __future__ import annotations

from collections.abc import Iterator

from ..._engine.steps import Step
from .machine import Machine
from .restore import Restore


def delete_files(machine: Machine, restore: Restore) -> Iterator[Step]:
    layout, installed = machine.layout, machine.installed
    if installed.exists or machine.skill.listed is not None:
        yield from machine.skill.uninstall()
    if installed.exists:
        machine.agent_folder.require_writable()
        # The token goes first, and the loader before what it loads.
        yield installed.delete(restore.confirm, [layout.config, layout.loader.parent], machine.created_folders)
