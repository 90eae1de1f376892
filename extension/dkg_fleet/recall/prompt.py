"""What is worth showing a model for a prompt: facts, and how the exchanges on its subject ended."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from ..shared.text import Json
from ..store.entries import FACT, KNOWLEDGE, TEAM_FACT, Hit, Scope
from ..store.index.exchanges import Exchange, ExchangeSearch, Subject
from ..store.index.question import Question
from ..store.index.selection import Selection
from ..store.recollections import EXCHANGE, PROMPT, Recollection, Shown
from ..store.tables import Tables
from ..trouble import names_trouble
from .conventions import convention
from .lines import ROOM_OF_A_BLOCK, about, as_line, room_in, size_of
from .sentences import Talk, condensed

LONGEST_BLOCK = 2999

_MOST_FACTS = {FACT: 5, TEAM_FACT: 3, KNOWLEDGE: 2}
_ROOM_OF_CONVENTIONS, _ROOM_OF_FACTS, _ROOM_OF_WORK = 1400, 1000, 200
_DOUBT_OF_RUNNER_UP, _DOUBT_OF_OTHERS = 10, (1, 3)
_MOST_SUBJECTS, _MOST_ERROR_LINES = 2, 12
_FILLS_A_BLOCK = 8000  # characters of talk, beside which a runner-up would get no room
_LATER = "Later than the next, and seems to be on its subject. Where they differ, this holds."
_EARLIER = "Earlier than what you were given on this subject, which holds where they differ."
_GOES_ON = "Its end is left out, since you were given that."


class _Draft(NamedTuple):
    """An exchange's line, before its sentences are chosen."""

    item: Json
    why: str
    talk: Talk


class PromptRecall:
    def __init__(self, tables: Tables, scope: Scope, shown: Shown, prompt: str, deadline: float) -> None:
        self._tables, self._scope, self._shown, self._deadline = tables, scope, shown, deadline
        self._prompt, self._question = prompt, Question(prompt)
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
        subjects = self._subjects({entry.id for one in given for entry in one.sources})
        facts = _fitting([*facts, *of_teams], min(room, _ROOM_OF_FACTS) if subjects else room)
        facts.sort(key=lambda fact: fact.sources[0].date, reverse=True)
        return [
            *given,
            *(fact for fact in facts if fact.kind == FACT),
            *self._conclusions(subjects, room - size_of(facts)),
            *(fact for fact in facts if fact.kind == TEAM_FACT),
        ]

    def _has_time(self) -> bool:
        self.is_complete = self.is_complete and time.monotonic() < self._deadline
        return self.is_complete

    def _fixes(self) -> list[Recollection]:
        """For an error that was pasted."""
        lines = [line for line in self._prompt[:100_000].splitlines() if names_trouble(line)]
        if not lines:
            return []
        from .failure import fixes_for  # which most prompts need not wait for

        ends = dict.fromkeys([*lines[: _MOST_ERROR_LINES // 2], *lines[-_MOST_ERROR_LINES // 2 :]])
        return fixes_for(self._tables, self._scope, self._shown, [line.strip()[:1000] for line in ends])

    def _facts(self, kind: str) -> list[Recollection]:
        if kind == TEAM_FACT and not self._has_time():
            return []
        selection = Selection(self._tables, kind, self._question, self._scope, self._deadline)
        self.is_complete &= selection.is_complete
        # Left out last, so that a repeated prompt does not bring up ever weaker hits.
        hits = (hit for hit in selection.relevant(_MOST_FACTS[kind]) if hit.entry.id not in self._shown.ids)
        reasons = ((hit, self._shares(self._question.words_in(hit.text))) for hit in hits)
        if kind == KNOWLEDGE:
            return [convention(hit.entry, self._question.key_terms, why) for hit, why in reasons]
        return [recollection_of(hit, why) for hit, why in reasons]

    def _subjects(self, of_fixes: set[str]) -> list[Subject]:
        if not self._has_time():
            return []
        search = ExchangeSearch(self._tables, self._question, self._scope)
        self._shown = self._shown._replace(ids=self._shown.ids | of_fixes)
        subjects = []
        for subject in islice(search.subjects(), _MOST_SUBJECTS):
            if not all(map(self._was_shown, subject.exchanges)):
                subjects.append(subject)
                if sum(len(turn.whole_text) for one in subject.exchanges for turn in one.turns) > _FILLS_A_BLOCK:
                    break
        return subjects

    def _was_shown(self, exchange: Exchange) -> bool:
        return exchange.turns[-1].id in self._shown.ids

    def _conclusions(self, subjects: Sequence[Subject], room: int) -> list[Recollection]:
        """Their sentences compete for the room, so each gets as much as it has to say."""
        drafts = [
            one for rank, subject in enumerate(subjects) for one in self._drafts(subject, rank * _DOUBT_OF_RUNNER_UP)
        ]
        is_in_digest, for_talk = any(_GOES_ON in one.item["note"] for one in drafts), room

        def is_known(text: str) -> bool:
            return is_in_digest and as_line({"": text})[5:-2] in self._shown.lines

        while True:
            talks = condensed([one.talk for one in drafts], for_talk, is_known)
            given = [
                Recollection(EXCHANGE, as_line({**one.item, "talk": talk}), one.why, one.talk.turns)
                for one, talk in zip(drafts, talks)
                if talk
            ]
            if not given or size_of(given) <= room:
                return given
            for_talk -= size_of(given) - room + 20  # escapes have made it longer

    def _drafts(self, subject: Subject, doubt: float) -> Iterator[_Draft]:
        """Of each exchange that is new to the model, newest first."""
        exchanges = sorted(subject.exchanges, key=lambda one: one.date, reverse=True)
        fresh = [one for one in exchanges if not self._was_shown(one)]
        for one in fresh:
            note = _EARLIER if exchanges[0] is not fresh[0] else _LATER * (one is not fresh[-1])
            if one is subject.found:
                yield self._draft(one, note, doubt, self._shares(self._question.words_for(one.matched)))
            else:
                when = "later" if one.date > subject.found.date else "earlier"
                why = f"it is on the subject of {subject.found.turns[-1].id}, and {when}"
                yield self._draft(one, note, doubt + _DOUBT_OF_OTHERS[subject.others.index(one)], why)

    def _draft(self, exchange: Exchange, note: str, doubt: float, why: str) -> _Draft:
        fresh = [pair for pair in zip(exchange.turns, exchange.doubts) if pair[0].id not in self._shown.ids]
        turns, last = [turn for turn, _own in fresh], fresh[-1][0]
        steps = (line for turn in turns for line in turn.work_text.splitlines())
        work = " | ".join(dict.fromkeys(one for one in steps if any(map(one.lower().__contains__, exchange.matched))))
        item: Json = {
            **about(last, is_foreign=exchange.is_foreign),
            "by": last.origin.agent,
            "note": " ".join(filter(None, [note, _GOES_ON * (f'"{last.id}"' in self._shown.lines)])),
            "talk": [{}],
            "work": self._question.excerpt(work, _ROOM_OF_WORK),
        }
        doubts = [doubt + own for _turn, own in fresh]
        return _Draft(item, why, Talk(turns, exchange.matched, exchange.profile, doubts, len(as_line(item)) + 1))

    @staticmethod
    def _shares(words: Sequence[str]) -> str:
        return f"it has the prompt's {', '.join(words)}" if words else "it is related to the prompt"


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
