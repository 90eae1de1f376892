"""Our own files in an agent's folder, as they are, and the steps that every adapter takes on them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from .._engine import file_steps, redaction
from .._engine.steps import Action, Step
from .._engine.tree import Tree
from .._runtime import disk
from .._runtime.errors import DkgError
from .._runtime.node.address import NodeAccess
from .._runtime.ownership import MANAGED_BY, MARK
from . import moving
from .layout import AgentLayout
from .node_access import find_node, installed_node
from .policy import Policy
from .receipt import Origin, Receipt
from .registration import Registration
from .release import Release
from .state import SetupState


@dataclass(frozen=True)
class AdapterFiles:
    policy: ClassVar[Policy]

    layout: AgentLayout
    tree: Tree  # the state folder, and dkg.json
    state: SetupState
    receipt: Receipt | None
    config: dict[str, Any] | None  # None if dkg.json is missing or damaged

    @staticmethod
    def read_config(tree: Tree, layout: AgentLayout) -> dict[str, Any] | None:
        config = disk.load_object(tree.content(layout.config))
        if config:
            redaction.remember(str(config.get("bridge_token") or ""))
        return config

    @property
    def exists(self) -> bool:
        return self.layout.state_dir in self.tree

    @property
    def playbook(self) -> str:
        return f"dkg.fleet.{self.layout.connection.role.removesuffix('_adapter')}"

    @property
    def rerun(self) -> str:
        return f"Run the {self.playbook} playbook again."

    @property
    def config_in_force(self) -> dict[str, Any]:
        """The node's Connect button resets dkg.json to upstream's defaults; the receipt still has the choices made."""
        config = self.config or {}
        if self.receipt is None:
            return config
        if config.get("managedBy") == MANAGED_BY:
            return self.policy.mended(config, self.receipt.config)
        return {**config, **self.receipt.config}

    @property
    def config_as_installed(self) -> dict[str, Any]:
        """A dkg.json that was edited by hand does not get to say where health sends a secret."""
        return {**(self.config or {}), **(self.receipt.config if self.receipt else {})}

    def node(self) -> NodeAccess:
        return installed_node(self.layout.account, self.config_as_installed, self.state.stored)

    def wanted_node(self, given: Mapping[str, Any]) -> NodeAccess:
        on_host = {} if self.has_foreign_config else self.config_in_force
        return find_node(self.layout.account, given, on_host, self.state.stored)

    @property
    def has_foreign_config(self) -> bool:
        if self.config is not None:
            return self.config.get("managedBy") not in (MANAGED_BY, self.policy.upstream)
        entry = self.tree.get(self.layout.config)
        return entry is not None and entry.is_file and not self.state.is_ours

    def refuse_foreign_config(self) -> None:
        if self.has_foreign_config:
            raise DkgError(
                f"{self.layout.config} is not ours: its managedBy is neither {MANAGED_BY} nor {self.policy.upstream}. "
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

    def record_intent(self, state: Mapping[str, Any], missing_folders: Iterable[Path]) -> Iterator[Step]:
        yield from (file_steps.create_folder(path) for path in missing_folders if path in self.layout.state_dir.parents)
        yield from file_steps.ensure_folder(self.tree, self.layout.state_dir)
        yield from moving.settle_in(self.tree, self.layout, self.state.move)
        yield from self._write_state(state)

    def place(
        self, config: Mapping[str, Any], release: Release, others: Mapping[Path, bytes], origin: Origin
    ) -> Iterator[Step]:
        """The receipt, dkg.json and the release. `others` are the files that the caller goes on to write."""
        layout, tree = self.layout, self.tree
        receipt = Receipt.of(layout, release.digest, self.policy.recorded(config), {**release.files, **others}, origin)
        yield from file_steps.ensure_json(tree, layout.receipt, receipt.stored)
        yield from file_steps.ensure_file(tree, layout.state_dir / disk.GITIGNORE, disk.IGNORE_ALL)
        if self.config is None and (broken := tree.content(layout.config)):  # it may hold keys of the developer's
            kept = layout.state_dir / "dkg.json.rejected"
            yield Step(f"keep the broken {layout.config} as {kept}", [partial(disk.write, kept, broken)])
        yield from file_steps.ensure_json(
            tree, layout.config, config, self.policy.diff(layout.config, self.config, config)
        )
        yield from release.install(tree)

    def amend_state(self, state: Mapping[str, Any], changes: Mapping[str, Any]) -> Iterator[Step]:
        """`state` is what the file will hold when the step is reached."""
        if self.layout.state_dir in self.tree and not self.tree.has_folder(self.layout.state_dir):
            return
        if (state or self.exists) and not file_steps.same_json({**state, **changes}, state):
            content = disk.dump_json({**(state or MARK), **changes})
            yield Step(f"update {self.layout.state}", [partial(disk.write, self.layout.state, content)])

    def mark_disconnected(self, **changes: Any) -> Iterator[Step]:
        if self.tree.has_folder(self.layout.state_dir):
            yield from self._write_state({**(self.state.stored or MARK), **changes, "status": "disconnected"})

    def deregister(self, registration: Registration) -> Step:
        layout, actions = self.layout, [registration.disconnect]
        if layout.state in self.tree:
            # If it finds a state file, the node runs upstream's restore, which rewrites the developer's file and may
            # swap in the old backup. So the state is out of its sight for the length of the call.
            park = partial(disk.rename, layout.state, layout.parked_state)
            actions = [park, *actions, partial(disk.rename, layout.parked_state, layout.state)]
        return Step(f"deregister from the node at {registration.node.url}", actions)

    def delete(self, confirm_unhooked: Action, first: Sequence[Path], created_folders: Sequence[Path]) -> Step:
        """The snapshot and the .gitignore go last, for the sake of a run that is killed in between."""
        layout = self.layout
        last = (layout.state, layout.parked_state, layout.state_dir / disk.GITIGNORE)
        rest = set(self.tree.children(layout.state_dir)) - {*last, *first}
        emptied = [layout.unsent, *created_folders]
        actions: list[Action] = [
            confirm_unhooked,
            *(partial(disk.remove, path) for path in (*first, *sorted(rest)) if path in self.tree),
            *(partial(disk.remove_if_empty, path) for path in emptied if path.parent == layout.agent_dir),
            partial(disk.remove, layout.state_dir),
            *(partial(disk.remove_if_empty, path) for path in emptied),
        ]
        diff = self.policy.diff(layout.config, self.config, {}) if self.config and layout.config in first else None
        return Step(f"remove {layout.state_dir}", actions, diff)

    def _write_state(self, state: Mapping[str, Any]) -> Iterator[Step]:
        yield from file_steps.ensure_json(self.tree, self.layout.state, state)
        if self.layout.parked_state in self.tree:
            yield file_steps.remove(self.layout.parked_state)
