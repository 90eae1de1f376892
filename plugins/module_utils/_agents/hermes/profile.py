"""One look at a Hermes profile, with our edits that its own records do not account for: a clone's, or a backup's."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import cast

from ..._setup import backups
from ..._setup.backups import Backup
from ..._setup.file_steps import Tree
from ..._setup.installed import Installed, read_undo
from ..._setup.json_splice import DocumentError
from ..._setup.resources import MarkedFolder
from ..._setup.user_file import UserFile
from ..._setup.yaml_document import YamlDocument
from ..._shared import disk
from ..._shared.disk import fingerprint, readable_part
from ..._shared.errors import DkgError
from ..._shared.text import Json, as_object
from . import env, settings
from .gateway import Gateway, SharedGateway
from .interpreter import Installation
from .layout import DEFAULT_PROFILE, UPSTREAM, HermesLayout
from .overlay import Overlay
from .settings import NAME, ConfigYaml

_PLUGIN_MARKER = ".dkg-adapter-hermes-owner.json"
YAML_RECORD, ENV_RECORD = "config.yaml", ".env"


@dataclass(frozen=True)
class Profile:
    installed: Installed
    layout: HermesLayout
    settings: ConfigYaml
    env: UserFile
    overlay: Overlay
    folders: dict[Path, MarkedFolder]
    inherited: Json  # records that stand in for the stored ones
    gateway: Gateway | None  # the one that is running
    active_profile: str | None  # the named profile that the developer uses in place of this default one
    backup: Backup = field(default_factory=Backup)  # the newest, which has the developer's latest choice of provider
    first_backup: Path | None = None
    # Read only for the plans that need them:
    other_ports: dict[int, str] = field(default_factory=dict)  # with the folder of the profile that has each
    can_see_peers: bool = False
    hermes: Installation | None = None
    shared: SharedGateway | None = None  # if that serves this named profile

    @classmethod
    def observe(cls, installed: Installed) -> Profile:
        layout = cast("HermesLayout", installed.layout)
        current, env_file = ConfigYaml.of(UserFile.observe(layout.settings)), UserFile.observe(layout.env)
        active = disk.read_text(layout.agent_dir / "active_profile").strip()
        profile = cls(
            installed=installed,
            layout=layout,
            settings=current,
            env=env_file,
            overlay=Overlay.observe(layout),
            folders={root: folder_at(installed, root) for root in layout.owned},
            inherited=_inherited(installed, layout, current, env_file),
            gateway=Gateway.observe(layout),
            active_profile=None if active in ("", DEFAULT_PROFILE) else active,
        )
        is_lost = not profile.has_records and (profile.folders[layout.plugin].listed is not None or _names_us(current))
        first = backups.recorded_path(
            layout.settings, installed.state.part("priorMemoryProvider").get("configBackupPath")
        )
        backup = Backup.newest(layout.settings) if is_lost else Backup.at(profile.recorded_backup)
        return replace(profile, backup=backup, first_backup=Backup.at(first).path)

    def with_hermes(self, hermes: Installation | None, given_url: str | None = None) -> Profile:
        shared = SharedGateway.observe(self.layout, hermes, given_url)
        gateway = Gateway.observe(shared.layout) if shared else self.gateway
        return replace(self, hermes=hermes, shared=shared, gateway=gateway)

    @property
    def gateway_layout(self) -> HermesLayout:
        """The profile whose gateway serves this one."""
        return self.shared.layout if self.shared else self.layout

    @property
    def has_records(self) -> bool:
        return bool(self.installed.state.stored or self.installed.undo)

    @property
    def yaml_record(self) -> Json:
        return {**as_object(self.installed.undo.get(YAML_RECORD)), **self.inherited.get(YAML_RECORD, {})}

    @property
    def env_record(self) -> Json:
        return as_object(self.inherited.get(ENV_RECORD) or self.installed.undo.get(ENV_RECORD))

    @property
    def prior_provider(self) -> str | None:
        name = self.installed.state.part("priorMemoryProvider").get("provider")
        # Upstream records `provider: null` by its spelling.
        return name if isinstance(name, str) and name not in ("", "null", "~", NAME) else None

    @property
    def recorded_backup(self) -> Path | None:
        first = self.installed.state.part("priorMemoryProvider").get("configBackupPath")
        return backups.recorded_path(self.layout.settings, self.yaml_record.get("backup") or first)

    @property
    def withholds_provider(self) -> bool:
        """Whether no provider is selected because of a disconnect, rather than by the developer's choice."""
        state = self.installed.state
        return self.yaml_record.get("withheld", state.is_disconnected and not state.is_ours) is True

    @property
    def has_our_files(self) -> bool:
        return self.has_own_files or bool(self.stray_edits)

    @property
    def stray_edits(self) -> list[Path]:
        """The developer's files that carry our edits although the plugin is not there."""
        if self.folders[self.layout.plugin].tree:
            return []
        has_key, names_us = ENV_RECORD in self.inherited, _names_us(self.settings) and not self.overlay.manager
        return [path for path, is_edited in ((self.layout.settings, names_us), (self.layout.env, has_key)) if is_edited]

    @property
    def has_own_files(self) -> bool:
        installed = self.installed
        has_config = self.layout.config in installed.tree and not installed.has_foreign_config
        return installed.exists or has_config or any(folder.listed is not None for folder in self.folders.values())


def folder_at(installed: Installed, root: Path) -> MarkedFolder:
    """Where our marker is missing, upstream's mark or the receipt says what is ours."""
    tree, layout = Tree.scan(root), cast("HermesLayout", installed.layout)
    files = {path: entry.content for path, entry in tree.items() if entry.content is not None}
    recorded = installed.receipt.files if installed.receipt else {}
    adopted = [path for path, data in files.items() if recorded.get(layout.relative(path)) == fingerprint(data)]
    if root == layout.plugin:
        marker = disk.load_object(tree.content(root / _PLUGIN_MARKER)) or {}
        if marker.get("managedBy") == UPSTREAM:
            return MarkedFolder(root, tree, _PLUGIN_MARKER, [path for path in files if path.name != _PLUGIN_MARKER])
        return MarkedFolder(root, tree, _PLUGIN_MARKER, adopted or None)
    if f"Managed by {UPSTREAM}".encode() in files.get(root / "SKILL.md", b""):
        adopted = [root / "SKILL.md"]
    return MarkedFolder(root, tree, adopted=adopted or None)


def may_carry_our_edits(layout: HermesLayout) -> bool:
    """A quick look that parses nothing. The mark in our keys holds the name too."""
    return any(NAME.encode() in readable_part(path) for path in (layout.settings, layout.env))


def _names_us(current: ConfigYaml) -> bool:
    document = current.parsed
    return isinstance(document, YamlDocument) and (settings.is_selected(document) or settings.is_enabled(document))


def _inherited(installed: Installed, layout: HermesLayout, current: ConfigYaml, env_file: UserFile) -> Json:
    """The records of the two files, where there is more to know than the profile's own hold."""
    own, key = as_object(installed.undo.get(ENV_RECORD)), _key_in(env_file)
    records: Json = {}
    source = None
    if key and env.wrote(own, env.KEY, key):
        if installed.state.former_dir:
            records[ENV_RECORD] = env.inheriting(own, key, {})
    elif key:
        source = _records_of_the_maker_of(key, layout)
        if source:
            records[ENV_RECORD] = env.inheriting(source[ENV_RECORD], key, own)
        elif key.startswith(env.KEY_MARK):
            records[ENV_RECORD] = env.reconstructed(env_file, own)
    knows_nothing = not (installed.state.stored or installed.undo) and Backup.newest(layout.settings).path is None
    if _names_us(current) and not _yaml_edits_in(installed.undo) and (source or knows_nothing):
        records[YAML_RECORD] = {"overwritten": _yaml_edits_in(source) if source else _edits_of_default_profile(layout)}
    return records


def _key_in(env_file: UserFile) -> str:
    """We never write through a link, so a key behind one is not ours to replace or to take back."""
    with suppress(DkgError):  # the run that has to edit it says what is wrong
        return "" if env_file.is_link else env.parse(env_file).values.get(env.KEY, "")
    return ""


def _yaml_edits_in(records: Json) -> Json:
    return as_object(as_object(records.get(YAML_RECORD)).get("overwritten"))


def _records_of_the_maker_of(key: str, layout: HermesLayout) -> Json | None:
    found = (read_undo(HermesLayout(layout.account, home), readable_part) for home in layout.other_profiles())
    return next((records for records in found if env.wrote(as_object(records.get(ENV_RECORD)), env.KEY, key)), None)


def _edits_of_default_profile(layout: HermesLayout) -> Json:
    """That is what Hermes clones unless it is told otherwise. Once we are out of it, its backup is all that is left."""
    default = HermesLayout(layout.account, layout.root)
    if undo := _yaml_edits_in(read_undo(default, readable_part)):
        return undo
    original = settings.parse(Backup.newest(default.settings).content or b"")
    with suppress(DocumentError):
        if isinstance(original, YamlDocument) and original.value and not settings.is_selected(original):
            return {"provider": settings.select(original)[1]._asdict()}
    return {}
