"""The lines that tell a model how exchanges ended. Their sentences compete for the room."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from ..shared.text import Json
from ..store.index.exchanges import Exchange
from ..store.index.question import Question
from ..store.recollections import EXCHANGE, GLIMPSE, Recollection, Shown
from .lines import about, as_line, size_of
from .sentences import Condenser, Talk

_LIKELY = 0.3  # a chance. Less gets a glimpse, which keeps no later prompt from getting the rest
_FILLS_A_BLOCK = 12_000  # characters of talk, beside which a glimpse would get no room
_OF_A_CHANGE = 3  # the weight of a later session, since an outdated decision alone is worse than none
_ROOM_OF_WORK = 200
_LATER = "Later than the next. If on its subject, this holds."
_EARLIER = "Earlier than what you were given. If on its subject, that holds."
_IN_PART = "What you were given of it is left out."


class _Draft(NamedTuple):
    """A line, before its sentences are chosen."""

    kind: str
    subject: int
    item: Json
    why: str
    talk: Talk
    change: Callable[[], list[str]]


class Conclusions:
    def __init__(self, exchanges: Iterable[Exchange], question: Question, shown: Shown) -> None:
        """The likeliest exchange comes first."""
        self._question, self._shown = question, shown
        subjects: dict[int, list[Exchange]] = {}
        for one in self._worth_reading(exchanges):
            subjects.setdefault(one.subject, []).append(one)
        self._drafts = [
            draft for rank, one in enumerate(subjects.values()) for draft in self._drafts_of(one, is_best=not rank)
        ]

    def __bool__(self) -> bool:
        return bool(self._drafts)

    def within(self, room: int) -> list[Recollection]:
        has_parts, for_talk = any(_IN_PART in one.item["note"] for one in self._drafts), room

        def is_known(text: str) -> bool:
            return has_parts and (text[0] == "#" or as_line({"": text})[5:-2] in self._shown.lines)

        condenser = Condenser([one.talk for one in self._drafts], is_known)
        while True:
            kept = [(one, talk) for one, talk in zip(self._drafts, condenser.within(for_talk)) if talk]
            given, ids = [], self._shown.ids.union(turn.id for one, _talk in kept for turn in one.talk.turns)
            for (one, talk), following in zip(kept, [*(one.subject for one, _talk in kept[1:]), None]):
                note = one.item["note"] if one.subject == following else one.item["note"].replace(_LATER, "").strip()
                changed_by = "".join(one.change()[:1]) if ids.isdisjoint(one.change()) else ""
                line = as_line({**one.item, "note": note, "talk": talk, "maybe_changed_by": changed_by})
                given.append(Recollection(one.kind, line, one.why, one.talk.turns))
            if not given or size_of(given) <= room:
                return given
            for_talk -= size_of(given) - room + 20  # escapes, or the id of a change, have made it longer

    def _was_shown(self, exchange: Exchange) -> bool:
        return exchange.turns[-1].id in self._shown.ids

    def _worth_reading(self, exchanges: Iterable[Exchange]) -> Iterator[Exchange]:
        """A prompt that is repeated must not bring up ever weaker ones."""
        length = 0
        for rank, one in enumerate(exchanges):
            if length >= _FILLS_A_BLOCK and one.chance < _LIKELY:
                return
            is_repeated = not rank and self._was_shown(one)
            length += _FILLS_A_BLOCK if is_repeated else sum(len(turn.whole_text) for turn in one.turns)
            yield one

    def _drafts_of(self, subject: Sequence[Exchange], *, is_best: bool) -> Iterator[_Draft]:
        """Of each exchange that is new to the model, newest first."""
        exchanges, best = sorted(subject, key=lambda one: one.turns[-1].date, reverse=True), subject[0]
        fresh = [one for one in exchanges if not self._was_shown(one)]
        for one in fresh:
            if one is best:
                why = self._question.reason_for(one.matched)
            else:
                when = "later" if one.turns[-1].date > best.turns[-1].date else "earlier"
                why = f"it is on the subject of {best.turns[-1].id}, and {when}"
            note = _EARLIER if exchanges[0] is not fresh[0] else _LATER * (one is not fresh[-1])
            is_likely = (is_best and one is best) or one.chance >= _LIKELY
            is_change = one.turns[-1].session != exchanges[-1].turns[-1].session
            yield self._draft(EXCHANGE if is_likely else GLIMPSE, one, note, why, is_change=is_change)

    def _draft(self, kind: str, exchange: Exchange, note: str, why: str, *, is_change: bool) -> _Draft:
        turns = [turn for turn in exchange.turns if turn.id not in self._shown.ids]
        steps = (line for turn in turns for line in turn.work_text.splitlines())
        work = " | ".join(dict.fromkeys(one for one in steps if any(map(one.lower().__contains__, exchange.matched))))
        is_in_part = any(self._shown.has_item(turn.id) for turn in turns)
        item: Json = {
            **about(turns[-1], is_foreign=exchange.is_foreign),
            "by": turns[-1].origin.agent,
            "note": " ".join(filter(None, [note, _IN_PART * is_in_part])),
            "talk": [{}],
            "work": self._question.excerpt(work, _ROOM_OF_WORK) if kind == EXCHANGE else "",
        }
        chance = exchange.chance * (_OF_A_CHANGE if is_change else 1)
        talk = Talk(turns, exchange.matched, exchange.profile, chance, len(as_line(item)) + 1, is_change)
        return _Draft(kind, exchange.subject, item, why, talk, exchange.change)
