"""The end of the plans for `disconnected` and `absent`, once the settings and the node have let go of us."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from .. import _files, _steps
from .._config_diff import config_diff
from .._ownership import MARK
from .._steps import Action, Step
from . import config
from .machine import Machine
from .restore import Restore


def mark_disconnected(machine: Machine) -> Iterator[Step]:
    layout, installed = machine.layout, machine.installed
    if installed.tree.has_folder(layout.state_dir):
        state = {**(installed.state.stored or MARK), "status": "disconnected"}
        yield from _steps.ensure_json(installed.tree, layout.state, state)
        if layout.parked_state in installed.tree:
            yield _steps.remove(layout.parked_state)


def delete_files(machine: Machine, restore: Restore) -> Iterator[Step]:
    layout, installed = machine.layout, machine.installed
    if installed.exists or machine.skill.listed is not None:
        yield from machine.skill.uninstall()
    if not installed.exists:
        return
    machine.require_writable_agent_dir()
    # The loader goes before what it loads, and the snapshot last, for the sake of a run that is killed in between.
    inside = set(installed.tree.children(layout.state_dir)) - {layout.state, layout.parked_state}
    in_order = sorted(inside, key=lambda path: (path != layout.config, path != layout.loader.parent, path))
    emptied = [layout.unsent, *installed.state.created_folders(layout)]
    actions: list[Action] = [
        restore.confirm,
        *(partial(_files.remove, path) for path in in_order),
        *(partial(_files.remove_if_empty, path) for path in emptied if path.parent == layout.agent_dir),
        partial(_files.remove, layout.state_dir),
        *(partial(_files.remove_if_empty, path) for path in emptied),
    ]
    diff = config_diff(layout.config, installed.config, {}, config.KEYS) if installed.config else None
    yield Step(f"remove {layout.state_dir}", actions, diff)
