"""A full-text index of memory. It is only a cache, and knows nothing of where its entries come from."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from .database import Database, TemporaryDatabase
from .entries import FACT, TEAM_FACT, TURN, Hit, Scope
from .fts5 import require_fts5
from .ranking import Question
from .selection import Selection
from .tables import Tables

if TYPE_CHECKING:
    import sqlite3

RECALLED = {FACT: 5, TURN: 3, TEAM_FACT: 3}
TURN_WEIGHT = 0.5
"""A turn that merely asked the same question shares every term with it, and must not bury the answer."""
TEAM_WEIGHT = 0.6

_TURN_TO_WORK = threading.Lock()
"""Python hands over its own lock at each row, so a search beside a thread that indexes would be many times slower."""
_LONGEST_COURTESY_SECONDS = 0.15

Result = TypeVar("Result")


class Recalled(NamedTuple):
    hits: list[Hit]
    is_complete: bool
    """False if the deadline cut the search short."""


class Index:
    """The work given to `read` and `write` is done again if the file turns out to be damaged."""

    def __init__(self, folder: Path | None) -> None:
        """Without a folder, it lasts as long as this object."""
        require_fts5()
        self._database = Database(folder) if folder else TemporaryDatabase()

    def read(self, work: Callable[[Tables], Result], deadline: float | None = None) -> Result:
        return self._transaction("BEGIN", work, deadline)

    def write(self, work: Callable[[Tables], Result], deadline: float | None = None) -> Result:
        return self._transaction("BEGIN IMMEDIATE", work, deadline)

    def recall(self, prompt: str, scope: Scope, deadline: float) -> Recalled:
        """What is worth showing a model unasked, as far as it is ready by the deadline: facts, turns, teams' facts."""
        question = Question(prompt)

        def work(tables: Tables) -> Recalled:
            hits: list[Hit] = []
            for kind, limit in RECALLED.items():
                selection = Selection(tables, kind, question, scope, deadline)
                hits += selection.relevant(limit)
                if not selection.is_complete or time.monotonic() > deadline:
                    return Recalled(hits, is_complete=False)
            return Recalled(hits, is_complete=True)

        return self.read(work, deadline) if question.key_terms else Recalled([], is_complete=True)

    def search(self, query: str, scope: Scope, limit: int, weights: Mapping[str, float] | None = None) -> list[Hit]:
        """The best of every kind. `weights` favours some places."""
        question = Question(query)

        def weighed(hit: Hit) -> Hit:
            of_kind = {TURN: TURN_WEIGHT, TEAM_FACT: TEAM_WEIGHT}.get(hit.entry.kind)
            weight = of_kind or (weights or {}).get(hit.entry.place, 1)
            return hit._replace(score=weight * hit.score)

        def work(tables: Tables) -> list[Hit]:
            selections = (Selection(tables, kind, question, scope) for kind in scope.only.kinds)
            return [weighed(hit) for selection in selections for hit in selection.best(limit)]

        return sorted(self.read(work), key=lambda hit: -hit.score)[:limit]

    def _transaction(self, begin: str, work: Callable[[Tables], Result], deadline: float | None) -> Result:
        def run(connection: sqlite3.Connection) -> Result:
            connection.execute(begin)
            tables = Tables(connection)
            result = work(tables)
            tables.finish()
            return result

        has_turn = _TURN_TO_WORK.acquire(timeout=_LONGEST_COURTESY_SECONDS)
        try:
            return self._database.use(run, deadline)
        finally:
            if has_turn:
                _TURN_TO_WORK.release()
