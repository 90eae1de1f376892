"""An agent is a declared list of resources. Setup, removal, drift and health all follow from that list.

A resource reads the machine when it is made. Its `install`, `disconnect` and `remove` only plan.
"""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import IntEnum
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from .._shared import clock, disk
from .._shared.address import NodeAccess
from .._shared.errors import DkgError, Fault
from .._shared.ownership import MANAGED_BY, MARK
from .._shared.text import Json
from . import file_steps
from .account import Account
from .agent_folder import obstacle_to_writing_in
from .checks import Check, Finding
from .engine import Plan, Step
from .file_steps import BYTECODE_FOLDER, Tree
from .installed import Installed, Layout
from .node import Registration, contains
from .probes import Cache
from .release import AccountFiles, Release

if TYPE_CHECKING:
    from .health import Examination

_RESTORES = ("noop", "surgical", "backup-file")


@dataclass
class Context:
    """One look at one agent: what it is to become, and what has been read for every agent."""

    state: str
    options: Json  # the module's, for this agent
    installed: Installed
    account: AccountFiles
    release: Release
    node: NodeAccess
    cache: Cache
    registration: Registration | None = None  # None if the node is to be left alone
    now: datetime = field(default_factory=clock.now)

    @cached_property
    def config(self) -> Json:
        """The keys that every agent's dkg.json is to have. Without the operator's values, they stay as installed."""
        installed, layout = self.installed, self.installed.layout
        if "config" not in self.options or self.state != "present":
            return installed.config_as_installed
        return layout.policy.wanted(self.options["config"], installed.config_in_force, self.node, layout.account)

    @property
    def changes_release(self) -> bool:
        receipt = self.installed.receipt
        return receipt is None or receipt.release != self.release.digest


@dataclass
class Part(Plan):
    """A resource's share of a plan. What it records is written before any of its steps."""

    first: list[Step] = field(default_factory=list)  # even before the records
    backups: list[Step] = field(default_factory=list)
    state: Json = field(default_factory=dict)  # keys of setup-state.json
    undo: Json = field(default_factory=dict)  # records of undo.json
    undo_afterwards: Json = field(default_factory=dict)  # those that change again after the steps
    files: dict[Path, bytes] = field(default_factory=dict)  # for the receipt
    notes_on_change: list[str] = field(default_factory=list)  # only for a run that changes the agent
    displaced: list[Json] = field(default_factory=list)
    restores: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, parts: Iterable[Part]) -> Part:
        whole = cls()
        for part in parts:
            for name, value in vars(part).items():
                own = getattr(whole, name)
                (own.update if isinstance(own, dict) else own.extend)(value)
        return whole

    @property
    def restore(self) -> str:
        return max(self.restores, key=_RESTORES.index, default="noop")

    def displace(self, file: Path, key: str, value: str) -> None:
        """For a value of the developer's that ours replaces."""
        self.displaced.append({"file": str(file), "key": key, "value": value})
        self.notes.append(f"This run replaces {value} under {key} in {file}. The state absent puts it back.")


class Stage(IntEnum):
    """The order of a removal: nothing goes while something else still points at it."""

    UNIT = 1
    SPLICE = 2
    REGISTRATION = 3
    FILES = 4


class Resource(ABC):
    stage = Stage.FILES

    @abstractmethod
    def install(self) -> Part: ...

    def remove(self) -> Part:
        return Part()

    def disconnect(self) -> Part:
        """Files stay."""
        return Part() if self.stage is Stage.FILES else self.remove()

    def confirm_removal(self) -> None:
        """Reads again, just before any file is deleted, and raises StalePlanError if the agent still points at us."""

    def checks(self, _exam: Examination) -> Iterable[Finding]:
        return ()

    def leftovers(self) -> Iterable[Check]:
        """For an agent that was removed or disconnected: a failed check for an edit of ours that has come back."""
        return ()

    @property
    def tree(self) -> Tree:
        """Its files outside the state folder."""
        return Tree()


class Adapter(ABC):
    """One agent's declaration. Making one is a look at the machine."""

    node_id: ClassVar[str | None] = None  # in the node's registry, for an agent that has chat
    needs_command: ClassVar[bool] = False
    folder_option: ClassVar[str] = "agent_dir"

    resources: Sequence[Resource]  # in the order of a setup

    def __init__(self, context: Context) -> None:
        self.context = context

    @classmethod
    @abstractmethod
    def locate(cls, account: Account, options: Json) -> Layout: ...

    @classmethod
    @abstractmethod
    def programs(cls, home: Path) -> Sequence[Path]: ...

    @classmethod
    def is_lacking(cls, layout: Layout, options: Json) -> bool:
        """Whether it is wanted only where it is installed, and the account has neither its folder nor its program."""
        is_there = os.path.lexists(layout.agent_dir) or not options.get("only_if_installed")
        return not (is_there or cls.programs(layout.account.home))

    @classmethod
    def loaders(cls, _context: Context) -> list[Resource]:
        """The resources that follow the account's release, which any agent's run keeps up to date."""
        return []

    @property
    def config(self) -> Json:
        return self.context.config

    @property
    def is_installed(self) -> bool:
        return self.context.installed.exists

    def review(self, _whole: Part, _state: str) -> None:
        """Adds what follows from all the resources' parts together, such as results."""

    @abstractmethod
    def examine(self, exam: Examination) -> Iterable[Finding]:
        """The checks that no resource makes: on the agent's program, and on whatever of it runs."""

    def examine_unconnected(self, _exam: Examination) -> Iterable[Finding]:
        return ()


class MarkedFolder(NamedTuple):
    """A folder of ours in a place where the developer keeps things too. A marker lists the files that are ours."""

    root: Path
    tree: Tree
    marker_name: str = ".dkg-fleet.json"
    adopted: list[Path] | None = None  # the files that are known to be ours even without the marker

    @classmethod
    def observe(cls, root: Path) -> MarkedFolder:
        return cls(root, Tree.scan(root))

    @property
    def marker(self) -> Path:
        return self.root / self.marker_name

    @property
    def listed(self) -> list[Path] | None:
        """Our files that are there; None if the folder is not marked as ours."""
        marker = disk.load_object(self.tree.content(self.marker)) or {}
        if marker.get("managedBy") != MANAGED_BY or not isinstance(marker.get("files"), list):
            return self.adopted
        paths = (self.root / str(name) for name in marker["files"])
        return [path for path in paths if path in self.tree and not self.tree.has_folder(path)]

    def is_in_the_way_of(self, files: Iterable[Path]) -> bool:
        """Whether writing these files would replace something that is not ours."""
        ours, files = set(self.listed or ()), list(files)
        folders = [self.root, *file_steps.folders_between(self.root, files)]
        return any(path in self.tree and path not in ours for path in files) or any(
            path in self.tree and not self.tree.has_folder(path) for path in folders
        )

    def install(self, files: Mapping[Path, bytes], details: Mapping[str, Any]) -> Iterator[Step]:
        """In this order, the marker lists every file of ours at every moment."""
        yield from file_steps.ensure_folder(self.tree, self.root)
        yield from (file_steps.remove(path) for path in self.listed or () if path not in files)
        names = sorted(str(path).removeprefix(f"{self.root}/") for path in files)
        yield from file_steps.ensure_json(self.tree, self.marker, {**MARK, **details, "files": names})
        yield from file_steps.ensure_files(self.tree, self.root, files)

    def uninstall(self) -> Iterator[Step]:
        """Whatever the developer added stays, and with it the folders that hold it."""
        if self.listed is None:
            if self.tree.has_folder(self.root) and all(
                disk.is_temporary(path.name) or path.name == disk.FINDER_FILE for path in self.tree.children(self.root)
            ):
                yield file_steps.remove_empty_folder(self.root)  # all that a killed run had made, or had left
            return
        caches = [path for path in self.tree if path.name == BYTECODE_FOLDER]
        inner = [path for path in reversed(self.tree) if self.tree.has_folder(path) and path != self.root]
        actions = [partial(disk.remove, path) for path in (*self.listed, *caches)]
        actions += [partial(disk.remove_if_empty, path) for path in inner]
        actions += [partial(disk.remove, self.marker), partial(disk.remove_if_empty, self.root)]
        yield Step(f"remove our files from {self.root}", actions)


class OwnedFolder(Resource):
    """A plugin or a skill. One that is not essential is left out if its place is taken, and the agent is degraded."""

    def __init__(
        self,
        context: Context,
        folder: MarkedFolder,
        files: Mapping[Path, bytes],
        what: str,
        *,
        is_essential: bool = False,
        marker: Json | None = None,
    ) -> None:
        """With no `files` it is not wanted. They are written in their order, and `marker` has more keys for that."""
        self._context, self._folder, self._files, self._what = context, folder, files, what
        self._is_essential, self._marker = is_essential, marker or {}
        self._has_parent = os.path.lexists(folder.root.parent)
        self._obstacle = None if folder.listed else obstacle_to_writing_in(folder.root)
        if folder.is_in_the_way_of(files):
            self._obstacle = f"{folder.root} holds something else, which is not ours"

    @property
    def tree(self) -> Tree:
        return self._folder.tree

    def install(self) -> Part:
        root = self._folder.root
        if not self._files:
            return self.remove()
        if self._obstacle and self._is_essential:
            raise DkgError(
                f"Cannot install the {self._what}: {self._obstacle}. Nothing was changed. "
                "Clear that place and run again."
            )
        if self._obstacle:
            return Part(
                problems=[f"The {self._what} was not installed, because {self._obstacle}. Mend that and run again."]
            )
        parent = [] if self._has_parent else [file_steps.create_folder(root.parent)]
        steps = [*parent, *self._folder.install(self._files, self._marker)]
        return Part(list(file_steps.merged(f"install the {self._what} in {root}", steps)), files=dict(self._files))

    def remove(self) -> Part:
        is_ours = self._context.installed.exists or self._folder.listed is not None
        return Part(list(self._folder.uninstall()) if is_ours else [])

    def checks(self, _exam: Examination) -> Iterator[Check]:
        layout, receipt, root = self._context.installed.layout, self._context.installed.receipt, self._folder.root
        if receipt and self._what == "skill":
            missing = Fault(f"The skill could not be installed in {root}.", f"Clear that place. {layout.rerun}")
            is_there = layout.relative(root / "SKILL.md") in receipt.files
            yield Check.of("skill", [] if is_there else [missing], "The skill is installed.")


class NodeRecord(Resource):
    """The agent's record in the node's registry, without which the node passes it no chat."""

    stage = Stage.REGISTRATION

    def __init__(self, context: Context, agent_id: str) -> None:
        self.context, self._agent_id = context, agent_id

    @abstractmethod
    def wanted(self, registration: Registration) -> tuple[Json, Json]:
        """What the record has to hold, and what is sent if it does not."""

    @abstractmethod
    def is_ours(self, registration: Registration) -> bool: ...

    def install(self) -> Part:
        if not (registration := self.context.registration):
            return Part()
        needed, sent = self.wanted(registration)
        connect = Step(f"register with the node at {registration.node.url}", [partial(registration.connect, sent)])
        return Part([connect] if registration.lacks(needed) else [])

    def remove(self) -> Part:
        registration, installed, layout = (
            self.context.registration,
            self.context.installed,
            self.context.installed.layout,
        )
        if not (registration and registration.is_enabled and self.is_ours(registration)):
            return Part()
        actions = [registration.disconnect]
        if layout.state in installed.tree:
            # If it finds a state file, the node runs upstream's restore, which rewrites the developer's file and may
            # swap in the old backup. So the state is out of its sight for the length of the call.
            park = partial(disk.rename, layout.state, layout.parked_state)
            actions = [park, *actions, partial(disk.rename, layout.parked_state, layout.state)]
        return Part([Step(f"deregister from the node at {registration.node.url}", actions)])

    def registration_check(self, exam: Examination, needed: Json) -> Finding:
        def faults_in(answer: Json) -> Iterator[Fault]:
            if not contains(answer, {"integration": needed}):
                detail = f"The integration {self._agent_id} is not enabled on the node, so chat is refused."
                yield Fault(detail, f"Run the {exam.layout.playbook} playbook with register_with_node left on.")

        well = f"The integration {self._agent_id} is enabled."
        return exam.node.judge("registration", exam.node.record, faults_in, well)
