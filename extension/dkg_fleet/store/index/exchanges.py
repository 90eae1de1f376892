"""The exchanges that bear on a prompt, each with the others on its subject, which may have changed what it settled."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ..entries import Entry, Scope
from ..tables import Tables
from ..visibility import Visibility
from .links import Linker
from .matches import Match, Matcher
from .outlines import Span, Spans
from .postings import Postings
from .question import Question
from .relevance import Relevance, chance_of, rarity
from .threads import Threads

# Chances: that memory has anything, that a match is worth following up, and of being worth any room.
RELEVANT, FOLLOWED, LEAST = 0.4, 0.1, 0.05
LINKED, LINKED_IN_A_SESSION = 0.25, 0.5  # of one subject. Chores follow any exchange, and seldom change it
OF_ANOTHER_PROJECT = 0.25

_NEARLY = 0.3  # the share of another's chance with which one counts as about as likely
_MOST_READ, _MOST_FOLLOWED, _MOST_GIVEN = 5, 2, 5
_MOST_MENTIONS = 3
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


class ExchangeSearch:
    def __init__(self, tables: Tables, question: Question, scope: Scope) -> None:
        self._tables, self._question, self._scope = tables, question, scope
        self._threads, self._spans = Threads(tables, scope), Spans(tables)
        self._postings = Postings(tables, self._threads)
        self._matcher = Matcher(self._postings, self._spans, question)
        self._linker = Linker(self._postings, self._spans, self._matcher)
        self._relevance = Relevance(question, self._postings.frequencies, self._postings.size)
        self._visibility = Visibility(tables, scope)
        self._turns: dict[int, Entry] = {}
        self._were_read: set[int] = set()

    def exchanges(self) -> Iterator[Exchange]:
        """The likeliest first, and this project's before another's."""
        for is_foreign in (False, True) if self._scope.recall_from == "all" else (False,):
            matches = self._matcher.best(is_foreign=is_foreign)
            own = self._relevant(matches, is_foreign=is_foreign)
            chances, subjects = self._with_links(own, matches, is_foreign=is_foreign)
            _join(chances, subjects)
            for span in self._given(chances, subjects):
                if turns := self._read(span):
                    yield Exchange(
                        sorted(turns.values(), key=lambda turn: turn.date),
                        min(1, chances[span]) * (OF_ANOTHER_PROJECT if is_foreign else 1),
                        subjects.get(span, span).numbers[0],
                        self._linker.profile_of(span),
                        self._matcher.match(span.only(turns)).terms,
                        is_foreign,
                    )

    def _relevant(self, matches: list[Match], *, is_foreign: bool) -> dict[Span, float]:
        """With their chances, which add up to 1. Only the turns that may be shown count."""
        read = ((one.span, turns) for one in matches[:_MOST_READ] if (turns := self._read(one.span)))
        judged = {span: self._matcher.match(span.only(turns)) for span, turns in read}
        log_odds = {span: one.log_odds + 0.6 * self._common_words_in(span) for span, one in judged.items()}
        if not log_odds:
            return {}
        best = max(log_odds.values())
        odds = {span: math.exp(0.75 * (one - best)) for span, one in log_odds.items()}
        if chance_of(best + math.log(sum(odds.values())) - self._by_chance(is_foreign=is_foreign)) < RELEVANT:
            odds = {span: one for span, one in odds.items() if self._has_a_passage(span, judged[span].terms)}
        total = sum(odds.values())
        return {span: one / total for span, one in odds.items()}

    def _by_chance(self, *, is_foreign: bool) -> float:
        """The log-odds to beat. The more turns and the more words, the better the best match is."""
        size, frequencies, weights = self._postings.size, self._postings.frequencies, self._question.weights
        searched = int(size * self._threads.share_of_turns(is_foreign=is_foreign))
        words = [term for term in self._question.key_terms if self._question.word_of(term) == term]
        known = sum(weights[term] for term in words if frequencies[term])
        of_its_length = 2.7 * (math.sqrt(max(_FEW_KNOWN, known)) - math.sqrt(_FEW_KNOWN))
        # Unknown words speak for a new subject, but not those of a pasted log. A large store knows most words.
        unknown = min(_MOST_UNKNOWN, sum(weights[term] == 1 and not frequencies[term] for term in words))
        of_the_unknown = 0.4 * unknown + 0.3 * max(0, unknown - 3) + 0.38 * min(9, rarity(1, size))
        return -1.65 + 1.05 * rarity(1, searched) + of_its_length + of_the_unknown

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

    def _with_links(
        self, own: dict[Span, float], matches: list[Match], *, is_foreign: bool
    ) -> tuple[dict[Span, float], dict[Span, Span]]:
        """Each one's chance, with what it gains by being on the subject of another, and that other."""
        chances, subjects = dict(own), dict[Span, Span]()
        rivals = [one.span for one in matches]

        def add(span: Span, chance: float, links: Mapping[Span, float]) -> None:
            for other, link in links.items():
                chances[other] = chances.get(other, 0) + chance * link
                if link >= (LINKED_IN_A_SESSION if other.session == span.session else LINKED):
                    subjects.setdefault(other, subjects.setdefault(span, span))

        followed = _likeliest(own, _MOST_FOLLOWED, FOLLOWED)
        links = {span: self._linker.chances(span, rivals, is_foreign=is_foreign) for span in followed}
        for span in followed:
            subjects.setdefault(span, span)
            add(span, own[span], links[span])
        # A question that was asked before matches best, but a change has the words of the talk that settled it.
        if followed and (fullest := _fullest(followed[0], links[followed[0]])) not in followed:
            onward = self._linker.chances(fullest, rivals, is_foreign=is_foreign)
            later = (one for one in self._spans.after(fullest, onward) if one.session != fullest.session)
            add(fullest, min(1, chances[fullest]), {one: onward[one] for one in later if one is not followed[0]})
        for span in _likeliest(chances, _MOST_GIVEN, FOLLOWED):
            if span not in followed:
                add(span, chances[span], self._linker.sequels(span))
        return chances, subjects

    def _given(self, chances: Mapping[Span, float], subjects: Mapping[Span, Span]) -> list[Span]:
        """The likeliest, and the last on the best one's subject. A few single turns on it do not count as places."""
        likely = _likeliest(chances, len(chances), LEAST)
        if len(likely) <= _MOST_GIVEN:
            return likely
        on_it = [span for span in likely if subjects.get(span) is subjects.get(likely[0], likely[0])]
        mentions = sum(span in on_it and len(span.numbers) == 1 for span in likely[:_MOST_GIVEN])
        given = likely[: _MOST_GIVEN + min(mentions, _MOST_MENTIONS)]
        return list(dict.fromkeys([*given, *self._spans.after(likely[0], on_it)[:1]]))

    def _read(self, span: Span) -> dict[int, Entry]:
        """The turns that may be shown."""
        if fresh := set(span.numbers) - self._were_read:
            self._were_read |= fresh
            for number, turn in self._tables.numbered(fresh).items():
                if self._visibility.shows(turn) and not self._scope.has_in_context(turn):
                    self._turns[number] = turn
        return {number: self._turns[number] for number in span.numbers if number in self._turns}


def _fullest(span: Span, links: Mapping[Span, float]) -> Span:
    """Itself, unless another session is on its subject and says much more."""
    linked = (one for one, link in links.items() if link >= LINKED and one.session != span.session)
    return max([span, *linked], key=lambda one: len(one.terms) * (1.8 if one is span else 1))


def _join(chances: dict[Span, float], subjects: dict[Span, Span]) -> None:
    """Two in a row that are about as likely become one, which takes less room and is read in its order."""
    last = None
    for span in sorted((one for one in chances if chances[one] >= LEAST), key=lambda one: one.numbers):
        if last and last.runs_into(span):
            lesser, likelier = sorted((last, span), key=chances.__getitem__)
            if chances[lesser] > _NEARLY * chances[likelier]:
                span = last.plus(span)
                chances[span], subjects[span] = chances.pop(likelier), subjects.get(likelier, likelier)
                del chances[lesser]
        last = span


def _likeliest(chances: Mapping[Span, float], count: int, least: float) -> list[Span]:
    return [span for span in sorted(chances, key=chances.__getitem__, reverse=True)[:count] if chances[span] >= least]
