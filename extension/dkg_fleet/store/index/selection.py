"""From a ranking to the hits that are shown: nothing removed, nothing twice, and the own project's first."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import groupby, islice
from typing import NamedTuple

from ..entries import DOCUMENT, FACTS, KNOWLEDGE, TURN, Entry, Hit, Scope
from ..tables import Tables
from ..visibility import Visibility
from .question import Question
from .ranking import Candidate, Ranking
from .relevance import Relevance
from .terms import fold, is_ideograph, terms

TEXT_LENGTH, SIDE_LENGTH = 500, 250
MOST_JUDGED = 6
"""How many of the best hits are looked at for one that is relevant."""
FOREIGN_WEIGHT = 0.5
SAME_TEXT = 0.85
"""The share of their terms that two passages have in common when they say the same."""


def excerpts(entry: Entry, question: Question) -> tuple[str, str, str]:
    """Of its text, its reply and its work. Of that, only the steps that have a term of the question."""
    length = SIDE_LENGTH if entry.kind == TURN else TEXT_LENGTH
    work = " | ".join(line for line in entry.work_text.splitlines() if question.topics.keys() & terms(line))
    return question.excerpt(entry.text, length), question.excerpt(entry.reply, length), question.excerpt(work, length)


class _Judged(NamedTuple):
    hit: Hit
    is_relevant: bool
    share: float


class Selection:
    """The hits of one kind for one question."""

    def __init__(self, tables: Tables, kind: str, question: Question, scope: Scope, deadline: float = math.inf) -> None:
        self._tables, self._kind, self._question, self._scope = tables, kind, question, scope
        ranking = Ranking(tables, kind, question, scope, deadline)
        self.is_complete = ranking.is_complete
        self._candidates = ranking.candidates()
        self._relevance = Relevance(question, ranking.frequencies, ranking.size)
        self._visibility = Visibility(tables, scope)
        self._seen: list[tuple[Hit, set[str]]] = []

    def relevant(self, limit: int) -> list[Hit]:
        """Those that are worth showing unasked."""
        hits: list[Hit] = []
        for foreign in (False, True):
            judged = [each for each in islice(self._judged(foreign), MOST_JUDGED) if each.share][:limit]
            # Once one fact shows that memory knows the subject, the runners-up cost only a line each.
            is_known = self._kind in FACTS and any(each.is_relevant for each in judged)
            hits += [each.hit for each in judged if is_known or each.is_relevant]
        return hits[:limit]

    def best(self, limit: int) -> list[Hit]:
        """With scores of at most 1, which compare with those of another kind."""
        own, foreign = (list(islice(self._judged(foreign), limit)) for foreign in (False, True))
        hits = [each.hit for each in own]
        if foreign:
            ceiling = min((each.hit.score for each in own if each.is_relevant), default=math.inf)
            weight = min(FOREIGN_WEIGHT, 0.99 * ceiling / foreign[0].hit.score)
            hits += [each.hit._replace(score=weight * each.hit.score) for each in foreign]
        if not hits:
            return []
        share = max(0.1, *(each.share for each in own + foreign))
        # Some turn always has a part of the question by chance, so there a part counts for less.
        scale = (share**2 if self._kind == TURN else share) / self._candidates[0].score
        return [hit._replace(score=scale * hit.score) for hit in hits]

    def _judged(self, foreign: bool) -> Iterator[_Judged]:
        for candidate, entry in self._entries(foreign):
            if not self._scope.recalls(entry):
                continue
            parts = excerpts(entry, self._question)
            hit, text = Hit(entry, candidate.score, foreign, *parts), " ".join(parts)
            shown = set(terms(text))
            if self._visibility.hides(entry) or self._repeats(hit, shown):
                continue
            self._seen.append((hit, shown))
            held = shown | {term for term in self._question.key_terms if is_ideograph(term) and term in text}
            is_short = self._kind in FACTS or (self._kind == KNOWLEDGE and len(entry.text) <= TEXT_LENGTH)
            is_relevant = self._relevance.of_fact if is_short else self._relevance.of_passage
            yield _Judged(hit, is_relevant(held), self._relevance.share(held))

    def _entries(self, foreign: bool) -> Iterator[tuple[Candidate, Entry]]:
        """Of equals, the newest first."""
        candidates = (candidate for candidate in self._candidates if candidate.foreign == foreign)
        for _score, group in groupby(candidates, key=lambda candidate: candidate.score):
            equals = list(group)
            entries = self._tables.numbered(candidate.number for candidate in equals)
            found = [(candidate, entries[candidate.number]) for candidate in equals if candidate.number in entries]
            yield from sorted(found, key=lambda pair: pair[1].date, reverse=True)

    def _repeats(self, hit: Hit, shown: set[str]) -> bool:
        if self._kind in FACTS:
            return any(fold(hit.text) == fold(other.text) for other, _terms in self._seen)
        # The same document in another layer is another hit, since the layer says how far to trust it.
        rivals = (seen for other, seen in self._seen if self._kind != DOCUMENT or other.entry.place == hit.entry.place)
        return any(
            len(shown & seen) >= SAME_TEXT * len(shown | seen) and not any(map(str.isdigit, shown ^ seen))
            for seen in rivals
        )
