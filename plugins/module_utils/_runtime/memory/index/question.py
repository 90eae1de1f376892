"""A prompt or a query, as the terms to look for."""

from __future__ import annotations

from functools import lru_cache

from .terms import is_ideograph, terms
from .vocabulary import COMMON_WORDS, RELATED_WORDS

END_LENGTH = 2000
MOST_TERMS = 48
LEAD_IN = 60


class Question:
    def __init__(self, text: str) -> None:
        # A long prompt says what it wants at the start or at the end.
        said = terms(f"{text[:END_LENGTH]} {text[-END_LENGTH:]}" if len(text) > 2 * END_LENGTH else text)
        asked = list(dict.fromkeys(said))
        if len(asked) > MOST_TERMS:
            asked = asked[: MOST_TERMS // 2] + asked[-MOST_TERMS // 2 :]
        self.topics = {term: _related_terms().get(term, []) for term in asked}
        """Each term of the question, with those that are related to it."""
        self.pairs = [pair for pair in dict.fromkeys(zip(said, said[1:])) if set(pair) <= self.topics.keys()]
        """The terms that follow each other."""
        telling = [term for term in asked if term not in _common_terms()]
        self.key_terms = [term for term in telling if not is_ideograph(term)] or telling
        """Those that say what the question is about."""

    def excerpt(self, text: str, limit: int) -> str:
        """The text on one line. If that is too long, the part that holds most of the question's terms."""
        line = " ".join(text.split())
        if len(line) <= limit:
            return line
        start = self._best_start(line, limit - LEAD_IN) - LEAD_IN
        if start > 0:
            line = "... " + line[max(start, line.find(" ", start, start + LEAD_IN) + 1) :]
        return line if len(line) <= limit else line[: limit - 3] + "..."

    def _best_start(self, line: str, width: int) -> int:
        weights = {related: 1 for term in self.key_terms for related in self.topics[term]}
        weights |= dict.fromkeys(self.topics, 1) | dict.fromkeys(self.key_terms, 3)
        found, offset = [], 0
        for word in line.split(" "):
            for piece in range(0, len(word), LEAD_IN):  # a whole paragraph of Chinese is one such word
                held = weights.keys() & terms(word[piece : piece + LEAD_IN + 1])
                found += [(offset + piece, term) for term in held]
            offset += len(word) + 1

        def weight(first: int) -> int:
            near = found[first : first + MOST_TERMS]
            return sum(weights[term] for term in {term for at, term in near if at < found[first][0] + width})

        return found[max(range(len(found)), key=weight)][0] if found else 0


@lru_cache(maxsize=1)
def _common_terms() -> frozenset[str]:
    return frozenset(terms(COMMON_WORDS))


@lru_cache(maxsize=1)
def _related_terms() -> dict[str, list[str]]:
    related: dict[str, list[str]] = {}
    for line in RELATED_WORDS.strip().splitlines():
        for term in terms(line.partition(":")[0]):
            related[term] = [other for other in terms(line) if other != term]
    return related
