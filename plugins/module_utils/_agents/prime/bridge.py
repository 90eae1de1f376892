"""Talking to a session's bridge, but only once its process is seen to be the one that the descriptor means."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from ..._engine.parallel import Deadline
from ..._engine.processes import HAS_PSUTIL, ProcessMismatch, check_process
from ..._runtime.clock import unix_seconds
from ..._runtime.errors import Fault
from ..._runtime.node import http
from ..._runtime.node.tokens import Token
from ..._runtime.system.current import system
from .sessions import Descriptor

RELOAD = "Have the developer type /reload in that session, or restart it."
_PRUNE = "Run prime_health with prune: true, which deletes its descriptor."


@dataclass(frozen=True)
class Session:
    descriptor: Descriptor
    alive: bool
    fault: Fault | None = None
    busy: bool | None = None  # None unless the bridge said

    @classmethod
    def unwell(cls, descriptor: Descriptor, why: str, fix: str = RELOAD, *, alive: bool = True) -> Session:
        return cls(descriptor, alive, Fault(f"Session {descriptor.session_id} is offline: {why}.", fix))

    def for_ansible(self) -> dict[str, Any]:
        descriptor = self.descriptor
        return {
            "session_id": descriptor.session_id,
            "bridge_url": descriptor.bridge_url,
            "pid": descriptor.pid,
            "started_at": descriptor.started_at,
            "last_active_at": descriptor.last_active_at,
            "alive": self.alive,
            "healthy": self.fault is None,
            "busy": bool(self.busy),
            "detail": self.fault.detail if self.fault else "The bridge answers.",
        }


def process_mismatch(descriptor: Descriptor) -> ProcessMismatch | None:
    if not descriptor.pid_exists:
        return ProcessMismatch(f"its process {descriptor.pid} has ended", is_gone=True)
    alive_at = max(descriptor.modified_at, unix_seconds(descriptor.active_at) or 0)
    mismatch = check_process(int(descriptor.pid), descriptor.port, alive_at=alive_at)
    if mismatch or HAS_PSUTIL or system.is_our_port(urlsplit(descriptor.bridge_url).hostname or "", descriptor.port):
        return mismatch
    return ProcessMismatch(f"this account is not seen to listen on its port {descriptor.port}", is_gone=False)


def headers(token: Token) -> dict[str, str]:
    return {"x-dkg-bridge-token": token.value}


def probe(descriptor: Descriptor, mismatch: ProcessMismatch | None, token: Token | None, deadline: Deadline) -> Session:
    if mismatch:
        fix = _PRUNE if mismatch.is_gone else RELOAD
        return Session.unwell(descriptor, mismatch.detail, fix, alive=not mismatch.is_gone)
    if token is None:
        return Session.unwell(descriptor, "it has no token", "Run the prime playbook once the node has a token.")
    try:
        reply = http.call("GET", f"{descriptor.bridge_url}/health", headers=headers(token), timeout=deadline.left)
    except http.NoAnswerError as error:
        return unanswered(descriptor, str(error))
    if reply.status == 401:
        return Session.unwell(descriptor, f"its bridge refused the token in {token.source}")
    if reply.status != 200 or reply.body.get("ok") is not True:
        return Session.unwell(descriptor, f"its bridge did not say ok (HTTP {reply.status})")
    if reply.body.get("sessionId", descriptor.session_id) != descriptor.session_id:
        return Session.unwell(descriptor, f"another session answers on its port {descriptor.port}")
    return Session(descriptor, alive=True, busy=reply.body.get("busy") is True)


def unanswered(descriptor: Descriptor, cause: str = "no answer in time") -> Session:
    return Session.unwell(descriptor, f"its bridge is not reachable ({cause})")
