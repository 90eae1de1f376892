"""Finding the daemons of an agent folder. Each worker's file names its daemon's socket, wherever that is."""

from __future__ import annotations

import math
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..shared import disk
from ..shared.errors import DkgError, Fault
from ..shared.text import as_text
from . import daemon
from .daemon import Session

_IDLE_SECONDS = 15  # closing a terminal, for one, changes no file
_UNSETTLED_SECONDS = 1  # nor does the end of a turn, or a worker that becomes ready


class Worker(NamedTuple):
    """What a worker's file says, less its secret and the time of writing."""

    socket_path: str
    file_name: str
    lifecycle: str
    session_id: str


class Workers:
    def __init__(self, agent_dir: Path) -> None:
        self._root = agent_dir / "daemon-workers"
        self._stamps: dict[str, int] = {}
        self._workers: frozenset[Worker] = frozenset()

    def read(self) -> frozenset[Worker]:
        """Cheap while nothing changes: a daemon replaces these files by renaming, which their folder's time shows."""
        stamps = {}
        with suppress(OSError), os.scandir(self._root) as folders:
            stamps = {folder.path: folder.stat().st_mtime_ns for folder in folders if folder.is_dir()}
        if stamps != self._stamps:
            files = (Path(folder, name) for folder in stamps for name in disk.names_in(Path(folder)))
            self._workers = frozenset(filter(None, (_read(path) for path in files if path.suffix == ".json")))
            self._stamps = stamps
        return self._workers


def _read(path: Path) -> Worker | None:
    try:
        stored = disk.load_object(disk.read(path)) or {}
    except DkgError:
        return None
    socket_path = as_text(stored.get("supervisorSocketPath"))
    if not os.path.isabs(socket_path) or "\0" in socket_path:
        return None
    return Worker(socket_path, path.name, as_text(stored.get("lifecycle")), as_text(stored.get("rootSessionId")))


class Roster:
    def __init__(self, agent_dir: Path) -> None:
        self.agent_dir = agent_dir
        self.asked_at = 0.0  # by the clock that files go by
        self.sessions: list[Session] = []
        self.faults: list[Fault] = []
        self._workers = Workers(agent_dir)
        self._signs: object = None
        self._due_at = -math.inf

    def refresh(self) -> bool:
        """Whether the daemons were asked."""
        workers = self._workers.read()
        transcripts = {session.transcript for session in self.sessions}
        sockets = {worker.socket_path for worker in workers}
        watched = {*sockets, *transcripts, *map(os.path.dirname, transcripts)}
        signs = workers, {path: _changed_at(path) for path in watched}
        has_changed = signs != self._signs
        if not has_changed and time.monotonic() < self._due_at:
            return False
        self._ask(sorted(sockets))
        is_unsettled = has_changed or any(session.is_busy for session in self.sessions)
        self._signs, self._due_at = signs, time.monotonic() + (_UNSETTLED_SECONDS if is_unsettled else _IDLE_SECONDS)
        return True

    def _ask(self, socket_paths: list[str]) -> None:
        sessions: list[Session] = []
        self.faults, self.asked_at = [], time.time()
        for path in socket_paths:
            try:
                with daemon.connect(path) as connection:
                    sessions += filter(self._is_ours, connection.sessions())
            except daemon.DaemonGoneError:
                pass
            except daemon.DaemonError as error:
                # A slow daemon is no reason to drop a turn in progress. Each request asks it again.
                sessions += [session for session in self.sessions if session.address.socket_path == path]
                self.faults.append(error.fault)
        self.sessions = sessions

    def _is_ours(self, session: Session) -> bool:
        """A daemon also runs the sessions of any other agent folder that shares its TMPDIR."""
        folder = Path(session.transcript).parent
        is_an_agents = folder.name == "sessions" and (folder.parent / "settings.json").exists()
        return not is_an_agents or os.path.realpath(folder.parent) == os.path.realpath(self.agent_dir)


def _changed_at(path: str) -> int | None:
    try:
        return os.stat(path).st_mtime_ns
    except (OSError, ValueError):
        return None
