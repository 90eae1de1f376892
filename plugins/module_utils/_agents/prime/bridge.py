"""Probing a session's bridge and sending it a prompt, but only once its process is seen to be the descriptor's."""

from __future__ import annotations

import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from http.client import HTTPResponse
from typing import Any
from urllib.parse import urlsplit

from ..._setup.installed import Installed
from ..._setup.module import Outcome
from ..._setup.probes import Deadline, ProcessMismatch, check_process, has_psutil
from ..._shared import http, sessions
from ..._shared.address import Token
from ..._shared.clock import unix_seconds
from ..._shared.disk import MIB, load_object
from ..._shared.errors import DkgError, Fault
from ..._shared.sessions import Descriptor
from ..._shared.system import system
from .layout import PrimeLayout, descriptors_of

RELOAD = "Have the developer type /reload in that session, or restart it."
_PRUNE = "Run prime_health with prune: true, which deletes its descriptor."


_PROBE_SECONDS = 5
_STREAM_LIMIT = 32 * MIB
_FAILURES = {
    "PRIME_AGENT_PROVIDER_UNAUTHORIZED": "The model's provider refused the credentials. Log in again in Prime Agent.",
    "PRIME_AGENT_PROVIDER_ERROR": "The model's provider failed. The session shows its error; mend that and try again.",
    "PRIME_AGENT_TURN_ABORTED": "The turn was aborted in the session. Ask the developer before you send it again.",
    "PRIME_AGENT_TURN_TIMEOUT": "The turn ran into the bridge's hard time limit and was stopped. Send a smaller task.",
    "PRIME_AGENT_DELIVERY_FAILED": "The prompt was not delivered: the session did not start on it. Send it again.",
}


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
    if mismatch or has_psutil() or system.is_our_port(urlsplit(descriptor.bridge_url).hostname or "", descriptor.port):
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


def send(layout: PrimeLayout, text: str, *, session_id: str | None, timeout: float, check_mode: bool) -> Outcome:
    deadline = Deadline(timeout)
    installed = Installed.observe(layout)
    descriptor = sessions.elect(descriptors_of(installed), session_id)
    if descriptor is None:
        remedy = "Start Prime Agent, or type /reload in it" if installed.exists else "Run dkg.fleet.prime first"
        raise DkgError(f"No live session has a bridge in {layout.agent_dir}. {remedy}.")
    result = {"changed": True, "session_id": descriptor.session_id, "correlation_id": None, "text": ""}
    if check_mode:
        return Outcome(result)

    token = installed.node().first_usable_token
    if token is None:
        raise DkgError(
            f"There is no token for the bridge in {layout.config}. Run dkg.fleet.prime once the node has one."
        )
    # Asking first keeps the prompt from another session that has come by the same port.
    session = probe(descriptor, process_mismatch(descriptor), token, Deadline(min(timeout, _PROBE_SECONDS)))
    if session.fault:
        return Outcome({**result, "changed": False}, failure=" ".join(session.fault))
    result["correlation_id"] = f"dkg-fleet-{uuid.uuid4()}"
    return Outcome(result, failure=_converse(descriptor, token, text, deadline, result))


def _converse(
    descriptor: Descriptor, token: Token, text: str, deadline: Deadline, result: dict[str, Any]
) -> str | None:
    """Fill in `result`, with as much of the answer as came, and say what went wrong."""
    body = {"text": text, "correlationId": result["correlation_id"], "sessionId": descriptor.session_id}
    url, name = f"{descriptor.bridge_url}/stream", f"Session {descriptor.session_id}"
    try:
        with http.exchange("POST", url, headers=headers(token), timeout=deadline.left, body=body) as response:
            if response.status != 200:
                result["changed"] = False
                return _refusal(name, response.status)
            return _read_answer(response, result)
    except http.TimedOutError:
        return f"{name} timed out: no whole answer came within the timeout. The turn may still be running."
    except http.NoAnswerError as error:
        return f"{name} went offline before its answer was complete ({error}). The turn may have run."


def _refusal(name: str, status: int) -> str:
    if status == 429:
        return f"{name} is busy with another turn. Nothing was sent; try again when it is idle."
    return f"{name} refused the prompt with HTTP {status}. Run prime_health to see why."


def _read_answer(response: HTTPResponse, result: dict[str, Any]) -> str | None:
    deltas: list[str] = []
    error: dict[str, Any] | None = None
    try:
        for frame in _frames(response):
            if frame.get("type") == "delta":
                deltas.append(str(frame.get("text", "")))
            elif frame.get("type") == "error":
                error = frame
            elif frame.get("type") == "final":  # the stream need not end here
                deltas = [frame["text"]] if isinstance(frame.get("text"), str) else deltas
                return None if error is None else _failure(error, frame, result)
    finally:
        result["text"] = "".join(deltas)
    raise http.NoAnswerError("the stream ended without its final frame")


def _failure(error: dict[str, Any], final: dict[str, Any], result: dict[str, Any]) -> str:
    code = str(error.get("code"))
    if code in _FAILURES:
        result["code"] = code
        return f"{_FAILURES[code]} ({code})"
    if final.get("timedOut"):
        return "The turn was silent for so long that the bridge gave up on it. It may still be running."
    return "The turn ended without an answer, as when the session is closed or reloaded. It may have run."


def _frames(response: HTTPResponse) -> Iterator[dict[str, Any]]:
    room = _STREAM_LIMIT
    while line := response.readline(room):
        room -= len(line)
        if room <= 0:
            raise http.NoAnswerError(f"more than {_STREAM_LIMIT // MIB} MiB")
        if line.startswith(b"data:"):
            yield load_object(line.removeprefix(b"data:")) or {}
