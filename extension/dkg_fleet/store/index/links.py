"""Which other exchanges are on one's subject. docs/benchmarks.md says how the weights were fitted."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Set
from itertools import accumulate, islice

from .matches import Matcher, spans_with
from .outlines import OPENS, SURELY_OPENS, Span, Spans
from .postings import Postings
from .rarities import Rarities
from .relevance import chance_of, rarity

_COMMON = 2.0  # the rarity below which a term says nothing about a subject
_LEAST_LENGTH = 6  # of a profile, so that one word does not weigh much in a very short exchange
_SURE = 4  # the log-odds of a link that no stock phrase explains
_HOPELESS = -4  # the log-odds below which a link's date is not worth reading
_CHANGES = 0.35  # the chance of a link from which a model is told of it
_SPLIT = 6.8  # the openings past which being near counts for nothing
_SUBJECT_TERMS, _MOST_BY_TERMS = 12, 8
_TURNS_BACK, _TURNS_ON = 8, 20  # in which a session may have left the subject, or come back to it


class Linker:
    def __init__(self, postings: Postings, rarities: Rarities, spans: Spans, matcher: Matcher) -> None:
        self._postings, self._rarities, self._spans, self._matcher = postings, rarities, spans, matcher
        self._profiles: dict[Span, dict[str, float]] = {}
        self._far_chances: dict[Span, dict[Span, float]] = {}
        self._crowding = max(-0.5, rarity(1, rarities.size) - 6)  # in a large project, any shared word looks rare

    def profile_of(self, span: Span) -> dict[str, float]:
        """What it is about, as the weights of its terms."""
        if span not in self._profiles:
            self._rarities.count(span.terms)
            self._profiles[span] = {
                term: excess * ((1 if term in span.asked else 0.7) + _again(turns))
                for term, turns in span.terms.items()
                if (excess := self._rarities.of[term] - _COMMON) > 0
            }
        return self._profiles[span]

    def chances(self, span: Span, rivals: Iterable[Span]) -> dict[Span, float]:
        """For the question's other matches, the exchanges with its own rare terms, and those near it in its session."""
        unit = self._unit_of(span)
        near = {
            other: chance_of(by_place + self._in_its_session(span, other, unit))
            for other, by_place in self._near(span, unit.keys())
        }
        others = (other for other in self._candidates(unit, rivals) if other is not span and other not in near)
        self._far_chances[span] = self._far(span, unit, others)
        return near | self._far_chances[span]

    def changes_of(self, span: Span, rivals: Iterable[Span]) -> list[Span]:
        """The exchanges of later sessions that are likely to be on its subject, the last first."""
        if (chances := self._far_chances.get(span)) is None:
            unit = self._unit_of(span)
            others = (other for other in self._candidates(unit, rivals) if other.session != span.session)
            chances = self._far(span, unit, self._spans.after(span, others))
        likely = (one for one in chances if chances[one] >= _CHANGES and one.session != span.session)
        return self._spans.after(span, likely)

    def sequels(self, span: Span) -> dict[Span, float]:
        """The exchange that follows it, if any, with the chance that the split is wrong. One turn seldom settles it."""
        following = self._spans.between(span.numbers[-1] + 1, span.numbers[-1] + 1)
        return {other: chance_of(1.5 * (len(span.numbers) < 2) - other.opening) for other in following}

    def _unit_of(self, span: Span) -> dict[str, float]:
        """Its profile at a length of about 1, less the terms that no other turn has."""
        frequencies, profile = self._rarities.frequencies, self.profile_of(span)
        length = 0.9 * math.hypot(_LEAST_LENGTH, *profile.values())  # about that of the terms that other turns have too
        return {term: weight / length for term, weight in profile.items() if frequencies[term] > span.terms[term]}

    def _candidates(self, unit: dict[str, float], rivals: Iterable[Span]) -> Iterable[Span]:
        best = {term: unit[term] for term in sorted(unit, key=unit.__getitem__, reverse=True)[:_SUBJECT_TERMS]}
        return dict.fromkeys([*rivals, *islice(spans_with(self._postings, self._spans, best), _MOST_BY_TERMS)])

    def _far(self, span: Span, unit: dict[str, float], others: Iterable[Span]) -> dict[Span, float]:
        far = {other: self._in_another(span, other, unit) for other in others}
        # An agent's stock phrases make many exchanges alike, so one has to stand out from the doubtful ones.
        usual = math.log(1 + sum(math.exp(one) for one in sorted(far.values())[:-1] if one < _SURE))
        chances = {other: chance_of(log_odds - usual) for other, log_odds in far.items()}
        # So do many changes of one rule. The last of them holds, and need not stand out.
        is_unchanged_since = 1.0
        for other in self._spans.after(span, (one for one in far if far[one] > _HOPELESS)):
            chances[other] = max(chances[other], is_unchanged_since * chance_of(far[other]))
            is_unchanged_since *= chance_of(-far[other])
        return chances

    def _near(self, span: Span, own: Set[str]) -> Iterator[tuple[Span, float]]:
        """With what its place adds to the log-odds. A split may be wrong, so the weaker the splits, the more."""
        first, last = span.numbers[0], span.numbers[-1]
        before = self._spans.between(first - _TURNS_BACK, first - 1)[::-1]
        after = self._spans.between(last + 1, last + _TURNS_ON)
        for side, splits, base in ((before, [span, *before], 0), (after, after, 1.35)):
            for other, apart in zip(side, accumulate(max(OPENS, one.opening) for one in splits)):
                if apart < SURELY_OPENS or not own.isdisjoint(other.terms) or self._matcher.match(other).terms:
                    yield other, base + 0.37 * max(0, _SPLIT - apart) + 0.5 * (len(other.numbers) < 2)

    def _in_its_session(self, span: Span, other: Span, unit: Mapping[str, float]) -> float:
        """The log-odds of one subject, by their words alone. Longer exchanges share more by chance."""
        return (
            -2.0
            + 1.2 * _likeness(unit, other, unit.keys() & other.terms.keys())
            - 2.1 * (span.log_length - 4)
            - 1.2 * (other.log_length - 4)
            + 0.2 * self._matcher.match(other).log_odds
            + 0.75 * other.revising
            - 0.25 * self._crowding
        )

    def _in_another(self, span: Span, other: Span, unit: Mapping[str, float]) -> float:
        """The same, for another session. A term that few turns have but theirs is a sign."""
        shared, frequencies = unit.keys() & other.terms.keys(), self._rarities.frequencies
        return (
            2.7
            + 2.5 * _likeness(unit, other, shared)
            - 1.3 * (span.log_length - 4)
            - 1.6 * math.log(len(other.numbers))
            + 3.7 * sum(unit[one] * min(1, (span.terms[one] + other.terms[one]) / frequencies[one]) for one in shared)
            + 1.7 * sum(unit[term] for term in shared & other.asked)
            + 0.17 * self._matcher.match(other).log_odds
            + 0.75 * other.revising
            + 0.85 * min(2, len(span.units & other.units))
            - 0.7 * self._crowding
        )


def _likeness(unit: Mapping[str, float], other: Span, shared: Iterable[str]) -> float:
    """The logarithm of about their cosine."""
    overlap = sum(unit[term] * (1 + _again(other.terms[term])) for term in shared)
    return math.log(0.01 + overlap / math.sqrt(len(other.terms) + 20))


def _again(turns: int) -> float:
    """What a second and a third turn with a term add to its weight."""
    return 0.4 * min(2, turns - 1)
