"""What removals hide."""

from __future__ import annotations

from collections.abc import Collection
from functools import cached_property

from .entries import TURN, Entry, Removal
from .terms import terms

ECHO_TERMS = 3


class Forgotten:
    def __init__(self, removals: Collection[Removal]) -> None:
        self._removals = removals
        self._ids = {removal.id for removal in removals}

    def hides(self, entry: Entry, shown: str) -> bool:
        """`shown` is the part of the entry's text that would be shown."""
        if entry.kind != TURN:
            return entry.id in self._ids
        return entry.id in self._ids or entry.subject in self._ids or self._echoes(entry, shown)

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


def _weight(term: str) -> int:
    """A number is often the whole point, so it counts twice."""
    return 2 if any(map(str.isdigit, term)) else 1
