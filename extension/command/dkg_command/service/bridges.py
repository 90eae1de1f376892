"""Keeps a bridge open for each live session that has no extension to open one."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass

from . import election
from .conversation import Conversation, OnPrompt
from .descriptors import Descriptors
from .relay import Limits
from .server import Server, Tokens
from .sessions import Address, Session

_FLUSH_SECONDS = 3


@dataclass(frozen=True)
class _Bridge:
    server: Server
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
        stamps = election.stamps(active_at, {name for name, session in by_id.items() if self._has_terminal(session)})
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
        server = Server(Conversation(address, self._limits, self._on_prompt), self._tokens)
        bridge = self._open[address] = _Bridge(server, time.time(), is_new=self._has_looked)
        return bridge

    def _close(self, address: Address) -> None:
        server = self._open.pop(address).server
        try:
            self._descriptors.withdraw(address.session_id)
        finally:
            server.conversation.end()
            server.close()
