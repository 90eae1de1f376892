"""One look at the machine. Everything that a plan needs is read here."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..._edit.json_list import Undo
from ..._engine.steps import Step
from ..._engine.tree import Tree
from ..._install import moving
from ..._install.adapter_files import AdapterFiles
from ..._install.agent_folder import AgentFolder, missing_folders, obstacle_to_writing_in
from ..._install.backups import Backup, recorded_path, repository_notes
from ..._install.marked_folder import MarkedFolder
from ..._install.receipt import Receipt
from ..._install.state import SetupState
from ..._runtime import disk
from ..._runtime.text import as_object
from .config import POLICY
from .entries import Entries
from .layout import Layout
from .sessions import Descriptor, discover
from .settings import Settings

if TYPE_CHECKING:
    from .service_plan import Service


class State(SetupState):
    @property
    def prior(self) -> dict[str, Any]:
        return as_object(self.stored.get("priorSettings"))

    @property
    def stored_undo(self) -> dict[str, Any]:
        """`priorSettings` never changes, so what a reconnection finds different is kept beside it."""
        return as_object(self.stored.get("laterUndo")) or as_object(self.prior.get("undo"))

    @property
    def undo(self) -> Undo | None:
        stored = self.stored_undo
        return Undo.checked(stored.get("emptyList"), stored.get("emptyDocument")) if stored else None

    @property
    def we_created_settings(self) -> bool:
        return self.stored_undo.get("fileExisted") is False

    def backup_path(self, layout: Layout) -> Path | None:
        return recorded_path(layout.settings, self.prior.get("settingsBackupPath"))


def stored_form(undo: Undo, *, file_existed: bool) -> dict[str, Any]:
    return {"fileExisted": file_existed, "emptyList": undo.empty_list, "emptyDocument": undo.empty_document}


@dataclass(frozen=True)
class PrimeAdapterFiles(AdapterFiles):
    policy = POLICY

    layout: Layout
    state: State
    descriptors: list[Descriptor]

    @classmethod
    def observe(cls, layout: Layout) -> PrimeAdapterFiles:
        tree = Tree.scan(layout.state_dir, closed={layout.sessions})
        state = State.read(tree, layout)
        tree = moving.translated(tree, layout, state.move)
        config = cls.read_config(tree, layout)
        # The sessions that a copy lists are the original's.
        descriptors = discover(layout.sessions) if tree.has_folder(layout.sessions) and not state.former_dir else []
        return cls(layout, tree, state, Receipt.read(tree, layout), config, descriptors)

    @property
    def displaced(self) -> list[str]:
        """The developer's own adapters that we took out. The state cannot hold them: the node's buttons rewrite it."""
        items = (disk.load_object(self.tree.content(self.layout.displaced)) or {}).get("extensions")
        return self.entries.developers_adapters(items) if isinstance(items, list) else []

    @cached_property
    def entries(self) -> Entries:
        return Entries(self.layout, self.state.text("extensionPath"))

    def is_extensions(self, descriptor: Descriptor) -> bool:
        """The service's sessions need no reload: setup restarts it."""
        return descriptor.pid != (disk.load_object(self.tree.content(self.layout.service.status)) or {}).get("pid")


@dataclass(frozen=True)
class Machine:
    """Our folder, and what surrounds it."""

    installed: PrimeAdapterFiles
    settings: Settings
    backup: Backup
    backup_notes: list[str]  # for a run that makes a backup
    skill: MarkedFolder
    skill_obstacle: str | None
    missing_folders: list[Path]  # on the way to the skill
    agent_folder: AgentFolder
    has_leftover_lock: bool
    unsent_notes: Sequence[str] = ()  # read only for a removal
    service: Service | None = None  # read only where it is wanted or may be installed
    has_new_token: bool = False  # in auth.token, since the node started

    @classmethod
    def observe(cls, layout: Layout) -> Machine:
        installed, settings = PrimeAdapterFiles.observe(layout), Settings.observe(layout)
        skill = MarkedFolder.observe(layout.skill)
        return cls(
            installed=installed,
            settings=settings,
            backup=Backup.at(installed.state.backup_path(layout))
            if installed.state.prior
            else Backup.newest(layout.settings),
            backup_notes=list(repository_notes(layout.settings)),
            skill=skill,
            skill_obstacle=None if skill.listed else obstacle_to_writing_in(layout.skill),
            missing_folders=missing_folders(layout.skill),
            agent_folder=AgentFolder.observe(layout.agent_dir, [settings.file], [installed.tree, skill.tree]),
            has_leftover_lock=layout.settings_lock.is_left_by_us(),
        )

    @property
    def layout(self) -> Layout:
        return self.installed.layout

    @property
    def created_folders(self) -> list[Path]:
        return self.installed.state.created_among(self.layout.skill.parents, self.layout.agent_dir)

    def tidy_up(self) -> Iterator[Step]:
        yield from self.agent_folder.tidy_up()
        if self.has_leftover_lock:
            yield Step("remove the lock of a killed run", [self.layout.settings_lock.clear])
