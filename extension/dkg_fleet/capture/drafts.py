"""What a turn is, for every agent: all from a person's prompt to the last answer to it."""

from __future__ import annotations

import heapq
import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from ..shared.clock import Period
from .turns import Turn
from .work import Step

LONGEST_INTERIM_ANSWER = 400
"""Up to this, what an agent said as it delegated gives way to its later answer, as "I will report back" does."""

_MOST_WORDS_TO_GO_ON = 12


def takes_up(prompt: str) -> bool:
    """Whether it is too short to stand without the unanswered request before it, as "go on" is."""
    return len(prompt.split(maxsplit=_MOST_WORDS_TO_GO_ON)) <= _MOST_WORDS_TO_GO_ON


def are_parted(asked_at: float, next_at: float, removals: Iterable[float]) -> bool:
    """No prompt takes up one from before a forget or an erase. It would bring that back, or be refused with it."""
    return any(asked_at < moment <= next_at for moment in removals)


@dataclass
class Draft:
    """A turn that is being read."""

    session_id: str
    ids: list[str]
    prompts: list[str]
    asked_at: float
    ended_at: float = 0
    reply: str = ""
    failure: str | None = "aborted"  # until it has an answer
    is_over: bool = False  # the agent has stopped, and no hook has sent it back
    steps: list[Step] = field(default_factory=list)
    folders: dict[str, None] = field(default_factory=dict)
    branch: str = ""
    delegations: set[str] = field(default_factory=set)  # whose results it waits for
    may_have_another_id: bool = False
    undoes: list[Period] = field(default_factory=list)
    sub_agents: dict[str, int] = field(default_factory=dict)  # how many steps it has adopted of each
    _later_steps: dict[Step, None] = field(default_factory=dict)
    _kept: str = ""  # of an earlier answer
    _has_concluded: bool = False

    @property
    def is_unanswered(self) -> bool:
        return bool(self.failure) and not self._has_concluded

    def is_taken_up_by(self, text: str, moment: float, removals: Iterable[float]) -> bool:
        return self.is_unanswered and takes_up(text) and not are_parted(self.asked_at, moment, removals)

    def add_prompt(self, turn_id: str, text: str) -> None:
        self.ids += [turn_id] * (turn_id not in self.ids)
        self.prompts.append(text)
        self.is_over = False

    def visit(self, folder: str) -> None:
        if folder:
            self.folders.pop(folder, None)
            self.folders[folder] = None

    def answer(self, text: str, moment: float, *, is_more: bool = False) -> None:
        """It takes the place of the one before, unless it `is_more` of that."""
        self.reply = "\n\n".join(filter(None, [self.reply if is_more else self._kept, text]))
        self.failure, self.is_over, self.ended_at = None, False, moment

    def work(self, moment: float, *steps: Step) -> None:
        self.steps += (step if step.ended_at else step._replace(span=(moment, moment)) for step in steps)
        self.failure, self.is_over, self.ended_at = "aborted", False, moment

    def blank(self) -> Draft:
        """One to gather a sub-agent's work in."""
        return Draft(self.session_id, [""], [], self.asked_at)

    def adopt(self, sub_agent: str, work: Draft, until: float = math.inf) -> None:
        """What a sub-agent has done by then is this turn's work too. Exclusions also go by what it did later."""
        done = [step for step in work.steps if step.ended_at <= until]
        fresh = done[self.sub_agents.get(sub_agent, 0) :]
        self.steps = list(heapq.merge(self.steps, fresh, key=lambda step: step.ended_at))
        self.sub_agents[sub_agent] = len(done)
        self._later_steps |= dict.fromkeys(step for step in work.steps if step.ended_at > until)
        self.folders = work.folders | self.folders

    def stop(self, failure: str | None = None) -> None:
        self.failure = failure or self.failure
        self._has_concluded |= not self.failure
        self.is_over = True

    def resume(self, *, was_delegated: bool) -> None:
        """For a result that arrives from the background."""
        self.stop()
        self._kept, self.is_over = (
            "" if was_delegated and len(self.reply) <= LONGEST_INTERIM_ANSWER else self.reply,
            False,
        )

    def turn(self, *, is_last: bool, is_headless: bool = False) -> Turn | None:
        """None if it came to nothing."""
        if not (self.reply or self.steps):
            return None
        return Turn(
            self.session_id,
            self.ids[0],
            "\n\n".join(filter(None, self.prompts)),
            self.reply,
            self.failure if self.is_unanswered else None,
            self.asked_at,
            max(self.asked_at, self.ended_at),
            tuple(self.steps),
            self.branch,
            tuple(map(Path, self.folders)),
            tuple(self.ids[1:]),
            is_headless,
            bool(self.delegations) or (is_last and (self.is_unanswered or not self.is_over)),
            self.may_have_another_id,
            tuple(self._later_steps),
            tuple(self.undoes),
        )
