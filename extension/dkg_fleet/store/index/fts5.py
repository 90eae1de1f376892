"""Whether this Python can hold the index."""

from __future__ import annotations

from contextlib import closing
from functools import lru_cache

from ...shared.errors import DkgError

PROBE = "CREATE VIRTUAL TABLE probe USING fts5(terms)"
ADVICE = "Install a Python 3.9 or later whose SQLite has FTS5, such as the system's own or python.org's."


@lru_cache(maxsize=1)
def require_fts5() -> None:
    try:
        import sqlite3  # pylint: disable=import-outside-toplevel
    except ImportError:
        raise DkgError(f"This Python was built without SQLite. {ADVICE}") from None
    try:
        with closing(sqlite3.connect(":memory:")) as connection:
            connection.execute(PROBE)
    except sqlite3.OperationalError:
        raise DkgError(f"This Python's SQLite {sqlite3.sqlite_version} was built without FTS5. {ADVICE}") from None
