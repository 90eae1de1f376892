"""The line on a terminal that says that a slow verb is still working."""

from __future__ import annotations

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_QUIET_SECONDS = 2
_CLEAR_LINE = "\r\x1b[K"


class ProgressLine:
    def __init__(self, label: str) -> None:
        self._label, self._done = label, threading.Event()
        self._thread: threading.Thread | None = None

    def start(self) -> None:
        self._done.clear()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._done.set()
        if self._thread:
            self._thread.join()
        self._thread = None

    @contextmanager
    def paused(self) -> Iterator[None]:
        was_running = self._thread is not None
        self.stop()
        yield
        if was_running:
            self.start()

    def _run(self) -> None:
        started = time.monotonic()
        if self._done.wait(_QUIET_SECONDS):
            return
        while not self._done.is_set():
            _show(f"{self._label}: still working, {time.monotonic() - started:.0f} s")
            self._done.wait(1)
        _show("")


def _show(text: str) -> None:
    print(_CLEAR_LINE + text, end="", file=sys.stderr, flush=True)
