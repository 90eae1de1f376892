"""Reading and changing the entries, their search index and the notes, within one transaction.

A thread is the entries of one session, place and origin. An entry's number is its thread's number followed by its
position there, so ranking can tell sessions and neighbours from the numbers alone.
"""

from __future__ import annotations

import json
import math
import sqlite3
import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from ..shared.errors import DkgError
from ..shared.text import Json, well_formed
from .entries import KINDS, TEAM_FACT, TURN, WORK, Entry, Origin, key_of
from .index.frequencies import LAST_CHARACTER, Frequencies
from .index.terms import is_ideograph, terms

POSITION_BITS = 20

_SHORT_TEXT = 200  # which does not get smaller by compression
COLUMNS = """kind, place, id, date, session, project, agent, profile, subject, predicate, turn_id, hidden, owner,
details, text, reply"""
_DELETIONS, _MERGED = "deletions", "size when merged"
_LEAST_GROWTH = 500  # entries
IN_THREAD = f"entries.number BETWEEN threads.number << {POSITION_BITS} AND (threads.number + 1 << {POSITION_BITS}) - 1"


class Thread(NamedTuple):
    number: int
    place: str
    session: str
    origin: Origin


class Tables:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.execute, self.execute_many = connection.execute, connection.executemany
        self._thinned: set[str] = set()
        self.frequencies = Frequencies(connection)

    def get(self, place: str, entry_id: str) -> Entry | None:
        return next(self.where("key = ?", key_of(place, entry_id)), None)

    def where(self, condition: str, *values: object) -> Iterator[Entry]:
        return (entry for _number, entry in self._entries(condition, *values))

    def put(self, entry: Entry) -> None:
        """Add an entry, or change the one with its id."""
        entry = entry._replace(text=well_formed(entry.text), reply=well_formed(entry.reply))
        number, known = next(self._entries("key = ?", entry.key), (0, None))
        if known == entry:
            return
        if known and entry.hidden:
            self._drop_recollections(known)
        if known is None or _indexed(known) != _indexed(entry):
            if known:
                self._remove(number, known)
            number = self._next_number(entry)
            self._index(number, entry)
        names = [entry.kind, entry.place, entry.id, entry.date, entry.session, *entry.origin]
        names += (entry.subject, entry.predicate, entry.turn_id, entry.hidden, entry.owner)
        row = (number, entry.key, *map(well_formed, names), json.dumps(entry.details), *map(_packed, entry[3:5]))
        self.execute(f"REPLACE INTO entries (number, key, {COLUMNS}) VALUES ({', '.join('?' * len(row))})", row)

    def delete(self, place: str, entry_id: str) -> None:
        for number, entry in list(self._entries("key = ?", key_of(place, entry_id))):
            self._remove(number, entry)
            self._drop_recollections(entry)
            self._thinned.add(entry.kind)

    def finish(self) -> None:
        """Count the terms of what was put and deleted, once for the whole transaction."""
        if self._thinned:
            deletions = self.note(_DELETIONS) or {}
            self.set_note(_DELETIONS, {**deletions, **{kind: deletions.get(kind, 0) + 1 for kind in self._thinned}})
        self.frequencies.write()

    def deletions_since(self, name: str) -> Json:
        """For each kind that has lost something since `note_deletions`, a mark to give to that."""
        seen = self.note(name) or {}
        return {kind: mark for kind, mark in (self.note(_DELETIONS) or {}).items() if seen.get(kind) != mark}

    def note_deletions(self, name: str, deletions: Json) -> None:
        self.set_note(name, {**(self.note(name) or {}), **deletions})

    def compact(self, kinds: Iterable[str]) -> None:
        """FTS5 keeps the terms of a deleted entry until it merges its segments. That takes seconds in a large store."""
        self.execute(f"DELETE FROM threads WHERE NOT EXISTS (SELECT 1 FROM entries WHERE {IN_THREAD})")
        # A project's name goes with the last of its memory, and its counts stay.
        gone = "project != '' AND project NOT IN (SELECT project FROM threads)"
        add = "ON CONFLICT (day, agent, project, occasion) DO UPDATE SET times = times + excluded.times"
        self.execute(f"INSERT INTO uses SELECT day, agent, '', occasion, times FROM uses WHERE {gone} {add}")
        self.execute(f"DELETE FROM uses WHERE {gone}")
        for kind in set(kinds).intersection(KINDS):
            self.merge_index(kind)

    def merge_index(self, kind: str) -> None:
        """Into one segment, since a search looks each term up in all of them."""
        self.execute(f"INSERT INTO {kind}_terms ({kind}_terms) VALUES ('optimize')")
        self.set_note(f"{_MERGED} {kind}", self.frequencies.size(kind))

    def merge_index_if_grown(self, kind: str) -> None:
        """By a tenth, as after an import, which leaves it in many large segments."""
        merged = self.note(f"{_MERGED} {kind}") or 0
        if self.frequencies.size(kind) - merged > max(_LEAST_GROWTH, merged // 10):
            self.merge_index(kind)

    def places(self, *kinds: str) -> list[str]:
        query = f"SELECT DISTINCT place FROM threads WHERE kind IN ({', '.join('?' * len(kinds))})"
        return [place for (place,) in self.execute(query, kinds)]

    def projects(self, place: str) -> set[str]:
        return {
            project for (project,) in self.execute("SELECT DISTINCT project FROM threads WHERE place = ?", (place,))
        }

    def newest(self, kind: str, place: str) -> Iterator[Entry]:
        return self.where("kind = ? AND place = ? ORDER BY date DESC, number DESC", kind, place)

    def has_session(self, place: str, session: str) -> bool:
        query = "SELECT 1 FROM threads WHERE place = ? AND session = ?"
        return bool(self.execute(query, (place, well_formed(session))).fetchone())

    def in_session(self, place: str, session: str) -> list[Entry]:
        """Oldest first."""
        numbers = f"SELECT entries.number FROM threads CROSS JOIN entries ON {IN_THREAD}"
        own = f"number IN ({numbers} WHERE threads.place = ? AND threads.session = ?)"
        return list(self.where(f"{own} ORDER BY date, number", place, well_formed(session)))

    def holding(self, kind: str, place: str, wanted: Iterable[str]) -> list[Entry]:
        """Every entry that has all of these terms."""
        numbers = f"SELECT rowid FROM {kind}_terms WHERE {kind}_terms MATCH ?"
        return list(self.where(f"number IN ({numbers}) AND place = ?", " ".join(map(_quoted, wanted)), place))

    def note(self, name: str) -> Any:
        """What `set_note` kept under this name, or None."""
        row = self.execute("SELECT value FROM notes WHERE name = ?", (well_formed(name),)).fetchone()
        with _decoding():
            return row and json.loads(row[0])

    def notes(self, prefix: str, written_before: float = math.inf) -> Json:
        query = "SELECT name, value FROM notes WHERE name BETWEEN ? AND ? AND written < ?"
        rows = self.execute(query, (*_range_of(prefix), written_before))
        with _decoding():
            return {name: json.loads(value) for name, value in rows}

    def set_note(self, name: str, value: Any, written: float | None = None) -> None:
        row = (well_formed(name), json.dumps(value), time.time() if written is None else written)
        self.execute("REPLACE INTO notes VALUES (?, ?, ?)", row)

    def delete_note(self, name: str) -> None:
        self.execute("DELETE FROM notes WHERE name = ?", (well_formed(name),))

    def delete_notes(self, prefix: str, written_before: float = math.inf, *, hold_text: bool = False) -> int:
        query = "DELETE FROM notes WHERE name BETWEEN ? AND ? AND written < ?"
        count = self.execute(query, (*_range_of(prefix), written_before)).rowcount
        if count and hold_text:
            self.mark_thinned()
        return count

    def mark_thinned(self) -> None:
        """Text that is no entry's was deleted, and has to be scrubbed from the files too."""
        self._thinned.add("note")

    def numbers_holding(self, kind: str, term: str, limit: int) -> list[int]:
        """Past `limit`, the last added."""
        query = f"SELECT rowid FROM {kind}_terms WHERE {kind}_terms MATCH ? ORDER BY rowid DESC LIMIT ?"
        return [number for (number,) in self.execute(query, (_quoted(term), limit))]

    def bm25(self, kind: str, phrase: str, limit: int, among: Iterable[int] | None = None) -> dict[int, float]:
        """The scores of the entries that hold a term or a phrase, by their numbers. Past `limit`, the last added."""
        # The plus keeps SQLite from searching once for each number.
        only = "" if among is None else f"AND +rowid IN ({listed(among)})"
        table = f"{kind}_terms"
        query = f"SELECT rowid, -bm25({table}) FROM {table} WHERE {table} MATCH ? {only} ORDER BY rowid DESC LIMIT ?"
        return dict(self.execute(query, (_quoted(phrase), limit)))

    def threads(self, numbers: Iterable[int]) -> list[Thread]:
        columns = "number, place, session, project, agent, profile"
        rows = self.execute(f"SELECT {columns} FROM threads WHERE number IN ({listed(numbers)})")
        return [Thread(row[0], row[1], row[2], Origin(*row[3:])) for row in rows]

    def dated_since(self, date: str, numbers: Iterable[int]) -> list[int]:
        query = f"SELECT number FROM entries WHERE number IN ({listed(numbers)}) AND date >= ?"
        return [number for (number,) in self.execute(query, (date,))]

    def shown_keys(self, keys: Iterable[int]) -> set[int]:
        """Those whose entry is there, and not hidden."""
        return {
            key for (key,) in self.execute(f"SELECT key FROM entries WHERE key IN ({listed(keys)}) AND hidden = ''")
        }

    def numbered(self, numbers: Iterable[int]) -> dict[int, Entry]:
        return dict(self._entries(f"number IN ({listed(numbers)})"))

    def _entries(self, condition: str, *values: object) -> Iterator[tuple[int, Entry]]:
        for number, *row in self.execute(f"SELECT number, {COLUMNS} FROM entries WHERE {condition}", values):
            yield number, entry_in(row)

    def _next_number(self, entry: Entry) -> int:
        thread = (entry.kind, *map(well_formed, (entry.place, entry.session, *entry.origin)))
        columns = "(kind, place, session, project, agent, profile)"
        self.execute(f"INSERT OR IGNORE INTO threads {columns} VALUES (?, ?, ?, ?, ?, ?)", thread)
        found = self.execute(f"SELECT number FROM threads WHERE {columns} = (?, ?, ?, ?, ?, ?)", thread).fetchone()
        first, end = found[0] << POSITION_BITS, (found[0] + 1) << POSITION_BITS
        (last,) = self.execute(
            "SELECT max(number) FROM entries WHERE number > ? AND number < ?", (first, end)
        ).fetchone()
        if last == end - 2:
            raise DkgError(f"The store takes a million entries from one session or asset: {entry.place} has more.")
        return int(last or first) + 1

    def _index(self, number: int, entry: Entry) -> None:
        if entry.kind not in KINDS:
            return
        held = terms(entry.searched_text)
        self.frequencies.add(entry, held)
        self.execute(f"INSERT INTO {entry.kind}_terms (rowid, terms) VALUES (?, ?)", (number, " ".join(held)))
        if entry.kind == TURN:
            from .fixes import note_steps  # which no reader should wait for
            from .index.subjects import note_subject

            note_steps(self, entry)
            note_subject(self, number, entry)
        elif fix := entry.kind == TEAM_FACT and entry.details.get("fix"):
            from .index.signatures import signature_of

            row = (entry.key, entry.date, signature_of(fix["error"]), entry.key)
            self.execute("INSERT INTO failures VALUES (?, 0, NULL, NULL, ?, ?, ?, 0)", row)

    def _remove(self, number: int, entry: Entry) -> None:
        self.execute("DELETE FROM entries WHERE number = ?", (number,))
        if entry.kind not in KINDS:
            return
        table, held = f"{entry.kind}_terms", terms(entry.searched_text)
        self.frequencies.remove(entry, held)
        self.execute(f"INSERT INTO {table} ({table}, rowid, terms) VALUES ('delete', ?, ?)", (number, " ".join(held)))
        self.execute("DELETE FROM subjects WHERE number = ?", (number,))
        self.execute("DELETE FROM failures WHERE entry = ?", (entry.key,))
        self.execute("UPDATE failures SET mender = NULL WHERE mender = ?", (entry.key,))

    def _drop_recollections(self, entry: Entry) -> None:
        """They repeat its words."""
        for number in self.execute("SELECT recollection FROM sources WHERE entry = ?", (entry.key,)).fetchall():
            self.execute("DELETE FROM recollections WHERE number = ?", number)
            self.execute("DELETE FROM sources WHERE recollection = ?", number)


def entry_in(row: Sequence[Any]) -> Entry:
    """From COLUMNS."""
    with _decoding():
        kind, place, entry_id, date, session, project, agent, profile, *names, details, text, reply = row
        texts, origin = (unpacked(text), unpacked(reply)), Origin(project, agent, profile)
        return Entry._make((kind, place, entry_id, *texts, date, session, origin, *names, json.loads(details)))


@contextmanager
def _decoding() -> Iterator[None]:
    """SQLite keeps no checksums, so some damage shows only in what a row holds."""
    try:
        yield
    except (zlib.error, ValueError, TypeError):
        raise sqlite3.DatabaseError("a row is malformed") from None


def _indexed(entry: Entry) -> tuple[object, ...]:
    return entry.session, entry.origin, entry.whole_text, entry.details.get(WORK)


def _range_of(prefix: str) -> tuple[str, str]:
    return well_formed(prefix), well_formed(prefix) + LAST_CHARACTER


def _packed(text: str) -> str | bytes:
    return zlib.compress(text.encode()) if len(text) > _SHORT_TEXT else text


def unpacked(stored: str | bytes) -> str:
    return stored if isinstance(stored, str) else zlib.decompress(stored).decode()


def _quoted(phrase: str) -> str:
    """Terms hold no quote, so they cannot be syntax."""
    return f'"{phrase}"*' if is_ideograph(phrase) else f'"{phrase}"'


def listed(numbers: Iterable[int]) -> str:
    """Old versions of SQLite bind 999 values at most."""
    return ",".join(map(str, numbers))
