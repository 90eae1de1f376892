"""Shortening talk to whole sentences: those that say how it ended, and what was settled on the way."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from ..shared.text import Json
from ..store.entries import Entry
from ..store.index.vocabulary import ROUTINE_WORDS

GAP = "[...]"
LONGEST = 500
"""A sentence that is longer, such as a line of a log, counts as several."""

# It starts with the character that it takes, which the search can skip to.
_END = re.compile(r" (?<=[.!?] )(?:(?<=[^\d\s]. )(?<!\.[eg]\. )(?<!vs\. )|(?<=\S\d. ))")
_ANY_END = rf"{_END.pattern}|(?<=[\u3002\uff01\uff1f])"
_PUNCTUATION = str.maketrans(dict.fromkeys(',.;:!?()*"`_/-', " "))
# fmt: off
_SETTLING = frozenset({
    "agreed", "always", "because", "cause", "changed", "conclusion", "decided", "decision", "except", "final", "fix",
    "fixed", "instead", "keep", "longer", "must", "never", "no", "not", "now", "only", "policy", "replaces", "rule",
    "settled", "should", "stays", "summary", "switched", "unless", "don't", "use",
})
_IN_PASSING = (
    "let me", "i'll", "i will", "i'm going", "i can", "i read", "i ran", "i looked", "looking", "checking", "thanks",
    "thank you", "want me", "shall i", "would you", "happy to", "feel free", "if you'd like", "if you want",
)
# fmt: on
_DIGITS = frozenset("0123456789")
_SIDES = ("user", "agent")
_LONGEST_ENDING = 5
_SHORT = 1000  # characters of talk that is shown whole
_COST_OF_A_SIDE = 13  # its key, its quotes and its share of the braces
_ROUTINE = frozenset(f"{word}{ending}" for word in ROUTINE_WORDS.split() for ending in ("", "s", "es", "ed", "ted"))


class Talk(NamedTuple):
    """Turns that are shown together."""

    turns: Sequence[Entry]
    terms: Collection[str] = ()
    """What is asked."""
    profile: Mapping[str, float] = {}
    """The weights of the terms that set it apart from all other talk."""
    doubts: Sequence[float] = ()
    """For each turn, of its being on the subject."""
    cost: int = 0
    """The room that it takes if any of it is shown."""


class Sentence(NamedTuple):
    talk: int
    turn: int
    side: str
    text: str


class _Particulars(dict[str, float]):
    """How much each word sets a talk apart, from 0 to 1. A stem starts its word, which spares stemming every one."""

    def __init__(self, profile: Mapping[str, float]) -> None:
        self._profile, self._enough = profile, max(profile.values(), default=1) / 2

    def __missing__(self, word: str) -> float:
        stem = word
        while stem not in self._profile and len(stem) > max(3, len(word) - _LONGEST_ENDING):
            stem = stem[:-1]
        return self.setdefault(word, min(1.0, self._profile.get(stem, 0) / self._enough))


def sentences_in(text: str) -> Iterator[str]:
    """A short block of code is one, and so is each line of a list."""
    for number, part in enumerate(text.split("```")):
        is_code = number % 2 and len(part) <= LONGEST
        for line in [part.partition("\n")[2] or part] if is_code else part.splitlines():
            line = " ".join(line.split())
            for sentence in [f"`{line}`"] if is_code else re.split(_END if line.isascii() else _ANY_END, line):
                while len(sentence) > LONGEST:
                    cut = sentence.rfind(" ", LONGEST // 2, LONGEST) + 1 or LONGEST
                    yield sentence[:cut].rstrip()
                    sentence = sentence[cut:]
                yield from [sentence] if sentence.strip("`-#* ") else []


def start_of(text: str, room: int) -> str:
    """Its first sentences, or the first words of a long one."""
    sentences = list(sentences_in(text[: room + LONGEST]))
    count = max((n for n in range(len(sentences) + 1) if len(" ".join(sentences[:n])) <= room), default=0)
    shown = " ".join(sentences[:count]) or " ".join(sentences)[:room].rsplit(" ", 1)[0]
    return shown if count == len(sentences) else f"{shown} {GAP}"


def condensed(
    talks: Sequence[Talk], room: int, is_known: Callable[[str], bool] = lambda _text: False
) -> list[list[Json]]:
    """For each talk, its turns by their sides, with the best sentences of all that fit into that many characters."""
    sentences, worths = list[Sentence](), list[float]()
    for number, talk in enumerate(talks):
        own = [
            Sentence(number, place, side, text)
            for place, turn in enumerate(talk.turns)
            for side, said in zip(_SIDES, (turn.text, turn.reply))
            for text in sentences_in(said)
        ]
        sentences, worths = sentences + own, worths + _worths(own, talk)
    is_short = sum(len(one.text) + _COST_OF_A_SIDE for one in sentences) <= min(room, _SHORT)
    chosen, sides, seen = set[int](), set[tuple[object, ...]](), set[str]()
    for place in sorted(range(len(sentences)), key=lambda place: (worths[place], place), reverse=True):
        one = sentences[place]
        is_apart = chosen.isdisjoint((place - 1, place + 1))
        cost = len(one.text) + one.text.count('"') + talks[one.talk].cost * (one[:1] not in sides)
        cost += 1 + (len(GAP) + 1) * is_apart if one[:3] in sides else _COST_OF_A_SIDE
        is_wanted = (is_short or worths[place] > 0) and one.text not in seen
        if is_wanted and cost <= room and not is_known(one.text):
            room -= cost
            chosen.add(place)
            sides.update((one[:1], one[:3]))
            seen.add(one.text)
    return [_joined(sentences, {one for one in chosen if sentences[one].talk == talk}) for talk in range(len(talks))]


def _worths(sentences: Sequence[Sentence], talk: Talk) -> list[float]:
    worths: list[float] = []
    particulars = _Particulars(talk.profile)
    for place, one in enumerate(sentences):
        before, after = sentences[max(0, place - 1)], sentences[place + 2 : place + 3]
        worth = _worth_of(one, talk.terms, particulars)
        worth -= 0.3 * talk.doubts[one.turn] if talk.doubts else 0
        worth += 0.6 * (one.turn + 1) / len(talk.turns)  # late beats early
        worth += 0.4 * (one.side == "agent" and all(other[:3] != one[:3] for other in after))  # how the answer ended
        worth += 1.5 * (place == 0)  # what all of this was about
        # What a colon announces is worth as much as the announcement.
        is_listed = before.text.endswith(":") or (one.text[0] in "-*" and before.text[0] in "-*")
        worths.append(max(worth, worths[-1] - 0.3) if place and before[:3] == one[:3] and is_listed else worth)
    # Each side's best comes before another's second best.
    by_worth = sorted(range(len(sentences)), key=worths.__getitem__)
    for place in {sentences[place][:3]: place for place in by_worth}.values():
        worths[place] += 0.6
    return worths


def _worth_of(sentence: Sentence, terms: Collection[str], particulars: _Particulars) -> float:
    """What the person said beats what the agent proposed, and a particular beats the routine of any session."""
    text, is_agents = sentence.text.lower(), sentence.side == "agent"
    words = set(text.translate(_PUNCTUATION).split())
    return (
        0.3 * (not is_agents)
        + 0.5 * min(3, sum(map(text.__contains__, terms)))
        + 0.8 * min(4, sum(map(particulars.__getitem__, words)))
        + 0.5 * min(2, len(_SETTLING & words))
        + 0.5 * ("`" in text or "_" in text or not _DIGITS.isdisjoint(text))
        - 0.7 * min(2, len(_ROUTINE & words))
        - 1.5 * (text.startswith(_IN_PASSING) or (is_agents and text.endswith("?")))
        - len(text) / 500
    )


def _joined(sentences: Sequence[Sentence], chosen: Collection[int]) -> list[Json]:
    turns: dict[int, Json] = {}
    for place in sorted(chosen):
        _talk, turn, side, text = sentences[place]
        said = turns.setdefault(turn, {})
        gap = [GAP] * (side in said and place - 1 not in chosen)
        said[side] = " ".join([*filter(None, [said.get(side)]), *gap, text])
    return list(turns.values())
