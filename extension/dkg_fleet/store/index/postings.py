"""Which turns hold a term, read once and without their texts."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping

from ..entries import TURN
from ..tables import Tables
from .relevance import rarity
from .threads import Threads

MOST_READ, MOST_OF_A_TERM = 3000, 1000
"""Matches, for one search. The commonest terms, which weigh the least, are not read."""

_NEIGHBOUR_WEIGHT, _BATCH = 0.5, 40


class Postings:
    def __init__(self, tables: Tables, threads: Threads) -> None:
        self._tables, self._threads = tables, threads
        self.size = tables.size(TURN)
        self.frequencies: dict[str, int] = {}
        self.rarities: dict[str, float] = {}
        self._holders: dict[str, set[int]] = {}

    def count(self, terms: Collection[str]) -> None:
        """Add them to `frequencies` and `rarities`."""
        if fresh := set(terms).difference(self.frequencies):
            counts = self._tables.counted(TURN, fresh)
            by_count = {count: rarity(count, self.size) for count in set(counts.values())}
            self.frequencies |= counts
            self.rarities.update(zip(counts, map(by_count.__getitem__, counts.values())))

    def holding(self, term: str, numbers: Iterable[int]) -> int:
        """How many of these turns do. 0 for a term that has not been read."""
        return len(self._holders[term].intersection(numbers)) if term in self._holders else 0

    def best(self, weights: Mapping[str, float], *, is_foreign: bool) -> Iterator[int]:
        """The turns in scope that, with their neighbours, have the most of these terms. Of equals the newest first."""
        totals: dict[int, float] = defaultdict(float)
        for term in self._read(weights):
            weight = weights[term]
            for number in self._holders[term]:
                totals[number] += weight
        ranked = dict(totals)
        for number in (one for one in totals if one + 1 in totals):
            ranked[number] += _NEIGHBOUR_WEIGHT * totals[number + 1]
            ranked[number + 1] += _NEIGHBOUR_WEIGHT * totals[number]
        numbers = sorted(sorted(ranked, reverse=True), key=ranked.__getitem__, reverse=True)
        for start in range(0, len(numbers), _BATCH):
            batch = numbers[start : start + _BATCH]
            yield from (one for one in self._threads.in_scope(batch) if self._threads.is_foreign(one) == is_foreign)

    def _read(self, terms: Collection[str]) -> Iterator[str]:
        left = MOST_READ
        for term in sorted(filter(self.frequencies.get, terms), key=self.frequencies.__getitem__):
            left -= min(self.frequencies[term], MOST_OF_A_TERM)
            if left < 0:
                return
            if term not in self._holders:
                self._holders[term] = set(self._tables.numbers_holding(TURN, term, MOST_OF_A_TERM))
            yield term
