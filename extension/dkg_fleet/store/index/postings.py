"""Which turns hold a term, read once and without their texts."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping

from ..entries import TURN
from ..tables import Tables
from .rarities import Rarities
from .threads import Threads

MOST_READ, MOST_OF_A_TERM = 3000, 1000
"""Matches, for one search. The commonest terms, which weigh the least, are not read."""

_NEIGHBOUR_WEIGHT, _BATCH = 0.5, 40


class Postings:
    def __init__(self, tables: Tables, threads: Threads, *, is_foreign: bool) -> None:
        """Of the session's own project, or of the others."""
        self._tables, self._threads, self._is_foreign = tables, threads, is_foreign
        self.in_all = Rarities(tables.frequencies, [TURN])
        self._holders: dict[str, set[int]] = {}

    def holding(self, term: str, numbers: Iterable[int]) -> int:
        """How many of these turns do. 0 for a term that has not been read."""
        return len(self._holders[term].intersection(numbers)) if term in self._holders else 0

    def best(self, weights: Mapping[str, float]) -> Iterator[int]:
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
            batch = self._threads.in_scope(numbers[start : start + _BATCH])
            yield from (one for one in batch if self._threads.is_foreign(one) == self._is_foreign)

    def _read(self, terms: Collection[str]) -> Iterator[str]:
        self.in_all.count(terms)
        left, frequencies = MOST_READ, self.in_all.frequencies
        for term in sorted(filter(frequencies.get, terms), key=frequencies.__getitem__):
            left -= min(frequencies[term], MOST_OF_A_TERM)
            if left < 0:
                return
            if term not in self._holders:
                self._holders[term] = set(self._tables.numbers_holding(TURN, term, MOST_OF_A_TERM))
            yield term
