"""Which other exchanges are on one's subject. docs/benchmarks.md says how the weights were fitted."""

from __future__ import annotations

import heapq
import math
from collections.abc import Iterable, Iterator
from itertools import accumulate, islice

from .matches import spans_with
from .outlines import OPENS, Span, Spans
from .postings import Postings
from .question import Question
from .relevance import chance_of, rarity

_COMMON = 2.0  # the rarity below which a term says nothing about a subject
_STANDS_OUT = 0.2  # the chance that is made an even one, if no other has any
_SHORT_SESSION = 8  # turns, which are usually on one subject
_SPLIT = 6.0  # the openings that surely part two exchanges
_SUBJECT_TERMS, _MOST_BY_TERMS = 12, 6
_TURNS_BACK, _TURNS_ON = 8, 20  # in which a session may have left the subject, or come back to it


class Linker:
    def __init__(self, postings: Postings, spans: Spans, question: Question) -> None:
        self._postings, self._spans = postings, spans
        total = sum(map(postings.rarities.__getitem__, question.key_terms))
        self._shares = {term: postings.rarities[term] / total for term in question.key_terms}
        self._profiles: dict[Span, dict[str, float]] = {}

    def profile_of(self, span: Span) -> dict[str, float]:
        """What it is about, as the weights of its terms."""
        if span not in self._profiles:
            self._postings.count(span.terms)
            self._profiles[span] = {
                term: excess * ((1 if term in span.asked else 0.7) + _again(turns))
                for term, turns in span.terms.items()
                if (excess := self._postings.rarities[term] - _COMMON) > 0
            }
        return self._profiles[span]

    def chances(self, span: Span, rivals: Iterable[Span], *, is_foreign: bool) -> dict[Span, float]:
        """For the question's other matches, the exchanges with its own rare terms, and those near it in its session."""
        frequencies, profile = self._postings.frequencies, self.profile_of(span)
        length = 0.9 * math.hypot(*profile.values())  # about that of the terms that other turns have too
        unit = {term: weight / length for term, weight in profile.items() if frequencies[term] > span.terms[term]}
        best = {term: unit[term] for term in heapq.nlargest(_SUBJECT_TERMS, unit, key=unit.__getitem__)}
        by_terms = list(islice(spans_with(self._postings, self._spans, best, is_foreign=is_foreign), _MOST_BY_TERMS))
        near = dict(self._near(span, unit.keys() | self._shares.keys()))
        by_chance = span.log_length + 0.7 * rarity(1, self._postings.size) - 9.1
        chances = {
            other: chance_of(self._by_terms(other, unit, best) + near.get(other, 0) - by_chance)
            for other in (*rivals, *by_terms, *near)
            if other is not span
        }
        # A change is worded otherwise than what it changes, so in another session it is enough to stand out.
        far = {other: chance for other, chance in chances.items() if other not in near}
        for other in heapq.nlargest(1, far, key=far.__getitem__):
            chances[other] = max(far[other], far[other] / (_STANDS_OUT + sum(far.values())))
        return chances

    def _near(self, span: Span, wanted: set[str]) -> Iterator[tuple[Span, float]]:
        """With what its place adds to the log-odds. Few subjects end in two turns, so a split may be wrong."""
        first, last = span.numbers[0], span.numbers[-1]
        before = self._spans.between(first - _TURNS_BACK, first - 1)[::-1]
        after = self._spans.between(last + 1, last + _TURNS_ON)
        in_session = 1.5 + 2.5 * (sum(len(one.numbers) for one in (*before, span, *after)) <= _SHORT_SESSION)
        for side, splits, base in ((before, [span, *before], in_session), (after, after, in_session + 1.2)):
            for other, apart in zip(side, accumulate(max(OPENS, one.opening) for one in splits)):
                if apart < _SPLIT or not wanted.isdisjoint(other.terms):
                    yield other, base + 0.63 * max(0, _SPLIT - apart) * (len(span.numbers) < 3 or apart == OPENS)

    def _by_terms(self, other: Span, unit: dict[str, float], best: dict[str, float]) -> float:
        shared = unit.keys() & other.terms.keys()
        overlap = sum(unit[term] * (1 + _again(other.terms[term])) for term in shared)
        return (
            11.7 * overlap / math.sqrt(len(other.terms) + 20)
            + 2.7 * sum(unit[term] for term in shared & other.asked)
            + 1.8 * sum(weight for term, weight in best.items() if self._postings.holding(term, other.numbers))
            + 8.5 * sum(share for term, share in self._shares.items() if term in other.terms)
            - 1.9 * other.log_length
        )


def _again(turns: int) -> float:
    """What a second and a third turn with a term add to its weight."""
    return 0.4 * min(2, turns - 1)
