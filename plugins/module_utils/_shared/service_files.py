"""What setup, the service and health tell each other, through files in a Prime Agent adapter's state folder."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from . import disk
from .clock import unix_seconds
from .disk import folder_lock
from .errors import DkgError, Fault
from .ownership import FORMAT_VERSION
from .text import as_text

HEARTBEAT_SECONDS = 20

_STUCK_SECONDS = 6 * HEARTBEAT_SECONDS


class ServiceStatus(NamedTuple):
    pid: object
    release: str
    faults: Sequence[Fault]


class ServiceFiles(NamedTuple):
    state_dir: Path

    @property
    def marker(self) -> Path:
        """Written by setup: this agent is to be served, and since when. schemas/service-order.schema.json"""
        return self.state_dir / "service.json"

    @property
    def status(self) -> Path:
        """Its time is the heartbeat. schemas/service-status.schema.json"""
        return self.state_dir / "service-status.json"

    @property
    def sessions(self) -> Path:
        return self.state_dir / "sessions"

    def enabled_at(self) -> float | None:
        return unix_seconds(as_text(disk.read_object(self.marker).get("since")))

    def read_status(self) -> ServiceStatus:
        stored = disk.read_object(self.status)
        faults = stored.get("faults")
        pairs = [one for one in faults if isinstance(one, dict)] if isinstance(faults, list) else []
        found = [Fault(as_text(one.get("detail")), as_text(one.get("fix"))) for one in pairs]
        return ServiceStatus(stored.get("pid"), as_text(stored.get("release")), found)

    def report(self, status: ServiceStatus) -> None:
        if status == self.read_status():
            os.utime(self.status)
        else:
            content = {**status._asdict(), "faults": [fault._asdict() for fault in status.faults]}
            disk.write(self.status, disk.dump_json({"formatVersion": FORMAT_VERSION, **content}))

    def is_stuck(self) -> bool:
        return self.status.exists() and time.time() - self.status.stat().st_mtime > _STUCK_SECONDS

    @contextmanager
    def serving(self) -> Iterator[None]:
        """The lock ends with the process, so it tells more than a pid."""
        with ExitStack() as held:
            try:
                held.enter_context(folder_lock(self.sessions, 1))  # health holds it for an instant
            except DkgError:
                raise DkgError(f"The service is already running, as process {self.read_status().pid}.") from None
            yield

    def is_served(self, *, within: float = 0) -> bool:
        """`within` is the time to give a service that has just been started."""
        deadline = time.monotonic() + within
        while not (is_locked := self._is_locked()) and time.monotonic() < deadline:
            time.sleep(0.05)
        return is_locked

    def _is_locked(self) -> bool:
        try:
            with folder_lock(self.sessions, 0, shared=True):
                return False
        except DkgError:
            return True
        except OSError:
            return False
