"""Empties an agent's outbox in the background, for as long as its process lives."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable

from ..errors import NodeUnavailableError
from ..settings import Settings
from .outbox import Outbox

FIRST_RETRY_SECONDS, LONGEST_RETRY_SECONDS = 1, 15

_LONGEST_RETRY_AFTER_SECONDS = 300

_log = logging.getLogger(__name__)


class Sender:
    def __init__(self, settings: Callable[[], Settings | None]) -> None:
        """`settings` gives None while nothing may be sent."""
        self._settings = settings
        self._woken, self._closing = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def close(self, seconds: float) -> None:
        """What is not sent by then waits for another process."""
        self._closing.set()
        self.wake()
        self._thread.join(seconds)

    def _run(self) -> None:
        pause = FIRST_RETRY_SECONDS
        while True:
            self._woken.clear()
            is_last_pass = self._closing.is_set()
            has_more, asked = self._send()
            # A new turn does not cut short the wait that the node asked for.
            if is_last_pass or (asked and self._closing.wait(min(asked, _LONGEST_RETRY_AFTER_SECONDS))):
                return
            if has_more:
                self._woken.wait(0 if asked else pause)
                pause = min(2 * pause, LONGEST_RETRY_SECONDS)
            else:
                self._woken.wait()
                pause = FIRST_RETRY_SECONDS

    def _send(self) -> tuple[bool, int]:
        """Whether anything still waits, and the seconds for which the node asked to be left alone."""
        try:
            if not (settings := self._settings()):
                return False, 0
            outbox = Outbox(settings)
            failure = outbox.deliver()
            return bool(outbox.waiting()), failure.retry_after if isinstance(failure, NodeUnavailableError) else 0
        except Exception as error:  # whatever it is, nothing would start this thread again
            _log.warning("The writes for the DKG node have to wait: %s", error)
            return True, 0
