"""Reading and changing the index's tables, within one transaction.

A thread is the entries of one session, place and origin. An entry's number is its thread's number followed by its
position there, so ranking can tell sessions and neighbours from the numbers alone.
"""

from __future__ import annotations

import hashlib
import json
import time
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from ...shared.errors import DkgError
from ...shared.text import well_formed
from .entries import KINDS, Entry, Origin, Removal
from .terms import is_ideograph, terms

if TYPE_CHECKING:
    import sqlite3

POSITION_BITS = 20

_SHORT_TEXT = 200  # which does not get smaller by compression
_LAST_CHARACTER = "\U0010ffff"
_EVERY_ENTRY = ""
"""Counted like a term that all entries hold."""
_ENTRIES = f"""SELECT entries.number, kind, place, id, text, reply, date, session, project, agent, profile, subject,
predicate, turn_id FROM entries JOIN threads ON threads.number = entries.number >> {POSITION_BITS}"""
_IN_THREAD = f"entries.number BETWEEN threads.number << {POSITION_BITS} AND (threads.number + 1 << {POSITION_BITS}) - 1"


class Thread(NamedTuple):
    number: int
    place: str
    session: str
    origin: Origin


class Tables:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._execute, self._execute_many = connection.execute, connection.executemany
        self._changes: dict[str, Counter[str]] = {kind: Counter() for kind in KINDS}

    def get(self, place: str, entry_id: str) -> Entry | None:
        return next((entry for _number, entry in self._entries("key = ?", _key(place, entry_id))), None)

    def put(self, entry: Entry) -> None:
        """Add an entry, or change the one with its id."""
        entry = entry._replace(text=well_formed(entry.text), reply=well_formed(entry.reply))
        key = _key(entry.place, entry.id)
        number, known = next(self._entries("key = ?", key), (0, None))
        if known == entry:
            return
        if known is None or (known.session, known.origin) != (entry.session, entry.origin):
            self.delete(entry.place, entry.id)
            number, known = self._next_number(entry), None
        texts = map(_packed, (entry.text, entry.reply))
        row = (number, key, entry.id, entry.date, entry.subject, entry.predicate, entry.turn_id, *texts)
        self._execute("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
        if known is None or known.whole_text != entry.whole_text:
            if known:
                self._unindex(number, known)
            self._index(number, entry)

    def delete(self, place: str, entry_id: str) -> None:
        for number, entry in list(self._entries("key = ?", _key(place, entry_id))):
            self._unindex(number, entry)
            self._execute("DELETE FROM entries WHERE number = ?", (number,))

    def finish(self) -> None:
        """Count the terms of what was put and deleted, once for the whole transaction."""
        rows = [(kind, *change) for kind, changes in self._changes.items() for change in sorted(changes.items())]
        if not rows:
            return
        add = "ON CONFLICT (kind, term) DO UPDATE SET entries = entries + excluded.entries"
        self._execute_many(f"INSERT INTO frequencies VALUES (?, ?, ?) {add}", rows)
        unused = "DELETE FROM frequencies WHERE kind = ? AND term = ? AND entries <= 0"
        self._execute_many(unused, ((kind, term) for kind, term, change in rows if change <= 0))

    def compact(self) -> None:
        """Leave nothing of deleted entries in the file. It takes seconds in a large index."""
        self._execute(f"DELETE FROM threads WHERE NOT EXISTS (SELECT 1 FROM entries WHERE {_IN_THREAD})")
        for kind in KINDS:
            self._execute(f"INSERT INTO {kind}_terms ({kind}_terms) VALUES ('optimize')")

    def newest(self, place: str) -> Iterator[Entry]:
        # Sorted without the texts, which only the first few may be needed of.
        numbers = f"SELECT entries.number FROM threads CROSS JOIN entries ON {_IN_THREAD} WHERE place = ?"
        for (number,) in self._execute(f"{numbers} ORDER BY date DESC, entries.number DESC", (place,)).fetchall():
            yield from self.numbered([number]).values()

    def holding(self, kind: str, place: str, wanted: Iterable[str]) -> list[Entry]:
        """Every entry that has all of these terms."""
        numbers = f"SELECT rowid FROM {kind}_terms WHERE {kind}_terms MATCH ?"
        rows = self._entries(f"entries.number IN ({numbers}) AND place = ?", " ".join(map(_quoted, wanted)), place)
        return [entry for _number, entry in rows]

    def add_item(self, source: str, item: int, entry_id: str) -> None:
        """Remember which item of a source gave an entry or a removal."""
        self._execute("INSERT OR IGNORE INTO items VALUES (?, ?, ?)", (_key(source, ""), item, entry_id))

    def delete_item(self, source: str, item: int) -> list[str]:
        """Returns the ids that it gave."""
        values = _key(source, ""), item
        ids = [row[0] for row in self._execute("SELECT id FROM items WHERE source = ? AND hash = ?", values)]
        self._execute("DELETE FROM items WHERE source = ? AND hash = ?", values)
        return ids

    def items(self, source: str, first: int, end: int) -> set[int]:
        query = "SELECT hash FROM items WHERE source = ? AND hash >= ? AND hash < ?"
        return {item for (item,) in self._execute(query, (_key(source, ""), first, end))}

    def without_item(self, source: str, ids: Iterable[str]) -> set[str]:
        """Those of the ids that no item of the source gives."""
        orphans = set(ids)
        if orphans:
            rows = self._execute("SELECT id FROM items WHERE source = ?", (_key(source, ""),))
            orphans.difference_update(entry_id for (entry_id,) in rows)
        return orphans

    def add_removal(self, place: str, removal: Removal) -> None:
        self._execute("INSERT OR IGNORE INTO removals VALUES (?, ?, ?)", _removal_row(place, removal))

    def delete_removal(self, place: str, removal: Removal) -> None:
        self._execute("DELETE FROM removals WHERE place = ? AND id = ? AND text = ?", _removal_row(place, removal))

    def removals(self, places: Iterable[str]) -> list[Removal]:
        query = "SELECT id, text FROM removals WHERE place = ?"
        return [Removal.from_key("\n".join(row)) for place in places for row in self._execute(query, (place,))]

    def note(self, name: str) -> Any:
        """What `set_note` kept under this name, or None."""
        row = self._execute("SELECT value FROM notes WHERE name = ?", (name,)).fetchone()
        return row and json.loads(row[0])

    def set_note(self, name: str, value: Any) -> None:
        self._execute("INSERT OR REPLACE INTO notes VALUES (?, ?, ?)", (name, json.dumps(value), time.time()))

    def delete_notes(self, prefix: str, older_than: float = 0) -> None:
        """`older_than` is in seconds."""
        query = "DELETE FROM notes WHERE name BETWEEN ? AND ? AND (? = 0 OR written < ?)"
        self._execute(query, (prefix, prefix + _LAST_CHARACTER, older_than, time.time() - older_than))

    def size(self, kind: str) -> int:
        return self.frequency(kind, _EVERY_ENTRY)

    def frequency(self, kind: str, term: str) -> int:
        """How many entries hold the term."""
        last = term + _LAST_CHARACTER if is_ideograph(term) else term
        query = "SELECT total(entries) FROM frequencies WHERE kind = ? AND term BETWEEN ? AND ?"
        return int(self._execute(query, (kind, term, last)).fetchone()[0])

    def bm25(self, kind: str, phrase: str, limit: int, among: Iterable[int] | None = None) -> dict[int, float]:
        """The scores of the entries that hold a term or a phrase, by their numbers. Past `limit`, the last added."""
        # The plus keeps SQLite from searching once for each number.
        only = "" if among is None else f"AND +rowid IN ({_listed(among)})"
        table = f"{kind}_terms"
        query = f"SELECT rowid, -bm25({table}) FROM {table} WHERE {table} MATCH ? {only} ORDER BY rowid DESC LIMIT ?"
        return dict(self._execute(query, (_quoted(phrase), limit)))

    def threads(self, numbers: Iterable[int]) -> list[Thread]:
        columns = "number, place, session, project, agent, profile"
        rows = self._execute(f"SELECT {columns} FROM threads WHERE number IN ({_listed(numbers)})")
        return [Thread(row[0], row[1], row[2], Origin(*row[3:])) for row in rows]

    def dated_since(self, date: str, numbers: Iterable[int]) -> list[int]:
        query = f"SELECT number FROM entries WHERE number IN ({_listed(numbers)}) AND date >= ?"
        return [number for (number,) in self._execute(query, (date,))]

    def numbered(self, numbers: Iterable[int]) -> dict[int, Entry]:
        return dict(self._entries(f"entries.number IN ({_listed(numbers)})"))

    def _entries(self, condition: str, *values: object) -> Iterator[tuple[int, Entry]]:
        for row in self._execute(f"{_ENTRIES} WHERE {condition}", values):
            yield row[0], Entry._make((*row[1:4], *map(_unpacked, row[4:6]), *row[6:8], Origin(*row[8:11]), *row[11:]))

    def _next_number(self, entry: Entry) -> int:
        thread = (entry.kind, entry.place, entry.session, *map(well_formed, entry.origin))
        columns = "(kind, place, session, project, agent, profile)"
        self._execute(f"INSERT OR IGNORE INTO threads {columns} VALUES (?, ?, ?, ?, ?, ?)", thread)
        found = self._execute(f"SELECT number FROM threads WHERE {columns} = (?, ?, ?, ?, ?, ?)", thread).fetchone()
        first, end = found[0] << POSITION_BITS, (found[0] + 1) << POSITION_BITS
        (last,) = self._execute(
            "SELECT max(number) FROM entries WHERE number > ? AND number < ?", (first, end)
        ).fetchone()
        if last == end - 2:
            raise DkgError(
                f"The recall index takes a million entries from one session or asset: {entry.place} has more."
            )
        return int(last or first) + 1

    def _index(self, number: int, entry: Entry) -> None:
        held = terms(entry.whole_text)
        self._changes[entry.kind].update({_EVERY_ENTRY, *held})
        self._execute(f"INSERT INTO {entry.kind}_terms (rowid, terms) VALUES (?, ?)", (number, " ".join(held)))

    def _unindex(self, number: int, entry: Entry) -> None:
        table, held = f"{entry.kind}_terms", terms(entry.whole_text)
        self._changes[entry.kind].subtract({_EVERY_ENTRY, *held})
        self._execute(f"INSERT INTO {table} ({table}, rowid, terms) VALUES ('delete', ?, ?)", (number, " ".join(held)))


def _key(place: str, entry_id: str) -> int:
    """An index on the ids themselves would be larger than most facts."""
    digest = hashlib.blake2b(f"{place}\n{entry_id}".encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, "big", signed=True)


def _removal_row(place: str, removal: Removal) -> tuple[str, ...]:
    return (place, *well_formed(removal.key).split("\n", 1))


def _packed(text: str) -> str | bytes:
    return zlib.compress(text.encode()) if len(text) > _SHORT_TEXT else text


def _unpacked(stored: str | bytes) -> str:
    return stored if isinstance(stored, str) else zlib.decompress(stored).decode()


def _quoted(phrase: str) -> str:
    """Terms hold no quote, so they cannot be syntax."""
    return f'"{phrase}"*' if is_ideograph(phrase) else f'"{phrase}"'


def _listed(numbers: Iterable[int]) -> str:
    """Old versions of SQLite bind 999 values at most."""
    return ",".join(map(str, numbers))
