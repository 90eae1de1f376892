"""A session, as a daemon lists it."""

from __future__ import annotations

import itertools
import json
import os
import re
import socket
import time
import uuid
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from ..shared import disk
from ..shared.clock import unix_seconds
from ..shared.errors import Fault
from ..shared.text import as_object, as_text

# The node accepts no other id, and the id names a file.
_SESSION_ID = re.compile(r"[A-Za-z0-9._:-]{1,200}")


Frame = dict[str, Any]

PROTOCOL = {"name": "prime-agent.daemon", "version": 7}
_NEEDED_CAPABILITY = "session_input_admission"
_ATTACH_CAPABILITIES = ("attach_snapshot", "event_sequence", "slim_attach")
# The daemon itself waits 5 s for each worker that hangs, and twice in one listing.
_ANSWER_SECONDS = 15
_LONGEST_LINE = 256 * disk.MIB
_RESTART = "Restart Prime Agent's daemon."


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


class DaemonError(Exception):
    """The fault never quotes the daemon, whose errors may hold a provider's text."""

    def __init__(self, socket_path: str, problem: str, fix: str = _RESTART) -> None:
        self.fault = Fault(f"Prime Agent's daemon at {socket_path} {problem}.", fix)
        super().__init__(self.fault.detail)


class DaemonGoneError(DaemonError):
    """Nothing listens there any more, which is how every daemon ends."""


@contextmanager
def connect(socket_path: str) -> Iterator[Connection]:
    """Leaving the block detaches from every session, and stops no turn."""
    with socket.socket(socket.AF_UNIX) as stream:
        stream.settimeout(_ANSWER_SECONDS)
        try:
            _check_owner(socket_path)
            stream.connect(socket_path)
        except (FileNotFoundError, ConnectionRefusedError):
            raise DaemonGoneError(socket_path, "has ended") from None
        except OSError as error:
            raise DaemonError(socket_path, f"cannot be reached ({error.strerror or error})") from None
        yield Connection(stream, socket_path)


def _check_owner(socket_path: str) -> None:
    """The name is guessable and there is no login, so another account could pose as the daemon."""
    us = os.geteuid()
    if os.stat(socket_path).st_uid != us or os.stat(os.path.dirname(socket_path)).st_uid not in (us, 0):
        fix = "Have root remove it, or give Prime Agent a TMPDIR of the developer's own."
        raise DaemonError(socket_path, "belongs to another account, so it was not used", fix)


class Connection:
    def __init__(self, stream: socket.socket, socket_path: str) -> None:
        self._stream, self._path = stream, socket_path
        # A repeated client and command id would return the old answer and run nothing.
        self._client_id = f"dkg-fleet-{uuid.uuid4().hex}"
        self._ids = itertools.count(1)
        self._buffer = bytearray()
        self._unread: deque[Frame] = deque()
        deadline = time.monotonic() + _ANSWER_SECONDS
        # A daemon that is starting sends its news before it greets.
        while (frame := self._next_before(deadline)).get("type") != "daemon_hello":
            pass
        self._check_greeting(frame)

    def sessions(self) -> list[Session]:
        rows = self.call("list").get("sessions")
        if not isinstance(rows, list):
            raise DaemonError(self._path, "lists its sessions in an unknown form", "Upgrade dkg.fleet.")
        return [session for row in rows if (session := session_in(as_object(row), self._path))]

    def find(self, address: Address) -> Session | None:
        """Listing is the one way to ask that never starts a stopped session."""
        return next((session for session in self.sessions() if session.address == address), None)

    def attach(self, address: Address) -> Frame:
        """The session's snapshot. Its events follow."""
        answer = self.call("attach", activeSessionId=address.active_id, capabilities=_ATTACH_CAPABILITIES)
        return as_object(answer.get("snapshot"))

    def call(self, kind: str, **fields: object) -> Frame:
        """The data of the answer. Whatever comes before it is kept for `receive`."""
        command_id, deadline = self.send(kind, **fields), time.monotonic() + _ANSWER_SECONDS
        while not is_answer(frame := self._next_before(deadline), command_id):
            self._unread.append(frame)
        if frame.get("success") is not True:
            raise DaemonError(self._path, f"refused the command {kind}")
        return as_object(frame.get("data"))

    def send(self, kind: str, **fields: object) -> str:
        """The id that the answer will have."""
        command_id = str(next(self._ids))
        command = {"type": kind, "id": command_id, **fields}
        envelope = {"type": "command", "id": command_id, "protocol": PROTOCOL, "clientId": self._client_id}
        try:
            self._stream.settimeout(_ANSWER_SECONDS)
            self._stream.sendall(json.dumps({**envelope, "command": command}).encode() + b"\n")
        except OSError:
            raise DaemonGoneError(self._path, "takes no more commands") from None
        return command_id

    def receive(self, timeout: float) -> Frame | None:
        return self._unread.popleft() if self._unread else self._next(time.monotonic() + timeout)

    def _next_before(self, deadline: float) -> Frame:
        frame = self._next(deadline)
        if frame is None:
            raise DaemonError(self._path, f"did not answer within {_ANSWER_SECONDS} s")
        return frame

    def _next(self, deadline: float) -> Frame | None:
        searched = 0
        while (end := self._buffer.find(b"\n", searched)) < 0:
            searched = len(self._buffer)
            if searched > _LONGEST_LINE:
                raise DaemonError(self._path, f"sent a line of over {_LONGEST_LINE // disk.MIB} MiB")
            self._stream.settimeout(max(deadline - time.monotonic(), 0.001))
            try:
                received = self._stream.recv(256 * 1024)
            except socket.timeout:
                return None
            except OSError:
                received = b""
            if not received:
                raise DaemonGoneError(self._path, "closed the connection")
            self._buffer += received
        line = bytes(self._buffer[:end])
        del self._buffer[: end + 1]
        return disk.load_object(line) or {}

    def _check_greeting(self, hello: Frame) -> None:
        protocol, capabilities = as_object(hello.get("protocol")), hello.get("serverCapabilities")
        agent = f"Prime Agent {as_text(hello.get('appVersion'))[:40] or 'of an unknown version'}"
        fix = "Upgrade dkg.fleet to a release that knows it."
        if protocol.get("name") != PROTOCOL["name"]:
            raise DaemonError(self._path, f"does not speak {PROTOCOL['name']}", fix)
        if protocol.get("version") != PROTOCOL["version"]:
            found = f"version {protocol.get('version')!r:.20} of its protocol ({agent})"
            raise DaemonError(self._path, f"speaks {found}, and the service knows only {PROTOCOL['version']}", fix)
        if not isinstance(capabilities, list) or _NEEDED_CAPABILITY not in capabilities:
            raise DaemonError(self._path, f"lacks the capability {_NEEDED_CAPABILITY} ({agent})", fix)


def is_answer(frame: Frame, command_id: str) -> bool:
    return frame.get("type") == "response" and frame.get("id") == command_id
