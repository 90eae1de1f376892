"""Which other exchanges are on one's subject. docs/benchmarks.md says how the weights were fitted."""

from __future__ import annotations

import heapq
import math
from collections.abc import Iterable, Iterator, Set
from itertools import accumulate, islice

from .matches import Matcher, spans_with
from .outlines import OPENS, Span, Spans
from .postings import Postings
from .relevance import chance_of, rarity

_COMMON = 2.0  # the rarity below which a term says nothing about a subject
_LEAST_LENGTH = 6  # of a profile, so that one word does not weigh much in a very short exchange
_MOST_RIVALRY = 5  # odds: a subject may have been in several other sessions, so a close one is never crowded out
_SHORT_SESSION = 9  # turns. Fewer are more and more often on one subject
_SPLIT = 6.8  # the openings that surely part two exchanges
_SUBJECT_TERMS, _MOST_BY_TERMS = 12, 6
_TURNS_BACK, _TURNS_ON = 8, 20  # in which a session may have left the subject, or come back to it

_Weights = tuple[float, float, float, float]
"""The base, and the weights of likeness, of length and of signs."""
_IN_ITS_SESSION, _IN_ANOTHER = (-1.2, 1.55, -1.55, 0.8), (2.9, 3.95, -2.65, 1.27)


class Linker:
    def __init__(self, postings: Postings, spans: Spans, matcher: Matcher) -> None:
        self._postings, self._spans, self._matcher = postings, spans, matcher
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
        length = 0.9 * math.hypot(_LEAST_LENGTH, *profile.values())  # about that of the terms that other turns have too
        unit = {term: weight / length for term, weight in profile.items() if frequencies[term] > span.terms[term]}
        best = {term: unit[term] for term in heapq.nlargest(_SUBJECT_TERMS, unit, key=unit.__getitem__)}
        by_terms = islice(spans_with(self._postings, self._spans, best, is_foreign=is_foreign), _MOST_BY_TERMS)
        near = {
            other: chance_of(by_place + self._log_odds(span, other, unit, _IN_ITS_SESSION))
            for other, by_place in self._near(span, unit.keys())
        }
        far = dict.fromkeys(other for other in (*rivals, *by_terms) if other is not span and other not in near)
        # A change is worded otherwise than what it changes, so in another session it is enough to stand out.
        odds = {other: math.exp(self._log_odds(span, other, unit, _IN_ANOTHER)) for other in far}
        total = sum(odds.values())
        return near | {other: own / (1 + own + min(_MOST_RIVALRY, total - own)) for other, own in odds.items()}

    def sequels(self, span: Span) -> dict[Span, float]:
        """The exchange that follows it, if any, with the chance that the split is wrong. One turn seldom settles it."""
        following = self._spans.between(span.numbers[-1] + 1, span.numbers[-1] + 1)
        return {other: chance_of(1.5 * (len(span.numbers) < 2) - other.opening) for other in following}

    def _near(self, span: Span, own: Set[str]) -> Iterator[tuple[Span, float]]:
        """With what its place adds to the log-odds. A split may be wrong, so the weaker the splits, the more."""
        first, last = span.numbers[0], span.numbers[-1]
        before = self._spans.between(first - _TURNS_BACK, first - 1)[::-1]
        after = self._spans.between(last + 1, last + _TURNS_ON)
        turns = sum(len(one.numbers) for one in (*before, span, *after))
        in_session = 0.7 * min(4, max(0, _SHORT_SESSION - turns))
        for side, splits, base in ((before, [span, *before], in_session), (after, after, in_session + 1.5)):
            for other, apart in zip(side, accumulate(max(OPENS, one.opening) for one in splits)):
                if apart < _SPLIT or not own.isdisjoint(other.terms) or self._matcher.match(other).terms:
                    yield other, base + 0.4 * max(0, _SPLIT - apart) + 0.8 * (len(other.numbers) < 2)

    def _log_odds(self, span: Span, other: Span, unit: dict[str, float], weights: _Weights) -> float:
        """By their terms alone. One that few turns have but theirs is a sign, and so is the question's match."""
        shared, frequencies = unit.keys() & other.terms.keys(), self._postings.frequencies
        overlap = sum(unit[term] * (1 + _again(other.terms[term])) for term in shared)
        likeness = math.log(0.01 + overlap / math.sqrt(len(other.terms) + 20))
        length = other.log_length + 1.25 * span.log_length - 9.7  # longer ones share more by chance
        theirs = sum(unit[term] * min(1, (span.terms[term] + other.terms[term]) / frequencies[term]) for term in shared)
        signs = (
            5.1 * theirs
            + 2.0 * sum(unit[term] for term in shared & other.asked)
            + 0.2 * self._matcher.match(other).log_odds
            - 0.85 * max(-0.5, rarity(1, self._postings.size) - 6)
        )
        return sum(weight * one for weight, one in zip(weights, (1, likeness, length, signs)))


def _again(turns: int) -> float:
    """What a second and a third turn with a term add to its weight."""
    return 0.4 * min(2, turns - 1)
