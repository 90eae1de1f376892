"""The keys of setup-state.json that are Prime Agent's own."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ..._edit.json_list import Undo
from ..._install.backups import recorded_path
from ..._install.state import SetupState
from ..._runtime.text import as_object
from .layout import Layout


class State(SetupState):
    @property
    def prior(self) -> dict[str, Any]:
        return as_object(self.stored.get("priorSettings"))

    @property
    def stored_undo(self) -> dict[str, Any]:
        """`priorSettings` never changes, so what a reconnection finds different is kept beside it."""
        return as_object(self.stored.get("laterUndo")) or as_object(self.prior.get("undo"))

    @property
    def undo(self) -> Undo | None:
        stored = self.stored_undo
        return Undo.checked(stored.get("emptyList"), stored.get("emptyDocument")) if stored else None

    @property
    def we_created_settings(self) -> bool:
        return self.stored_undo.get("fileExisted") is False

    def backup_path(self, layout: Layout) -> Path | None:
        return recorded_path(layout, self.prior.get("settingsBackupPath"))


def stored_form(undo: Undo, *, file_existed: bool) -> dict[str, Any]:
    return {"fileExisted": file_existed, "emptyList": undo.empty_list, "emptyDocument": undo.empty_document}
