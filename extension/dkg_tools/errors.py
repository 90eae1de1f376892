"""What a tool can raise. Every message is meant for the model or the developer to read."""

from __future__ import annotations

from typing import Any


class DkgError(Exception):
    """A call failed. If the node answered, `status` and `answer` hold what it said."""

    def __init__(self, message: str, status: int | None = None, answer: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.answer = answer or {}


class GuardError(DkgError):
    """The machine's operator has not allowed this. Nothing was sent."""


class NodeUnavailableError(DkgError):
    """The node is down or busy, and changed nothing. The call can be made again later."""


class OutcomeUnknownError(DkgError):
    """The node may have done the work. Look before calling again."""
