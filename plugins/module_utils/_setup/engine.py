"""Observe, plan, apply. Making a step touches nothing, and only `carry_out` runs one."""

from __future__ import annotations

import errno
import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from .._shared.errors import DkgError, StalePlanError
from .locks import one_run_at_a_time

Action = Callable[[], object]


Observed = TypeVar("Observed")

_ROUNDS = 4


class Diff(NamedTuple):
    """A change as `--diff` shows it: only our own keys, and nothing secret."""

    subject: str
    before: Mapping[str, Any] | str
    after: Mapping[str, Any] | str

    def for_ansible(self) -> dict[str, str]:
        before, after = (
            one if isinstance(one, str) else _one_line_for_each_key(one) for one in (self.before, self.after)
        )
        return {"before_header": self.subject, "after_header": self.subject, "before": before, "after": after}


@dataclass(frozen=True)
class Step:
    summary: str  # the same in check mode and in the real run, so it holds no time
    actions: Sequence[Action]
    diff: Diff | None = None
    had_effect: Callable[[], bool] = lambda: True  # asked after the actions; only such steps are reported
    is_routine: bool = False  # bookkeeping of ours, which the diff leaves out unless nothing else is done


@dataclass
class Plan:
    steps: list[Step] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # what will still be wrong after the last step
    notes: list[str] = field(default_factory=list)  # what the operator should know about this run
    result: dict[str, Any] = field(default_factory=dict)


def converge(
    folder: Path, observe: Callable[[], Observed], make_plan: Callable[[Observed], Plan], *, check_mode: bool
) -> Plan:
    """Bring `folder` to the wanted state, and return what was done. Check mode is the plan alone."""
    with one_run_at_a_time(folder):
        plan = look(observe, make_plan)
        return plan if check_mode else carry_out(plan, partial(look, observe, make_plan))


def look(observe: Callable[[], Observed], make_plan: Callable[[Observed], Plan]) -> Plan:
    """All reading is in `observe`. The tests hold every plan to that here."""
    return make_plan(observe())


def carry_out(first: Plan, look_again: Callable[[], Plan]) -> Plan:
    """Apply plans until a fresh look finds nothing left to do."""
    if not first.steps:
        return first
    plan, done = first, list[Step]()
    try:
        for _round in range(_ROUNDS):
            with suppress(StalePlanError), _private_umask():
                for step in plan.steps:
                    _apply(step)
                    done += [step] if step.had_effect() else []
            plan = look_again()
            if not plan.steps:
                return replace(first, steps=done, problems=plan.problems)
        raise DkgError(f"Another program keeps undoing this step: {plan.steps[0].summary}. Stop it and run again.")
    except DkgError as error:
        error.done = [step.summary for step in done]
        raise


def _one_line_for_each_key(values: Mapping[str, Any]) -> str:
    return "".join(f"{json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in values.items())


def _apply(step: Step) -> None:
    try:
        for action in step.actions:
            action()
    except OSError as error:
        if error.errno == errno.ENOTEMPTY:  # a running agent wrote into a folder while it was being deleted
            raise StalePlanError from None
        remedy = "Free some disk space" if error.errno in (errno.ENOSPC, errno.EDQUOT) else "Remove the cause"
        raise DkgError(
            f"Could not {step.summary}: {error.strerror}. Every file is whole. {remedy} and run again."
        ) from None


@contextmanager
def _private_umask() -> Iterator[None]:
    previous = os.umask(0o077)
    try:
        yield
    finally:
        os.umask(previous)
