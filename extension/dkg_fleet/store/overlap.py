"""The turns that a removal of release 1.0.0 or 1.1.0 hid: those with overlapping words. They stay hidden."""

from __future__ import annotations

from collections.abc import Iterable

from .entries import Entry
from .index.terms import terms
from .quotations import word_digest
from .tables import Tables

_SHARED_TERMS = 3
_SHOWN_CHARACTERS = 250  # of each side of a turn
_NOTE = "earlier removals"


class Overlap:
    def __init__(self, removed: Iterable[Iterable[int]], until: str = "9999") -> None:
        """Each removed fact is the digests of its terms. No turn after the date `until` is hidden."""
        self._facts, self._until = [stated for digests in removed if (stated := set(digests))], until

    @classmethod
    def of(cls, texts: Iterable[str]) -> Overlap:
        return cls(map(_digests, texts))

    @classmethod
    def stored(cls, tables: Tables) -> Overlap:
        return cls(tables.note(_NOTE) or (), tables.note("created"))

    @classmethod
    def add(cls, tables: Tables, texts: Iterable[str]) -> Overlap:
        """Store those that are new, and return them."""
        known = tables.note(_NOTE) or []
        new = {tuple(sorted(_digests(text))) for text in texts}.difference(map(tuple, known))
        if new:
            tables.set_note(_NOTE, [*known, *sorted(new)])
        return cls(new, tables.note("created"))

    def __bool__(self) -> bool:
        return bool(self._facts)

    def hides(self, turn: Entry) -> bool:
        if not self._facts or turn.date > self._until:
            return False
        said = _digests(turn.whole_text)
        shown = _digests(f"{turn.text[:_SHOWN_CHARACTERS]} {turn.reply[:_SHOWN_CHARACTERS]}")
        return any(
            stated <= said or sum(1 + (term < 0) for term in stated & shown) >= min(_SHARED_TERMS, len(stated) / 2)
            for stated in self._facts
        )


def _digests(text: str) -> set[int]:
    """Negative for a term with a digit, which counts twice."""
    return {~word_digest(term) if any(map(str.isdigit, term)) else word_digest(term) for term in set(terms(text))}
