"""Erasing from the store by date. The nodes follow when they answer."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from .. import access_log
from ..memory import Memory
from .entries import OWN_KINDS, Entry, stamp
from .recollections import erase_recollections
from .removals import bury
from .scope import EraseScope
from .tables import Tables

RETENTION = "retention"

_TURNS_IN_A_TRANSACTION = 500


def covered_by(memory: Memory, scope: EraseScope) -> Iterator[list[Entry]]:
    """In batches, each read anew, so that other writers get their turn in between."""

    def read(after: int, tables: Tables) -> tuple[int | None, list[Entry]]:
        query = "SELECT number FROM entries WHERE number > ? AND date < ? ORDER BY number LIMIT ?"
        numbers = [number for (number,) in tables.execute(query, (after, before, _TURNS_IN_A_TRANSACTION))]
        entries, is_meant = tables.numbered(numbers).values(), memory.selector(tables)
        return max(numbers, default=None), [
            one for one in entries if one.kind in OWN_KINDS and scope.takes(one) and is_meant(one)
        ]

    before = "9999" if scope.what == "all" else stamp(max(scope.cutoffs.values(), default=0))
    last, found = memory.store.read(partial(read, 0))
    while last is not None:
        yield from [found] if found else []
        last, found = memory.store.read(partial(read, last))


def erase_from_store(memory: Memory, scope: EraseScope, by: str, *, is_logged: bool = False) -> None:
    for batch in covered_by(memory, scope):
        if not is_logged:
            access_log.record(memory.account, by, "erase", str(scope))
            is_logged = True
        memory.store.write(partial(_bury_all, batch))
    memory.store.write(partial(erase_recollections, cutoff_of=scope.cutoff_of))


def _bury_all(entries: list[Entry], tables: Tables) -> None:
    for entry in entries:
        bury(tables, entry, is_forgotten=False)
