"""Searching the store: for what is worth showing a model unasked, and on request."""

from __future__ import annotations

import time
from collections.abc import Mapping
from typing import NamedTuple

from ..entries import FACT, TEAM_FACT, TURN, Hit, Scope
from ..tables import Tables
from .ranking import Question
from .selection import Selection

RECALLED = {FACT: 5, TURN: 3, TEAM_FACT: 3}
TURN_WEIGHT = 0.5
"""A turn that merely asked the same question shares every term with it, and must not bury the answer."""
TEAM_WEIGHT = 0.6


class Recalled(NamedTuple):
    hits: list[Hit]
    is_complete: bool
    """False if the deadline cut the search short."""


def relevant_to(tables: Tables, prompt: str, scope: Scope, deadline: float) -> Recalled:
    """As far as it is ready by the deadline: facts, turns, teams' facts."""
    question, hits = Question(prompt), list[Hit]()
    for kind, limit in RECALLED.items() if question.key_terms else ():
        selection = Selection(tables, kind, question, scope, deadline)
        hits += selection.relevant(limit)
        if not selection.is_complete or time.monotonic() > deadline:
            return Recalled(hits, is_complete=False)
    return Recalled(hits, is_complete=True)


def best_for(
    tables: Tables, query: str, scope: Scope, limit: int, weights: Mapping[str, float] | None = None
) -> list[Hit]:
    """The best of every kind. `weights` favours some places."""
    question = Question(query)

    def weighed(hit: Hit) -> Hit:
        of_kind = {TURN: TURN_WEIGHT, TEAM_FACT: TEAM_WEIGHT}.get(hit.entry.kind)
        return hit._replace(score=(of_kind or (weights or {}).get(hit.entry.place, 1)) * hit.score)

    selections = (Selection(tables, kind, question, scope) for kind in scope.only.kinds)
    hits = (weighed(hit) for selection in selections for hit in selection.best(limit))
    return sorted(hits, key=lambda hit: -hit.score)[:limit]
