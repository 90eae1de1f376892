"""The service's main loop. It follows setup, so connecting or removing an agent needs no restart."""

from __future__ import annotations

import itertools
import logging
import math
import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

from ..cli.notices import notify_desktop_soon
from ..memory import Memory
from ..migration.steps import migrate
from ..settings import Connection, connections_of
from ..shared import disk
from ..shared.errors import DkgError, Fault
from ..shared.paths import AccountPaths
from ..shared.service_files import HEARTBEAT_SECONDS, ServiceFiles, ServiceStatus
from ..sync.waking import wake
from .bridges import Bridges, Descriptors
from .recorder import Progress, Recorder
from .relay import Limits
from .roster import Roster

_SETUP_TICKS = 4


_WORKER_SECONDS = 600  # with no session at work, this is what brings in the node's news and keeps retention_days


def run(account: AccountPaths, release: Path) -> None:
    """Until a signal. `release` is the folder of this code. When setup switches to another, that one takes over."""
    logging.basicConfig(format="%(asctime)s %(message)s", level=logging.INFO)
    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        # From a thread: the interrupted code may be holding the event's lock.
        signal.signal(number, lambda *_: threading.Thread(target=stop.set).start())
    if not any(map(_is_enabled, connections_of(account))):
        logging.info("No Prime Agent is set up for the service, so it only keeps the node's copy of memory.")
    serve(account, release, stop, Limits())
    if not stop.is_set() and account.current.exists() and account.command.exists():
        os.execv(account.command, [str(account.command), "serve"])


def serve(account: AccountPaths, release: Path, stop: threading.Event, limits: Limits) -> None:
    served: dict[Connection, tuple[ServedAgent, ExitStack]] = {}
    woken_at = -math.inf
    with suppress(DkgError):  # storing then names the cause
        migrate(Memory.of(account))  # how far the transcripts are stored, and what must not come back
    with ExitStack() as at_exit:
        for tick in itertools.count():
            if tick % _SETUP_TICKS == 0:
                connections = connections_of(account)
                if time.monotonic() - woken_at >= _WORKER_SECONDS:
                    woken_at = time.monotonic()
                    wake(account)
                enabled = set(filter(_is_enabled, connections))
                for connection in served.keys() - enabled:
                    served.pop(connection)[1].close()
                for connection in enabled - served.keys():
                    held = at_exit.enter_context(ExitStack())
                    agent = held.enter_context(ServedAgent(connection, account.home, release.name, limits).running())
                    served[connection] = agent, held
            for agent, _held in served.values():
                agent.tick()
            if stop.wait(limits.tick) or disk.read_text(account.current).strip() != release.name:
                return


def _is_enabled(connection: Connection) -> bool:
    files = ServiceFiles(connection.state.parent)
    return files.marker.exists() and files.sessions.is_dir()


class ServedAgent:
    def __init__(self, connection: Connection, home: Path, release: str, limits: Limits) -> None:
        self._files, self._release = ServiceFiles(connection.state.parent), release
        self._settings = partial(connection.settings, home=home)
        self._roster = Roster(self._files.state_dir.parent)
        self._descriptors = Descriptors(self._files.sessions, release)
        progress = Progress(self._settings)
        self._bridges = Bridges(self._descriptors, self._tokens, limits, progress.note_prompt)
        since = self._files.enabled_at() or time.time()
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

    def tick(self) -> None:
        faults = self._faults
        if self._roster.refresh():
            faults = list(self._roster.faults)
            with _noting(faults, "publish its sessions"):
                self._bridges.match([] if self._is_disconnected() else self._roster.sessions)
            with _noting(faults, "store turns"):
                self._recorder.record(self._notify)  # the desktop may have come up since, or the policy changed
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
            self._files.report(ServiceStatus(os.getpid(), self._release, faults))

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
