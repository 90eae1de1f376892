"""The entries of one kind that match a question, by BM25. A turn also gains by its neighbours and its session."""

from __future__ import annotations

import math
import time
from collections import defaultdict
from typing import NamedTuple

from ..entries import TURN, Scope
from ..tables import POSITION_BITS, Tables
from .question import RELATED_WEIGHT, Question
from .threads import Threads

MOST_SCORED = 4000
"""Matches of the rarest terms, which become the candidates. Other terms only add to the best of these."""
SHORT_QUESTION = 6
"""Terms. A longer one has rarer terms to go by, and gets fewer candidates in proportion."""
MOST_PHRASES, MOST_SCANNED = 32, 25_000
"""Terms and pairs, and the matches of them all. Commoner ones, which weigh the least, are not read."""
SHORTLIST = 120

PAIR_WEIGHT = 0.3
NEIGHBOUR_WEIGHT = 0.3
SESSION_WEIGHT = 0.5


class Candidate(NamedTuple):
    number: int
    score: float
    foreign: bool


class Ranking:
    def __init__(self, tables: Tables, kind: str, question: Question, scope: Scope, deadline: float = math.inf) -> None:
        self._tables, self._kind, self._question, self._threads = tables, kind, question, Threads(tables, scope)
        self.size = tables.frequencies.size(kind)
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
        self.frequencies = self._tables.frequencies.of_question(self._kind, self._question.searched)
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
        best = [scored for among in lists.values() for scored in sorted(among)[-SHORTLIST:]]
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
