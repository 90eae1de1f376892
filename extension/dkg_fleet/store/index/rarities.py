"""How rare terms are among some of the turns, each counted once for a search."""

from __future__ import annotations

from collections.abc import Collection

from .frequencies import Frequencies
from .relevance import rarity


class Rarities:
    def __init__(self, frequencies: Frequencies, corpora: Collection[str]) -> None:
        self._stored, self._corpora = frequencies, corpora
        self.size = sum(map(frequencies.size, corpora))
        self.frequencies: dict[str, int] = {}
        self.of: dict[str, float] = {}

    def count(self, terms: Collection[str]) -> None:
        """Add them to `frequencies` and `of`."""
        if fresh := set(terms).difference(self.frequencies):
            counts, *others = (self._stored.of_question(corpus, fresh) for corpus in self._corpora)
            for more in others:
                counts = {term: count + more[term] for term, count in counts.items()}
            by_count = {count: rarity(count, self.size) for count in set(counts.values())}
            self.frequencies |= counts
            self.of.update(zip(counts, map(by_count.__getitem__, counts.values())))
