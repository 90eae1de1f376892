"""Long coding sessions on several subjects, from the model-written files in decision_texts/.

Those in whole/ and with_code/ hold sessions as they were written, then labels, and then any prompts that the sessions
have no answer to. The others hold subjects, from which sessions are put together. A blank line separates two
decisions, and each line starts with a mark:

    ?  a prompt, weeks later, that needs the decision     >  what the developer said
    +  a piece of the current decision, in any wording    <  what the agent answered
    *  such a piece that only a later session has         ~  the rest is from a later session
    -  a piece that is outdated
"""

from __future__ import annotations

import random
import re
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from tests.support.homes import Home
from tests.support.transcripts import ClaudeRows

FOLDER = Path(__file__).with_name("decision_texts")
_IN_A_SESSION = 4  # subjects

Talk = list[tuple[str, str]]


class Decision(NamedTuple):
    part: str
    prompt: str
    current: list[list[str]]
    later: list[list[str]]
    outdated: list[list[str]]
    talks: list[Talk]

    def share_in(self, text: str) -> float:
        """Of its current pieces."""
        return sum(_is_in(piece, text) for piece in self.current) / len(self.current)

    def is_outdated_in(self, text: str) -> bool:
        """The text has what was changed, and lacks a piece that only the later session has."""
        has_later = all(_is_in(piece, text) for piece in self.later)
        return any(_is_in(piece, text) for piece in self.outdated) and not has_later


class Product(NamedTuple):
    talks: list[Talk]
    """Its sessions, oldest first."""
    decisions: list[Decision]
    unanswered: Sequence[tuple[str, str]] = ()
    """Prompts on subjects that it never touched, each after its half."""


def _is_in(wordings: list[str], text: str) -> bool:
    return any(wording.lower() in text.lower().replace('\\"', '"') for wording in wordings)


def _marked(text: str, mark: str) -> list[str]:
    return [line[2:].replace("\\n", "\n") for line in text.splitlines() if line.startswith(f"{mark} ")]


def _talk_in(text: str) -> Talk:
    return list(zip(_marked(text, ">"), _marked(text, "<"), strict=True))


def _decision_in(text: str, part: str) -> Decision:
    current, later, outdated = ([line.split(" | ") for line in _marked(text, mark)] for mark in "+*-")
    talks = list(map(_talk_in, text.split("\n~\n")))
    unmarked = [piece for piece in current if talks[0] and not _is_in(piece, str(talks[0]))]
    return Decision(part, *_marked(text, "?"), current + later, later + unmarked, outdated, talks)


def products(folder: str) -> list[Product]:
    """The two halves take turns, so that neither is the older."""
    found = []
    for path in sorted(FOLDER.glob(f"{folder}/*.txt"), key=lambda path: path.stem[::-1]):
        written, labels, *others = re.split("\n=== (?:labels|unanswered)\n", path.read_text())
        said = (re.split("(?m)^(?:USER|AGENT): ", one)[1:] for one in written.split("\n=== session\n")[1:])
        talks = [
            [(asked.strip(), reply.strip()) for asked, reply in zip(one[::2], one[1::2], strict=True)] for one in said
        ]
        part = path.stem.rpartition("_")[0]
        decisions = [_decision_in(text, part) for text in labels.strip().split("\n\n")]
        found.append(Product(talks, decisions, [(part, prompt) for prompt in _marked("".join(others), "?")]))
    return found


def assembled(seed: int) -> Product:
    texts = {part: (FOLDER / f"{part}.txt").read_text().split("\n\n")[1:] for part in ("tuning", "held_out")}
    subjects = [_decision_in(text, part) for part, own in texts.items() for text in own]
    return Product(list(_sessions(subjects, seed)), subjects)


def _sessions(subjects: list[Decision], seed: int) -> Iterator[Talk]:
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
        for start in range(0, len(talks), _IN_A_SESSION):
            parts = [[(asked, at_length(reply)) for asked, reply in talk] for talk in talks[start:][:_IN_A_SESSION]]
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
