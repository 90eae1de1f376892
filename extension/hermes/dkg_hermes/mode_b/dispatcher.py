"""Runs each prompt of a task and step once, a task's steps one after the other, and only so many at a time."""

from __future__ import annotations

import contextlib
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from dkg_runtime.disk import read_object, write_object
from dkg_runtime.ownership import FORMAT_VERSION
from dkg_runtime.text import Json, as_object

from ..profile import Profile
from .gateway import Gateway
from .task import RefusalError, Task

MOST_IN_FLIGHT = 4
_REMEMBERED_SECONDS = 7 * 24 * 3600
_READY_SECONDS = 5


class Dispatcher:
    def __init__(self, profile: Profile, gateway: Gateway) -> None:
        self._gateway = gateway
        self._ledger = profile.state_dir / "mode-b"
        self._changed = threading.Condition()
        self._in_flight = 0
        self._running: set[str] = set()

    def trouble(self) -> str | None:
        return "too_many_tasks" if self._in_flight >= MOST_IN_FLIGHT else self._gateway.trouble()

    def dispatch(self, task: Task) -> Json:
        with self._turn_of(task) as is_our_turn:
            if not is_our_turn:
                return task.failed("deadline_exceeded")
            record = self._record_of(task)
            if record.exists():
                result = read_object(record).get("result") or task.failed("interrupted")
                return {**result, "metadata": {**result.get("metadata", {}), "replayed": True}}
            if not task.seconds_left:
                return task.failed("deadline_exceeded")
            if trouble := self._gateway.trouble(_READY_SECONDS):
                raise RefusalError(503, trouble)
            self._forget_old_records()
            # On disk first: a task that the gateway died under has run, though nobody knows how far.
            header = {"formatVersion": FORMAT_VERSION, "promptDigest": task.prompt_digest}
            write_object(record, {**header, "result": None})
            try:
                result = self._gateway.run(task)
            except RefusalError:
                record.unlink()
                raise
            with contextlib.suppress(OSError):  # the caller still gets the answer, and a repeat gets `interrupted`
                write_object(record, {**header, "result": result})
            return result

    def _record_of(self, task: Task) -> Path:
        """A step's first prompt has the name that release 1.0.0 looks for. That release did not note the prompt."""
        first, own = self._ledger / f"{task.key}.json", self._ledger / f"{task.key}-{task.prompt_digest}.json"
        if own.exists() or not first.exists():
            return own if own.exists() else first
        record = read_object(first)
        if "promptDigest" in record:
            return first if record["promptDigest"] == task.prompt_digest else own
        return first if self._gateway.has_run(task, as_object(record.get("result")).get("output")) else own

    @contextlib.contextmanager
    def _turn_of(self, task: Task) -> Iterator[bool]:
        """False if the deadline came while an earlier step, or an earlier try of this one, was still running."""
        with self._changed:
            if self._in_flight >= MOST_IN_FLIGHT:
                raise RefusalError(429, "too_many_tasks")
            self._in_flight += 1
            is_our_turn = self._changed.wait_for(lambda: task.task_id not in self._running, task.seconds_left)
            self._running.add(task.task_id)
        try:
            yield is_our_turn
        finally:
            with self._changed:
                self._in_flight -= 1
                if is_our_turn:
                    self._running.remove(task.task_id)
                self._changed.notify_all()

    def _forget_old_records(self) -> None:
        for path in self._ledger.glob("*"):
            with contextlib.suppress(FileNotFoundError):
                if time.time() - path.stat().st_mtime > _REMEMBERED_SECONDS:
                    path.unlink()
