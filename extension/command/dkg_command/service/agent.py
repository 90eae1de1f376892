"""Chat and memory for one Prime Agent folder."""

from __future__ import annotations

import logging
import math
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from dkg_runtime.connections import Connection
from dkg_runtime.controls.notices import notify_desktop_soon
from dkg_runtime.errors import DkgError, Fault
from dkg_runtime.service_files import HEARTBEAT_SECONDS, ServiceFiles, Status

from .bridges import Bridges
from .descriptors import Descriptors
from .progress import Progress
from .recorder import Recorder
from .relay import Limits
from .roster import Roster


class ServedAgent:
    def __init__(self, connection: Connection, home: Path, release: str, limits: Limits) -> None:
        self._files, self._release = ServiceFiles(connection.state.parent), release
        self._settings = partial(connection.settings, home=home)
        self._roster = Roster(self._files.state_dir.parent)
        self._descriptors = Descriptors(self._files.sessions, release)
        progress = Progress(self._files.progress)
        self._bridges = Bridges(self._descriptors, self._tokens, limits, progress.note_prompt)
        since = self._files.ordered_at() or time.time()
        self._recorder = Recorder(lambda cwd: self._settings(cwd=cwd), progress, self._roster, self._bridges, since)
        self._faults: list[Fault] = []
        self._reported_at = -math.inf

    @contextmanager
    def running(self) -> Iterator[ServedAgent]:
        with self._files.serving():
            self._descriptors.remove_left_by(self._files.read_status())
            self._report([])
            logging.info("Serving %s", self._roster.agent_dir)
            self._notify()
            try:
                yield self
            finally:
                self._bridges.close()
                self._files.status.unlink(missing_ok=True)

    def tick(self, on_queued: Callable[[], None]) -> None:
        def after_queueing() -> None:
            on_queued()
            self._notify()  # the desktop may have come up since, or the policy changed

        faults = self._faults
        if self._roster.refresh():
            faults = list(self._roster.faults)
            with _noting(faults, "publish its sessions"):
                self._bridges.match([] if self._is_disconnected() else self._roster.sessions)
            with _noting(faults, "store turns"):
                self._recorder.record(after_queueing)
        # By the wall clock, which health goes by: the monotonic one stands still while a laptop sleeps.
        if faults != self._faults or abs(time.time() - self._reported_at) >= HEARTBEAT_SECONDS:
            self._report(faults)

    def _notify(self) -> None:
        """These sessions have no place for the notice of what is kept."""
        with suppress(DkgError):
            if not (settings := self._settings()).is_disconnected:
                notify_desktop_soon(settings)

    def _report(self, faults: list[Fault]) -> None:
        for fault in faults:
            if fault not in self._faults:
                logging.warning("%s %s", *fault)
        self._faults, self._reported_at = faults, time.time()
        with suppress(OSError):  # health then finds the heartbeat missing
            self._files.report(Status(os.getpid(), self._release, faults))

    def _tokens(self) -> list[str]:
        try:
            access = self._settings().access
        except DkgError:
            return []
        return [token.value for token in (access.own_token, access.token) if token]

    def _is_disconnected(self) -> bool:
        with suppress(DkgError):
            return self._settings().is_disconnected
        return False


@contextmanager
def _noting(faults: list[Fault], job: str) -> Iterator[None]:
    """Chat goes on when storing fails, and the other way round. Both are tried again."""
    try:
        yield
    except DkgError as error:
        faults.append(Fault(f"The service cannot {job}.", str(error)))
    except OSError as error:
        faults.append(Fault(f"The service cannot {job}: {error.strerror}.", "Remove the cause."))
