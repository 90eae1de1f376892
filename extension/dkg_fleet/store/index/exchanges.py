"""The exchanges that bear on a prompt, each with the others on its subject, which may have changed what it settled."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from typing import NamedTuple

from ..entries import Entry, Origin, Scope
from ..places import TURNS_PLACE
from ..tables import Tables
from ..visibility import Visibility
from .following import Following
from .frequencies import turns_of
from .links import Linker
from .matches import Match, Matcher
from .outlines import Span, Spans
from .postings import Postings
from .question import Question
from .rarities import Rarities
from .relevance import Relevance, chance_of, rarity
from .threads import Threads

RELEVANT = 0.4  # the chance that memory has anything, from which something is given
OF_ANOTHER_PROJECT = 0.25

_MOST_READ = 5
_MOST_UNKNOWN, _FEW_KNOWN = 10, 7  # words


class Exchange(NamedTuple):
    turns: list[Entry]
    """Oldest first."""
    chance: float
    """That the prompt needs it."""
    subject: int
    """The same for those that seem to be on one."""
    profile: Mapping[str, float]
    matched: set[str]
    """The terms that it has of the prompt."""
    is_foreign: bool
    change: Callable[[], list[str]]
    """Looks for the last exchange of a later session on its subject, and gives its turns' ids, the fullest first."""


def exchanges_for(tables: Tables, question: Question, scope: Scope) -> Iterator[Exchange]:
    """The likeliest first, and this project's before another's."""
    projects = tables.projects(TURNS_PLACE)
    for is_foreign in (False, True) if scope.recall_from == "all" else (False,):
        if corpora := [turns_of(one) for one in projects if scope.is_foreign(Origin(one)) == is_foreign]:
            yield from _Search(tables, question, scope, corpora, is_foreign=is_foreign).exchanges()


class _Search:
    def __init__(
        self, tables: Tables, question: Question, scope: Scope, corpora: list[str], *, is_foreign: bool
    ) -> None:
        self._tables, self._question, self._is_foreign = tables, question, is_foreign
        self._postings, self._spans = Postings(tables, Threads(tables, scope), is_foreign=is_foreign), Spans(tables)
        self._rarities = Rarities(tables.frequencies, corpora)
        self._matcher = Matcher(self._postings, self._rarities, self._spans, question)
        self._linker = Linker(self._postings, self._rarities, self._spans, self._matcher)
        self._relevance = Relevance(question, self._rarities.frequencies, self._postings.in_all.size)
        self._visibility = Visibility(tables, scope)
        self._turns: dict[int, Entry] = {}
        self._were_read: set[int] = set()

    def exchanges(self) -> Iterator[Exchange]:
        matches = self._matcher.best()
        following = Following(self._linker, self._spans, self._relevant(matches))
        rivals = [one.span for one in matches]
        for span in following.worth_giving(rivals):
            if turns := self._read(span):
                yield Exchange(
                    sorted(turns.values(), key=lambda turn: turn.date),
                    min(1, following.chances[span]) * (OF_ANOTHER_PROJECT if self._is_foreign else 1),
                    following.subject_of(span).numbers[0],
                    self._linker.profile_of(span),
                    self._matcher.match(span.only(turns)).terms,
                    self._is_foreign,
                    cache(partial(self._change_of, span, rivals)),
                )

    def _change_of(self, span: Span, rivals: list[Span]) -> list[str]:
        turns = next(filter(None, map(self._read, self._linker.changes_of(span, rivals))), {})
        return [turn.id for turn in sorted(turns.values(), key=lambda turn: -len(turn.whole_text))]

    def _relevant(self, matches: list[Match]) -> dict[Span, float]:
        """With their chances, which add up to 1. Only the turns that may be shown count."""
        read = ((one.span, turns) for one in matches[:_MOST_READ] if (turns := self._read(one.span)))
        judged = {span: self._matcher.match(span.only(turns)) for span, turns in read}
        log_odds = {span: one.log_odds + 0.6 * self._common_words_in(span) for span, one in judged.items()}
        if not log_odds:
            return {}
        best = max(log_odds.values())
        odds = {span: math.exp(0.75 * (one - best)) for span, one in log_odds.items()}
        if chance_of(best + math.log(sum(odds.values())) - self._by_chance()) < RELEVANT:
            odds = {span: one for span, one in odds.items() if self._has_a_passage(span, judged[span].terms)}
        total = sum(odds.values())
        return {span: one / total for span, one in odds.items()}

    def _by_chance(self) -> float:
        """The log-odds to beat. The more turns and the more words, the better the best match is."""
        size, frequencies, weights = self._postings.in_all.size, self._rarities.frequencies, self._question.weights
        words = [term for term in self._question.key_terms if self._question.word_of(term) == term]
        known = sum(weights[term] for term in words if frequencies[term])
        of_its_length = 2.7 * (math.sqrt(max(_FEW_KNOWN, known)) - math.sqrt(_FEW_KNOWN))
        # Unknown words speak for a new subject, but any log has some. A large store knows most words.
        unknown = [term for term in words if not frequencies[term]]
        typed = min(_MOST_UNKNOWN, sum(weights[term] == 1 for term in unknown))
        pasted = min(_MOST_UNKNOWN, sum(weights[term] < 1 and term.isalpha() for term in unknown))
        of_the_unknown = 0.4 * typed + 0.3 * max(0, typed - 3) + 0.15 * pasted + 0.38 * min(9, rarity(1, size))
        return -1.65 + 1.05 * rarity(1, self._rarities.size) + of_its_length + of_the_unknown

    def _common_words_in(self, span: Span) -> float:
        """Of the question. They are too common to look up, but tell good matches apart if the question is short."""
        text, question = "".join(f" {turn.whole_text}" for turn in self._read(span).values()).lower(), self._question
        held = (term for term in question.topics.keys() - question.key_terms if term[1:] and f" {term}" in text)
        return sum(map(question.weights.__getitem__, held)) * min(1, 10 / len(question.key_terms))

    def _has_a_passage(self, span: Span, matched: set[str]) -> bool:
        """A short question has too few words for good odds, but may have all of them in one place."""
        for number, turn in self._read(span).items():
            held, asked = {term for term in matched if self._postings.holding(term, [number])}, span.asked_in(number)
            if self._relevance.of_turn(held, asked) and self._relevance.of_turn(
                self._question.nearest_in(turn.searched_text, held), asked
            ):
                return True
        return False

    def _read(self, span: Span) -> dict[int, Entry]:
        """The turns that may be shown."""
        if fresh := set(span.numbers) - self._were_read:
            self._were_read |= fresh
            for number, turn in self._tables.numbered(fresh).items():
                if self._visibility.offers(turn):
                    self._turns[number] = turn
        return {number: self._turns[number] for number in span.numbers if number in self._turns}
