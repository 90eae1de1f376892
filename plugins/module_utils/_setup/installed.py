"""What setup keeps in an agent's folder, as it is now, and the steps that every agent takes on those files."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from .._shared import disk, earlier_files
from .._shared.address import NodeAccess, read_announced_url
from .._shared.clock import iso_stamp
from .._shared.connections import ConnectionFile
from .._shared.disk import fingerprint, load_object
from .._shared.errors import DkgError
from .._shared.moves import Move, former_agent_dir
from .._shared.ownership import MANAGED_BY, MARK, refuse_newer_format
from .._shared.paths import AccountPaths, is_same
from .._shared.system import system
from .._shared.text import Json, as_object, as_text
from . import file_steps, migrations, redaction
from .account import Account
from .engine import Step
from .file_steps import Tree
from .node import find_node, installed_node
from .policy import Policy


class Layout:
    """Where everything lives for one agent of one account. Each agent adds its own paths."""

    def __init__(self, account: Account, connection: ConnectionFile, policy: Policy) -> None:
        self.account, self.policy = account, policy
        self.connection = connection  # how the account's command finds this agent
        self.config, self.state, self.state_dir = connection.config, connection.state, connection.state.parent
        self.agent_dir = self.state_dir.parent  # the agent's own folder, which holds all the rest
        self.parked_state = self.state_dir / "setup-state.parked.json"
        self.receipt = self.state_dir / "installed.json"
        self.undo = self.state_dir / "undo.json"
        self.unsent = self.agent_dir / earlier_files.QUEUE
        self.playbook = f"dkg.fleet.{connection.agent}"
        self.edited: list[Path] = []  # the developer's files that get our entries
        self.owned: list[Path] = []  # our folders among the developer's
        self.unread = [self.state_dir / name for name in (earlier_files.DISPATCHES, earlier_files.PROMPTS)]

    @property
    def rerun(self) -> str:
        return f"Run the {self.playbook} playbook again."

    def relative(self, path: Path) -> str:
        return str(path).removeprefix(os.path.join(self.agent_dir, ""))  # relative_to is slow


class SetupState(NamedTuple):
    """setup-state.json, which the node reads too. It may be upstream's, damaged or missing, and reads the same way."""

    stored: dict[str, Any]
    move: Move | None = None  # of the home, since the state was written
    former_dir: Path | None = None  # where the agent's folder was then, if not here

    @classmethod
    def read(cls, tree: Tree, layout: Layout) -> SetupState:
        stored = load_object(tree.content(layout.state) or tree.content(layout.parked_state)) or {}
        refuse_newer_format(layout.state, stored)
        move, former = Move.of_home(stored, layout.account.home, layout.agent_dir), former_agent_dir(stored)
        if former == layout.agent_dir or (former and not move and is_same(former, layout.agent_dir)):
            former = None
        return cls(move.state(stored) if move else stored, move, former)

    def text(self, key: str) -> str | None:
        value = self.stored.get(key)
        return value if isinstance(value, str) else None

    def part(self, key: str) -> Json:
        return as_object(self.stored.get(key))

    @property
    def is_ours(self) -> bool:
        return self.text("managedBy") == MANAGED_BY

    @property
    def is_disconnected(self) -> bool:
        return self.text("status") == "disconnected"

    @property
    def former_place(self) -> Path | None:
        return self.move.old_home if self.move else self.former_dir

    def created_among(self, folders: Iterable[Path], agent_dir: Path) -> list[Path]:
        """Those of `folders` that a run of ours made, deepest first."""
        recorded = self.stored.get("createdFolders")
        created = {self._here(Path(str(path)), agent_dir) for path in recorded} if isinstance(recorded, list) else set()
        return sorted(created.intersection(folders), reverse=True)

    def _here(self, recorded: Path, agent_dir: Path) -> Path:
        if self.former_dir and recorded.is_relative_to(self.former_dir):
            return agent_dir / recorded.relative_to(self.former_dir)
        return Path(self.move.path(str(recorded))) if self.move else recorded

    def configured(
        self, home: Path, node: NodeAccess, created_folders: Iterable[Path], now: datetime
    ) -> dict[str, Any]:
        """The keys that every agent's state has after `present`."""
        return {
            **MARK,
            "status": "configured",
            "installedAt": self.text("installedAt") or iso_stamp(now),
            "home": str(home),
            "daemonUrl": node.url,
            "daemonUrlGuessed": node.guessed,
            "dkgHome": str(node.dkg_home),
            "createdFolders": [str(path) for path in sorted(set(created_folders))],
        }


class Receipt(NamedTuple):
    """installed.json: what the last run put in place, for health to compare with. Upstream's tools leave it alone."""

    version: str  # of the collection
    release: str
    config: Json  # without the token
    files: dict[str, str]  # fingerprints, by path below the agent's folder
    unset_keys: Sequence[str]  # those whose value the operator left to the host
    is_carried: bool = False  # a run for another agent brought it to this release, and left its settings

    @classmethod
    def read(cls, tree: Tree, layout: Layout) -> Receipt | None:
        stored = disk.load_object(tree.content(layout.receipt)) or {}
        refuse_newer_format(layout.receipt, stored)
        release, config, files, unset = map(stored.get, ("release", "config", "files", "unsetKeys"))
        if not (isinstance(release, str) and isinstance(config, dict) and isinstance(files, dict)):
            return None
        version, is_carried = as_text(stored.get("version")) or "1.0.0", stored.get("carried") is True
        return cls(version, release, config, files, unset if isinstance(unset, list) else (), is_carried)

    @property
    def stored(self) -> Json:
        about = {"version": self.version, "release": self.release, "carried": self.is_carried}
        return {**MARK, **about, "unsetKeys": list(self.unset_keys), "config": self.config, "files": self.files}


class Installed(NamedTuple):
    layout: Layout
    tree: Tree  # the state folder, and dkg.json
    state: SetupState
    receipt: Receipt | None
    config: Json | None  # None if dkg.json is missing or damaged
    undo: Json  # what removal needs for each of the developer's files, by its path from the agent's folder

    @classmethod
    def observe(cls, layout: Layout) -> Installed:
        tree = Tree.scan(layout.state_dir, closed=layout.unread)
        tree.update(Tree.scan(layout.config, closed={layout.config}))
        state = SetupState.read(tree, layout)
        redaction.remember(as_text((disk.load_object(tree.content(layout.config)) or {}).get("bridge_token")))
        if state.move:
            tree = _translated(tree, layout, state.move)
        config = disk.load_object(tree.content(layout.config))
        return cls(layout, tree, state, Receipt.read(tree, layout), config, read_undo(layout, tree.content))

    @property
    def exists(self) -> bool:
        return self.layout.state_dir in self.tree

    @property
    def has_own_release(self) -> bool:
        return bool(self.receipt and migrations.has_own_release(self.receipt.files))

    @property
    def config_in_force(self) -> Json:
        """The node's Connect button resets dkg.json to upstream's defaults; the receipt still has the choices made."""
        config = self.config or {}
        if self.receipt is None:
            return config
        if config.get("managedBy") == MANAGED_BY:
            return self.layout.policy.mended(config, self.receipt.config)
        return {**config, **self.receipt.config}

    @property
    def config_as_installed(self) -> Json:
        """A dkg.json that was edited by hand does not get to say where health sends a secret."""
        return {**(self.config or {}), **(self.receipt.config if self.receipt else {})}

    def node(self) -> NodeAccess:
        return installed_node(self.layout.account, self.config_as_installed, self.state.stored)

    def wanted_node(self, given: Mapping[str, Any]) -> NodeAccess:
        on_host = {} if self.has_foreign_config else self.config_in_force
        return find_node(self.layout.account, given, on_host, self.state.stored)

    def release_folder(self, account: AccountPaths) -> Path | None:
        releases = self.layout.state_dir / migrations.OWN_RELEASES if self.has_own_release else account.releases
        return releases / self.receipt.release if self.receipt else None

    @property
    def has_foreign_config(self) -> bool:
        layout, inode = self.layout, self.tree.get(self.layout.config)
        if self.config is not None:
            return self.config.get("managedBy") not in (MANAGED_BY, layout.policy.upstream)
        if inode is None or inode.is_file:
            return inode is not None and not self.state.is_ours
        return layout.config.parent != layout.state_dir  # we never make it a link or a folder

    def refuse_foreign_config(self) -> None:
        if self.has_foreign_config:
            ours = " nor ".join(filter(None, (MANAGED_BY, self.layout.policy.upstream)))
            raise DkgError(
                f"{self.layout.config} is not ours: its managedBy is {'neither' if ' ' in ours else 'not'} {ours}. "
                "Nothing was changed. Move the file away and run again."
            )

    def refuse_to_install_over(self, node: NodeAccess) -> None:
        self.refuse_foreign_config()
        if self.exists and not self.tree.has_folder(self.layout.state_dir):
            raise DkgError(
                f"{self.layout.state_dir} is a link or a file, and private files would go there. Move it away first."
            )
        if node.token and node.token.flaw:
            raise DkgError(f"{node.token.flaw} Give the node's whole token and run again.")

    def record_intent(self, state: Json, undo: Json, missing_folders: Iterable[Path]) -> Iterator[Step]:
        layout = self.layout
        yield from (file_steps.create_folder(path) for path in missing_folders if path in layout.state_dir.parents)
        yield from file_steps.ensure_folder(self.tree, layout.state_dir)
        if move := self.state.move:  # first, since only the old state shows that there was a move
            contents = {path: self.tree.content(path) for path in (layout.receipt, layout.config)}
            actions = [partial(disk.write, path, content) for path, content in contents.items() if content]
            yield Step(f"adopt the records of the former home {move.old_home}", actions)
        yield from self.write_undo(undo)
        yield from self.write_state(state)

    def write_undo(self, undo: Json, *, after: Json | None = None) -> Iterator[Step]:
        """`after` is what an earlier step of this plan has written."""
        path, stored = self.layout.undo, {**MARK, "files": undo}
        if after is None:
            yield from file_steps.ensure_json(self.tree, path, stored)
            if (superseded := path.with_name(migrations.DISPLACED_FILE)) in self.tree:
                yield file_steps.remove(superseded)
        elif not file_steps.same_json(undo, after):
            yield Step(f"update {path}", [partial(disk.write, path, disk.dump_json(stored))], is_routine=True)

    def write_state(self, state: Json) -> Iterator[Step]:
        yield from file_steps.ensure_json(self.tree, self.layout.state, state)
        if self.layout.parked_state in self.tree:
            yield file_steps.remove(self.layout.parked_state)

    def write_receipt(self, receipt: Receipt, files: Mapping[Path, bytes]) -> Iterator[Step]:
        recorded = {self.layout.relative(path): fingerprint(content) for path, content in files.items()}
        return file_steps.ensure_json(self.tree, self.layout.receipt, receipt._replace(files=recorded).stored)

    def write_config(self, config: Json) -> Iterator[Step]:
        layout, tree = self.layout, self.tree
        yield from file_steps.ensure_file(tree, layout.state_dir / disk.GITIGNORE, disk.IGNORE_ALL)
        if self.config is None and (broken := tree.content(layout.config)):  # it may hold keys of the developer's
            kept = layout.state_dir / "dkg.json.rejected"
            yield Step(f"keep the broken {layout.config} as {kept}", [partial(disk.write, kept, broken)])
        yield from file_steps.ensure_json(
            tree, layout.config, config, layout.policy.diff(layout.config, self.config, config)
        )

    def remove_own_releases(self, digest: str) -> Iterator[Step]:
        """Sessions may still run the code that an earlier release put here, so it stays until the next release."""
        folder = self.layout.state_dir / migrations.OWN_RELEASES
        if folder in self.tree and self.receipt and not self.has_own_release and self.receipt.release != digest:
            yield file_steps.remove(folder)

    def delete(self, created_folders: Sequence[Path]) -> Iterator[Step]:
        """The token goes first. The records and the .gitignore go last, for a run that is killed in between."""
        layout = self.layout
        config = [layout.config] if layout.config in self.tree and not self.has_foreign_config else []
        if not self.exists:
            yield from map(file_steps.remove, config)
            return
        last = (layout.undo, layout.state, layout.parked_state, layout.state_dir / disk.GITIGNORE)
        rest = set(self.tree.children(layout.state_dir)) - {*last, layout.config}
        emptied = [layout.unsent, *created_folders]
        actions = [
            *(partial(disk.remove, path) for path in (*config, *sorted(rest))),
            *(partial(disk.remove_if_empty, path) for path in emptied if layout.agent_dir in path.parents),
            partial(disk.remove, layout.state_dir),
            *(partial(disk.remove_if_empty, path) for path in emptied),
        ]
        diff = layout.policy.diff(layout.config, self.config, {}) if self.config and config else None
        yield Step(f"remove {layout.state_dir}", actions, diff)


def read_undo(layout: Layout, content_of: Callable[[Path], bytes | None]) -> Json:
    def read(path: Path) -> Json:
        return disk.load_object(content_of(path)) or {}

    if stored := read(layout.undo):
        refuse_newer_format(layout.undo, stored)
        return as_object(stored.get("files"))
    state = read(layout.state) or read(layout.parked_state)
    return migrations.undo_records(state, read(layout.state_dir / migrations.DISPLACED_FILE))


def _translated(tree: Tree, layout: Layout, move: Move) -> Tree:
    """With dkg.json and the receipt as if they had been written in this home."""
    moved = Tree(tree)
    if config := disk.load_object(tree.content(layout.config)):
        moved[layout.config] = tree[layout.config]._replace(content=disk.dump_json(move.config(config)))
    if receipt := disk.load_object(tree.content(layout.receipt)):
        receipt["config"] = move.config(as_object(receipt.get("config")))
        moved[layout.receipt] = tree[layout.receipt]._replace(content=disk.dump_json(receipt))
    return moved


def refuse_links_back(move: Move | None, *edited: Path) -> None:
    """A copy keeps an absolute link as it is, and an edit would follow it."""
    if move is None:
        return
    resolved = move._replace(old_home=Path(os.path.realpath(move.old_home)), home=Path(os.path.realpath(move.home)))
    for path in edited if resolved.old_home != resolved.home else ():
        if resolved.is_left_behind(target := Path(os.path.realpath(path))):
            raise DkgError(
                f"{path} leads to {target}, in the home that this one was moved or copied from. Nothing was changed. "
                "Point the link into this home and run again."
            )


def announces_old_node(node: NodeAccess, move: Move | None) -> bool:
    """A copy of the DKG home names the port of the old home's node, until its own is started."""
    if not (move and move.has_own_node and node.url == read_announced_url(node.dkg_home)):
        return False
    return system.is_our_port("127.0.0.1", urlsplit(node.url).port or 0) is False
