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
from .._runtime.node.address import NodeAccess
from .._runtime.ownership import MANAGED_BY, MARK, refuse_newer_format
from .layout import AgentLayout

AgentState = TypeVar("AgentState", bound="SetupState")


@dataclass(frozen=True)
class SetupState:
    stored: dict[str, Any]

    @classmethod
    def read(cls: type[AgentState], tree: Tree, layout: AgentLayout) -> AgentState:
        stored = load_object(tree.content(layout.state) or tree.content(layout.parked_state)) or {}
        refuse_newer_format(layout.state, stored)
        return cls(stored)

    def text(self, key: str) -> str | None:
        value = self.stored.get(key)
        return value if isinstance(value, str) else None

    @property
    def is_ours(self) -> bool:
        return self.text("managedBy") == MANAGED_BY

    @property
    def is_disconnected(self) -> bool:
        return self.text("status") == "disconnected"

    def created_among(self, folders: Iterable[Path]) -> list[Path]:
        """Those of `folders` that a run of ours made, deepest first."""
        recorded = self.stored.get("createdFolders")
        return sorted({path for path in folders if isinstance(recorded, list) and str(path) in recorded}, reverse=True)

    def configured(self, node: NodeAccess, created_folders: Iterable[Path], now: datetime) -> dict[str, Any]:
        """The keys that every agent's state has after `present`."""
        return {
            **MARK,
            "status": "configured",
            "installedAt": self.text("installedAt") or iso_stamp(now),
            "daemonUrl": node.url,
            "daemonUrlGuessed": node.guessed,
            "dkgHome": str(node.dkg_home),
            "createdFolders": [str(path) for path in sorted(set(created_folders))],
        }
