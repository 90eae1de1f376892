"""What a turn asks for: work of its own, or only a chore or a goodbye."""

from __future__ import annotations

import re
from functools import cached_property

from ..shared.text import Json
from ..store.attempts import only_looks
from ..store.entries import Entry
from ..store.index.prose import prose_of
from ..store.index.terms import routine_terms, telling, terms
from ..store.index.vocabulary import TASK
from .sentences import sentences_in, start_of

_FEWEST_TERMS = 2  # of a request that stands by itself
_OPENING, _LONGEST_BACKGROUND = 200, 4000  # characters
_OF_GIT = frozenset(terms("commit push pr merge ship"))
_COURTESIES = frozenset(
    terms(
        "hi hello hey thanks thx ty cheers bye perfect awesome lgtm danke merci gracias"
        " \u0441\u043f\u0430\u0441\u0438\u0431\u043e \u8c22\u8c22 \u3042\u308a\u304c\u3068\u3046"
    )
)
_BESIDE_THEM = frozenset(
    terms(
        "git main origin open create pull request tomorrow night message sensible meaningful descriptive \u597d\u7684"
    )
)
_FAREWELL = re.compile(
    r"\b(?:for (?:today|tonight)|see you|call it a (?:day|night)|(?:nice|good|great) (?:work|job)|good ?night"
    r"|stop (?:here|there)|that's (?:all|it)|bis morgen|f\u00fcr heute|hasta ma\u00f1ana|por hoy|\u00e0 demain)\b"
    "|\u043d\u0430 \u0441\u0435\u0433\u043e\u0434\u043d\u044f(?: \u0432\u0441[\u0435\u0451])?"
)


class Request:
    def __init__(self, turn: Entry) -> None:
        self.turn = turn
        self.changed: list[str] = [step["changed"] for step in turn.steps if "changed" in step]

    @cached_property
    def commands(self) -> list[Json]:
        """The steps that ran one, unless that only looks."""
        return [step for step in self.turn.steps if "command" in step and not only_looks(step["command"])]

    @cached_property
    def chores(self) -> frozenset[str]:
        """Its terms such as "commit" and "test"."""
        return (_OF_GIT | routine_terms()).intersection(terms(self.turn.text[:_OPENING]))

    @property
    def is_for_git(self) -> bool:
        return not _OF_GIT.isdisjoint(self.chores)

    @cached_property
    def closes(self) -> bool:
        """It only gives thanks, says goodbye or commits."""
        rest, farewells = _FAREWELL.subn(" ", self.turn.text[:_OPENING].lower().replace("\u2019", "'"))
        has_such_a_word = farewells or self.is_for_git or not _COURTESIES.isdisjoint(terms(rest))
        return bool(has_such_a_word) and not (own_terms(rest) or self.changed)

    @property
    def is_routine(self) -> bool:
        """It closes, or only runs the tests or the like."""
        return self.closes or (bool(self.chores) and not (own_terms(self.turn.text[:_OPENING]) or self.changed))

    @property
    def stands_alone(self) -> bool:
        return len(own_terms(self.turn.text[:500])) >= _FEWEST_TERMS or len(self.turn.text.split()) > 4

    def has_done(self, point: str) -> bool:
        """Of a routine one. The point asks for no more than a test run, or than what git was told."""
        told_to_git = _OF_GIT.intersection(terms(" ".join(step["command"] for step in self.commands)))
        asked = point.rpartition(":")[2]
        is_no_more = all(map(str.isdigit, own_terms(asked)))
        return is_no_more and not ((self.chores - _OF_GIT) | told_to_git).isdisjoint(terms(asked))

    def within(self, room: int) -> str:
        """Its start. If that leaves out the first sentence that asks for something of its own, they share the room."""
        prose = prose_of(self.turn.text) or self.turn.text
        asking = (one for one in sentences_in(prose[:_LONGEST_BACKGROUND]) if re.search(f"{TASK} ", one.lower()))
        task = next((one for one in asking if len(own_terms(one)) >= _FEWEST_TERMS), "")
        if task[: room // 2] in (start := start_of(prose, room)):
            return start
        task = start_of(task, room // 2)
        return f"{start_of(prose, room - len(task))} {task}"


def own_terms(text: str) -> set[str]:
    return set(telling(terms(text))) - _OF_GIT - _COURTESIES - _BESIDE_THEM - routine_terms()
