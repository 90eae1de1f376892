"""How trouble is told: as a fault that is reported, or as an error that stops the run."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple


class Fault(NamedTuple):
    detail: str
    fix: str


class DkgError(Exception):
    """A refusal or a failure. The message names the cause and the remedy, and never holds a secret.

    If the node answered, `status` and `answer` hold what it said.
    """

    done: Sequence[str] = ()  # the steps of a plan that had been taken by then

    def __init__(self, message: str, status: int | None = None, answer: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.answer = answer or {}


class GuardError(DkgError):
    """The machine's operator has not allowed this. Nothing was sent."""


class NodeUnavailableError(DkgError):
    """The node is down or busy, and changed nothing. The call can be made again later."""

    retry_after = 0  # the seconds for which the node asked to be left alone


class OutcomeUnknownError(DkgError):
    """The node may have done the work. Look before calling again."""


class StalePlanError(Exception):
    """Somebody changed the machine after it was observed, so the rest of the plan has to be made again."""
