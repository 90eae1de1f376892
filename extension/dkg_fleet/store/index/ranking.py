"""A prompt or a query, as the terms to look for."""

from __future__ import annotations

import heapq
import math
import time
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from ..entries import TURN, Scope
from ..tables import POSITION_BITS, Tables
from .terms import fold, is_ideograph, telling, terms
from .vocabulary import RELATED_WORDS

END_LENGTH = 2000
MOST_TERMS = 48
LEAD_IN, PASSAGE = 60, 400


MOST_SCORED = 4000
"""Matches of the rarest terms, which become the candidates. Other terms only add to the best of these."""
SHORT_QUESTION = 6
"""Terms. A longer one has rarer terms to go by, and gets fewer candidates in proportion."""
MOST_PHRASES, MOST_SCANNED = 32, 25_000
"""Terms and pairs, and the matches of them all. Commoner ones, which weigh the least, are not read."""
SHORTLIST = 120

RELATED_WEIGHT = 0.6
PAIR_WEIGHT = 0.3
NEIGHBOUR_WEIGHT = 0.3
SESSION_WEIGHT = 0.5
_RELATED = [(line.partition(":")[0], line) for line in reversed(RELATED_WORDS.splitlines())]
UNSEEN_ENTRIES = 50
"""Added to the size of memory, so that a word in the only entry still counts as rare."""


class Question:
    def __init__(self, text: str) -> None:
        # A long prompt says what it wants at the start or at the end.
        self._text = f"{text[:END_LENGTH]} {text[-END_LENGTH:]}" if len(text) > 2 * END_LENGTH else text
        said = terms(self._text)
        asked = list(dict.fromkeys(said))
        if len(asked) > MOST_TERMS:
            asked = asked[: MOST_TERMS // 2] + asked[-MOST_TERMS // 2 :]
        self.topics = {term: _related_to(term) for term in asked}
        """Each term of the question, with those that are related to it."""
        self.searched = list(dict.fromkeys(word for term in asked for word in (term, *self.topics[term])))
        self.repeated = {term for term, times in Counter(said).items() if times > 1}
        self.pairs = [pair for pair in dict.fromkeys(zip(said, said[1:])) if set(pair) <= self.topics.keys()]
        """The terms that follow each other."""
        self.key_terms = [term for term in telling(asked) if not _is_vague(term)] or telling(asked)
        """Those that say what the question is about."""

    def excerpt(self, text: str, limit: int) -> str:
        """The text on one line. If that is too long, the part that holds most of the question's terms."""
        line = " ".join(text.split())
        if len(line) <= limit:
            return line
        start = self._best_start(line, limit - LEAD_IN) - LEAD_IN
        if start > 0:
            line = "... " + line[max(start, line.find(" ", start, start + LEAD_IN) + 1) :]
        return line if len(line) <= limit else line[: limit - 3] + "..."

    def words_for(self, held: Collection[str]) -> list[str]:
        """The question's own words for these terms, as far as they say what it is about."""
        wanted = {term for term in self.key_terms if term in held or any(one in held for one in self.topics[term])}
        words = {term: word for word in reversed(self._text.split()) for term in terms(word) if term in wanted}
        typed = {term: words[term].strip(".,;:!?") for term in self.key_terms if term in words}
        return [word if word.isalpha() else term for term, word in typed.items()][:8]

    def words_in(self, text: str) -> list[str]:
        return self.words_for(set(terms(text)))

    def nearest_in(self, text: str, held: Collection[str]) -> set[str]:
        """The most of the held terms that stand in one passage. One that is spelt otherwise there counts anywhere."""
        folded = fold(text)
        found = sorted((at, term) for term in held for at in _places_of(term, folded))
        passages = (
            {term for at, term in found[n : n + MOST_TERMS] if at < start + PASSAGE}
            for n, (start, _rest) in enumerate(found)
        )
        return max(passages, key=len, default=set()) | {term for term in held if term not in folded}

    def _best_start(self, line: str, width: int) -> int:
        weights = {related: 1 for term in self.key_terms for related in self.topics[term]}
        weights |= dict.fromkeys(self.topics, 1) | dict.fromkeys(self.key_terms, 3)
        found, offset = [], 0
        for word in line.split(" "):
            for piece in range(0, len(word), LEAD_IN):  # a whole paragraph of Chinese is one such word
                held = weights.keys() & terms(word[piece : piece + LEAD_IN + 1])
                found += [(offset + piece, term) for term in held]
            offset += len(word) + 1

        def weight(first: int) -> int:
            near = found[first : first + MOST_TERMS]
            return sum(weights[term] for term in {term for at, term in near if at < found[first][0] + width})

        return found[max(range(len(found)), key=weight)][0] if found else 0


def _places_of(term: str, text: str) -> Iterator[int]:
    at = -1
    for _occurrence in range(MOST_TERMS // 4):
        if (at := text.find(term, at + 1)) < 0:
            return
        yield at


def _related_to(term: str) -> list[str]:
    """A stem starts as its word does, so few lines have to be stemmed."""
    for heads, line in _RELATED if term[:3] in RELATED_WORDS else ():
        if term[:3] in heads and term in terms(heads):
            return [other for other in terms(line) if other != term]
    return []


def _is_vague(term: str) -> bool:
    return is_ideograph(term) or (len(term) == 1 and term.isdigit())


def rarity(frequency: int, size: int) -> float:
    return math.log((size + UNSEEN_ENTRIES) / max(1, frequency))


class Candidate(NamedTuple):
    number: int
    score: float
    foreign: bool


class Threads:
    """Which entries a scope admits, as far as their numbers tell."""

    def __init__(self, tables: Tables, scope: Scope) -> None:
        self._tables, self._scope = tables, scope
        self._is_foreign: dict[int, bool | None] = {}  # by thread, and None for one that is out of scope

    def in_scope(self, numbers: Collection[int]) -> list[int]:
        scope, known = self._scope, self._is_foreign
        if scope.only.since:
            numbers = self._tables.dated_since(scope.only.since, numbers)
        for thread in self._tables.threads({number >> POSITION_BITS for number in numbers} - known.keys()):
            allowed = thread.place in scope.places and scope.allows(thread.origin)
            allowed = allowed and scope.only.has_origin(thread.origin)
            left_out = bool(thread.session) and thread.session == scope.without_session and not scope.compacted_at
            known[thread.number] = scope.is_foreign(thread.origin) if allowed and not left_out else None
        return [number for number in numbers if known.get(number >> POSITION_BITS) is not None]

    def is_foreign(self, number: int) -> bool:
        """Of one that was found to be in scope."""
        return bool(self._is_foreign[number >> POSITION_BITS])


class Ranking:
    def __init__(self, tables: Tables, kind: str, question: Question, scope: Scope, deadline: float = math.inf) -> None:
        self._tables, self._kind, self._question, self._threads = tables, kind, question, Threads(tables, scope)
        self.size = tables.size(kind)
        self.frequencies: dict[str, int] = {}
        self.matches: dict[str, dict[int, float]] = {}
        """For each term or pair that was read, the scores of the candidates that hold it."""
        self.is_complete = True
        self._deadline = deadline
        if self.size:
            self._read()

    def candidates(self) -> list[Candidate]:
        """The best first."""
        own: dict[int, float] = defaultdict(float)
        sessions: dict[int, float] = defaultdict(float)
        for scores in self.scores_by_topic():
            best: dict[int, float] = {}
            for number, score in scores.items():
                own[number] += score
                if score > best.get(number >> POSITION_BITS, 0):
                    best[number >> POSITION_BITS] = score
            for thread, score in best.items():
                sessions[thread] += score

        def in_context(number: int) -> float:
            neighbours = own.get(number - 1, 0) + own.get(number + 1, 0)
            return own[number] + NEIGHBOUR_WEIGHT * neighbours + SESSION_WEIGHT * sessions[number >> POSITION_BITS]

        totals = {number: in_context(number) for number in own} if self._kind == TURN else own
        return [
            Candidate(number, totals[number], self._threads.is_foreign(number)) for number in self._shortlist(totals)
        ]

    def _read(self) -> None:
        self.frequencies = self._tables.counted(self._kind, self._question.searched)
        costs = {term: count for term, count in self.frequencies.items() if count}
        pairs = {
            " ".join(pair): max(map(costs.__getitem__, pair)) for pair in self._question.pairs if {*pair} <= {*costs}
        }
        most_scored = MOST_SCORED * SHORT_QUESTION // max(SHORT_QUESTION, len(self._question.topics))
        scored = scanned = 0
        totals: dict[int, float] = defaultdict(float)
        best: list[int] | None = None
        for phrase, cost in sorted((costs | pairs).items(), key=lambda item: item[1])[:MOST_PHRASES]:
            scanned += cost
            if totals and (scanned > MOST_SCANNED or not self._has_time()):
                break
            if best is None and phrase in costs and len(totals) >= SHORTLIST and scored + cost > most_scored:
                best = self._shortlist(totals)
            scores = self._tables.bm25(self._kind, phrase, most_scored + SHORTLIST, best)
            scored += len(scores)
            self.matches[phrase] = {number: scores[number] for number in self._threads.in_scope(scores)}
            for number, score in self.matches[phrase].items():
                totals[number] += score

    def _has_time(self) -> bool:
        self.is_complete = time.monotonic() < self._deadline
        return self.is_complete

    def _shortlist(self, totals: dict[int, float]) -> list[int]:
        """Other projects have a list of their own, so that they cannot crowd out this one."""
        lists: dict[bool, list[tuple[float, int]]] = defaultdict(list)
        for number, total in totals.items():
            lists[self._threads.is_foreign(number)].append((total, number))
        best = [scored for among in lists.values() for scored in heapq.nlargest(SHORTLIST, among)]
        return [number for _total, number in sorted(best, reverse=True)]

    def scores_by_topic(self) -> list[dict[int, float]]:
        """A term and those related to it count once, by the best of them."""
        topics = []
        for term, related in self._question.topics.items():
            scores = dict(self.matches.get(term, {}))
            for word in related:
                for number, score in self.matches.get(word, {}).items():
                    scores[number] = max(scores.get(number, 0), RELATED_WEIGHT * score)
            topics.append(scores)
        pairs = (self.matches.get(" ".join(pair), {}) for pair in self._question.pairs)
        return topics + [{number: PAIR_WEIGHT * score for number, score in scores.items()} for scores in pairs]


class Relevance:
    def __init__(self, question: Question, frequencies: Mapping[str, int], size: int) -> None:
        self._question, self._size = question, size
        self._frequencies = frequencies
        self._total = sum(map(self._rarity, question.key_terms))

    def of_fact(self, shown: Collection[str]) -> bool:
        """A fact is short, so one word may be all that it shares, if memory knows the rest of the subject too."""
        asked, found = self._question.key_terms, self._found(shown)
        known = sum(term in found or self._frequencies.get(term, 0) > 0 for term in asked)
        is_known = 2 * known >= len(asked) or self._surprise(found) > 0
        return len(found) > 1 or (is_known and self.share(shown) > 0.25)

    def of_passage(self, shown: Collection[str], asked: Collection[str] | None = None) -> bool:
        """Among thousands of long texts, some hold any two words. So it takes all of the prompt, or a rare part.

        Given the terms of the text's own prompt, one of the former must be among them: an agent repeats itself.
        """
        found, share = self._found(shown), self.share(shown)
        surprise = self._surprise(found)
        is_about_it = asked is None or (bool(self._found(asked)) and (len(found) > 1 or surprise > -1.5))
        return (share > 0.9 and is_about_it) or (share > 0.6 and surprise > 0) or surprise > 3

    def share(self, shown: Collection[str]) -> float:
        """How much of the question these terms cover, a rare word counting for more."""
        return sum(self._found(shown).values()) / (self._total or 1)

    def _surprise(self, found: Mapping[str, float]) -> float:
        """Minus the logarithm of how many entries would match this well by chance."""
        ways = math.comb(len(self._question.key_terms), len(found))
        return sum(found.values()) - math.log(self._size * ways)

    def _found(self, shown: Collection[str]) -> dict[str, float]:
        found = {}
        for term in self._question.key_terms:
            word = next((word for word in (term, *self._question.topics[term]) if word in shown), None)
            if word:
                found[term] = min(self._rarity(term), self._rarity(word))
        return found

    def _rarity(self, term: str) -> float:
        return rarity(self._frequencies.get(term, 0), self._size)
