"""Which turns hold a term, read once and without their texts."""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from ..entries import TURN
from ..tables import Tables
from .ranking import Threads, rarity

MOST_READ, MOST_OF_A_TERM = 3000, 1000
"""Matches, for one search. The commonest terms, which weigh the least, are not read."""

_NEIGHBOUR_WEIGHT, _BATCH = 0.5, 100


class Postings:
    def __init__(self, tables: Tables, threads: Threads) -> None:
        self._tables, self._threads = tables, threads
        self.size = tables.size(TURN)
        self.frequencies: dict[str, int] = {}
        self._holders: dict[str, set[int]] = {}
        self._held: dict[int, set[str]] = {}

    def count(self, terms: Collection[str]) -> None:
        self.frequencies |= self._tables.counted(TURN, [term for term in terms if term not in self.frequencies])

    def rarity(self, term: str) -> float:
        """Of one that has been counted."""
        return rarity(self.frequencies[term], self.size)

    def held_by(self, number: int) -> set[str]:
        """Of the terms that have been read."""
        if number not in self._held:
            self._held[number] = {term for term, holders in self._holders.items() if number in holders}
        return self._held[number]

    def best(self, weights: Mapping[str, float], *, is_foreign: bool) -> Iterator[int]:
        """The turns in scope that, with their neighbours, have the most of these terms. Of equals the newest first."""
        totals: dict[int, float] = defaultdict(float)
        for term in self._read(weights):
            weight = weights[term]
            for number in self._holders[term]:
                totals[number] += weight
        near = totals.get
        ranked = [(-one - _NEIGHBOUR_WEIGHT * (near(n - 1, 0) + near(n + 1, 0)), -n) for n, one in totals.items()]
        heapq.heapify(ranked)
        while batch := [-heapq.heappop(ranked)[1] for _one in ranked[:_BATCH]]:
            yield from (one for one in self._threads.in_scope(batch) if self._threads.is_foreign(one) == is_foreign)

    def _read(self, terms: Collection[str]) -> Iterator[str]:
        left = MOST_READ
        for term in sorted(filter(self.frequencies.get, terms), key=self.frequencies.__getitem__):
            left -= min(self.frequencies[term], MOST_OF_A_TERM)
            if left < 0:
                return
            if term not in self._holders:
                self._holders[term] = set(self._tables.numbers_holding(TURN, term, MOST_OF_A_TERM))
                self._held.clear()
            yield term
