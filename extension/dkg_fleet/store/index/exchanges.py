"""The exchanges that bear on a prompt, each with the others on its subject, which may have changed what it settled."""

from __future__ import annotations

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ..entries import TURN, Entry, Scope
from ..tables import Tables, listed
from ..visibility import Visibility
from .outlines import OPENS, Outline, Reach, Span, outlines_between, span_around, terms_of
from .ranking import Question, Ranking, Relevance, rarity

MOST_SUBJECTS, MOST_OTHERS = 2, 2
RUNNER_UP = 0.5  # of the best score
ON_SUBJECT = 0.5  # of the best turn's score, with which another belongs to its exchange whatever it seems to open
SAME_SUBJECT = 2.0
"""By how much, as a logarithm, two exchanges must have more in common than any two have by chance."""
IN_AN_ANSWER, IN_PASSING = 0.9, 0.4
"""What a term counts there, if one in a prompt counts 1."""
RARE, PARTICULAR = 6, 10
"""At most how many turns hold a term that is so."""

_MOST_JUDGED, _MOST_COMPARED, _MOST_RESUMED = 5, 10, 2
_SUBJECT_TERMS, _MOST_MATCHES, _TURNS_TO_RESUME_IN = 16, 100, 20
_BACK, _FORTH = Reach(turns=5, doubt=2), Reach(turns=9, doubt=6)  # a subject is named when it is opened
_BACK_IN_OTHERS, _FORTH_IN_OTHERS = Reach(turns=2, doubt=0), Reach(turns=3, doubt=1)
_USUAL_TERMS = 100  # of an exchange


class Exchange(NamedTuple):
    turns: list[Entry]
    """Oldest first."""
    outlines: list[Outline]
    """Of each turn, with only its particular terms."""
    matched: list[str]
    """The terms that it has of the prompt or, if it was found through another exchange, of that."""
    is_foreign: bool

    @property
    def date(self) -> str:
        return self.turns[-1].date


class Subject(NamedTuple):
    found: Exchange
    others: list[Exchange]


class ExchangeSearch:
    def __init__(self, tables: Tables, question: Question, scope: Scope, deadline: float = math.inf) -> None:
        self._tables, self._question, self._scope = tables, question, scope
        self._ranking = Ranking(tables, TURN, question, scope, deadline)
        self._relevance = Relevance(question, self._ranking.frequencies, self._ranking.size)
        self._visibility = Visibility(tables, scope)
        self._taken: set[int] = set()
        self.is_complete = self._ranking.is_complete

    def subjects(self) -> list[Subject]:
        """The best first, and this project's before another's."""
        subjects: list[Subject] = []
        candidates = self._ranking.candidates()
        for is_foreign in (False, True):
            least = 0.0
            for score, span in self._spans([one.number for one in candidates if one.foreign == is_foreign]):
                is_wanted = len(subjects) < MOST_SUBJECTS and score >= least and self._taken.isdisjoint(span)
                if is_wanted and (turns := self._read_if_relevant(span)):
                    subjects.append(self._subject_in({number: span[number] for number in turns}, turns))
                    least = least or RUNNER_UP * score
        return subjects

    def _spans(self, candidates: list[int]) -> list[tuple[float, Span]]:
        """Around the best turns, the best first and of equals the newest."""
        spans: list[Span] = []
        for number in candidates:
            if len(spans) < _MOST_JUDGED and not any(number in span for span in spans):
                spans += filter(None, [self._span_around(number)])
        scored = ((self._weight_of(span) / _length_of(span) ** 0.4, span) for span in spans)
        return sorted(scored, key=lambda one: (one[0], max(one[1])), reverse=True)

    def _span_around(self, number: int) -> Span:
        def weight(other: int) -> float:
            held = self._ranking.terms_in(other)
            return self._relevance.weight_of(dict.fromkeys(held, 1)) if len(held) > 1 else 0

        least = ON_SUBJECT * weight(number)
        return span_around(self._tables, number, lambda other: weight(other) > least, _BACK, _FORTH)

    def _weight_of(self, span: Span) -> float:
        return self._relevance.weight_of(self._centrality(span))

    def _centrality(self, span: Span) -> dict[str, float]:
        """Of each term of the question that it has, how much it is about that."""
        asked, central = terms_of(span, only_asked=True), terms_of(span)
        held = set[str]().union(*map(self._ranking.terms_in, span))
        return {term: 1 if term in asked else IN_AN_ANSWER if term in central else IN_PASSING for term in held}

    def _read_if_relevant(self, span: Span) -> dict[int, Entry]:
        """As a whole, or in one passage. The terms alone tell which texts are worth reading."""
        held = {number: self._ranking.terms_in(number) for number in span}
        passages = [number for number in span if self._relevance.of_passage(held[number], span[number].asked)]
        turns = self._read(span) if passages or self._is_relevant(span) else {}
        is_relevant = self._is_relevant({number: span[number] for number in turns}) or any(
            self._relevance.of_passage(self._question.nearest_in(turns[one].searched_text, held[one]), span[one].asked)
            for one in passages
            if one in turns
        )
        return turns if is_relevant else {}

    def _is_relevant(self, span: Span) -> bool:
        return self._relevance.of_exchange(self._centrality(span), max(1, _length_of(span)) ** 0.7)

    def _subject_in(self, span: Span, turns: dict[int, Entry]) -> Subject:
        matched = set(self._centrality(span))
        rarities = self._rarities(span)
        core = self._core_of(span, rarities)
        of_core = terms_of(core)
        # What comes before the core is mostly the end of another subject.
        span = {n: one._replace(doubt=0 if n in core else one.doubt + 3 * (n < min(core))) for n, one in span.items()}
        shared = {term: one for term, one in rarities.items() if term in of_core}
        resumed = self._resumed(max(span), shared)
        self._taken.update(span, resumed)
        found = self._exchange(span | resumed, turns | self._read(resumed), matched, rarities)
        return Subject(found, list(self._others_on(core, found, shared)))

    def _core_of(self, span: Span, rarities: Mapping[str, float]) -> Span:
        """The turns that are surely on the subject. A chore between them has terms that would lead to other chores."""
        weights = {number: self._weight_of({number: one}) for number, one in span.items()}
        core = {number: one for number, one in span.items() if weights[number] >= max(weights.values()) / 5}
        for number, one in span.items():
            links = one.asked & terms_of(core) | one.terms & terms_of(core, only_asked=True)
            if sum(rarities.get(term, rarity(2, self._ranking.size)) for term in links) >= 4 + one.doubt:
                core[number] = one
        return core

    def _resumed(self, last: int, rarities: Mapping[str, float]) -> Span:
        """The turns in which its session seems to come back to it. Among so few, one rare term shows that."""
        rare = self._held_by(RARE, rarities)
        near = outlines_between(self._tables, last + 1, last + _TURNS_TO_RESUME_IN)
        free = {number: one for number, one in near.items() if one.opening != OPENS and number not in self._taken}
        links = {number: sum(rarities[term] for term in one.terms & rare) for number, one in free.items()}
        best = heapq.nlargest(_MOST_RESUMED, filter(links.get, links), key=links.__getitem__)
        return {number: near[number]._replace(doubt=1) for number in best}

    def _others_on(self, core: Span, found: Exchange, rarities: Mapping[str, float]) -> Iterator[Exchange]:
        """The later ones, which may have changed it, before an earlier one, which it may amend."""
        alike = self._alike(core, found, rarities)
        dates = dict(self._tables.execute(f"SELECT number, date FROM entries WHERE number IN ({listed(alike)})"))
        count = 0
        for number in sorted(alike, key=lambda one: dates[one] < found.date):
            if count < MOST_OTHERS and number not in self._taken:
                reach = (_BACK, _FORTH) if dates[number] < found.date else (_BACK_IN_OTHERS, _FORTH_IN_OTHERS)
                other = span_around(self._tables, number, alike.__contains__, *reach)
                if turns := self._read({one: other[one] for one in other if one not in self._taken}):
                    self._taken.update(turns)
                    count += 1
                    yield self._exchange(other, turns, alike[number], self._rarities(other))

    def _alike(self, core: Span, found: Exchange, rarities: Mapping[str, float]) -> dict[int, set[str]]:
        """The turns that have its rare terms, the closest first, each with those."""
        asked, counts = terms_of(core, only_asked=True), Counter(term for one in core.values() for term in one.terms)
        weights = {
            term: rarity * (1 + (term in asked) + (term in found.matched) + (counts[term] > 1) / 2)
            for term, rarity in rarities.items()
        }
        holders: dict[int, float] = defaultdict(float)
        for term in heapq.nlargest(_SUBJECT_TERMS, weights, key=weights.__getitem__):
            for number in self._tables.numbers_holding(TURN, term, _MOST_MATCHES):
                holders[number] += rarities[term]
        chance, particular = math.log(self._ranking.size + len(counts)), self._held_by(PARTICULAR, rarities)
        likely = {number: one for number, one in holders.items() if number not in self._taken and one > chance / 2}
        scored = []
        for number in heapq.nlargest(_MOST_COMPARED, self._ranking.in_scope(likely), key=likely.__getitem__):
            for other in outlines_between(self._tables, number, number).values():
                # Any two answers of an agent have words in common, so those count only if few others have them.
                shared = other.terms & rarities.keys() & {*asked, *other.asked, *particular}
                weight = sum(rarities[one] * (1 if one in asked or one in other.asked else 0.3) - 1.5 for one in shared)
                weight += 0.8 * self._weight_of({number: other}) - 2 * shared.isdisjoint(found.matched)
                scored.append((weight - chance, number, set(shared)))
        return {number: shared for score, number, shared in sorted(scored, reverse=True) if score > SAME_SUBJECT}

    def _rarities(self, span: Span) -> dict[str, float]:
        """Of its terms, but for those that only it has."""
        counts = Counter(term for one in span.values() for term in one.terms)
        frequencies = self._tables.frequencies(TURN, counts)
        return {term: rarity(count, self._ranking.size) for term, count in frequencies.items() if count > counts[term]}

    def _held_by(self, most_turns: int, rarities: Mapping[str, float]) -> set[str]:
        least = rarity(most_turns, self._ranking.size)
        return {term for term, one in rarities.items() if one >= least}

    def _read(self, span: Span) -> dict[int, Entry]:
        """The turns that may be shown."""
        turns = self._tables.numbered(span).items()
        return {n: turn for n, turn in turns if self._visibility.shows(turn) and not self._scope.has_in_context(turn)}

    def _exchange(
        self, span: Span, turns: dict[int, Entry], matched: set[str], rarities: Mapping[str, float]
    ) -> Exchange:
        numbers = sorted(turns, key=lambda number: (turns[number].date, number))
        common = rarities.keys() - self._held_by(max(PARTICULAR, self._ranking.size // 100), rarities)
        outlines = [span[number]._replace(terms=span[number].terms - common) for number in numbers]
        ordered = [turns[number] for number in numbers]
        return Exchange(ordered, outlines, sorted(matched), self._scope.is_foreign(ordered[-1].origin))


def _length_of(span: Span) -> float:
    """Beside a usual one's. A long exchange has more of any prompt's terms by chance."""
    return (2 * len(terms_of(span)) + _USUAL_TERMS) / (3 * _USUAL_TERMS)
