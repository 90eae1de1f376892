"""How many entries of a corpus hold each term. Each kind is a corpus, and so are the turns of each project."""

from __future__ import annotations

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Collection

from ...shared.text import well_formed
from ..entries import TURN, Entry
from .terms import is_ideograph

LAST_CHARACTER = "\U0010ffff"

_EVERY_ENTRY = ""
"""Counted like a term that all entries hold."""


def turns_of(project: str) -> str:
    """The name of that corpus."""
    return f"{TURN} {well_formed(project)}"


class Frequencies:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._changes: dict[str, Counter[str]] = defaultdict(Counter)

    def add(self, entry: Entry, held: Collection[str]) -> None:
        for changes in self._changes_for(entry):
            changes.update({_EVERY_ENTRY, *held})

    def remove(self, entry: Entry, held: Collection[str]) -> None:
        for changes in self._changes_for(entry):
            changes.subtract({_EVERY_ENTRY, *held})

    def write(self) -> None:
        """Once for a whole transaction."""
        if rows := [(name, *change) for name, changes in self._changes.items() for change in sorted(changes.items())]:
            add = "ON CONFLICT (kind, term) DO UPDATE SET entries = entries + excluded.entries"
            self._connection.executemany(f"INSERT INTO frequencies VALUES (?, ?, ?) {add}", rows)
            unused = "DELETE FROM frequencies WHERE kind = ? AND term = ? AND entries <= 0"
            self._connection.executemany(unused, ((name, term) for name, term, change in rows if change <= 0))

    def size(self, corpus: str) -> int:
        return self.of_terms(corpus, [_EVERY_ENTRY])[_EVERY_ENTRY]

    def of_question(self, corpus: str, wanted: Collection[str]) -> dict[str, int]:
        """There an ideograph is the start of several terms."""
        counts = self.of_terms(corpus, wanted)
        query = "SELECT total(entries) FROM frequencies WHERE kind = ? AND term BETWEEN ? AND ?"
        for term in filter(is_ideograph, wanted):
            counts[term] = int(self._connection.execute(query, (corpus, term, term + LAST_CHARACTER)).fetchone()[0])
        return counts

    def of_terms(self, corpus: str, wanted: Collection[str]) -> dict[str, int]:
        """With what this transaction has changed."""
        query = f"SELECT term, entries FROM frequencies WHERE kind = ? AND term IN ({','.join('?' * len(wanted))})"
        stored = dict.fromkeys(wanted, 0) | dict(self._connection.execute(query, (corpus, *wanted)))
        changes = self._changes.get(corpus)
        return {term: count + changes[term] for term, count in stored.items()} if changes else stored

    def _changes_for(self, entry: Entry) -> list[Counter[str]]:
        corpora = [TURN, turns_of(entry.origin.project)] if entry.kind == TURN else [entry.kind]
        return [self._changes[corpus] for corpus in corpora]
