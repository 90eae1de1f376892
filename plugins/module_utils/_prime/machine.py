"""One look at the machine. Everything that a plan needs is read here."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from .. import _files, _secrets, _steps
from .._errors import FleetError
from .._node_access import NodeAccess, installed_node
from .._owned_files import OwnedFiles
from .._ownership import MANAGED_BY
from .._steps import Step
from .._tree import Tree
from .._user_file import SIZE_LIMIT
from . import unsent
from .config import UPSTREAM
from .entries import Entries
from .layout import Layout
from .receipt import Receipt
from .sessions import Descriptor, discover
from .settings import Settings
from .state import BACKUP_NAME, State


@dataclass(frozen=True)
class Installation:
    """Our own folder, as it is."""

    layout: Layout
    tree: Tree
    state: State
    receipt: Receipt | None
    config: dict[str, Any] | None  # None if dkg.json is missing or damaged
    descriptors: list[Descriptor]

    @classmethod
    def observe(cls, layout: Layout) -> Installation:
        tree = Tree.scan(layout.state_dir, closed={layout.sessions})
        config = _files.load_object(tree.content(layout.config))
        if config:
            _secrets.remember(str(config.get("bridge_token") or ""))
        descriptors = discover(layout.sessions) if tree.has_folder(layout.sessions) else []
        return cls(layout, tree, State.read(tree, layout), Receipt.read(tree, layout), config, descriptors)

    @property
    def exists(self) -> bool:
        return self.layout.state_dir in self.tree

    @cached_property
    def entries(self) -> Entries:
        return Entries(self.layout, self.state.text("extensionPath"))

    @property
    def config_in_force(self) -> dict[str, Any]:
        """The node's Connect button resets dkg.json to upstream's defaults; the receipt still has the choices made."""
        config = self.config or {}
        if self.receipt is None or config.get("managedBy") == MANAGED_BY:
            return config
        return {**config, **self.receipt.config}

    def node(self) -> NodeAccess:
        """A dkg.json that was edited by hand does not get to say where health sends the token."""
        config = {**(self.config or {}), **(self.receipt.config if self.receipt else {})}
        return installed_node(self.layout.account, config, confirmed_url=self.state.confirmed_url)

    @property
    def has_foreign_config(self) -> bool:
        if self.config is not None:
            return self.config.get("managedBy") not in (MANAGED_BY, UPSTREAM)
        entry = self.tree.get(self.layout.config)
        return entry is not None and entry.is_file and not self.state.is_ours

    def refuse_foreign_config(self) -> None:
        if self.has_foreign_config:
            raise FleetError(
                f"{self.layout.config} is not ours: its managedBy is neither {MANAGED_BY} nor {UPSTREAM}. "
                "Nothing was changed. Move the file away and run again."
            )


@dataclass(frozen=True)
class Machine:
    """Our folder, and what surrounds it."""

    installed: Installation
    settings: Settings
    backup_path: Path | None  # of the backup that exists
    backup: bytes | None
    skill: OwnedFiles
    missing_folders: list[Path]  # on the way to the skill, outermost first
    agent_dir_obstacle: str | None
    skill_obstacle: str | None
    unsent_turns: int
    leftovers: list[Path]  # of a run that was killed
    has_leftover_lock: bool

    @classmethod
    def observe(cls, layout: Layout) -> Machine:
        installed, settings = Installation.observe(layout), Settings.observe(layout)
        skill = OwnedFiles.observe(layout.skill)
        backup_path, backup = _find_backup(installed)
        beside_settings = (
            {layout.agent_dir, settings.file.target.parent} if settings.file.is_link else {layout.agent_dir}
        )
        neighbours = (folder / name for folder in sorted(beside_settings) for name in _names_if_readable(folder))
        return cls(
            installed=installed,
            settings=settings,
            backup_path=backup_path,
            backup=backup,
            skill=skill,
            missing_folders=[path for path in reversed(layout.skill.parents) if not os.path.lexists(path)],
            agent_dir_obstacle=_obstacle_to_writing_in(layout.agent_dir),
            skill_obstacle=None if skill.listed else _obstacle_to_writing_in(layout.skill),
            unsent_turns=unsent.count(layout.unsent),
            leftovers=[path for path in (*neighbours, *installed.tree, *skill.tree) if _files.is_temporary(path.name)],
            has_leftover_lock=layout.settings_lock.is_left_by_us(),
        )

    @property
    def layout(self) -> Layout:
        return self.installed.layout

    def require_writable_agent_dir(self) -> None:
        if self.agent_dir_obstacle:
            raise FleetError(
                f"Cannot write in {self.layout.agent_dir}: {self.agent_dir_obstacle}. Nothing was changed. "
                "Make it a folder that this account can write, or check agent_dir and become_user."
            )

    def tidy_up(self) -> Iterator[Step]:
        yield from _steps.merged("remove the temporary files of a killed run", map(_steps.remove, self.leftovers))
        if self.has_leftover_lock:
            yield Step("remove the lock of a killed run", [self.layout.settings_lock.clear])


def _find_backup(installed: Installation) -> tuple[Path | None, bytes | None]:
    """The backup that the state names. With the state lost, the newest is the best that there is."""
    layout = installed.layout
    path = installed.state.backup_path(layout)
    if not installed.state.prior:
        names = filter(BACKUP_NAME.fullmatch, _files.names_in(layout.agent_dir))
        path = max((layout.agent_dir / name for name in names), key=lambda path: int(path.suffix[1:]), default=None)
    if path is None or not os.path.lexists(path):
        return None, None
    with suppress(FleetError):
        return path, _files.read(path, SIZE_LIMIT)
    return path, None


def _names_if_readable(folder: Path) -> list[str]:
    return _files.names_in(folder) if os.access(folder, os.R_OK) else []


def _obstacle_to_writing_in(folder: Path) -> str | None:
    nearest = _files.nearest_existing(folder)
    if not nearest.is_dir():
        return f"{nearest} is not a folder"
    return None if _files.is_writable(nearest) else f"{nearest} is read-only"
