"""Whether a hit is worth showing unasked. A ranking has a best entry even when none is about the prompt."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping

from .question import Question

UNSEEN_ENTRIES = 50
"""Added to the size of memory, so that a word in the only entry still counts as rare."""


class Relevance:
    def __init__(self, question: Question, frequencies: Mapping[str, int], size: int) -> None:
        self._question, self._size = question, size
        self._frequencies = frequencies
        self._total = sum(map(self._rarity, question.key_terms))

    def of_fact(self, shown: Collection[str]) -> bool:
        """A fact is short, so one word may be all that it shares, if memory knows the rest of the subject too."""
        asked, found = self._question.key_terms, self._found(shown)
        known = sum(term in found or self._frequencies.get(term, 0) > 0 for term in asked)
        return len(found) > 1 or (bool(found) and (2 * known >= len(asked) or self._surprise(found) > 0))

    def of_passage(self, shown: Collection[str]) -> bool:
        """Among thousands of long texts, some hold any two words. So it takes most of the prompt, or a rare part."""
        share, surprise = self.share(shown), self._surprise(self._found(shown))
        return share > 0.9 or (share > 0.3 and surprise > 0) or surprise > 3

    def share(self, shown: Collection[str]) -> float:
        """How much of the question these terms cover, a rare word counting for more."""
        return sum(self._found(shown).values()) / (self._total or 1)

    def _surprise(self, found: Mapping[str, float]) -> float:
        """Minus the logarithm of how many entries would match this well by chance."""
        ways = math.comb(len(self._question.key_terms), len(found))
        return sum(found.values()) - math.log(self._size * ways)

    def _found(self, shown: Collection[str]) -> dict[str, float]:
        found = {}
        for term in self._question.key_terms:
            word = next((word for word in (term, *self._question.topics[term]) if word in shown), None)
            if word:
                found[term] = min(self._rarity(term), self._rarity(word))
        return found

    def _rarity(self, term: str) -> float:
        return math.log((self._size + UNSEEN_ENTRIES) / max(1, self._frequencies.get(term, 0)))
