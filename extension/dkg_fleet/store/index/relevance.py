"""Whether a text has more of a question than chance would give it."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping

from .question import Question
from .terms import routine_terms

UNSEEN_ENTRIES = 50
"""Added to the size of memory, so that a word in the only entry still counts as rare."""

_SHORT = 12  # words. A longer question shares two with some fact by chance


def rarity(frequency: int, size: int) -> float:
    return math.log((size + UNSEEN_ENTRIES) / max(1, frequency))


def chance_of(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2


class Relevance:
    def __init__(self, question: Question, frequencies: Mapping[str, int], size: int) -> None:
        self._question, self._size = question, size
        self._frequencies = frequencies
        self._words = list(dict.fromkeys(map(question.word_of, question.key_terms)))
        self._total = sum(map(self._rarity, self._words))

    def of_fact(self, shown: Collection[str]) -> bool:
        """A fact is short, so one word may be all that it shares, if memory knows the rest of the subject too."""
        asked, found = self._words, self._found(shown)
        known = sum(term in found or self._frequencies.get(term, 0) > 0 for term in asked)
        is_known = 2 * known >= len(asked) or self._surprise(found) > 0
        is_unusual = len(found) > 1 and (len(asked) <= _SHORT or self._surprise(found) > -0.5)
        return is_unusual or (is_known and self.share(shown) > 0.25)

    def of_passage(self, shown: Collection[str]) -> bool:
        """Among thousands of long texts, some hold any two words. So it takes all of the prompt, or a rare part."""
        share, surprise = self.share(shown), self._surprise(self._found(shown))
        return share > 0.9 or (share > 0.6 and surprise > 0) or surprise > 3

    def of_turn(self, shown: Collection[str], asked: Collection[str]) -> bool:
        """It takes all of the prompt. An agent repeats itself, so a term that is not rare must have been asked too."""
        found = self._found(shown)
        surprise = self._surprise(found)
        is_about_it = bool(self._found(asked)) and (len(found.keys() - routine_terms()) > 1 or surprise > -1.5)
        return self.share(shown) > 0.9 and (is_about_it or surprise > 0)

    def share(self, shown: Collection[str]) -> float:
        """How much of the question these terms cover, a rare word counting for more."""
        return sum(self._found(shown).values()) / (self._total or 1)

    def _surprise(self, found: Mapping[str, float]) -> float:
        """Minus the logarithm of how many entries would match this well by chance."""
        ways = math.comb(len(self._words), len(found))
        return sum(found.values()) - math.log(self._size * ways)

    def _found(self, shown: Collection[str]) -> dict[str, float]:
        """By word. The parts of a name together count for no more than the whole."""
        found: dict[str, float] = {}
        for term in self._question.key_terms:
            if held := next((one for one in (term, *self._question.topics[term]) if one in shown), None):
                word = self._question.word_of(term)
                found[word] = min(self._rarity(word), found.get(word, 0) + min(self._rarity(term), self._rarity(held)))
        return found

    def _rarity(self, term: str) -> float:
        return rarity(self._frequencies.get(term, 0), self._size)
