"""Shortening talk to whole sentences: those that say how it ended, and what was settled on the way."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from ..shared.text import Json
from ..store.entries import Entry
from ..store.index.outlines import Outline

GAP = "[...]"
LONGEST = 500
"""A sentence that is longer, such as a line of a log, counts as several."""

_END = re.compile(r"(?<=[^\d\s][.!?])(?<!\.[eg]\.)(?<!vs\.) |(?<=\S\d[.!?]) |(?<=[\u3002\uff01\uff1f])")
_PUNCTUATION = str.maketrans(dict.fromkeys(',.;:!?()*"', " "))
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
_SIDES = ("user", "agent")
_COST_OF_A_SIDE = 20  # its key and its quotes
_LEAST_WORTH = 0.5


class Sentence(NamedTuple):
    turn: int
    side: str
    text: str


def sentences_in(text: str) -> Iterator[str]:
    """A short block of code is one, and so is each line of a list."""
    for number, part in enumerate(text.split("```")):
        is_code = number % 2 and len(part) <= LONGEST
        for line in [part.partition("\n")[2] or part] if is_code else part.splitlines():
            line = " ".join(line.split())
            for sentence in [f"`{line}`"] if is_code else _END.split(line):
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
    turns: Sequence[Entry],
    room: int,
    terms: Collection[str] = (),
    outlines: Sequence[Outline] = (),
    is_known: Callable[[str], bool] = lambda _text: False,
) -> list[Json]:
    """Each turn of which something fits into that many characters, by its sides.

    `terms` say what is asked, and `outlines` what sets each turn apart from all others.
    """
    sentences = [
        Sentence(number, side, text)
        for number, turn in enumerate(turns)
        for side, said in zip(_SIDES, (turn.text, turn.reply))
        for text in sentences_in(said)
    ]
    worths = _worths(sentences, terms, outlines)
    is_short = sum(len(one.text) + _COST_OF_A_SIDE for one in sentences) <= room
    chosen, sides, seen = set[int](), set[tuple[int, str]](), set[str]()
    for place in sorted(range(len(sentences)), key=lambda place: (worths[place], place), reverse=True):
        one = sentences[place]
        is_alone = not {place - 1, place + 1} & chosen
        cost = (
            len(one.text)
            + 1
            + one.text.count('"')
            + is_alone * (len(GAP) + 1)
            + _COST_OF_A_SIDE * (one[:2] not in sides)
        )
        if (
            cost <= room
            and (is_short or worths[place] >= _LEAST_WORTH)
            and one.text not in seen
            and not is_known(one.text)
        ):
            room -= cost
            chosen.add(place)
            sides.add(one[:2])
            seen.add(one.text)
    return _joined(sentences, chosen)


def _worths(sentences: Sequence[Sentence], terms: Collection[str], outlines: Sequence[Outline]) -> list[float]:
    worths: list[float] = []
    for place, one in enumerate(sentences):
        before, after = sentences[max(0, place - 1)], sentences[place + 2 : place + 3]
        worth = _worth_of(one, terms, outlines[one.turn].terms if outlines else ())
        worth -= 0.25 * outlines[one.turn].doubt if outlines else 0
        worth += 0.6 * (one.turn + 1) / (sentences[-1].turn + 1)  # late beats early
        worth += 0.5 * (one.side == "agent" and all(other[:2] != one[:2] for other in after))  # how the answer ended
        worth += 1.5 * (place == 0)  # what all of this was about
        # What a colon announces is worth as much as the announcement.
        is_listed = before.text.endswith(":") or (one.text[0] in "-*" and before.text[0] in "-*")
        worths.append(max(worth, worths[-1] - 0.3) if place and before[:2] == one[:2] and is_listed else worth)
    # Each side's best comes before another's second best.
    ranks = Counter[tuple[int, str]]()
    for place in sorted(range(len(sentences)), key=worths.__getitem__, reverse=True):
        rank = ranks[sentences[place][:2]]
        worths[place] += -0.15 * min(3, rank) if rank else 0.6
        ranks[sentences[place][:2]] += 1
    return worths


def _worth_of(sentence: Sentence, terms: Collection[str], particulars: Collection[str]) -> float:
    """What the person said beats what the agent proposed, and a particular beats a generality."""
    text, is_agents = sentence.text.lower(), sentence.side == "agent"
    return (
        1.0 * (not is_agents)
        + min(1.5, 0.5 * sum(term in text for term in terms))
        + min(2.0, 0.5 * sum(term in text for term in particulars))
        + min(1.0, 0.5 * len(_SETTLING.intersection(text.translate(_PUNCTUATION).split())))
        + 0.8 * ("`" in text or "_" in text or any(map(str.isdigit, text)))
        - 1.5 * (text.startswith(_IN_PASSING) or (is_agents and text.endswith("?")))
        - len(text) / 200
    )


def _joined(sentences: Sequence[Sentence], chosen: Collection[int]) -> list[Json]:
    turns: dict[int, Json] = {}
    for place in sorted(chosen):
        turn, side, text = sentences[place]
        said = turns.setdefault(turn, {})
        gap = [GAP] * (side in said and place - 1 not in chosen)
        said[side] = " ".join([*filter(None, [said.get(side)]), *gap, text])
    return list(turns.values())
