"""How well exchanges match a question, by their terms alone. docs/benchmarks.md says how the weights were fitted."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from .outlines import Span, Spans
from .postings import Postings
from .question import RELATED_WEIGHT, Question
from .rarities import Rarities

_USUAL = 1.2  # the rarity below which a term does not help to find a turn
_MOST_JUDGED = 16


class Match(NamedTuple):
    log_odds: float
    """That it is what the question needs. The best of many turns has high ones by chance."""
    span: Span
    terms: set[str]
    """Those that were looked for, and that it has."""


class Matcher:
    def __init__(self, postings: Postings, rarities: Rarities, spans: Spans, question: Question) -> None:
        self._postings, self._spans = postings, spans
        self._matches: dict[Span, Match] = {}
        postings.in_all.count(question.searched)
        rarities.count(question.searched)
        # A word tells if it is rare in either: other projects may use it often, and a small one has no rare words.
        rarity = {term: max(postings.in_all.of[term], rarities.of[term]) for term in question.searched}
        self._own = {term: rarity[term] for term in question.key_terms}
        # A related word stands for the question's own, and counts only if it does better.
        heads = {word: term for term in self._own for word in question.topics[term] if word not in self._own}
        self._weights = self._own | {
            word: RELATED_WEIGHT * min(self._own[term], rarity[word]) for word, term in heads.items()
        }
        self._shares = {term: question.weights[heads.get(term, term)] for term in self._weights}
        self._topics = {term: question.word_of(heads.get(term, term)) for term in self._weights}

    def best(self) -> list[Match]:
        """The best first, and of equals the newest."""
        weights = {term: self._shares[term] * max(0.1, weight - _USUAL) for term, weight in self._weights.items()}
        spans = islice(spans_with(self._postings, self._spans, weights), _MOST_JUDGED)
        return sorted(map(self.match, spans), key=lambda one: (one.log_odds, one.span.numbers), reverse=True)

    def match(self, span: Span) -> Match:
        if span not in self._matches:
            self._matches[span] = self._judged(span)
        return self._matches[span]

    def _judged(self, span: Span) -> Match:
        in_passing = max(0.02, 0.83 - 0.165 * span.log_length)  # a long exchange has more of any terms by chance
        scores = []
        for term, weight in self._weights.items():
            if turns := self._postings.holding(term, span.numbers) or span.terms.get(term, 0):
                central = 0.25 * (term in span.terms) + 0.26 * (turns > 1) + 0.31 * (term in span.first_asked)
                # The logs of one project are much alike, so a pasted word counts for less still if it is not central.
                share = self._shares[term] ** (1 if term in span.terms else 2)
                scores.append((share * (0.54 + weight * (in_passing + central)), term))
        by_topic = {self._topics[term]: score for score, term in sorted(scores)}
        # A split may be wrong, and the shorter a session, the likelier it has one subject.
        lacking = (term for term in self._own if self._topics[term] not in by_topic)
        nearby = (term for term in lacking if self._postings.holding(term, span.nearby))
        around = sum(self._shares[term] * self._own[term] for term in nearby) / len(span.nearby)
        log_odds = sum(by_topic.values()) + around
        log_odds -= 1.1 * (len(by_topic) < 2) + 1.5 * (len(span.numbers) < 2)
        log_odds -= 2 * max(0, span.log_length - 4.6)  # past a hundred terms, it is seldom all on one subject
        return Match(log_odds, span, {term for _score, term in scores})


def spans_with(postings: Postings, spans: Spans, weights: Mapping[str, float]) -> Iterator[Span]:
    """Around the turns that have the most of these terms, each once."""
    seen = set()
    for span in map(spans.around, postings.best(weights)):
        if span not in seen:
            seen.add(span)
            yield span
