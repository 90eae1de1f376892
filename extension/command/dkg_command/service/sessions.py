"""A session, as a daemon lists it."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from dkg_runtime.clock import unix_seconds
from dkg_runtime.text import as_text

# The node accepts no other id, and the id names a file.
_SESSION_ID = re.compile(r"[A-Za-z0-9._:-]{1,200}")


class Address(NamedTuple):
    socket_path: str
    active_id: str  # what commands name; it outlasts /new
    session_id: str  # the transcript's


class Session(NamedTuple):
    address: Address
    name: str
    transcript: str
    worker_pid: object
    active_at: float
    clients: int
    is_busy: bool


def session_in(row: dict[str, Any], socket_path: str) -> Session | None:
    """None for a sub-agent, and for a session that is stopped or whose worker has died."""
    address = Address(socket_path, as_text(row.get("activeSessionId")), as_text(row.get("sessionId")))
    is_live = address.active_id and row.get("workerState") == "ready"
    if not is_live or row.get("rlmDepth") or not _SESSION_ID.fullmatch(address.session_id):
        return None
    clients = row.get("attachedClients")
    return Session(
        address=address,
        name=as_text(row.get("sessionName")),
        transcript=as_text(row.get("sessionFile")),
        worker_pid=row.get("workerPid"),
        active_at=unix_seconds(as_text(row.get("lastActivityAt"))) or 0,
        clients=clients if isinstance(clients, int) else 0,
        is_busy=is_busy(row),
    )


def is_busy(row: dict[str, Any]) -> bool:
    """`activity` says "working" of idle sessions, and `isStreaming` is false in the wait before a retry."""
    return any(row.get(key) for key in ("isSessionActive", "isCompacting", "isQuotaParked"))
