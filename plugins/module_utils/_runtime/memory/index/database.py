"""The index's file: private, shared by any number of processes, and made anew when it cannot be used."""

from __future__ import annotations

import fcntl
import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TypeVar

from ... import disk
from ...errors import DkgError
from .entries import KINDS

FORMAT = 1
"""In the file's name too, so that agents at two releases do not rebuild each other's index."""

WAIT_SECONDS = 10.0

_SCHEMA = [
    """CREATE TABLE threads (
        number INTEGER PRIMARY KEY, kind, place, session, project, agent, profile,
        UNIQUE (place, session, kind, project, agent, profile))""",
    "CREATE TABLE entries (number INTEGER PRIMARY KEY, key INTEGER UNIQUE, id, date, subject, predicate, text, reply)",
    "CREATE TABLE removals (place, id, text, PRIMARY KEY (place, id, text)) WITHOUT ROWID",
    "CREATE TABLE notes (name PRIMARY KEY, value) WITHOUT ROWID",
    # They get finished terms, which the ascii tokenizer only splits at the spaces, and keep no copy of them.
    *(f"CREATE VIRTUAL TABLE {kind}_terms USING fts5(terms, content='', tokenize='ascii')" for kind in KINDS),
    # FTS5 can only count a term's entries by reading them all, which is the very work that the count is to spare.
    "CREATE TABLE frequencies (kind, term, entries, PRIMARY KEY (kind, term)) WITHOUT ROWID",
    f"PRAGMA user_version = {FORMAT}",
]
# Python names SQLite's error codes only from 3.11 on.
_NOT_DAMAGE = ("locked", "locking", "interrupted", "is full", "i/o error", "unable to open", "readonly", "permission")

Result = TypeVar("Result")


class IndexBusyError(DkgError):
    """The deadline passed while another process held the index."""


def check_fts5() -> None:
    try:
        with closing(sqlite3.connect(":memory:")) as connection:
            connection.execute("CREATE VIRTUAL TABLE probe USING fts5(terms)")
    except sqlite3.OperationalError:
        raise DkgError(
            f"Recall is off: this Python's SQLite ({sqlite3.sqlite_version}) was built without FTS5. "
            "Install a Python that has it, such as your system's or python.org's."
        ) from None


class Database:
    """Each use has a connection of its own, so that no process goes on with a file that has been replaced."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.path = folder / f"index-{FORMAT}.sqlite"

    def use(self, work: Callable[[sqlite3.Connection], Result], deadline: float | None = None) -> Result:
        """Do the work in one transaction. `deadline`, on the monotonic clock, bounds the wait for other processes."""
        deadline = deadline or time.monotonic() + WAIT_SECONDS
        try:
            with self._lock(fcntl.LOCK_SH, deadline):
                try:
                    return self._attempt(work, deadline)
                except sqlite3.DatabaseError as error:
                    if not _is_damage(error):
                        raise
            with self._lock(fcntl.LOCK_EX, deadline):
                try:
                    return self._attempt(work, deadline)  # another process may have been first
                except sqlite3.DatabaseError as error:
                    if not _is_damage(error):
                        raise
                self._create()
                return self._attempt(work, deadline)
        except (sqlite3.Error, OSError) as error:
            if "locked" in str(error):
                raise IndexBusyError(f"Another process holds the recall index in {self.folder}.") from None
            raise DkgError(
                f"Cannot use the recall index in {self.folder}: {error}. Make room on the disk, or delete that folder."
            ) from None

    def discard(self) -> None:
        if self.folder.is_dir():
            with self._lock(fcntl.LOCK_EX, time.monotonic() + WAIT_SECONDS):
                self._remove("index-*")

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
        check_fts5()
        self._remove(f"{self.path.name}*")
        self.path.touch(disk.PRIVATE_FILE)  # SQLite gives its journal the same mode
        with closing(self._connect(0)) as connection:
            # Pages of the usual 4 kB hold two turns, and stay a quarter empty.
            settings = ["PRAGMA page_size = 16384", "PRAGMA journal_mode = WAL"]
            connection.executescript(";".join([*settings, "BEGIN", *_SCHEMA, "COMMIT"]))

    def _remove(self, pattern: str) -> None:
        for path in self.folder.glob(pattern):
            disk.remove(path)

    @contextmanager
    def _lock(self, mode: int, deadline: float) -> Iterator[None]:
        """Shared while the file is in use, and exclusive while it is replaced."""
        self.folder.mkdir(disk.PRIVATE_FOLDER, exist_ok=True)
        descriptor = os.open(self.folder / "lock", os.O_RDWR | os.O_CREAT, disk.PRIVATE_FILE)
        try:
            while not try_lock(descriptor, mode):
                if time.monotonic() > deadline:
                    raise IndexBusyError(f"Another process holds the recall index in {self.folder}.")
                time.sleep(0.005)
            yield
        finally:
            os.close(descriptor)


def try_lock(descriptor: int, mode: int) -> bool:
    try:
        fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _is_damage(error: sqlite3.DatabaseError) -> bool:
    is_our_mistake = isinstance(error, sqlite3.ProgrammingError)
    return not is_our_mistake and not any(cause in str(error).lower() for cause in _NOT_DAMAGE)
