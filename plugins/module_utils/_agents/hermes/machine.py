"""One look at a profile. Everything that a plan needs is read here."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..._edit.user_file import UserFile
from ..._engine.steps import Step
from ..._engine.tree import Tree, fingerprint
from ..._install import backups, moving
from ..._install.adapter_files import AdapterFiles
from ..._install.agent_folder import AgentFolder, missing_folders, obstacle_to_writing_in
from ..._install.backups import Backup
from ..._install.marked_folder import MarkedFolder
from ..._install.receipt import Receipt
from ..._install.state import SetupState
from ..._runtime import disk
from ..._runtime.text import as_object
from . import traces
from .config import POLICY, UPSTREAM
from .gateway import Gateway
from .interpreter import Installation
from .layout import DEFAULT_PROFILE, Layout
from .overlay import Overlay, readable_part
from .settings import Settings
from .shared_gateway import SharedGateway

_PLUGIN_MARKER = ".dkg-adapter-hermes-owner.json"


@dataclass(frozen=True)
class State(SetupState):
    inherited: dict[str, Any] = field(default_factory=dict)  # parts that stand in for the stored ones

    def part(self, key: str) -> dict[str, Any]:
        return as_object(self.inherited.get(key) or self.stored.get(key))

    @property
    def prior_provider(self) -> str | None:
        name = self.part("priorMemoryProvider").get("provider")
        # Upstream records `provider: null` by its spelling.
        return name if isinstance(name, str) and name not in ("", "null", "~", "dkg") else None

    @property
    def backup_path(self) -> object:
        """The newest backup, which has the developer's latest choice of provider."""
        return self.text("configBackupPath") or self.first_backup_path

    @property
    def first_backup_path(self) -> object:
        return self.part("priorMemoryProvider").get("configBackupPath")

    @property
    def withholds_provider(self) -> bool:
        """Whether no provider is selected because of a disconnect, rather than by the developer's choice."""
        return self.stored.get("providerWithheld", self.is_disconnected and not self.is_ours) is True


@dataclass(frozen=True)
class HermesAdapterFiles(AdapterFiles):
    policy = POLICY

    layout: Layout
    state: State

    @classmethod
    def observe(cls, layout: Layout) -> HermesAdapterFiles:
        closed = {layout.dispatches, layout.config}
        tree = Tree({**Tree.scan(layout.state_dir, closed=closed), **Tree.scan(layout.config, closed=closed)})
        state = State.read(tree, layout)
        tree = moving.translated(tree, layout, state.move)
        return cls(layout, tree, state, Receipt.read(tree, layout), cls.read_config(tree, layout))

    @property
    def has_foreign_config(self) -> bool:
        """We never make dkg.json a link or a folder, so such a one is the developer's."""
        entry = self.tree.get(self.layout.config)
        return (entry is not None and not entry.is_file) or super().has_foreign_config

    def place_at(self, root: Path) -> MarkedFolder:
        """Where our marker is missing, upstream's mark or the receipt says what is ours."""
        tree, layout = Tree.scan(root), self.layout
        files = {path: entry.content for path, entry in tree.items() if entry.content is not None}
        recorded = self.receipt.files if self.receipt else {}
        adopted = [path for path, data in files.items() if recorded.get(layout.relative(path)) == fingerprint(data)]
        if root == layout.plugin:
            marker = disk.load_object(tree.content(root / _PLUGIN_MARKER)) or {}
            if marker.get("managedBy") == UPSTREAM:
                return MarkedFolder(root, tree, _PLUGIN_MARKER, [path for path in files if path.name != _PLUGIN_MARKER])
            return MarkedFolder(root, tree, _PLUGIN_MARKER, adopted or None)
        if f"Managed by {UPSTREAM}".encode() in files.get(root / "SKILL.md", b""):
            adopted = [root / "SKILL.md"]
        return MarkedFolder(root, tree, adopted=adopted or None)


@dataclass(frozen=True)
class Machine:
    installed: HermesAdapterFiles
    settings: Settings
    env: UserFile
    overlay: Overlay
    backup: Backup
    first_backup: Path | None
    places: dict[Path, MarkedFolder]
    obstacles: dict[Path, str | None]  # to writing in each of the places
    missing_folders: list[Path]
    agent_folder: AgentFolder
    gateway: Gateway | None  # the one that is running
    active_profile: str | None  # the named profile that the developer uses in place of this default one
    # Read only for the plans that need them:
    other_ports: dict[int, str] = field(default_factory=dict)  # with the folder of the profile that has each
    can_see_peers: bool = False
    sweep: Sequence[Step] = ()  # of Mode B's records
    unsent_notes: Sequence[str] = ()
    hermes: Installation | None = None
    shared: SharedGateway | None = None  # if that serves this named profile

    @classmethod
    def observe(cls, layout: Layout) -> Machine:
        installed = HermesAdapterFiles.observe(layout)
        settings, env = Settings.of(UserFile.observe(layout.settings)), UserFile.observe(layout.env)
        state = replace(installed.state, inherited=traces.inherited(layout, installed.state, settings, env))
        installed = replace(installed, state=state)
        places = {root: installed.place_at(root) for root in layout.places}
        trees = [installed.tree, *(place.tree for place in places.values())]
        is_lost = not state.stored and (places[layout.plugin].listed is not None or traces.names_us(settings))
        named = backups.recorded_path(layout.settings, installed.state.backup_path)
        active = readable_part(layout.agent_dir / "active_profile").decode(errors="replace").strip()
        return cls(
            installed=installed,
            settings=settings,
            env=env,
            overlay=Overlay.observe(layout),
            backup=Backup.newest(layout.settings) if is_lost else Backup.at(named),
            first_backup=Backup.at(backups.recorded_path(layout.settings, state.first_backup_path)).path,
            places=places,
            obstacles={root: obstacle_to_writing_in(root) for root in places},
            missing_folders=missing_folders(*places),
            agent_folder=AgentFolder.observe(layout.agent_dir, [settings.file, env], trees),
            gateway=Gateway.observe(layout),
            active_profile=None if active in ("", DEFAULT_PROFILE) else active,
        )

    def with_hermes(self, hermes: Installation | None, given_url: str | None = None) -> Machine:
        shared = SharedGateway.observe(self.layout, hermes, given_url)
        gateway = Gateway.observe(shared.layout) if shared else self.gateway
        return replace(self, hermes=hermes, shared=shared, gateway=gateway)

    @property
    def layout(self) -> Layout:
        return self.installed.layout

    @property
    def gateway_layout(self) -> Layout:
        """The profile whose gateway serves this one."""
        return self.shared.layout if self.shared else self.layout

    @property
    def created_folders(self) -> list[Path]:
        return self.installed.state.created_among(
            (folder for root in self.places for folder in root.parents), self.layout.agent_dir
        )

    @property
    def has_our_files(self) -> bool:
        return self.has_own_files or bool(self.stray_edits)

    @property
    def stray_edits(self) -> list[Path]:
        """The developer's files that carry our edits although the plugin is not there."""
        if self.places[self.layout.plugin].tree:
            return []
        has_key = "env" in self.installed.state.inherited
        names_us = traces.names_us(self.settings) and not self.overlay.manager
        return [path for path, is_edited in ((self.layout.settings, names_us), (self.layout.env, has_key)) if is_edited]

    @property
    def has_own_files(self) -> bool:
        installed = self.installed
        has_config = self.layout.config in installed.tree and not installed.has_foreign_config
        return installed.exists or has_config or any(place.listed is not None for place in self.places.values())
