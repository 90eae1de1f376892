"""Searching the store on request."""

from __future__ import annotations

from collections.abc import Mapping

from ..entries import TEAM_FACT, TURN, Hit, Scope
from ..tables import Tables
from .question import Question
from .selection import Selection

TURN_WEIGHT = 0.5
"""A turn that merely asked the same question shares every term with it, and must not bury the answer."""
TEAM_WEIGHT = 0.6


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
