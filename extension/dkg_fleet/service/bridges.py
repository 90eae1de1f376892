"""Keeps a bridge open for each live session that has no extension to open one."""

from __future__ import annotations

import math
import os
import time
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path

from ..shared import disk
from ..shared.clock import iso_stamp, unix_seconds
from ..shared.service_files import ServiceStatus
from ..shared.text import as_text
from .daemon import Address, Session
from .relay import Conversation, Limits, OnPrompt
from .server import BridgeServer, Tokens

_FLUSH_SECONDS = 3


_MILLISECOND = 0.001


@dataclass(frozen=True)
class _Bridge:
    server: BridgeServer
    opened_at: float
    is_new: bool  # the session was opened, or resumed, while the service ran


class Bridges:
    def __init__(self, descriptors: Descriptors, tokens: Tokens, limits: Limits, on_prompt: OnPrompt) -> None:
        self._descriptors, self._tokens, self._limits, self._on_prompt = descriptors, tokens, limits, on_prompt
        self._open: dict[Address, _Bridge] = {}
        self._has_looked = False

    def match(self, sessions: Sequence[Session]) -> None:
        by_id = {session.address.session_id: session for session in sessions}
        active_at, ours = {}, []
        for session_id, session in by_id.items():
            if (stamp := self._descriptors.extension_stamp(session)) is None:
                ours.append(session)
            else:
                active_at[session_id] = stamp
        for address in self._open.keys() - {session.address for session in ours}:
            self._close(address)
        for session in ours:
            bridge = self._open.get(session.address) or self._start(session.address)
            active_at[session.address.session_id] = max(session.active_at, bridge.opened_at if bridge.is_new else 0)
        self._has_looked = True
        stamps = election_stamps(active_at, {name for name, session in by_id.items() if self._has_terminal(session)})
        for session in ours:
            bridge = self._open[session.address]
            self._descriptors.publish(session, bridge.server.port, bridge.opened_at, stamps[session.address.session_id])

    def close(self) -> None:
        """Turns in progress get a moment to tell their callers."""
        servers = [bridge.server for bridge in self._open.values()]
        for address in list(self._open):
            self._close(address)
        deadline = time.monotonic() + _FLUSH_SECONDS
        while any(one.replies or one.conversation.is_attached for one in servers) and time.monotonic() < deadline:
            time.sleep(0.01)

    def has_extension(self, session: Session) -> bool:
        return self._descriptors.extension_stamp(session) is not None

    def has_turn_in(self, session: Session) -> bool:
        bridge = self._open.get(session.address)
        return bridge is not None and bridge.server.conversation.is_attached

    def _has_terminal(self, session: Session) -> bool:
        return session.clients > (1 if self.has_turn_in(session) else 0)

    def _start(self, address: Address) -> _Bridge:
        server = BridgeServer(Conversation(address, self._limits, self._on_prompt), self._tokens)
        bridge = self._open[address] = _Bridge(server, time.time(), is_new=self._has_looked)
        return bridge

    def _close(self, address: Address) -> None:
        server = self._open.pop(address).server
        try:
            self._descriptors.withdraw(address.session_id)
        finally:
            server.conversation.end()
            server.close()


class Descriptors:
    def __init__(self, folder: Path, release: str) -> None:
        self._folder, self._release = folder, release

    def extension_stamp(self, session: Session) -> float | None:
        """The `lastActiveAt` that the extension has published, if it is loaded in this session."""
        stored = disk.read_object(self._path(session.address.session_id))
        if stored.get("pid") is None or stored["pid"] != session.worker_pid:
            return None
        return unix_seconds(as_text(stored.get("lastActiveAt"))) or 0

    def publish(self, session: Session, port: int, started_at: float, active_at: float) -> None:
        content = {
            "sessionId": session.address.session_id,
            "bridgeUrl": f"http://127.0.0.1:{port}",
            "pid": os.getpid(),
            "startedAt": _stamp(started_at),
            "lastActiveAt": _stamp(active_at),
            **({"sessionName": session.name} if session.name else {}),
            "release": self._release,
        }
        path = self._path(session.address.session_id)
        if disk.read_object(path) != content:
            with disk.staged(path, disk.dump_json(content)) as ready:
                if self.extension_stamp(session) is None:  # it may have loaded while the file was synced
                    os.replace(ready, path)

    def withdraw(self, session_id: str) -> None:
        path = self._path(session_id)
        if disk.read_object(path).get("pid") == os.getpid():
            path.unlink(missing_ok=True)

    def remove_left_by(self, killed: ServiceStatus) -> None:
        """The node would take those descriptors for live as soon as their pid is used again."""
        for path in (self._folder / name for name in disk.names_in(self._folder)):
            stored = disk.read_object(path)
            if disk.is_temporary(path.name) or (stored.get("pid"), stored.get("release")) == killed[:2]:
                path.unlink(missing_ok=True)

    def _path(self, session_id: str) -> Path:
        return self._folder / f"{session_id}.json"


def _stamp(seconds: float) -> str:
    return iso_stamp(datetime.fromtimestamp(round(seconds, 3), timezone.utc))


def election_stamps(active_at: Mapping[str, float], with_terminal: Container[str]) -> dict[str, float]:
    """Unaddressed chat goes to the session with the latest stamp, and should go to one that somebody is looking at.

    Each gets its own time, but set back where one without a terminal would beat one with.
    """
    published = {session: moment for session, moment in active_at.items() if session in with_terminal}
    ceiling = min(published.values(), default=math.inf)
    for session in sorted(active_at.keys() - published.keys(), key=lambda one: (active_at[one], one), reverse=True):
        ceiling = published[session] = min(active_at[session], ceiling - _MILLISECOND)
    return published
