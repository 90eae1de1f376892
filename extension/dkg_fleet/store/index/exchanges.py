"""The exchanges that bear on a prompt, each with the others on its subject, which may have changed what it settled."""

from __future__ import annotations

import heapq
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..entries import Entry, Scope
from ..tables import Tables
from ..visibility import Visibility
from .matches import IN_PASSING, Match, Matcher, Weights, likeness, profile_of
from .outlines import OPENS, Span, outlines_between, terms_of
from .postings import Postings
from .question import Question
from .relevance import Relevance, rarity
from .threads import Threads

MOST_OTHERS = 2
RUNNER_UP = 0.75  # of the best score
RARE = 6  # turns that hold a term
# The scores that chance gives, and what adds to one. They were fitted to the tuning half of benchmarks/decisions.py.
RELEVANT, FOR_A_CENTRAL_TERM, FOR_A_TERM_ASKED = 8.0, 3.0, 0.2
ALIKE, FOR_THE_PROMPT, FOR_FOLLOWING = -2.8, 2.3, 1.6

_MOST_JUDGED, _MOST_READ, _MOST_COMPARED, _MOST_RESUMED = 12, 4, 4, 2
_SUBJECT_TERMS, _TURNS_TO_RESUME_IN = 12, 20


class Exchange(NamedTuple):
    turns: list[Entry]
    """Oldest first."""
    doubts: list[int]
    """For each turn, of its being on the subject."""
    profile: Weights
    matched: list[str]
    """The terms that it has of the prompt or, if it was found through another exchange, of that."""
    is_foreign: bool

    @property
    def date(self) -> str:
        return self.turns[-1].date


class Subject(NamedTuple):
    found: Exchange
    others: list[Exchange]

    @property
    def exchanges(self) -> list[Exchange]:
        return [self.found, *self.others]


class ExchangeSearch:
    def __init__(self, tables: Tables, question: Question, scope: Scope) -> None:
        self._tables, self._question, self._scope = tables, question, scope
        self._postings = Postings(tables, Threads(tables, scope))
        self._matcher = Matcher.of_question(tables, self._postings, question)
        self._relevance = Relevance(question, self._postings.frequencies, self._postings.size)
        self._visibility = Visibility(tables, scope)
        self._taken: set[int] = set()
        self._crowding = rarity(1, self._postings.size)  # the more turns, the better the best is by chance

    def subjects(self) -> Iterator[Subject]:
        """The best first, and this project's before another's."""
        for is_foreign in (False, True) if self._scope.recall_from == "all" else (False,):
            least, matches = 0.0, self._matcher.best(_MOST_JUDGED, self._taken, is_foreign=is_foreign)
            for match in matches[:_MOST_READ]:
                is_wanted = match.score >= least and self._taken.isdisjoint(match.span)
                if is_wanted and (turns := self._read_if_relevant(match)):
                    yield self._subject_in(turns, match, matches, is_foreign=is_foreign)
                    least = least or RUNNER_UP * match.score

    def _read_if_relevant(self, match: Match) -> dict[int, Entry]:
        """As a whole, or in one passage. The terms alone tell which texts are worth reading."""
        span, held = match.span, self._matcher.held_by
        passages = [number for number in span if self._relevance.of_passage(held(number), span[number].asked)]
        turns = self._read(span) if passages or self._is_relevant(match) else {}
        is_relevant = self._is_relevant(self._matcher.match({number: span[number] for number in turns})) or any(
            self._relevance.of_passage(self._question.nearest_in(turns[one].searched_text, held(one)), span[one].asked)
            for one in passages
            if one in turns
        )
        return turns if is_relevant else {}

    def _is_relevant(self, match: Match) -> bool:
        """Among its hundreds of words it has some of any long prompt's, so it takes several that it is about."""
        central = sum(match.centrality.get(term, 0) > IN_PASSING for term in self._question.key_terms)
        chance = RELEVANT + 0.85 * self._crowding + FOR_A_TERM_ASKED * len(self._question.key_terms)
        return len(match.centrality) > 1 and match.score + FOR_A_CENTRAL_TERM * central > chance

    def _subject_in(
        self, turns: dict[int, Entry], match: Match, rivals: Sequence[Match], *, is_foreign: bool
    ) -> Subject:
        span = {number: match.span[number] for number in turns}
        self._taken.update(span)
        profile, others = profile_of(span, self._postings), list[Exchange]()
        for other in self._alike(match, profile, rivals, is_foreign=is_foreign):
            if not self._taken.isdisjoint(other):
                continue
            if min(other) == max(span) + 1:
                span |= other
            elif len(others) < MOST_OTHERS and (read := self._read(other)):
                others.append(self._exchange(other, read, terms_of(other) & profile.keys()))
            self._taken.update(other)
        span |= self._resumed(max(span), profile)
        self._taken.update(span)
        added = self._read({number: one for number, one in span.items() if number not in turns})
        return Subject(self._exchange(span, turns | added, set(match.centrality)), others)

    def _alike(self, match: Match, profile: Weights, rivals: Sequence[Match], *, is_foreign: bool) -> Iterator[Span]:
        """The exchanges that are like it and bear on the prompt too, the surest first.

        They are among the prompt's other matches, those of its own rare terms, and the next of its session.
        """
        shared = (term for term in profile if self._postings.frequencies[term] > 1)
        weights = {term: profile[term] for term in heapq.nlargest(_SUBJECT_TERMS, shared, key=profile.__getitem__)}
        rivals = [one for one in rivals if one.score > match.score / 3 and self._taken.isdisjoint(one.span)]
        seen = self._taken.union(*(one.span for one in rivals))
        by_terms = Matcher(self._tables, self._postings, weights, {}).best(_MOST_COMPARED, seen, is_foreign=is_foreign)
        following = self._matcher.span_around(max(match.span) + 1, self._taken)
        scored = []
        for other in [*rivals, *map(self._matcher.match, filter(None, [following, *(one.span for one in by_terms)]))]:
            alike = math.log(max(1e-9, likeness(profile, profile_of(other.span, self._postings))))
            alike += FOR_THE_PROMPT * other.score / match.score + FOR_FOLLOWING * (other.span is following)
            scored.append((alike, other.span))
        least = ALIKE + 0.22 * self._crowding
        return (span for score, span in sorted(scored, key=lambda one: -one[0]) if score > least)

    def _resumed(self, last: int, profile: Weights) -> Span:
        """The turns in which its session seems to come back to it. Among so few, one rare term shows that."""
        rare = {term for term in (*profile, *self._question.key_terms) if self._postings.frequencies[term] <= RARE}
        near = outlines_between(self._tables, last + 1, last + _TURNS_TO_RESUME_IN)
        free = {number: one for number, one in near.items() if one.opening != OPENS and number not in self._taken}
        links = {
            number: sum(map(self._postings.rarities.__getitem__, one.terms & rare)) for number, one in free.items()
        }
        best = heapq.nlargest(_MOST_RESUMED, filter(links.get, links), key=links.__getitem__)
        return {number: near[number]._replace(doubt=1) for number in best}

    def _read(self, span: Span) -> dict[int, Entry]:
        """The turns that may be shown."""
        turns = self._tables.numbered(span).items()
        return {n: turn for n, turn in turns if self._visibility.shows(turn) and not self._scope.has_in_context(turn)}

    def _exchange(self, span: Span, turns: dict[int, Entry], matched: set[str]) -> Exchange:
        numbers = sorted(turns, key=lambda number: (turns[number].date, number))
        ordered, doubts = [turns[number] for number in numbers], [span[number].doubt for number in numbers]
        is_foreign = self._scope.is_foreign(ordered[-1].origin)
        return Exchange(ordered, doubts, profile_of(span, self._postings), sorted(matched), is_foreign)
