"""The store's record of the nodes: what each is still to get, and what it holds."""

from __future__ import annotations

import sqlite3
import time
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from ..settings import Settings
from ..shared.rdf import Quad
from ..shared.text import well_formed
from .entries import OWN_KINDS, TURN, Entry, key_of
from .places import NOTES_PLACE
from .scope import EraseScope, latest
from .tables import Tables

_ROUTES = "routes"
_LONGEST_RETRY_SECONDS = 3600


class Unsent(NamedTuple):
    number: int
    entry: Entry


class Outbox:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables

    def add(self, entry: Entry, due: float = 0) -> None:
        """Under a new number, so that a sender of the entry as it was does not take it for sent."""
        rows = [(place, entry.key, entry.owner, due) for place in (entry.place, *[NOTES_PLACE] * (entry.kind == TURN))]
        self._tables.execute_many("REPLACE INTO outbox (place, entry, owner, due) VALUES (?, ?, ?, ?)", rows)

    def add_all(self, condition: str = "1", *values: object) -> None:
        """The entries for which this SQL holds."""
        for place, kinds in (("place", OWN_KINDS), (f"'{NOTES_PLACE}'", [TURN])):
            chosen = f"SELECT {place}, key, owner FROM entries WHERE kind IN ({_marks(kinds)}) AND {condition}"
            self._tables.execute(f"INSERT OR IGNORE INTO outbox (place, entry, owner) {chosen}", (*kinds, *values))

    def remove(self, key: int) -> None:
        self._tables.execute("DELETE FROM outbox WHERE entry = ?", (key,))

    def owners(self) -> list[str]:
        return [owner for (owner,) in self._tables.execute("SELECT DISTINCT owner FROM outbox")]

    def due(self, place: str, owners: Sequence[str], after: int, limit: int, *, retries_now: bool) -> list[Unsent]:
        # A wait that is longer than any we set comes from a clock that was set back.
        is_due = f"(due - ? NOT BETWEEN 0 AND {_LONGEST_RETRY_SECONDS} OR (? AND failure IS NOT NULL))"
        chosen = f"number > ? AND place = ? AND owner IN ({_marks(owners)}) AND {is_due}"
        query = f"SELECT number, entry FROM outbox WHERE {chosen} ORDER BY number LIMIT ?"
        rows = self._tables.execute(query, (after, place, *owners, time.time(), retries_now, limit)).fetchall()
        return [Unsent(number, entry) for number, key in rows for entry in self._tables.where("key = ?", key)]

    def finish(self, number: int) -> bool:
        """False if the entry has been changed or deleted since it was read."""
        return self._tables.execute("DELETE FROM outbox WHERE number = ?", (number,)).rowcount > 0

    def fail(self, number: int, reason: str) -> None:
        later = f"? + min(1 << min(tries, 20), {_LONGEST_RETRY_SECONDS})"
        query = f"UPDATE outbox SET failure = ?, due = {later}, tries = tries + 1 WHERE number = ?"
        self._tables.execute(query, (well_formed(reason), time.time(), number))

    def waiting(self, owners: Sequence[str]) -> int:
        query = f"SELECT count(DISTINCT entry) FROM outbox WHERE failure IS NULL AND owner IN ({_marks(owners)})"
        return int(self._tables.execute(query, owners).fetchone()[0])

    def refused(self, owners: Sequence[str]) -> dict[str, str]:
        """The node's reason for each, by the entry's id."""
        query = "SELECT id, failure FROM outbox JOIN entries ON key = entry WHERE failure IS NOT NULL"
        return dict(self._tables.execute(f"{query} AND outbox.owner IN ({_marks(owners)})", owners))

    def next_due(self, owners: Sequence[str], most_tries: int) -> float | None:
        query = f"SELECT min(due) FROM outbox WHERE tries <= ? AND owner IN ({_marks(owners)})"
        due: float | None = self._tables.execute(query, (most_tries, *owners)).fetchone()[0]
        return due


class Holdings:
    """What one asset of one node is known to hold, as anchors: digests of the few triples by which it can be listed.

    An anchor is stale if the store no longer has that text. Only a rewrite of the asset takes it off the node.
    """

    def __init__(self, tables: Tables, node: str, place: str) -> None:
        self._tables, self._where = tables, (node, place)

    def __len__(self) -> int:
        return int(self._select("count(*)").fetchone()[0])

    def anchors(self) -> set[int]:
        return {anchor for (anchor,) in self._select("anchor")}

    def has_all(self, anchors: Collection[int]) -> bool:
        (count,) = self._select("count(*)", f"NOT is_stale AND anchor IN ({_marks(anchors)})", *anchors).fetchone()
        return bool(count == len(set(anchors)))

    def stale(self) -> set[int]:
        """The anchors, and the keys of their sessions."""
        return {key for row in self._select("anchor, session", "is_stale") for key in row}

    def add(self, anchors: Iterable[int], key: int, session: str = "", *, is_stale: bool = False) -> None:
        rows = ((*self._where, anchor, key, key_of(session), is_stale) for anchor in anchors)
        stays_stale = "ON CONFLICT (node, place, anchor) DO UPDATE SET is_stale = is_stale OR excluded.is_stale"
        self._tables.execute_many(f"INSERT INTO held VALUES (?, ?, ?, ?, ?, ?) {stays_stale}", rows)

    def lose(self, anchors: Iterable[int]) -> None:
        """The node no longer has these, so their entries are sent again."""
        rows, own = [(*self._where, anchor) for anchor in anchors], "node = ? AND held.place = ? AND anchor = ?"
        entries = f"SELECT held.place, key, owner FROM held JOIN entries ON key = entry WHERE {own}"
        self._tables.execute_many(f"INSERT OR IGNORE INTO outbox (place, entry, owner) {entries}", rows)
        self._tables.execute_many(f"DELETE FROM held WHERE {own}", rows)

    @property
    def journal(self) -> list[Quad]:
        """What a rewrite has to put back, and the store has no other place for."""
        query = "SELECT subject, predicate, object FROM journal WHERE node = ? AND place = ?"
        return self._tables.execute(query, self._where).fetchall()

    def set_journal(self, quads: Iterable[Quad]) -> None:
        self._tables.execute("DELETE FROM journal WHERE node = ? AND place = ?", self._where)
        self._tables.execute_many("INSERT INTO journal VALUES (?, ?, ?, ?, ?)", ((*self._where, *one) for one in quads))

    def _select(self, columns: str, condition: str = "1", *values: object) -> sqlite3.Cursor:
        query = f"SELECT {columns} FROM held WHERE node = ? AND place = ? AND {condition}"
        return self._tables.execute(query, (*self._where, *values))


class NodeState:
    """What is noted of one node."""

    PREFIX = "replica "

    def __init__(self, tables: Tables, node: str) -> None:
        self._tables, self._node = tables, node

    def get(self, name: str) -> Any:
        return self._tables.note(f"{self.PREFIX}{self._node} {name}")

    def set(self, name: str, value: Any) -> None:
        if self.get(name) != value:
            self._tables.set_note(f"{self.PREFIX}{self._node} {name}", value)

    @property
    def pending_erase(self) -> EraseScope | None:
        """It also takes what only the node has, which nobody can name until that has been read."""
        stored = self._tables.note(f"erase {self._node}")
        return stored and EraseScope(*stored)

    def add_erase(self, scope: EraseScope) -> None:
        earlier = self.pending_erase or scope
        what = "all" if "all" in (earlier.what, scope.what) else scope.what
        self._tables.set_note(f"erase {self._node}", (what, latest(earlier.cutoffs, scope.cutoffs)))

    def finish_erase(self, scope: EraseScope | None) -> None:
        if scope and scope == self.pending_erase:
            self._tables.delete_note(f"erase {self._node}")

    def stale_counts(self) -> dict[str, int]:
        """By place, the entries that the node is still to drop."""
        query = "SELECT place, count(DISTINCT entry) FROM held WHERE is_stale AND node = ? GROUP BY place"
        return dict(self._tables.execute(query, (self._node,)))

    def has_journal(self) -> bool:
        return bool(self._tables.execute("SELECT 1 FROM journal WHERE node = ?", (self._node,)).fetchone())


def keep(tables: Tables, entry: Entry, due: float = 0) -> None:
    """Store it, and have its node get it from `due` on."""
    tables.put(entry)
    Outbox(tables).add(entry, due)


def make_stale(tables: Tables, key: int) -> None:
    tables.execute("UPDATE held SET is_stale = 1 WHERE entry = ?", (key,))


def routes_in(tables: Tables) -> dict[str, str]:
    """The node that each agent had last, removed ones included. Empty for one that used none."""
    return tables.note(_ROUTES) or {}


def note_route(tables: Tables, settings: Settings) -> None:
    routes = routes_in(tables)
    if routes.get(settings.name) != settings.node_key:
        tables.set_note(_ROUTES, {**routes, settings.name: settings.node_key})
        Outbox(tables).add_all("owner = ?", settings.name)


def _marks(values: Collection[object]) -> str:
    return ", ".join("?" * len(values))
