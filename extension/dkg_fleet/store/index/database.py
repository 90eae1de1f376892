"""The index's file: private, shared by any number of processes, and made anew when it cannot be used."""

from __future__ import annotations

import threading
import time
import zlib
from collections.abc import Callable
from contextlib import AbstractContextManager, closing, suppress
from pathlib import Path
from typing import TypeVar

from ...shared import disk
from ...shared.disk import folder_lock
from ...shared.errors import DkgError
from .entries import KINDS

with suppress(ImportError):  # storing works without it, and `require_fts5` says why recall does not
    import sqlite3

FORMAT = 3
"""In the file's name too, so that agents at two releases do not rebuild each other's index."""

WAIT_SECONDS = 10.0

_SCHEMA = [
    """CREATE TABLE threads (
        number INTEGER PRIMARY KEY, kind, place, session, project, agent, profile,
        UNIQUE (place, session, kind, project, agent, profile))""",
    """CREATE TABLE entries (
        number INTEGER PRIMARY KEY, key INTEGER UNIQUE, id, date, subject, predicate, turn_id, text, reply)""",
    "CREATE TABLE removals (place, id, text, PRIMARY KEY (place, id, text)) WITHOUT ROWID",
    "CREATE TABLE items (source INTEGER, hash INTEGER, id, PRIMARY KEY (source, hash, id)) WITHOUT ROWID",
    "CREATE TABLE notes (name PRIMARY KEY, value, written) WITHOUT ROWID",
    # They get finished terms, which the ascii tokenizer only splits at the spaces, and keep no copy of them.
    *(f"CREATE VIRTUAL TABLE {kind}_terms USING fts5(terms, content='', tokenize='ascii')" for kind in KINDS),
    # FTS5 can only count a term's entries by reading them all, which is the very work that the count is to spare.
    "CREATE TABLE frequencies (kind, term, entries, PRIMARY KEY (kind, term)) WITHOUT ROWID",
    f"PRAGMA user_version = {FORMAT}",
]
# Python names SQLite's error codes only from 3.11 on.
_NOT_DAMAGE = ("locked", "locking", "interrupted", "is full", "i/o error", "unable to open", "readonly", "permission")

Result = TypeVar("Result")


class Database:
    """Each use has a connection of its own, so that no process goes on with a file that has been replaced."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.path = folder / f"index-{FORMAT}.sqlite"

    def use(self, work: Callable[[sqlite3.Connection], Result], deadline: float | None = None) -> Result:
        """Do the work in one transaction. `deadline`, on the monotonic clock, bounds the wait for other processes."""
        deadline = deadline or time.monotonic() + WAIT_SECONDS
        try:
            with self._lock(deadline, shared=True):
                try:
                    return self._attempt(work, deadline)
                except (sqlite3.DatabaseError, zlib.error) as error:
                    if not _is_damage(error):
                        raise
            with self._lock(deadline):
                try:
                    return self._attempt(work, deadline)  # another process may have been first
                except (sqlite3.DatabaseError, zlib.error) as error:
                    if not _is_damage(error):
                        raise
                self._create()
                return self._attempt(work, deadline)
        except (sqlite3.Error, OSError) as error:
            fix = "Try again." if "locked" in str(error) else "Make room on the disk, or delete that folder."
            raise DkgError(f"Cannot use the recall index in {self.folder}: {error}. {fix}") from None

    def _attempt(self, work: Callable[[sqlite3.Connection], Result], deadline: float) -> Result:
        if not self.path.is_file() or self.path.stat().st_mode & 0o777 != disk.PRIVATE_FILE:
            raise sqlite3.DatabaseError("the file is missing, or is not the one that we made")
        with closing(self._connect(deadline)) as connection:
            if connection.execute("PRAGMA user_version").fetchone() != (FORMAT,):
                raise sqlite3.DatabaseError("the file has another format")
            connection.execute("PRAGMA synchronous = NORMAL")
            connection.execute("PRAGMA secure_delete = ON")
            with connection:
                return work(connection)

    def _connect(self, deadline: float) -> sqlite3.Connection:
        return sqlite3.connect(self.path, timeout=max(0, deadline - time.monotonic()), isolation_level=None)

    def _create(self) -> None:
        for path in self.folder.glob(f"{self.path.name}*"):
            disk.remove(path)
        self.path.touch(disk.PRIVATE_FILE)  # SQLite gives its journal the same mode
        if self._migrate():
            return
        with closing(self._connect(0)) as connection:
            connection.executescript(";".join(["PRAGMA journal_mode = WAL", "BEGIN", *_SCHEMA, "COMMIT"]))

    def _migrate(self) -> bool:
        """From format 2, so that recall goes on after an upgrade while the node is down. It knew no fact's project."""
        earlier = self.folder / "index-2.sqlite"
        if not earlier.is_file():
            return False
        try:
            with closing(sqlite3.connect(earlier)) as source, closing(self._connect(0)) as connection:
                if source.execute("SELECT 1 FROM entries WHERE subject LIKE '%:fact:%@%'").fetchone():
                    return False
                source.backup(connection)
                connection.executescript(f"PRAGMA journal_mode = WAL; PRAGMA user_version = {FORMAT}")
                return True
        except sqlite3.DatabaseError:
            self.path.write_bytes(b"")
            return False
        finally:
            for path in self.folder.glob(f"{earlier.name}*"):
                disk.remove(path)

    def _lock(self, deadline: float, *, shared: bool = False) -> AbstractContextManager[None]:
        """Shared while the file is in use, and exclusive while it is replaced."""
        for folder in (self.folder.parent, self.folder):
            folder.mkdir(disk.PRIVATE_FOLDER, exist_ok=True)
        return folder_lock(self.folder, deadline - time.monotonic(), shared=shared)


class TemporaryDatabase:
    """For this process alone. SQLite keeps it in memory, and what does not fit in a file without a name."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._connection = sqlite3.connect("", isolation_level=None, check_same_thread=False)
        self._connection.executescript(";".join(_SCHEMA))

    def use(self, work: Callable[[sqlite3.Connection], Result], deadline: float | None = None) -> Result:
        try:
            with self._lock, self._connection:
                return work(self._connection)
        except sqlite3.OperationalError as error:
            raise DkgError(f"Cannot use a temporary recall index: {error}. Make room on the disk.") from None


def _is_damage(error: Exception) -> bool:
    is_our_mistake = isinstance(error, sqlite3.ProgrammingError)
    return not is_our_mistake and not any(cause in str(error).lower() for cause in _NOT_DAMAGE)
