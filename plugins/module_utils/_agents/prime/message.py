"""prime_message: one prompt to a live session, and its answer."""

from __future__ import annotations

import uuid
from collections.abc import Iterator
from http.client import HTTPResponse
from typing import Any

from ..._engine.module import Outcome
from ..._engine.parallel import Deadline
from ..._runtime.disk import MIB, load_object
from ..._runtime.errors import DkgError
from ..._runtime.node import http
from ..._runtime.node.tokens import Token
from . import bridge, sessions
from .layout import Layout
from .machine import PrimeAdapterFiles
from .sessions import Descriptor

_PROBE_SECONDS = 5
_STREAM_LIMIT = 32 * MIB
_FAILURES = {
    "PRIME_AGENT_PROVIDER_UNAUTHORIZED": "The model's provider refused the credentials. Log in again in Prime Agent.",
    "PRIME_AGENT_PROVIDER_ERROR": "The model's provider failed. The session shows its error; mend that and try again.",
    "PRIME_AGENT_TURN_ABORTED": "The turn was aborted in the session. Ask the developer before you send it again.",
    "PRIME_AGENT_TURN_TIMEOUT": "The turn ran into the bridge's hard time limit and was stopped. Send a smaller task.",
    "PRIME_AGENT_DELIVERY_FAILED": "The prompt was not delivered: the session did not start on it. Send it again.",
}


def send(layout: Layout, text: str, *, session_id: str | None, timeout: float, check_mode: bool) -> Outcome:
    deadline = Deadline(timeout)
    installed = PrimeAdapterFiles.observe(layout)
    descriptor = sessions.elect(installed.descriptors, session_id)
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
    session = bridge.probe(
        descriptor, bridge.process_mismatch(descriptor), token, Deadline(min(timeout, _PROBE_SECONDS))
    )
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
        with http.exchange("POST", url, headers=bridge.headers(token), timeout=deadline.left, body=body) as response:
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
