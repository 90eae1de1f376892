"""The node's SQLite database, which holds its protocol state beside its logs.

Deleting it would reset the counter of asset numbers, so that new assets take the graphs of old ones, and would lose
subscriptions and memberships. So only the tables that hold text are emptied.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from ...shared.errors import DkgError

FILE_NAME = "node-ui.db"
JOURNALS = (f"{FILE_NAME}-wal", f"{FILE_NAME}-journal")
FILES = (FILE_NAME, *JOURNALS, f"{FILE_NAME}-shm")
LOG_TABLES = ("logs", "operations", "operation_phases", "query_history", "chat_persistence_jobs")
CONTENT_TABLES = ("chat_messages", "notifications", "saved_queries")


def holds_text(path: Path, tables: Sequence[str]) -> bool:
    """Whether text may be left in these tables, in free pages or in a journal."""
    if any(journal.exists() and journal.stat().st_size for journal in map(path.with_name, JOURNALS)):
        return True
    # Even a read-only connection would create the -wal and -shm files.
    with _connect(path, "immutable=1") as database:
        queries = [
            "PRAGMA freelist_count",
            *(f"SELECT EXISTS (SELECT 1 FROM {one})" for one in _find(database, tables)),
        ]
        return any(database.execute(query).fetchone()[0] for query in queries)


def empty(path: Path, tables: Sequence[str]) -> None:
    with _connect(path, "mode=rw") as database:
        with database:
            for table in _find(database, tables):
                database.execute(f"DELETE FROM {table}")
            if _find(database, ["logs_fts"]):  # a full-text index keeps the words of deleted rows
                database.execute("INSERT INTO logs_fts (logs_fts) VALUES ('delete-all')")
        database.execute("VACUUM")
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _find(database: sqlite3.Connection, tables: Sequence[str]) -> list[str]:
    return [
        name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'") if name in tables
    ]


@contextmanager
def _connect(path: Path, option: str) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?{option}", uri=True)) as database:
            yield database
    except sqlite3.Error as error:
        raise DkgError(
            f"{path} may still hold the start of queries, since it cannot be cleared: {error}. It is not deleted, "
            "because it holds the node's protocol state."
        ) from None
