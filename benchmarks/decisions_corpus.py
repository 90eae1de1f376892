"""Long coding sessions on several subjects, put together from the model-written files in decision_texts/.

In those files a blank line separates subjects, and each line starts with a mark:

    ?  a prompt, weeks later, that needs the decision     >  what the developer said
    +  a piece of the current decision, in any wording    <  what the agent answered
    -  a piece that is outdated                           ~  the rest is from a later session
"""

from __future__ import annotations

import random
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tests.support.homes import Home
from tests.support.transcripts import ClaudeRows

FOLDER = Path(__file__).with_name("decision_texts")

Talk = list[tuple[str, str]]


class Decision(NamedTuple):
    prompt: str
    current: list[list[str]]
    outdated: list[list[str]]
    talks: list[Talk]

    def is_whole_in(self, text: str) -> bool:
        return all(_is_in(piece, text) for piece in self.current)

    def is_outdated_in(self, text: str) -> bool:
        """The text has what was changed, and lacks a piece that only the later session has."""
        changed = (piece for piece in self.current if not _is_in(piece, str(self.talks[0])))
        return any(_is_in(piece, text) for piece in self.outdated) and not all(_is_in(one, text) for one in changed)


def _is_in(wordings: list[str], text: str) -> bool:
    return any(wording.lower() in text.lower().replace('\\"', '"') for wording in wordings)


def _marked(text: str, mark: str) -> list[str]:
    return [line[2:] for line in text.splitlines() if line.startswith(f"{mark} ")]


def _talk_in(text: str) -> Talk:
    return list(zip(_marked(text, ">"), _marked(text, "<"), strict=True))


def decisions(part: str) -> list[Decision]:
    return [
        Decision(
            *_marked(text, "?"),
            *([line.split(" | ") for line in _marked(text, mark)] for mark in "+-"),
            list(map(_talk_in, text.split("\n~\n"))),
        )
        for text in (FOLDER / f"{part}.txt").read_text().split("\n\n")[1:]
    ]


def sessions(subjects: list[Decision], seed: int, in_a_session: int = 4) -> Iterator[Talk]:
    """Each answer is buried in routine remarks, chores come between, and one subject is left and taken up again."""
    chance = random.Random(seed)
    remarks, chores = (FOLDER / "routine.txt").read_text().split("\n\n")

    def at_length(reply: str) -> str:
        said = chance.sample(remarks.splitlines()[1:], chance.randint(3, 9))
        cut = chance.randint(1, len(said))
        return "\n\n".join(filter(None, [" ".join(said[:cut]), reply, " ".join(said[cut:])]))

    for number in range(2):
        talks = [one.talks[number] for one in subjects if len(one.talks) > number]
        chance.shuffle(talks)
        for start in range(0, len(talks), in_a_session):
            parts = [[(asked, at_length(reply)) for asked, reply in talk] for talk in talks[start:][:in_a_session]]
            if len(parts[0]) > 3:
                parts[:2] = [parts[0][:-1], *parts[1:2], parts[0][-1:]]
            yield [turn for part in parts for turn in (*part, *chance.sample(_talk_in(chores), chance.randint(0, 2)))]


def write_transcripts(home: Home, folder: Path, talks: list[Talk]) -> None:
    """As Claude Code's, a session to an hour."""
    for number, talk in enumerate(talks):
        moments = iter(range(int(time.time()) - 3600 * (len(talks) + 24 - number), 2**40, 10))
        rows = ClaudeRows.new(home, folder, clock=moments.__next__)
        for prompt, reply in talk:
            rows.turn(prompt, reply)
