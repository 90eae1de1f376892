"""The account's one release of extension/, with what goes with it: the command, and the list of connected agents.

Each release has a folder of its own, and the file `current` names the one that every agent's loader loads.
"""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

from .._shared import disk
from .._shared.connections import ConnectionFile
from .._shared.disk import fingerprint
from .._shared.errors import DkgError
from .._shared.ownership import FORMAT_VERSION, MARK, refuse_newer_format
from .._shared.paths import DATA_FOLDER, FALLBACK_DATA_FOLDER, AccountPaths
from .._shared.store_files import StoreFiles
from .._shared.text import Json, as_object
from . import file_steps, migrations
from .agent_folder import missing_folders, obstacle_to_writing_in
from .engine import Plan, Step
from .file_steps import BYTECODE_FOLDER, Inode, Tree
from .json_splice import encode
from .module import unpack

LAUNCHER = "run-python.sh"
LOAD_FAILURE = "failed-to-load."  # in a release's folder, with the part and `@AGENT`; the file holds the error
WITHOUT_COMMAND = "The agents work without it. To have it, clear that place and run again."

_COMMAND_SOURCE, _COMMAND_MODE, _COMMAND_MARK = "dkg-fleet.sh", 0o700, b"\n# Installed by dkg.fleet."
_PYTHON_PATH = "python.path"
_DATA_PLACEHOLDER = b'"__DATA__"'


@dataclass(frozen=True)
class Release:
    """As the controller sends it."""

    version: str  # of the collection
    files: dict[str, bytes]  # by path below extension/

    @classmethod
    def of(cls, payload: str) -> Release:
        unpacked = unpack(payload)
        return cls(unpacked["version"], {name: encode(text) for name, text in unpacked["files"].items()})

    @cached_property
    def fingerprints(self) -> dict[str, str]:
        return {name: fingerprint(content) for name, content in self.files.items()}

    @cached_property
    def digest(self) -> str:
        return fingerprint(json.dumps(self.fingerprints, sort_keys=True).encode())

    def is_intact_in(self, folder: Path, tree: Tree) -> bool:
        """Whether that folder holds this release and no other code."""
        found = {name: fingerprint(tree.content(path) or b"") for name, path in _files_in(folder, tree)}
        return found == self.fingerprints

    def loader(self, name: str, path: Path, data: Path) -> bytes:
        """One of its files as it goes to `path`, from where it has to find the account's `data` folder."""
        if _DATA_PLACEHOLDER not in self.files[name]:
            return self.files[name]
        # The loader's own folder is ours, so a link in its place is about to be replaced.
        origin = Path(os.path.realpath(path.parent.parent), path.parent.name)
        folders = os.path.relpath(os.path.realpath(data), origin), str(data)
        quoted = map(ascii if name.endswith(".py") else json.dumps, folders)
        return self.files[name].replace(_DATA_PLACEHOLDER, ", ".join(quoted).encode())

    def loaders(self, source: str, root: Path, data: Path) -> dict[Path, bytes]:
        """The files of its folder `source`, as they go to `root`."""
        paths = {name: root / name.removeprefix(f"{source}/") for name in self.files if name.startswith(f"{source}/")}
        return {path: self.loader(name, path, data) for name, path in paths.items()}


@dataclass(frozen=True)
class AccountFiles:
    """What an account has once for all its agents, as it is now."""

    paths: AccountPaths
    obstacle: str | None = None  # to keeping anything in the data folder; nothing else was read then
    command_obstacle: str | None = None
    tree: Tree = field(default_factory=Tree)  # the command and the data folder, less what the runtime keeps there
    receipt: Json = field(default_factory=dict)
    connections: dict[Path, ConnectionFile] = field(default_factory=dict)  # those whose agent is still there
    missing_folders: list[Path] = field(default_factory=list)
    contents: list[Path] = field(default_factory=list)  # all that lies directly in the data folder, .gitignore last
    leftovers: list[Path] = field(default_factory=list)
    can_remove_data: bool = False
    has_empty_config: bool = False

    @classmethod
    def observe(cls, home: Path, digest: str | None = None) -> AccountFiles:
        """Of the releases, only the receipt's and that of `digest` are read."""
        paths = AccountPaths(home)
        obstacle = _obstacle(paths.data, home, is_in_use=paths.data.is_dir() and not paths.data.is_symlink())
        if obstacle and paths.data == home / DATA_FOLDER:
            paths = AccountPaths(home, home / FALLBACK_DATA_FOLDER)
            obstacle = _obstacle(paths.data, home, is_in_use=False)
        try:
            return cls(paths, obstacle) if obstacle else cls._read(paths, digest)
        except OSError as error:
            return cls(paths, f"{error.filename} cannot be read")
        except DkgError:
            return cls(paths, f"{paths.data} is from a newer release of dkg.fleet")

    @classmethod
    def _read(cls, paths: AccountPaths, digest: str | None) -> AccountFiles:
        tree = Tree()
        for path in (paths.data, paths.receipt, paths.current, paths.data / disk.GITIGNORE, paths.command):
            if os.path.lexists(path):
                tree.update(Tree.scan(path, closed={path}))
        receipt = disk.load_object(tree.content(paths.receipt)) or {}
        refuse_newer_format(paths.receipt, receipt)
        others = set(disk.names_in(paths.releases)) - {digest, migrations.release_of_account(receipt)}
        tree.update(Tree.scan(paths.releases, closed={paths.releases / name for name in others}))
        tree.update(Tree.scan(paths.connections))

        folder, command_obstacle = paths.command.parent, None
        if paths.command in tree and not _is_our_command(tree[paths.command]):
            command_obstacle = f"{paths.command} is not ours"
        command_obstacle = command_obstacle or _obstacle(folder, paths.home, is_in_use=paths.command in tree)
        contents = [paths.data / name for name in sorted(disk.names_in(paths.data), key=disk.GITIGNORE.__eq__)]
        beside_command = [] if command_obstacle else [folder / name for name in disk.names_in(folder)]
        return cls(
            paths=paths,
            command_obstacle=command_obstacle,
            tree=tree,
            receipt=receipt,
            connections={_listing_of(one, paths): one for one in ConnectionFile.all_of(paths)},
            missing_folders=missing_folders(paths.data, *([] if command_obstacle else [paths.command])),
            contents=contents,
            leftovers=[path for path in (*contents, *beside_command, *tree) if disk.is_temporary(path.name)],
            can_remove_data=paths.data in tree and disk.is_writable(paths.data.parent),
            has_empty_config=_is_empty_folder(paths.config),
        )

    @property
    def current(self) -> str | None:
        named = (self.tree.content(self.paths.current) or b"").decode(errors="replace").strip()
        return named or migrations.release_of_account(self.receipt)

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
        folders = (self.paths.command.parent, *(home / DATA_FOLDER).parents)
        inside = (path for path in folders if home in path.parents)
        return [path for path in inside if isinstance(recorded, list) and str(path.relative_to(home)) in recorded]

    @cached_property
    def changed_files(self) -> list[Path]:
        """Those that are missing, or not as the receipt has them."""
        recorded = {self.paths.home / name: value for name, value in as_object(self.receipt.get("files")).items()}
        if not recorded:
            return [self.paths.receipt]
        contents = {path: self.tree.content(path) for path in recorded}
        changed = [path for path, data in contents.items() if data is None or fingerprint(data) != recorded[path]]
        if self.has_command and self.tree[self.paths.command].permissions != _COMMAND_MODE:
            changed.append(self.paths.command)
        return changed

    def lists(self, connection: ConnectionFile) -> bool:
        return _listing_of(connection, self.paths) in self.tree

    def plan_setup(self, release: Release, connections: Sequence[ConnectionFile]) -> Plan:
        paths = self.paths
        steps = [
            *file_steps.merged(f"install release {release.digest} in {paths.data}", self._install(release)),
            *file_steps.merged(f"list the agents in {paths.connections}", self._list(connections), is_routine=True),
        ]
        return Plan(steps, notes=[f"{self.why_no_command} {WITHOUT_COMMAND}"] if self.why_no_command else [])

    def plan_removal(
        self, connections: Sequence[ConnectionFile], staying: Sequence[ConnectionFile], keeps_store: bool
    ) -> Plan:
        """Everything else goes with the last agent."""
        paths, leaving = self.paths, [_listing_of(one, self.paths) for one in connections]
        if self.obstacle:
            return Plan()
        if staying or self.connections.keys() - leaving:
            unlist = map(file_steps.remove, [*self.leftovers, *(path for path in leaving if path in self.tree)])
            return Plan(list(file_steps.merged(f"take the agent out of {paths.connections}", unlist, is_routine=True)))
        is_stuck = self.has_command and self.command_obstacle
        command = [paths.command] if self.has_command and not is_stuck else []
        steps = [file_steps.remove(path) for path in (*self.leftovers, *command)]
        contents = [path for path in self.contents if not (keeps_store and path == paths.store)]
        if contents or (self.can_remove_data and not keeps_store):
            steps += self._remove_data(contents)
        summary = f"remove {' and '.join(map(str, [*command, paths.data]))}{', but for its store' * keeps_store}"
        notes = [f"{paths.command} stays, because {self.command_obstacle}. Delete it by hand."] if is_stuck else []
        if keeps_store and steps:
            notes.append(f"The account's memory stays in {paths.store}. dkg_memory_archive can export or erase it.")
        return Plan(list(file_steps.merged(summary, steps)), notes=notes)

    def _install(self, release: Release) -> Iterator[Step]:
        """The receipt, the release, the switch to it, the command, and only then do older releases go."""
        paths, tree, folder = self.paths, self.tree, self.paths.releases / release.digest
        files = {folder / name: content for name, content in release.files.items()}
        files[folder / _PYTHON_PATH] = os.fsencode(sys.executable) + b"\n"
        switch, command = f"{release.digest}\n".encode(), release.files[_COMMAND_SOURCE]
        # The release before stays, for the sessions that still run it.
        previous = self.receipt.get("previous") if self.current == release.digest else self.current
        recorded = {**files, paths.current: switch, **({} if self.command_obstacle else {paths.command: command})}

        yield from map(file_steps.remove, self.leftovers)
        yield from (file_steps.create_folder(path) for path in self.missing_folders if path in paths.data.parents)
        yield from file_steps.ensure_folder(tree, paths.data)
        yield from file_steps.ensure_file(tree, paths.data / disk.GITIGNORE, disk.IGNORE_ALL)
        yield from file_steps.ensure_json(tree, paths.receipt, self._new_receipt(release.version, recorded, previous))
        strays = (file_steps.remove(path) for name, path in _files_in(folder, tree) if name not in release.files)
        if writes := [*strays, *file_steps.ensure_files(tree, paths.data, files)]:
            # What failed to load were other files than those that are written now.
            yield from (file_steps.remove(path) for path in tree.children(folder) if path.name.startswith(LOAD_FAILURE))
            yield from writes
        yield from file_steps.ensure_file(tree, paths.current, switch)
        if not self.command_obstacle:
            if paths.command.parent in self.missing_folders:
                yield file_steps.create_folder(paths.command.parent)
            if tree.content(paths.command) != command or tree[paths.command].permissions != _COMMAND_MODE:
                yield Step(f"write {paths.command}", [partial(_write_command, paths.command, command)])
        kept = (release.digest, previous, disk.FINDER_FILE)
        yield from (file_steps.remove(path) for path in tree.children(paths.releases) if path.name not in kept)

    def _new_receipt(self, version: str, files: Mapping[Path, bytes], previous: object) -> Json:
        home = os.path.join(self.paths.home, "")
        created = {str(path) for path in (*self.created_folders, *self.missing_folders)}
        return {
            **MARK,
            "createdFolders": sorted(path.removeprefix(home) for path in created if path.startswith(home)),
            "version": version,
            "previous": previous,
            "files": {str(path).removeprefix(home): fingerprint(content) for path, content in files.items()},
        }

    def _list(self, connections: Sequence[ConnectionFile]) -> Iterator[Step]:
        paths, listings = self.paths, {_listing_of(one, self.paths): one for one in connections}
        yield from file_steps.ensure_folder(self.tree, paths.connections)
        for path, one in listings.items():
            yield from file_steps.ensure_json(
                self.tree, path, {"formatVersion": FORMAT_VERSION, **one.stored(paths.home)}
            )
        gone = set(self.tree.children(paths.connections)) - {*listings, *self.connections}
        yield from (file_steps.remove(path) for path in sorted(gone) if path.name != disk.FINDER_FILE)

    def _remove_data(self, contents: list[Path]) -> Iterator[Step]:
        """The receipt names the folders that we created, so it goes as late as it can."""
        paths, created = self.paths, self.created_folders
        if self.has_empty_config:
            yield file_steps.remove_empty_folder(paths.config)
        if paths.made_config_parent in self.contents:
            yield file_steps.remove_empty_folder(paths.config.parent)
        if paths.store in contents:  # the worker ends once `current` is gone, and is given time to
            yield Step(f"remove {paths.store}", [partial(disk.remove, paths.current), StoreFiles(paths.store).remove])
        yield from (file_steps.remove(path) for path in contents if path != paths.receipt)
        yield from (file_steps.remove_empty_folder(path) for path in created if path == paths.command.parent)
        yield file_steps.remove(paths.receipt)
        if self.can_remove_data:
            yield from map(file_steps.remove_empty_folder, (paths.data, *created))


def _files_in(release: Path, tree: Tree) -> Iterator[tuple[str, Path]]:
    prefix = f"{release}/"
    for path, inode in tree.items():
        if not inode.is_folder and str(path).startswith(prefix) and not _is_made_on_the_machine(path.name):
            yield str(path).removeprefix(prefix), path


def _is_made_on_the_machine(name: str) -> bool:
    return name in (_PYTHON_PATH, BYTECODE_FOLDER, disk.FINDER_FILE) or name.startswith(LOAD_FAILURE)


def _listing_of(connection: ConnectionFile, paths: AccountPaths) -> Path:
    place = fingerprint(os.fsencode(connection.stored(paths.home)["state"]))
    return paths.connections / f"{connection.role}-{place}.json"


def _is_our_command(inode: Inode) -> bool:
    return _COMMAND_MARK in (inode.content or b"")


def _is_empty_folder(path: Path) -> bool:
    is_folder = os.access(path, os.R_OK) and path.is_dir() and not path.is_symlink()
    return is_folder and set(disk.names_in(path)) <= {disk.FINDER_FILE}


def _obstacle(folder: Path, home: Path, *, is_in_use: bool) -> str | None:
    """A link may lead into a repository of dotfiles, so nothing new goes behind one."""
    on_the_way = () if is_in_use else (path for path in (folder, *folder.parents) if home in path.parents)
    link = next(filter(os.path.islink, on_the_way), None)
    return f"{link} is a link" if link else obstacle_to_writing_in(folder)


def _write_command(path: Path, content: bytes) -> None:
    with disk.staged(path, content) as temporary:
        temporary.chmod(_COMMAND_MODE)
        disk.rename(temporary, path)
