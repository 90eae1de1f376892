"""The store's file: private, shared by any number of processes, and set aside when it is damaged."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import TypeVar

from ..shared import disk
from ..shared.disk import folder_lock
from ..shared.errors import DkgError
from ..shared.paths import AccountPaths
from ..shared.store_files import StoreFiles
from . import schema
from .tables import Tables

WAIT_SECONDS = 60.0
BRIEF_SECONDS = 1.0  # for a write that a session waits for, and that can be left to the next
_MOUNTS = Path("/proc/self/mounts")
_NETWORK_FILE_SYSTEMS = ("nfs", "cifs", "smb", "9p", "afs", "ceph", "lustre", "fuse.sshfs", "fuse.glusterfs")
# Python names SQLite's error codes only from 3.11 on.
_DAMAGE = ("no such table", "no such column", "fts5 file format", "vtable constructor", "decode", "unsupported file")
_FIXES = {
    "is locked": "Try again.",
    "no such module": "Install a Python 3.9 or later whose SQLite has FTS5, such as the system's own or python.org's.",
}
_SCRUB = "scrub"

Result = TypeVar("Result")
Work = Callable[[sqlite3.Connection], Result]


class BusyError(DkgError):
    """Another process was still writing at the deadline."""


class _UnpreparedError(Exception):
    """The file is missing, or has to be migrated."""


class Store:
    """Each use has a connection of its own, so that no process goes on with a file that has been replaced.

    The work given to `read` and `write` is one transaction, and is done again if the file turns out to be damaged.
    A `deadline`, on the monotonic clock, bounds the wait for other processes.
    """

    def __init__(self, folder: Path, *, is_read_only: bool = False) -> None:
        self.files, self.is_read_only = StoreFiles(folder), is_read_only

    def read(self, work: Callable[[Tables], Result], deadline: float | None = None) -> Result:
        """It creates nothing: a store that is not there is an empty one."""
        transaction = partial(_transaction, "BEGIN", work)
        with self._explaining():
            if self.files.is_empty:
                return _in_a_copy(None, transaction)
            try:
                return self._use(transaction, deadline)
            except sqlite3.OperationalError as error:
                if "I/O error" not in str(error):
                    raise
            # A full disk has no room for the file through which readers share the log, and a lone one needs none.
            return self._use(transaction, deadline, "PRAGMA locking_mode = EXCLUSIVE")

    def write(self, work: Callable[[Tables], Result], deadline: float | None = None) -> Result:
        with self._explaining():
            self.files.make_folder()
            return self._use(partial(_transaction, "BEGIN IMMEDIATE", work), deadline)

    def require_no_long_writer(self) -> None:
        """Before writes that a session waits for."""
        self.write(lambda _tables: None, time.monotonic() + BRIEF_SECONDS)

    def update_note(self, name: str, value: object) -> None:
        """Only a change is written, so that a frequent caller seldom waits for other writers."""
        if self.read(lambda tables: tables.note(name)) != value:
            self.write(lambda tables: tables.set_note(name, value))

    def scrub(self) -> None:
        """Leave nothing of deleted entries in the files. After a kill, the next call does that."""
        if not (deletions := self.read(lambda tables: tables.deletions_since(_SCRUB))):
            return
        self.write(lambda tables: tables.compact(deletions))
        with self._explaining():
            # SQLite zeroes a deleted row, but not the copies that it left behind in moving rows between pages.
            self._use(lambda connection: connection.execute("VACUUM").close())
            self._use(_empty_the_log)
        self.write(lambda tables: tables.note_deletions(_SCRUB, deletions))

    def verify(self) -> None:
        """Find damage before it is in somebody's way."""

        def check(tables: Tables) -> None:
            if tables.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                raise sqlite3.DatabaseError("database disk image is malformed")

        self.read(check)

    @contextmanager
    def scratch_copy(self) -> Iterator[Store]:
        """For a dry run."""
        import tempfile  # which no prompt should wait for

        with tempfile.TemporaryDirectory(prefix="dkg-fleet-") as folder:
            copy = Store(Path(folder))
            if not self.files.is_empty:
                with self._explaining(), closing(sqlite3.connect(copy.files.database)) as target:
                    self._use(lambda connection: connection.backup(target))
            yield copy

    def _use(self, work: Work[Result], deadline: float | None = None, *pragmas: str) -> Result:
        until = deadline or time.monotonic() + WAIT_SECONDS
        with self._lock(until, shared=True), self._passing_over_damage(), suppress(_UnpreparedError):
            return self._attempt(work, until, pragmas)
        if self.is_read_only:
            raise DkgError(
                f"The store {self.files.database} is damaged. Its next use, as by `dkg-fleet list`, sets it aside and "
                "brings back what can be read."
            )
        with self._lock(until):
            with self._passing_over_damage():  # another process may have been first
                self._prepare(until)
                return self._attempt(work, until, pragmas)
            self.files.set_database_aside()
            self._prepare(until)
        if deadline is None:  # whoever is in a hurry leaves this to the worker
            from .salvage import salvage

            salvage(self)
        with self._lock(deadline or time.monotonic() + WAIT_SECONDS, shared=True):
            return self._attempt(work, until, pragmas)

    def _attempt(self, work: Work[Result], until: float, pragmas: Sequence[str]) -> Result:
        if self.files.is_empty:
            raise _UnpreparedError
        with closing(self._connect(until, *pragmas)) as connection:
            if self._version(connection) < len(schema.MIGRATIONS):
                if self.is_read_only:
                    return _in_a_copy(connection, work)
                raise _UnpreparedError
            (mode,) = connection.execute("PRAGMA journal_mode").fetchone()
            if mode == "wal" and _is_on_the_network(self.files.folder) and not self.is_read_only:
                raise _UnpreparedError  # the home has been moved there
            return work(connection)

    def _prepare(self, until: float) -> None:
        self.files.database.touch(disk.PRIVATE_FILE)  # SQLite gives its journal the same mode
        with closing(self._connect(until)) as connection:
            self._version(connection)
            # A write-ahead log needs shared memory, which two machines with one home do not have.
            connection.execute(f"PRAGMA journal_mode = {'DELETE' if _is_on_the_network(self.files.folder) else 'WAL'}")
            _migrate(connection)

    def _connect(self, until: float, *pragmas: str) -> sqlite3.Connection:
        address, patience = f"{self.files.database.absolute().as_uri()}?mode=rw", max(0, until - time.monotonic())
        connection = sqlite3.connect(address, timeout=patience, isolation_level=None, uri=True)
        with ExitStack() as on_failure:
            on_failure.callback(connection.close)
            for pragma in (*pragmas, "PRAGMA synchronous = FULL", "PRAGMA fullfsync = ON", "PRAGMA secure_delete = ON"):
                connection.execute(pragma)
            on_failure.pop_all()
        return connection

    def _version(self, connection: sqlite3.Connection) -> int:
        version: int = connection.execute("PRAGMA user_version").fetchone()[0]
        if version > len(schema.MIGRATIONS):
            raise DkgError(
                f"The store {self.files.database} is from a later release of dkg.fleet, so it was left alone. "
                "Restart this session, or have the operator roll that release out again."
            )
        return version

    @contextmanager
    def _lock(self, until: float, *, shared: bool = False) -> Iterator[None]:
        """Shared while the file is in use, and exclusive while it is made or replaced."""
        with ExitStack() as stack:
            try:
                stack.enter_context(folder_lock(self.files.folder, until - time.monotonic(), shared=shared))
            except DkgError:
                raise sqlite3.OperationalError("database is locked") from None
            yield

    @contextmanager
    def _passing_over_damage(self) -> Iterator[None]:
        """Any other error leaves the file where it is."""
        try:
            yield
        except sqlite3.DatabaseError as error:
            is_malformed = error.__class__ is sqlite3.DatabaseError  # other causes have subclasses
            if not (is_malformed or any(sign in str(error) for sign in _DAMAGE)):
                raise

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            cause = getattr(error, "strerror", None) or str(error)
            usual = "See that the disk has room, that the folder can be written and, on NFS, that locking works."
            fix = next((fix for sign, fix in _FIXES.items() if sign in cause), usual)
            kind = BusyError if "is locked" in cause else DkgError
            raise kind(f"Cannot use the store {self.files.database}: {cause}. {fix}") from None


def _empty_the_log(connection: sqlite3.Connection) -> None:
    """SQLite waits for readers and writers by itself, but not for another process's checkpoint."""
    if not disk.comes_true(
        lambda: not connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0], WAIT_SECONDS
    ):
        raise sqlite3.OperationalError("database is locked")


def store_of(account: AccountPaths, *, is_read_only: bool = False) -> Store:
    return Store(account.store, is_read_only=is_read_only)


def _transaction(begin: str, work: Callable[[Tables], Result], connection: sqlite3.Connection) -> Result:
    with connection:
        connection.execute(begin)
        tables = Tables(connection)
        result = work(tables)
        tables.finish()
        return result


def _in_a_copy(original: sqlite3.Connection | None, work: Work[Result]) -> Result:
    """One in today's format, which SQLite keeps private and deletes. Of no original, an empty store."""
    with closing(sqlite3.connect("", isolation_level=None)) as copy:
        if original:
            original.backup(copy)
        _migrate(copy)
        return work(copy)


def _migrate(connection: sqlite3.Connection) -> None:
    from .index.signatures import signature_of  # which no prompt should wait for

    connection.create_function("signature_of", 1, signature_of)
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        for number, statements in enumerate(schema.MIGRATIONS[version:], version + 1):
            for statement in (*statements, f"PRAGMA user_version = {number}"):
                connection.execute(statement)


@lru_cache(maxsize=8)
def _is_on_the_network(folder: Path) -> bool:
    """Only Linux is asked, since on macOS SQLite finds that out itself."""
    place = os.path.realpath(folder).replace(" ", "\\040") + "/"
    mounts = (line.split(" ")[1:3] for line in disk.read_text(_MOUNTS).splitlines())
    kinds = {point: kind for point, kind in mounts if place.startswith(point.rstrip("/") + "/")}
    return kinds.get(max(kinds, key=len, default=""), "").startswith(_NETWORK_FILE_SYSTEMS)
