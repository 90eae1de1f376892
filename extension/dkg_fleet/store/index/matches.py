"""Scoring spans of turns by their terms alone: against a search, and against each other."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Mapping
from itertools import islice
from typing import NamedTuple

from ..tables import Tables
from .outlines import Reach, Span, span_around, terms_of
from .postings import Postings
from .question import RELATED_WEIGHT, Question

IN_AN_ANSWER, IN_PASSING, AGAIN = 0.9, 0.4, 0.25
"""What a term counts there, if one in a prompt counts 1, and what a second and a third turn with it add."""
REPEATED = 1.3  # in the question
USUAL, COMMON = 1.2, 2.5
"""The rarities below which a term says nothing: about a prompt, and about what two exchanges share."""
ON_SUBJECT = 0.7  # of a turn's weight, with which another belongs to its exchange whatever it seems to open

_BACK, _FORTH = Reach(turns=5, doubt=4), Reach(turns=7, doubt=5)  # a subject is named when it is opened
_USUAL_TERMS = 100  # of an exchange

Weights = Mapping[str, float]


class Match(NamedTuple):
    score: float
    span: Span
    centrality: dict[str, float]
    """Of each term that was looked for and that it has, how much it is about that."""


class Matcher:
    def __init__(self, tables: Tables, postings: Postings, weights: Weights, heads: Mapping[str, str]) -> None:
        """A term that has a head stands for that, and counts only if it does better."""
        self._tables, self._postings, self._weights, self._heads = tables, postings, weights, heads

    @classmethod
    def of_question(cls, tables: Tables, postings: Postings, question: Question) -> Matcher:
        postings.count(question.searched)
        weights = {
            term: max(0.1, postings.rarities[term] - USUAL) * (REPEATED if term in question.repeated else 1)
            for term in question.key_terms
        }
        heads = {word: term for term in weights for word in question.topics[term] if word not in weights}
        related = {word: RELATED_WEIGHT * min(weights[term], postings.rarities[word]) for word, term in heads.items()}
        return cls(tables, postings, weights | related, heads)

    def best(self, count: int, without: Collection[int], *, is_foreign: bool) -> list[Match]:
        """Around the best turns, the best first and of equals the newest."""
        seen, matches = set(without), []
        numbers = (one for one in self._postings.best(self._weights, is_foreign=is_foreign) if one not in seen)
        for number in islice(numbers, count):
            if span := self.span_around(number, without):
                seen.update(span)
                matches.append(self.match(span))
        return sorted(matches, key=lambda one: (one.score, max(one.span)), reverse=True)

    def span_around(self, number: int, without: Collection[int]) -> Span:
        def weight(other: int) -> float:
            held = self.held_by(other)
            return sum(map(self._weights.__getitem__, held)) if len(held) > 1 else 0

        least = ON_SUBJECT * weight(number)
        span = span_around(self._tables, number, lambda other: weight(other) > least, _BACK, _FORTH)
        return {other: one for other, one in span.items() if other not in without}

    def match(self, span: Span) -> Match:
        asked, central = terms_of(span, only_asked=True), terms_of(span)
        turns = Counter(
            term
            for number, one in span.items()
            for term in self.held_by(number) | one.terms.intersection(self._weights)
        )
        centrality = {
            term: (1 if term in asked else IN_AN_ANSWER) + AGAIN * min(2, count - 1) if term in central else IN_PASSING
            for term, count in turns.items()
        }
        scores = sorted((self._weights[term] * one, self._heads.get(term, term)) for term, one in centrality.items())
        # A long exchange has more of any terms by chance.
        length = (2 * len(central) + _USUAL_TERMS) / (3 * _USUAL_TERMS)
        return Match(sum({head: score for score, head in scores}.values()) / length**0.6, span, centrality)

    def held_by(self, number: int) -> set[str]:
        return self._postings.held_by(number) & self._weights.keys()


def profile_of(span: Span, postings: Postings) -> dict[str, float]:
    """What it is about: the weights of its terms, as a vector of length 1."""
    counts, asked = Counter(term for one in span.values() for term in one.terms), terms_of(span, only_asked=True)
    postings.count(counts)
    weights = {
        term: (rarity - COMMON) * ((1 if term in asked else 0.6) + AGAIN * min(2, count - 1))
        for term, count in counts.items()
        if (rarity := postings.rarities[term]) > COMMON
    }
    length = math.hypot(*weights.values())
    return {term: weight / length for term, weight in weights.items()}


def likeness(one: Weights, other: Weights) -> float:
    """The cosine of two profiles."""
    return sum(one[term] * other[term] for term in one.keys() & other.keys())
