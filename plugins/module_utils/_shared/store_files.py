"""The folder of an account's store. Each prompt waits for this module, so shutil is imported late."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from . import disk
from .errors import DkgError, Fault

UNREAD = ".unread"
"""The ending of an empty file beside a damaged store, until that has been salvaged."""

_WORKER_SECONDS = 5
_LEAST_ROOM = 16 * disk.MIB


class StoreFiles(NamedTuple):
    folder: Path

    @property
    def database(self) -> Path:
        return self.folder / "memory.sqlite"

    @property
    def worker_lock(self) -> Path:
        return self.folder / "worker.lock"

    @property
    def aside(self) -> Path:
        """For whatever could not be read. Only the developer deletes it."""
        return self.folder / "set-aside"

    @property
    def is_empty(self) -> bool:
        try:
            return self.database.stat().st_size == 0
        except (FileNotFoundError, NotADirectoryError):
            return True

    @property
    def holds_memory(self) -> bool:
        """What must not come back counts too, and so does a file that cannot be read."""
        if self.is_empty or disk.names_in(self.aside):
            return bool(disk.names_in(self.aside))
        own = "SELECT 1 FROM entries WHERE kind IN ('fact', 'turn', 'triple')"
        others = "SELECT 1 FROM tombstones UNION ALL SELECT 1 FROM journal"
        query = f"{own} UNION ALL {others} UNION ALL SELECT 1 FROM notes WHERE name = 'erased before' LIMIT 1"
        return self._column(query) != []

    def knowledge_ids(self) -> list[str] | None:
        return [] if self.is_empty else self._column("SELECT id FROM entries WHERE kind = 'knowledge'")

    def _column(self, query: str) -> list[str] | None:
        """For a module, which should not start the runtime for one question. None if the file cannot be read."""
        with suppress(ImportError):
            import sqlite3  # which some builds of Python lack

            with suppress(sqlite3.Error), closing(sqlite3.connect(self.database)) as connection:
                return [value for (value,) in connection.execute(query)]
        return None

    def make_folder(self) -> None:
        if not os.path.isdir(self.folder):
            self.folder.parent.mkdir(disk.PRIVATE_FOLDER, parents=True, exist_ok=True)
        disk.make_ignored_folder(self.folder)

    @contextmanager
    def lock(self, job: str, seconds: float) -> Iterator[None]:
        """For a job that one process does at a time."""
        self.make_folder()
        (path := self.folder / f"{job}.lock").touch(disk.PRIVATE_FILE)
        with disk.folder_lock(path, seconds):
            yield

    def remove(self) -> None:
        with suppress(DkgError, OSError), disk.folder_lock(self.worker_lock, _WORKER_SECONDS):
            pass
        disk.remove(self.folder)

    def set_aside(self, path: Path) -> None:
        import shutil

        disk.make_folder(self.aside)
        with suppress(FileNotFoundError):
            shutil.move(path, self.aside / f"{time.time_ns()}-{path.name}")

    def set_database_aside(self) -> None:
        """Its journal is copied first, so that a kill cannot part the two."""
        import shutil

        disk.make_folder(self.aside)
        target = self.aside / f"{time.time_ns()}-{self.database.name}"
        Path(f"{target}{UNREAD}").touch(disk.PRIVATE_FILE)
        for ending in ("-wal", "-journal"):
            with suppress(FileNotFoundError):
                shutil.copy(f"{self.database}{ending}", f"{target}{ending}")
        disk.rename(self.database, target)
        for ending in ("-wal", "-journal", "-shm"):
            disk.remove(Path(f"{self.database}{ending}"))

    def faults(self) -> Iterator[Fault]:
        import shutil

        nearest = disk.nearest_existing(self.folder)
        if not (nearest.is_dir() and disk.is_writable(nearest)):
            yield Fault(f"Nothing can be stored, since {nearest} is no writable folder.", "Make it one.")
        elif shutil.disk_usage(nearest).free < _LEAST_ROOM:
            yield Fault(f"The disk that holds {self.folder} is full, so nothing more can be stored.", "Make room.")
        if os.access(self.aside, os.R_OK) and set(disk.names_in(self.aside)) - {disk.FINDER_FILE}:
            yield Fault(
                f"Files of memory could not be read, and were set aside in {self.aside}. Something may be missing.",
                "What could be read of them and of the node is back. Import any export, and delete that folder.",
            )
