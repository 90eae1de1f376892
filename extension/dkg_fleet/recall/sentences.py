"""Shortening talk to whole sentences: those that say how it ended, and what was settled on the way."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from ..shared.text import Json
from ..store.entries import Entry
from ..store.index.prose import FENCED, PROSE, parts_of
from ..store.index.terms import routine_terms, telling, terms
from .worth import Worth

GAP = "[...]"
LONGEST = 500
"""A sentence that is longer, such as a line of a log, counts as several."""

# It starts with the character that it takes, which the search can skip to.
_END = re.compile(r" (?<=[.!?] )(?:(?<=[^\d\s]. )(?<!\.[eg]\. )(?<!vs\. )(?<!\*[A-Z]\. )|(?<=\S\d. ))")
_ANY_END = rf"{_END.pattern}|(?<=[\u3002\uff01\uff1f])"
_SIDES = ("user", "agent")
_COST_OF_A_FRAGMENT = 50  # characters: many short sentences out of their context are hard to read
_SHORT = 1000  # characters of talk that is shown whole
_LEAST_ROOM, _ROOM_OF_A_SURE_ONE = 400, 5000  # what is unlikely does not fill a block just because it can
_COST_OF_A_SIDE = 13  # its key, its quotes and its share of the braces
_TABLE, _LONGEST_TABLE = "table", 300
_LONGEST_BARE_REPLY = 25
_LEAST_WORTH = 0.00003  # for each character


class Talk(NamedTuple):
    """Turns that are shown together."""

    turns: Sequence[Entry]
    terms: Collection[str] = ()
    """What is asked."""
    profile: Mapping[str, float] = {}
    """The weights of the terms that set it apart from all other talk."""
    chance: float = 1
    """That it is needed at all."""
    cost: int = 0
    """The room that it takes if any of it is shown."""
    is_change: bool = False
    """An earlier session is on its subject."""


class Sentence(NamedTuple):
    talk: int
    turn: int
    side: str
    text: str


def sentences_in(text: str) -> Iterator[str]:
    return (sentence for sentence, _is_prose in _marked_sentences(text))


def _marked_sentences(text: str) -> Iterator[tuple[str, bool]]:
    """Each with whether it is prose. A short block of code is one, and so is each line of a list."""
    for part, kind in _with_whole_tables(text):
        is_prose, is_whole = kind == PROSE, kind == FENCED and len(part) <= LONGEST
        if kind == _TABLE:
            yield part, True
            continue
        for line in [part.partition("\n")[2] or part] if is_whole else part.splitlines():
            line = " ".join(line.split())
            for sentence in [f"`{line}`"] if is_whole else re.split(_END if line.isascii() else _ANY_END, line):
                while len(sentence) > LONGEST:
                    cut = sentence.rfind(" ", LONGEST // 2, LONGEST) + 1 or LONGEST
                    yield sentence[:cut].rstrip(), is_prose
                    sentence = sentence[cut:]
                yield from [(sentence, is_prose)] if sentence.strip("`-#*|: ") else []


def _with_whole_tables(text: str) -> Iterator[tuple[str, str]]:
    """A small table is one part, since a row says little without the head. One of files or code is not."""
    for is_table, group in groupby(parts_of(text), lambda part: part[0].startswith("|")):
        parts = list(group)
        table = " ".join(" ".join(row.split()) for row, _kind in parts if is_table and row.strip("|-: "))
        yield from [(table, _TABLE)] if 0 < len(table) <= _LONGEST_TABLE and "`" not in table else parts


def start_of(text: str, room: int) -> str:
    """Its first sentences, or the first words of a long one."""
    sentences = list(sentences_in(text[: room + LONGEST]))
    count = max((n for n in range(len(sentences) + 1) if len(" ".join(sentences[:n])) <= room), default=0)
    shown = " ".join(sentences[:count])
    if count == len(sentences):
        return shown
    return f"{shown if len(shown) > room // 4 else ' '.join(sentences)[:room].rsplit(' ', 1)[0]} {GAP}"


class Condenser:
    def __init__(self, talks: Sequence[Talk], is_known: Callable[[str], bool] = lambda _text: False) -> None:
        self._talks, self._is_known = talks, is_known
        self._sentences, self._worths = _worths_by_character(talks)

    def within(self, room: int) -> list[list[Json]]:
        """For each talk, its turns by their sides, with the best sentences of all that fit into so many characters."""
        talks, sentences, worths = self._talks, self._sentences, self._worths
        is_short = sum(len(one.text) + _COST_OF_A_SIDE for one in sentences) <= min(room, _SHORT)
        rooms = [_LEAST_ROOM + _ROOM_OF_A_SURE_ONE * talk.chance for talk in talks]
        chosen, sides, seen = set[int](), set[tuple[object, ...]](), set[tuple[object, ...]]()
        for place in sorted(range(len(sentences)), key=worths.__getitem__)[::-1]:
            one = sentences[place]
            said = _identity(one, talks[one.talk])
            if len(one.text) > room or not (is_short or worths[place] > _LEAST_WORTH) or said in seen:
                continue
            is_apart = chosen.isdisjoint((place - 1, place + 1))
            cost = len(one.text) + one.text.count('"') + talks[one.talk].cost * (one[:1] not in sides)
            cost += 1 + (len(GAP) + 1) * is_apart if one[:3] in sides else _COST_OF_A_SIDE
            if cost <= min(room, rooms[one.talk]) and not self._is_known(one.text):
                room -= cost
                rooms[one.talk] -= cost
                chosen.add(place)
                sides.update((one[:1], one[:3]))
                seen.add(said)
        return [
            _joined(sentences, {one for one in chosen if sentences[one].talk == talk}) for talk in range(len(talks))
        ]


def _worths_by_character(talks: Sequence[Talk]) -> tuple[list[Sentence], list[float]]:
    """What is said again may be back in force, so its last place is worth as much as any before."""
    sentences, worths, best = list[Sentence](), list[float](), dict[tuple[int, str], float]()
    for number, talk in enumerate(talks):
        for one, worth in _weighed(number, talk):
            key = number, one.text
            best[key] = max(worth / (len(one.text) + _COST_OF_A_FRAGMENT), best.get(key, 0))
            sentences.append(one)
            worths.append(best[key])
    return sentences, worths


def _identity(one: Sentence, talk: Talk) -> tuple[object, ...]:
    """The same for a repeat. A change may go back to what an earlier talk said, and each "no" has its own question."""
    return one.text, one.talk if talk.is_change else None, one.turn if len(one.text) < _LONGEST_BARE_REPLY else None


def _weighed(number: int, talk: Talk) -> Iterator[tuple[Sentence, float]]:
    """Each with the chance that it is needed."""
    worth = Worth(talk.terms, talk.profile, len(talk.turns), is_change=talk.is_change)
    answers, prompts = [None, *(one.reply for one in talk.turns)], [*(one.text for one in talk.turns), ""]
    for place, turn in enumerate(talk.turns):
        sides = list(_marked_sentences(turn.text)), list(_marked_sentences(turn.reply))
        for side, texts, chances in zip(_SIDES, sides, worth.of_turn(*sides, answers[place], prompts[place + 1])):
            for (text, _is_prose), chance in zip(texts, chances):
                yield Sentence(number, place, side, text), talk.chance * chance


def _joined(sentences: Sequence[Sentence], chosen: Collection[int]) -> list[Json]:
    turns: dict[int, Json] = {}
    for place in sorted(chosen):
        talk, turn, side, text = sentences[place]
        before = sentences[place - 1]
        is_adrift = place and before.talk == talk and before.side not in turns.get(before.turn, ())
        if is_adrift and _is_a_bare_reply(text):
            continue  # it would seem to answer whatever came to stand before it
        said = turns.setdefault(turn, {})
        gap = [GAP] * (side in said and place - 1 not in chosen)
        said[side] = " ".join([*filter(None, [said.get(side)]), *gap, text])
    return list(turns.values())


def _is_a_bare_reply(sentence: str) -> bool:
    """Such as "yes", "go ahead" or "Done"."""
    return len(sentence) < _LONGEST_BARE_REPLY and routine_terms().issuperset(telling(terms(sentence)))
