"""What removals hide."""

from __future__ import annotations

from collections.abc import Collection
from functools import cached_property, lru_cache

from .entries import TURN, Entry, Removal, Scope, id_by_text
from .tables import Tables
from .terms import terms

ECHO_TERMS = 3


class Forgotten:
    def __init__(self, removals: Collection[Removal], withdrawn: Collection[Entry] = ()) -> None:
        self._removals, self._withdrawn = removals, withdrawn
        self._ids = {removal.id for removal in removals} | {id_by_text(each.text) for each in removals if each.text}

    @classmethod
    def of(cls, tables: Tables, scope: Scope) -> Forgotten:
        withdrawn = (tables.get(team, removal.id) for team in scope.teams for removal in tables.removals([team]))
        removals = frozenset([*tables.removals(scope.places), *scope.removals])
        return _forgotten(removals, frozenset(filter(None, withdrawn)))

    def hides(self, entry: Entry, shown: str = "") -> bool:
        """`shown` is the part of a turn that would be shown."""
        if entry.id in self._ids:
            return True
        return entry.kind == TURN and (self._echoes(entry, shown) or self._repeats_withdrawn(entry, shown))

    @cached_property
    def _statements(self) -> list[set[str]]:
        return [stated for text in {removal.text for removal in self._removals} if (stated := set(terms(text)))]

    @cached_property
    def _withdrawn_statements(self) -> list[tuple[str, set[str]]]:
        return [(fact.date, set(terms(fact.text))) for fact in self._withdrawn]

    def _repeats_withdrawn(self, turn: Entry, shown: str) -> bool:
        """A teammate chose these words, so this errs the other way, and no turn from before the fact counts."""
        earlier = [stated for date, stated in self._withdrawn_statements if date <= turn.date]
        visible = set(terms(shown)) if earlier else set()
        return any(len(stated & visible) >= max(ECHO_TERMS, len(stated) / 2) for stated in earlier)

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
