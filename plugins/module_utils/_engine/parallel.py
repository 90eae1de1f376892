"""Probes that run side by side, under one deadline."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from typing import Generic, TypeVar

from .._runtime.errors import DkgError

T = TypeVar("T")

LONGEST_TIMEOUT_SECONDS = 86400
# Time for a probe that watches the deadline itself to report its own, more exact error.
_GRACE_SECONDS = 0.25


class Deadline:
    def __init__(self, seconds: float) -> None:
        if not 0 < seconds <= LONGEST_TIMEOUT_SECONDS:
            raise DkgError(f"timeout must be more than 0 and at most {LONGEST_TIMEOUT_SECONDS} seconds.")
        self.at = time.monotonic() + seconds

    @property
    def left(self) -> float:
        return max(self.at - time.monotonic(), 0.001)


class Probe(Generic[T]):
    """Starts at once. Its thread is a daemon, so that even a name lookup that hangs cannot hold the module up."""

    def __init__(self, deadline: Deadline, work: Callable[[], T], *, if_late: T) -> None:
        self._give_up_at = time.monotonic() + deadline.left + _GRACE_SECONDS
        self._value = if_late
        self._error: Exception | None = None
        self._thread = threading.Thread(target=self._run, args=(work,), daemon=True)
        self._thread.start()

    def result(self) -> T:
        self._thread.join(self._give_up_at - time.monotonic())
        if self._error:
            raise self._error
        return self._value

    def _run(self, work: Callable[[], T]) -> None:
        try:
            self._value = work()
        except Exception as error:  # raised again in the thread that asks for the result
            self._error = error
