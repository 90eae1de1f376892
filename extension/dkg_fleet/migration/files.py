"""Disposing of an earlier release's file. A dry run, which fills a copy of the store, leaves each one."""

from __future__ import annotations

from pathlib import Path

from ..memory import Memory
from ..shared import disk


class Files:
    def __init__(self, memory: Memory) -> None:
        self._files = memory.store.files
        self._is_dry = self._files.folder != memory.account.store

    def remove(self, path: Path) -> None:
        if not self._is_dry:
            disk.remove(path)

    def remove_if_empty(self, folder: Path) -> None:
        if not self._is_dry:
            disk.remove_if_empty(folder)

    def set_aside(self, path: Path) -> None:
        """One that cannot be used."""
        if not self._is_dry:
            self._files.set_aside(path)
