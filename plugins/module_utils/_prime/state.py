"""setup-state.json: what was there before us. It may be upstream's, damaged or missing, and reads the same way."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .._files import load_object
from .._json_list import Undo
from .._ownership import MANAGED_BY, refuse_newer_format
from .._tree import Tree
from .layout import Layout

BACKUP_NAME = re.compile(r"settings\.json\.bak\.\d+")


@dataclass(frozen=True)
class State:
    stored: dict[str, Any]

    @classmethod
    def read(cls, tree: Tree, layout: Layout) -> State:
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

    @property
    def confirmed_url(self) -> str | None:
        return self.text("daemonUrl") if self.stored.get("daemonUrlGuessed") is False else None

    @property
    def prior(self) -> dict[str, Any]:
        return _object(self.stored.get("priorSettings"))

    @property
    def stored_undo(self) -> dict[str, Any]:
        """`priorSettings` never changes, so what a reconnection finds different is kept beside it."""
        return _object(self.stored.get("laterUndo")) or _object(self.prior.get("undo"))

    @property
    def undo(self) -> Undo | None:
        stored = self.stored_undo
        return Undo.checked(stored.get("emptyList"), stored.get("emptyDocument")) if stored else None

    @property
    def we_created_settings(self) -> bool:
        return self.stored_undo.get("fileExisted") is False

    def backup_path(self, layout: Layout) -> Path | None:
        """Only the name is taken from the record: the home may have moved since."""
        name = Path(str(self.prior.get("settingsBackupPath"))).name
        return layout.agent_dir / name if BACKUP_NAME.fullmatch(name) else None

    def created_folders(self, layout: Layout) -> list[Path]:
        """Deepest first."""
        recorded = self.stored.get("createdFolders")
        return [path for path in layout.skill.parents if isinstance(recorded, list) and str(path) in recorded]


def stored_form(undo: Undo, *, file_existed: bool) -> dict[str, Any]:
    return {"fileExisted": file_existed, "emptyList": undo.empty_list, "emptyDocument": undo.empty_document}


def _object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
