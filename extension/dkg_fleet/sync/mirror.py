"""Copying what is the node's own into the store, so that it can be searched there: teams' facts, and documents."""

from __future__ import annotations

import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple, Union

from ..batching import batches
from ..shared.client import Node
from ..shared.errors import DkgError
from ..store.database import Store
from ..store.entries import DOCUMENT, Entry
from ..store.tables import Tables
from ..store.tombstones import Tombstones
from . import reading
from .reading import Row

TRIPLE_HASH = 'BIND(MD5(CONCAT(STR(?s), " ", STR(?p), " ", STR(?text))) AS ?hash)'
SECONDS_BETWEEN_COMPARISONS = 900

_COMPARED = "mirror "
_PAGE = 100
_HASH_DIGITS = 15  # to fit a positive 64-bit number


class Withdrawal(NamedTuple):
    id: str


class Postponed(NamedTuple):
    """In place of the record of an item that cannot be judged yet, and so is fetched again."""

    reason: str


Record = Union[Entry, Withdrawal]


class Source(ABC):
    """A set of items, each of which the node names by a ?hash and finds by a subject ?s."""

    pattern: str
    order = "BIND(STR(?s) AS ?order)"
    """Binds ?order, by which the items are added."""

    def __init__(self, place: str, graph: str, view: str) -> None:
        self.place, self.graph, self.view = place, graph, view

    def select(self, node: Node, sparql: str) -> list[Row]:
        return node.select(sparql, self.graph, None, self.view)

    def fingerprint(self, _node: Node) -> object:
        """Something that is cheap to ask for. While it stays the same, the items are compared only now and then."""
        return None

    def settle(self, tables: Tables, lost: set[str], kept: set[str]) -> None:
        """After each comparison, with the ids of which the node has lost an item, and those of which it has one."""
        for entry_id in lost - kept:
            tables.delete(self.place, entry_id)

    @abstractmethod
    def fetch(self, node: Node, items: Mapping[str, str]) -> Iterator[tuple[str, Record | Postponed]]:
        """`items` has the subject of each hash. Gives each record with its hash."""


def catch_up(store: Store, node: Node, source: Source, *, thorough: bool = False) -> None:
    """Safe to stop at any point, and to run in several processes at once."""
    place = source.place
    # The store is read before the node is asked, or another process's addition would seem lost.
    known, last = store.read(lambda tables: (_items(tables, place), tables.note(_COMPARED + place)))
    fingerprint = source.fingerprint(node)
    is_recent = last and last[0] == fingerprint and 0 <= time.time() - last[1] < SECONDS_BETWEEN_COMPARISONS
    if is_recent and not thorough:
        return
    rows = reading.pages(partial(source.select, node), "hash", "?s ?order", f"{source.pattern} {source.order}")
    listed = {_number(row["hash"]): row for page in rows for row in page}
    lost, reasons = known - listed.keys(), []
    for page in batches(sorted((listed[one] for one in listed.keys() - known), key=lambda row: row["order"]), _PAGE):
        items = {row["hash"]: row["s"] for row in page}
        fetched = list(source.fetch(node, items))
        reasons += [record.reason for _item, record in fetched if isinstance(record, Postponed)]
        store.write(partial(_store, place, items, fetched))
    store.write(partial(_finish, source, lost, None if reasons else [fingerprint, time.time()]))
    if reasons:
        raise DkgError(reasons[0], 409)


def record_own(store: Store, place: str, records: Sequence[Record]) -> None:
    """What an earlier release had of a team. No item of its own is negative, so the next comparison decides."""

    def work(tables: Tables) -> None:
        for record in records:
            _put(tables, place, -time.time_ns(), record)
        mark_changed(tables, place)

    store.write(work)


def mark_changed(tables: Tables, place: str) -> None:
    tables.set_note(_COMPARED + place, False)


def is_marked_changed(tables: Tables, place: str) -> bool:
    return tables.note(_COMPARED + place) is False


def _items(tables: Tables, place: str) -> set[int]:
    return {item for (item,) in tables.execute("SELECT hash FROM items WHERE place = ?", (place,))}


def _store(place: str, items: Iterable[str], fetched: Sequence[tuple[str, Record | Postponed]], tables: Tables) -> None:
    for item, record in fetched:
        if not isinstance(record, Postponed):
            _put(tables, place, _number(item), record)
    unusable = set(items).difference(item for item, _record in fetched)
    tables.execute_many("INSERT OR IGNORE INTO items VALUES (?, ?, '')", ((place, _number(one)) for one in unusable))


def _put(tables: Tables, place: str, item: int, record: Record) -> None:
    if isinstance(record, Withdrawal):
        tables.execute("INSERT OR IGNORE INTO withdrawals VALUES (?, ?)", (place, record.id))
    elif record.kind == DOCUMENT or not Tombstones(tables).fate_of(record):
        tables.put(record)
    tables.execute("INSERT OR IGNORE INTO items VALUES (?, ?, ?)", (place, item, record.id))


def _finish(source: Source, lost: set[int], state: object, tables: Tables) -> None:
    place = source.place
    rows = tables.execute("SELECT hash, id FROM items WHERE place = ?", (place,)).fetchall() if lost else []
    tables.execute_many("DELETE FROM items WHERE place = ? AND hash = ?", ((place, item) for item in lost))
    source.settle(tables, {one for item, one in rows if item in lost}, {one for item, one in rows if item not in lost})
    tables.set_note(_COMPARED + place, state)


def _number(item: str) -> int:
    return int(item[:_HASH_DIGITS], 16)
