"""Relevance: how well a text answers a question."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterable

from .words import related_terms, terms

END_LENGTH = 2000
MOST_TERMS = 24
LONGEST_TERM = 40
RELATED_WEIGHT = 0.6
LENGTH_WEIGHT = 0.2
LEAD_IN_WORDS = 8


class Question:
    def __init__(self, text: str) -> None:
        # A long prompt says what it wants at the start or at the end.
        ends = f"{text[:END_LENGTH]} {text[-END_LENGTH:]}" if len(text) > 2 * END_LENGTH else text
        asked = [term for term in dict.fromkeys(terms(ends)) if len(term) <= LONGEST_TERM]
        if len(asked) > MOST_TERMS:
            asked = asked[: MOST_TERMS // 2] + asked[-MOST_TERMS // 2 :]
        self.topics = [[term, *related_terms().get(term, [])] for term in asked]
        """For each term of the question: that term, then those related to it."""
        self.terms = frozenset(term for topic in self.topics for term in topic)

    def scores(self, texts: Iterable[str]) -> list[float]:
        """BM25 without term counts: rare terms weigh more, long texts a little less, and no shared term gives 0."""
        documents = [(self.terms.intersection(words), len(words)) for words in map(terms, texts)]
        lengths = [length for found, length in documents if found]
        usual_length = sum(lengths) / len(lengths) if lengths else 1
        counts = Counter(term for found, _document in documents for term in found)
        rarity = {term: math.log(1 + len(lengths) / count) for term, count in counts.items()}

        def weigh(found: frozenset[str]) -> float:
            return sum(
                max(
                    (rarity[term] * (1 if term == topic[0] else RELATED_WEIGHT) for term in found & set(topic)),
                    default=0,
                )
                for topic in self.topics
            )

        weights = {found: weigh(found) for found in {found for found, _document in documents}}
        return [weights[found] / (1 + LENGTH_WEIGHT * (length / usual_length - 1)) for found, length in documents]

    def excerpt(self, text: str, limit: int) -> str:
        """The text on one line. If that is too long, the part around the first term of the question."""
        words = re.findall("[^ \t\r\n]+", text)
        if len(" ".join(words)) > limit:
            first = next((index for index, word in enumerate(words) if self.terms.intersection(terms(word))), 0)
            words = ["...", *words[first - LEAD_IN_WORDS :]] if first > LEAD_IN_WORDS else words
        line = " ".join(words)
        return line if len(line) <= limit else line[: limit - 3] + "..."

    def sparql_filter(self) -> str:
        """True for each ?text that has a score, and for a few more."""
        return _mentions(sorted(self.terms))

    def sparql_coverage(self) -> str:
        """How many of the question's terms ?text holds."""
        return " + ".join(f"IF({_mentions(topic)}, 1, 0)" for topic in self.topics)


def _mentions(any_of: list[str]) -> str:
    # Terms hold only letters and digits, so they cannot be syntax, in SPARQL or in the pattern.
    starts = (f"(^|[^a-z0-9]){'-?'.join(term)}" if term.isascii() else term for term in any_of)
    return f'REGEX(?text, "{"|".join(starts)}", "i")'
