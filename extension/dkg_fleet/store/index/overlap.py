"""The turns that a removal of release 1.0.0 or 1.1.0 hid: those with overlapping words.

This holds for such a removal only until `migration.py` has marked those turns.
"""

from __future__ import annotations

from collections.abc import Iterable

from .entries import Entry
from .terms import terms

_SHARED_TERMS = 3
_SHOWN_CHARACTERS = 250  # of each side of a turn


class Overlap:
    def __init__(self, removed: Iterable[str]) -> None:
        self._facts = [stated for text in set(removed) if (stated := set(terms(text)))]

    def hides(self, turn: Entry) -> bool:
        if not self._facts:
            return False
        said = set(terms(turn.whole_text))
        shown = set(terms(f"{turn.text[:_SHOWN_CHARACTERS]} {turn.reply[:_SHOWN_CHARACTERS]}"))
        return any(
            stated <= said or sum(map(_weight, stated & shown)) >= min(_SHARED_TERMS, len(stated) / 2)
            for stated in self._facts
        )


def _weight(term: str) -> int:
    return 2 if any(map(str.isdigit, term)) else 1
