"""The plans for the account's files. Every adapter's `present` keeps them up, and the last `absent` removes them."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from .._engine import file_steps
from .._engine.steps import Plan, Step
from .._engine.tree import fingerprint
from .._runtime import disk
from .._runtime.account_paths import AccountPaths
from .._runtime.connection_file import ConnectionFile
from .._runtime.ownership import FORMAT_VERSION, MARK
from .account_files import COMMAND_MODE, AccountFiles
from .release import Payload, Release, packages

WITHOUT_COMMAND = "The agents work without it. To have it, clear that place and run again."


def command_release(payload: Payload, paths: AccountPaths) -> Release:
    sources = {**payload["command"], **payload["launcher"], **packages(payload, "dkg_runtime")}
    return Release.of(paths.releases, sources, "dkg-fleet.sh")


@dataclass(frozen=True)
class AccountSetup:
    found: AccountFiles
    connection: ConnectionFile
    release: Release

    def plan(self) -> Plan:
        found = self.found
        notes = [f"{found.why_no_command} {WITHOUT_COMMAND}"] if found.why_no_command else []
        if found.obstacle:
            return Plan(notes=notes)
        subject = found.paths.data if found.command_obstacle else found.paths.command
        steps = [
            *file_steps.merged(f"install {subject}", self._install()),
            *file_steps.merged(f"list this agent in {found.paths.connections}", self._list_agent()),
        ]
        return Plan(steps, notes=notes)

    def _install(self) -> Iterator[Step]:
        """The receipt, the release, the command that names it, and only then do other releases go."""
        found, paths, tree = self.found, self.found.paths, self.found.tree
        yield from map(file_steps.remove, found.leftovers)
        yield from (file_steps.create_folder(path) for path in found.missing_folders if path in paths.data.parents)
        yield from file_steps.ensure_folder(tree, paths.data)
        yield from file_steps.ensure_file(tree, paths.data / disk.GITIGNORE, disk.IGNORE_ALL)
        if self._is_served_by_another_agents_release:
            return
        yield from file_steps.ensure_json(tree, paths.receipt, self._receipt)
        if found.command_obstacle:
            return
        yield from self.release.install(tree)
        if paths.command.parent in found.missing_folders:
            yield file_steps.create_folder(paths.command.parent)
        if tree.content(paths.command) != self.release.loader or tree[paths.command].permissions != COMMAND_MODE:
            yield Step(f"write {paths.command}", [partial(_write_command, paths.command, self.release.loader)])
        yield from self.release.clear_others(tree)

    def _list_agent(self) -> Iterator[Step]:
        found = self.found
        stored = {"formatVersion": FORMAT_VERSION, **self.connection.stored(found.paths.home), "brings": self._stamp}
        yield from file_steps.ensure_folder(found.tree, found.paths.connections)
        yield from file_steps.ensure_json(found.tree, self._path, stored)
        gone = set(found.tree.children(found.paths.connections)) - {self._path, *found.connections}
        yield from (file_steps.remove(path) for path in sorted(gone) if path.name != disk.FINDER_FILE)

    @property
    def _is_served_by_another_agents_release(self) -> bool:
        """The command follows the agent whose release changed last, so that alternating runs change nothing."""
        brought = {path: stored.get("brings") for path, stored in self.found.connections.items()}
        is_unchanged = brought.pop(self._path, None) == self._stamp
        in_place = self.found.receipt.get("stamp")
        is_anothers = in_place != self._stamp and in_place in brought.values()
        return is_unchanged and is_anothers and self.found.has_command and not self.found.changed_files

    @cached_property
    def _path(self) -> Path:
        return self.found.connection_path(self.connection)

    @cached_property
    def _fingerprints(self) -> dict[str, str]:
        files = {self.found.paths.command: self.release.loader, **self.release.files}
        home = os.path.join(self.found.paths.home, "")
        return {str(path).removeprefix(home): fingerprint(content) for path, content in files.items()}

    @cached_property
    def _stamp(self) -> str:
        """Unlike the release's digest, it covers the path of the Python too."""
        return fingerprint(json.dumps(self._fingerprints, sort_keys=True).encode())

    @property
    def _receipt(self) -> dict[str, Any]:
        found, home = self.found, self.found.paths.home
        created = {path for path in (*found.created_folders, *found.missing_folders) if home in path.parents}
        receipt = {**found.receipt, **MARK, "createdFolders": sorted(str(path.relative_to(home)) for path in created)}
        return receipt if found.command_obstacle else {**receipt, "stamp": self._stamp, "files": self._fingerprints}


def removal(found: AccountFiles, connection: ConnectionFile) -> Plan:
    paths, own = found.paths, found.connection_path(connection)
    if found.obstacle:
        return Plan()
    if found.connections.keys() - {own}:
        unlist = map(file_steps.remove, [*found.leftovers, *([own] if own in found.tree else [])])
        return Plan(list(file_steps.merged(f"take this agent out of {paths.connections}", unlist)))

    is_stuck = found.has_command and found.command_obstacle
    command = [paths.command] if found.has_command and not is_stuck else []
    steps = [file_steps.remove(path) for path in (*found.leftovers, *command)]
    if found.contents or found.can_remove_data:
        steps += _remove_data(found)
    summary = f"remove {' and '.join(map(str, [*command, paths.data]))}"
    notes = [f"{paths.command} stays, because {found.command_obstacle}. Delete it by hand."] if is_stuck else []
    return Plan(list(file_steps.merged(summary, steps)), notes=notes)


def _remove_data(found: AccountFiles) -> Iterator[Step]:
    """The receipt names the folders that we created, so it goes as late as it can."""
    paths = found.paths
    if found.has_empty_config:
        yield file_steps.remove_empty_folder(paths.config)
    if paths.made_config_parent in found.contents:
        yield file_steps.remove_empty_folder(paths.config.parent)
    yield from (file_steps.remove(path) for path in found.contents if path != paths.receipt)
    yield from (file_steps.remove_empty_folder(path) for path in found.created_folders if path == paths.command.parent)
    yield file_steps.remove(paths.receipt)
    if found.can_remove_data:
        yield from map(file_steps.remove_empty_folder, (paths.data, *found.created_folders))


def _write_command(path: Path, content: bytes) -> None:
    with disk.staged(path, content) as temporary:
        temporary.chmod(COMMAND_MODE)
        disk.rename(temporary, path)
