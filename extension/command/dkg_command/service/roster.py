"""The live sessions of an agent folder.

A listing is dear for the daemon: it asks every worker twice and rewrites every worker's file. So the daemons are asked
when a file shows that something has happened, and otherwise only now and then.
"""

from __future__ import annotations

import math
import os
import time
from pathlib import Path

from dkg_runtime.errors import Fault

from . import daemon
from .discovery import Workers
from .sessions import Session

_IDLE_SECONDS = 15  # closing a terminal, for one, changes no file
_UNSETTLED_SECONDS = 1  # nor does the end of a turn, or a worker that becomes ready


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
