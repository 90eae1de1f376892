"""What an account has once for all its agents, as it is: the `dkg-fleet` command, its release, and the connections."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .._engine.tree import Entry, Tree, fingerprint
from .._runtime import disk
from .._runtime.account_paths import AccountPaths
from .._runtime.connection_file import ConnectionFile
from .._runtime.errors import DkgError
from .._runtime.ownership import refuse_newer_format
from .._runtime.text import as_object
from .agent_folder import missing_folders, obstacle_to_writing_in

COMMAND_MODE = 0o700

_COMMAND_MARK = b"\n# Installed by dkg.fleet."


@dataclass(frozen=True)
class AccountFiles:
    paths: AccountPaths
    obstacle: str | None  # to keeping anything in the data folder; nothing else was read then
    command_obstacle: str | None = None
    tree: Tree = field(default_factory=Tree)  # the command and the data folder, less what the runtime keeps there
    receipt: dict[str, Any] = field(default_factory=dict)
    connections: dict[Path, dict[str, Any]] = field(default_factory=dict)  # those whose agent is still there
    missing_folders: list[Path] = field(default_factory=list)
    contents: list[Path] = field(default_factory=list)  # all that lies directly in the data folder, .gitignore last
    leftovers: list[Path] = field(default_factory=list)
    can_remove_data: bool = False
    has_empty_config: bool = False

    @classmethod
    def observe(cls, home: Path) -> AccountFiles:
        """Never fails: an agent works without these files."""
        paths = AccountPaths(home)
        try:
            return cls._read(paths)
        except OSError as error:
            return cls(paths, f"{error.filename} cannot be read")
        except DkgError:
            return cls(paths, f"{paths.data} is from a newer release of dkg.fleet")

    @classmethod
    def _read(cls, paths: AccountPaths) -> AccountFiles:
        tree = Tree.scan(paths.data, closed={paths.data})
        if obstacle := _obstacle(paths.data, paths.home, is_in_use=tree.has_folder(paths.data)):
            return cls(paths, obstacle)
        for path in (paths.receipt, paths.releases, paths.connections, paths.data / disk.GITIGNORE):
            tree.update(Tree.scan(path))
        receipt = disk.load_object(tree.content(paths.receipt)) or {}
        refuse_newer_format(paths.receipt, receipt)

        folder, command_obstacle = paths.command.parent, None
        if os.path.lexists(paths.command):
            tree.update(Tree.scan(paths.command, closed={paths.command}))
        if paths.command in tree and not _is_our_command(tree[paths.command]):
            command_obstacle = f"{paths.command} is not ours"
        command_obstacle = command_obstacle or _obstacle(folder, paths.home, is_in_use=paths.command in tree)

        stored = {path: disk.load_object(tree.content(path)) or {} for path in tree.children(paths.connections)}
        contents = [paths.data / name for name in sorted(disk.names_in(paths.data), key=disk.GITIGNORE.__eq__)]
        beside_command = [] if command_obstacle else [folder / name for name in disk.names_in(folder)]
        return cls(
            paths=paths,
            obstacle=None,
            command_obstacle=command_obstacle,
            tree=tree,
            receipt=receipt,
            connections={path: one for path, one in stored.items() if _is_connection(path, one, paths.home)},
            missing_folders=missing_folders(paths.data, *([] if command_obstacle else [paths.command])),
            contents=contents,
            leftovers=[path for path in (*contents, *beside_command, *tree) if disk.is_temporary(path.name)],
            can_remove_data=paths.data in tree and disk.is_writable(paths.data.parent),
            has_empty_config=_is_empty_folder(paths.config),
        )

    @property
    def has_command(self) -> bool:
        return self.paths.command in self.tree and _is_our_command(self.tree[self.paths.command])

    @property
    def why_no_command(self) -> str | None:
        if obstacle := self.obstacle or self.command_obstacle:
            return f"The command {self.paths.command} cannot be installed or updated, because {obstacle}."
        return None

    @property
    def created_folders(self) -> list[Path]:
        """Those that a run of ours made, deepest first."""
        recorded, home = self.receipt.get("createdFolders"), self.paths.home
        folders = (self.paths.command.parent, self.paths.data.parent, self.paths.data.parents[1])
        return [path for path in folders if isinstance(recorded, list) and str(path.relative_to(home)) in recorded]

    @property
    def changed_files(self) -> list[Path]:
        """Those that are missing, or not as the receipt has them."""
        recorded = {self.paths.home / name: value for name, value in as_object(self.receipt.get("files")).items()}
        if not recorded:
            return [self.paths.receipt]
        contents = {path: self.tree.content(path) for path in recorded}
        changed = [path for path, data in contents.items() if data is None or fingerprint(data) != recorded[path]]
        if self.has_command and self.tree[self.paths.command].permissions != COMMAND_MODE:
            changed.append(self.paths.command)
        return changed

    def connection_path(self, connection: ConnectionFile) -> Path:
        place = fingerprint(os.fsencode(connection.stored(self.paths.home)["state"]))
        return self.paths.connections / f"{connection.role}-{place}.json"


def _is_our_command(entry: Entry) -> bool:
    return _COMMAND_MARK in (entry.content or b"")


def _is_connection(path: Path, stored: dict[str, Any], home: Path) -> bool:
    connection = ConnectionFile.parse(stored, home)
    return path.suffix == ".json" and connection is not None and os.path.lexists(connection.state.parent)


def _is_empty_folder(path: Path) -> bool:
    is_folder = os.access(path, os.R_OK) and path.is_dir() and not path.is_symlink()
    return is_folder and set(disk.names_in(path)) <= {disk.FINDER_FILE}


def _obstacle(folder: Path, home: Path, *, is_in_use: bool) -> str | None:
    """A link may lead into a repository of dotfiles, so nothing new goes behind one."""
    on_the_way = () if is_in_use else (path for path in (folder, *folder.parents) if home in path.parents)
    link = next(filter(os.path.islink, on_the_way), None)
    return f"{link} is a link" if link else obstacle_to_writing_in(folder)
