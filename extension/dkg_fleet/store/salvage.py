"""Bringing back the rows that can still be read of a damaged store. The nodes bring back the rest."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import partial
from typing import Any

from ..batching import batches
from ..shared import disk
from ..shared.store_files import UNREAD
from .database import Store
from .entries import OWN_KINDS
from .intake import Intake
from .notes import HISTORY
from .replication import NodeState
from .tables import COLUMNS, Tables, entry_in

_ROWS_IN_A_TRANSACTION = 500
_DEEPEST_SPLIT = 12
_LEAST, _GREATEST = -(2**63), 2**63 - 1
_NOT_SALVAGED = (NodeState.PREFIX, "mirror ", HISTORY, "deletions", "scrub", "upkeep")
"""Notes on rows that may be lost."""

Row = tuple[Any, ...]


def salvage(store: Store) -> None:
    """Of each one that was set aside and has not been read. After a kill, the next call does the rest."""
    for marker in sorted(store.files.aside.glob(f"*{UNREAD}")):
        address = f"{marker.with_suffix('').absolute().as_uri()}?mode=ro"
        with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as damaged:
            damaged.execute("PRAGMA writable_schema = ON")  # with which SQLite reads on in a file that was cut short
            # What must not come back is first.
            for table in ("tombstones", "quotations", "notes", "journal", "uses"):
                for rows in batches(_readable_rows(damaged, table, "*"), _ROWS_IN_A_TRANSACTION):
                    store.write(partial(_copy_rows, table, rows))
            for rows in batches(_readable_rows(damaged, "entries", COLUMNS), _ROWS_IN_A_TRANSACTION):
                store.write(partial(_copy_entries, rows))
        disk.remove(marker)


def _copy_rows(table: str, rows: list[Row], tables: Tables) -> None:
    for row in rows:
        if table != "notes" or _is_worth_keeping(*row):
            verb = "REPLACE" if row[0] == "created" else "INSERT OR IGNORE"
            tables.execute(f"{verb} INTO {table} VALUES ({', '.join('?' * len(row))})", row)


def _is_worth_keeping(name: object, value: str, _written: float) -> bool:
    return (
        isinstance(name, str)
        and not name.startswith(_NOT_SALVAGED)
        and bool(disk.load_object(f'{{"": {value}}}'.encode()))
    )


def _copy_entries(rows: list[Row], tables: Tables) -> None:
    intake = Intake(tables)
    for row in rows:
        try:
            entry = entry_in(row)
        except sqlite3.DatabaseError:
            continue
        if entry.kind in OWN_KINDS:
            intake.take(entry)


def _readable_rows(damaged: sqlite3.Connection, table: str, columns: str) -> Iterator[Row]:
    """A range is read from both of its ends. What is left between two bad pages is halved, and tried again."""

    def first(low: int, high: int, order: str) -> Row | None:
        query = f"SELECT rowid, {columns} FROM {table} WHERE rowid BETWEEN ? AND ? ORDER BY rowid {order} LIMIT 1"
        row: Row | None = damaged.execute(query, (low, high)).fetchone()
        return row if row and low <= row[0] <= high else None

    def between(low: int, high: int, depth: int) -> Iterator[Row]:
        with suppress(sqlite3.Error):
            while low <= high and (row := first(low, high, "ASC")):
                low = row[0] + 1
                yield row[1:]
            return
        with suppress(sqlite3.Error):
            while low <= high and (row := first(low, high, "DESC")):
                high = row[0] - 1
                yield row[1:]
        if low < high and depth < _DEEPEST_SPLIT:
            yield from between(low, (low + high) // 2, depth + 1)
            yield from between((low + high) // 2 + 1, high, depth + 1)

    return between(_LEAST, _GREATEST, 0)
