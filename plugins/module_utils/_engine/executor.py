"""The one place where plans are carried out."""

from __future__ import annotations

import errno
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from .._runtime.errors import DkgError, StalePlanError
from .locks import one_run_at_a_time
from .steps import Plan, Step

Observed = TypeVar("Observed")

_ROUNDS = 4


def converge(
    folder: Path,
    observe: Callable[[], Observed],
    make_plan: Callable[[Observed], Plan],
    *,
    check_mode: bool,
    also_lock: Sequence[Path] = (),
) -> Plan:
    """Apply plans for `folder` until a fresh look at it finds nothing left to do, and return what was done."""
    with one_run_at_a_time(folder, *also_lock):
        first = plan = make_plan(observe())
        if check_mode or not plan.steps:
            return plan
        done: list[Step] = []
        try:
            for _round in range(_ROUNDS):
                with suppress(StalePlanError), _private_umask():
                    for step in plan.steps:
                        _apply(step)
                        done += [step] if step.had_effect() else []
                plan = make_plan(observe())
                if not plan.steps:
                    return replace(first, steps=done, problems=plan.problems)
            raise DkgError(f"Another program keeps undoing this step: {plan.steps[0].summary}. Stop it and run again.")
        except DkgError as error:
            error.done = [step.summary for step in done]
            raise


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
