"""Runs each prompt of a task and step once, a task's steps one after the other, and only so many at a time."""

from __future__ import annotations

import contextlib
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from dkg_runtime.choices import Choices
from dkg_runtime.disk import read_object
from dkg_runtime.errors import DkgError
from dkg_runtime.memory.consent import may_store_turn
from dkg_runtime.memory.dispatch_records import DispatchRecords
from dkg_runtime.paths import working_directory
from dkg_runtime.text import Json, as_object

from ..profile import Profile
from .gateway import Gateway
from .task import RefusalError, Task

MOST_IN_FLIGHT = 4
_READY_SECONDS = 5


class Dispatcher:
    def __init__(self, profile: Profile, gateway: Gateway, task_folder: Callable[[], Path] = working_directory) -> None:
        self._profile, self._gateway, self._task_folder = profile, gateway, task_folder
        self._changed = threading.Condition()
        self._in_flight = 0
        self._running: set[str] = set()

    def trouble(self) -> str | None:
        return "too_many_tasks" if self._in_flight >= MOST_IN_FLIGHT else self._gateway.trouble()

    def dispatch(self, task: Task) -> Json:
        with self._turn_of(task) as is_our_turn:
            if not is_our_turn:
                return task.failed("deadline_exceeded")
            records, asked_at = DispatchRecords(self._profile.settings()), time.time()
            records.expire()
            record = self._record_of(task, records)
            if record.exists():
                result = read_object(record).get("result") or task.failed("interrupted")
                return {**result, "metadata": {**result.get("metadata", {}), "replayed": True}}
            if not task.seconds_left:
                return task.failed("deadline_exceeded")
            if trouble := self._gateway.trouble(_READY_SECONDS):
                raise RefusalError(503, trouble)
            # On disk first: a task that the gateway died under has run, though nobody knows how far.
            records.write(record, task.prompt_digest, None)
            try:
                result = self._gateway.run(task)
            except RefusalError:
                record.unlink(missing_ok=True)
                raise
            kept = result if self._may_store(asked_at) else task.failed("result_not_kept")
            with contextlib.suppress(OSError):  # the caller still gets the answer, and a repeat gets `interrupted`
                records.write(record, task.prompt_digest, kept)
            return result

    def _may_store(self, asked_at: float) -> bool:
        """A result is half of a turn, so it needs the same consent."""
        with contextlib.suppress(DkgError):
            settings = self._profile.settings(cwd=self._task_folder())
            return may_store_turn(settings, Choices.read(settings.account), asked_at, time.time())
        return False

    def _record_of(self, task: Task, records: DispatchRecords) -> Path:
        """A step's first prompt has the name that release 1.0.0 looks for. That release did not note the prompt."""
        first, own = records.folder / f"{task.key}.json", records.folder / f"{task.key}-{task.prompt_digest}.json"
        if own.exists() or not first.exists():
            return own if own.exists() else first
        record = read_object(first)
        if "promptDigest" in record:
            return first if record["promptDigest"] == task.prompt_digest else own
        output = as_object(record.get("result")).get("output")
        return first if self._gateway.has_run(task, output, records.mask) else own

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
