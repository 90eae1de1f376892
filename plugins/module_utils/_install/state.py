"""setup-state.json: what was there before us. It may be upstream's, damaged or missing, and reads the same way."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

from .._engine.tree import Tree
from .._runtime.clock import iso_stamp
from .._runtime.disk import load_object
from .._runtime.moves import Move, former_agent_dir
from .._runtime.node.address import NodeAccess
from .._runtime.ownership import MANAGED_BY, MARK, refuse_newer_format
from .._runtime.paths import is_same
from .layout import AgentLayout

AgentState = TypeVar("AgentState", bound="SetupState")


@dataclass(frozen=True)
class SetupState:
    stored: dict[str, Any]
    move: Move | None = None  # of the home, since the state was written
    former_dir: Path | None = None  # where the agent's folder was then, if not here

    @classmethod
    def read(cls: type[AgentState], tree: Tree, layout: AgentLayout) -> AgentState:
        stored = load_object(tree.content(layout.state) or tree.content(layout.parked_state)) or {}
        refuse_newer_format(layout.state, stored)
        move, former = Move.of_home(stored, layout.account.home, layout.agent_dir), former_agent_dir(stored)
        if former == layout.agent_dir or (former and not move and is_same(former, layout.agent_dir)):
            former = None
        return cls(move.state(stored) if move else stored, move, former)

    def text(self, key: str) -> str | None:
        value = self.stored.get(key)
        return value if isinstance(value, str) else None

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
