"""What removals hide."""

from __future__ import annotations

from collections.abc import Collection
from functools import cached_property, lru_cache

from .entries import TURN, Entry, Removal, Scope, id_by_text
from .tables import Tables
from .terms import terms

ECHO_TERMS = 3


class Forgotten:
    def __init__(self, removals: Collection[Removal]) -> None:
        self._removals = removals
        self._ids = {removal.id for removal in removals} | {id_by_text(each.text) for each in removals if each.text}

    @classmethod
    def of(cls, tables: Tables, scope: Scope) -> Forgotten:
        return _forgotten(frozenset([*tables.removals(scope.places), *scope.removals]))

    def hides(self, entry: Entry, shown: str = "") -> bool:
        """`shown` is the part of a turn that would be shown."""
        return entry.id in self._ids or (entry.kind == TURN and self._echoes(entry, shown))

    @cached_property
    def _statements(self) -> list[set[str]]:
        return [stated for text in {removal.text for removal in self._removals} if (stated := set(terms(text)))]

    def _echoes(self, turn: Entry, shown: str) -> bool:
        """Whether a turn may repeat a removed fact in some wording. It errs towards forgetting."""
        visible = set(terms(shown))
        touched = [stated for stated in self._statements if not stated.isdisjoint(visible)]
        said = set(terms(turn.whole_text)) if touched else visible
        # A cut may leave just one word of a quotation.
        return any(
            stated <= said or sum(map(_weight, stated & visible)) >= min(ECHO_TERMS, len(stated) / 2)
            for stated in touched
        )


_forgotten = lru_cache(maxsize=1)(Forgotten)


def _weight(term: str) -> int:
    """A number is often the whole point, so it counts twice."""
    return 2 if any(map(str.isdigit, term)) else 1
