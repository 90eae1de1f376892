"""The organisation's conventions: the pinned ones at a session's start, and the others when they bear on a prompt."""

from __future__ import annotations

from collections.abc import Collection

from ..store.entries import KNOWLEDGE, Entry, Scope
from ..store.recollections import Recollection, Shown
from ..store.tables import Tables
from .lines import as_line
from .sentences import Condenser, Talk

_ROOM_OF_ONE = 1100


def pinned(tables: Tables, scope: Scope, shown: Shown) -> list[Recollection]:
    """The run that put them there has held them to their budget."""
    entries = tables.where("kind = ? AND predicate != '' ORDER BY subject", KNOWLEDGE)
    fresh = (one for one in entries if scope.recalls(one) and one.id not in shown.ids)
    return [_recollection(one, "convention", one.text, "it is pinned") for one in fresh]


def convention(entry: Entry, terms: Collection[str], why: str) -> Recollection:
    """Of a long one, the sentences that bear on the terms."""
    if len(entry.text) <= _ROOM_OF_ONE:
        return _recollection(entry, "convention", entry.text, why)
    part = " ".join(side["user"] for side in Condenser([Talk([entry], terms)]).within(_ROOM_OF_ONE)[0])
    return _recollection(entry, "part_of_convention", part, why)


def _recollection(entry: Entry, key: str, text: str, why: str) -> Recollection:
    return Recollection(KNOWLEDGE, as_line({"id": entry.id, "file": entry.subject, key: text}), why, [entry])
