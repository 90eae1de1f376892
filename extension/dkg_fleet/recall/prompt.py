"""What is worth showing a model for a prompt: facts, and how the exchanges on its subject ended."""

from __future__ import annotations

import re
import time
from collections.abc import Sequence

from ..store.entries import FACT, KNOWLEDGE, TEAM_FACT, Hit, Scope
from ..store.index.exchanges import exchanges_for
from ..store.index.question import Question
from ..store.index.selection import Selection
from ..store.index.terms import terms
from ..store.recollections import PROMPT, Recollection, Shown
from ..store.tables import Tables
from ..trouble import names_trouble
from .conclusions import Conclusions
from .conventions import convention
from .lines import ROOM_OF_A_BLOCK, about, as_line, room_in, size_of

LONGEST_BLOCK = 2999

_MOST_FACTS = {FACT: 5, TEAM_FACT: 3, KNOWLEDGE: 2}
_ROOM_OF_CONVENTIONS, _ROOM_OF_FACTS = 1400, 1000


class PromptRecall:
    def __init__(self, tables: Tables, scope: Scope, shown: Shown, prompt: str, deadline: float) -> None:
        self._tables, self._scope, self._shown, self._deadline = tables, scope, shown, deadline
        self._prompt, self._question = prompt, Question(prompt, is_prompt=True)
        self.is_complete = True
        """False if the deadline cut it short."""

    def recollections(self) -> list[Recollection]:
        """A fix, conventions, facts, exchanges and teams' facts, within the length of a block."""
        if not self._question.key_terms:
            return []
        given = self._fixes()
        room = room_in(PROMPT, LONGEST_BLOCK) - size_of(given)
        if conventions := _fitting(self._facts(KNOWLEDGE), min(room - ROOM_OF_A_BLOCK, _ROOM_OF_CONVENTIONS)):
            given, room = given + conventions, room - size_of(conventions) - ROOM_OF_A_BLOCK
        facts, of_teams = self._facts(FACT), self._facts(TEAM_FACT)
        conclusions = self._conclusions({entry.id for one in given for entry in one.sources})
        facts = _fitting([*facts, *of_teams], min(room, _ROOM_OF_FACTS) if conclusions else room)
        facts.sort(key=lambda fact: fact.sources[0].date, reverse=True)
        return [
            *given,
            *(fact for fact in facts if fact.kind == FACT),
            *conclusions.within(room - size_of(facts)),
            *(fact for fact in facts if fact.kind == TEAM_FACT),
        ]

    def _has_time(self) -> bool:
        self.is_complete = self.is_complete and time.monotonic() < self._deadline
        return self.is_complete

    def _fixes(self) -> list[Recollection]:
        """For an error that was pasted."""
        if not (names_trouble(self._prompt) or re.search(r":\d+:\d+: ", self._prompt)):
            return []
        from .failure import fixes_for, pasted_lines  # which most prompts need not wait for

        return fixes_for(self._tables, self._scope, self._shown, pasted_lines(self._prompt))

    def _facts(self, kind: str) -> list[Recollection]:
        if kind == TEAM_FACT and not self._has_time():
            return []
        selection = Selection(self._tables, kind, self._question, self._scope, self._deadline)
        self.is_complete &= selection.is_complete
        # Left out last, so that a repeated prompt does not bring up ever weaker hits.
        hits = (hit for hit in selection.relevant(_MOST_FACTS[kind]) if hit.entry.id not in self._shown.ids)
        reasons = ((hit, self._question.reason_for(set(terms(hit.text)))) for hit in hits)
        if kind == KNOWLEDGE:
            return [convention(hit.entry, self._question.key_terms, why) for hit, why in reasons]
        return [recollection_of(hit, why) for hit, why in reasons]

    def _conclusions(self, of_fixes: set[str]) -> Conclusions:
        is_wanted = not self._question.is_a_chore and self._has_time()
        found = exchanges_for(self._tables, self._question, self._scope) if is_wanted else ()
        return Conclusions(found, self._question, self._shown._replace(ids=self._shown.ids | of_fixes))


def recollection_of(fact: Hit, why: str) -> Recollection:
    is_about_the_user = fact.entry.predicate.endswith(":user")
    key = "claims" if fact.entry.kind == TEAM_FACT else "about_the_user" if is_about_the_user else "fact"
    line = as_line({**about(fact.entry, is_foreign=fact.foreign), key: fact.text})
    return Recollection(fact.entry.kind, line, why, [fact.entry])


def _fitting(ranked: Sequence[Recollection], room: int) -> list[Recollection]:
    kept: list[Recollection] = []
    for one in ranked:
        kept += [one] if size_of([*kept, one]) <= room else []
    return kept
