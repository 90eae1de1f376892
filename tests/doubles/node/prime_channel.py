"""Chat from the node's UI to a Prime Agent session. The node stores these turns itself."""

import json
from http.client import HTTPException

from . import bridges, registry, turns
from .wire import RefusalError, Reply, require, route

BASE = "/api/prime-agent-channel"
BRIDGE_CODES = [
    f"PRIME_AGENT_{name}"
    for name in ("PROVIDER_UNAUTHORIZED", "TURN_ABORTED", "PROVIDER_ERROR", "TURN_TIMEOUT", "DELIVERY_FAILED")
]


@route("GET", f"{BASE}/health", locked=False)
def health(node, _request):
    return bridges.health(node, 5)


@route("POST", f"{BASE}/send", locked=False)
def send(node, request):
    message, response = _forward(node, request.json(), "/send")
    with response:
        raw = response.read().decode()
    answer = _parse(raw)
    answer = answer if isinstance(answer.get("text"), str) else {"text": raw}
    return {**answer, **_store(node, message, answer["text"], "stored")}


@route("POST", f"{BASE}/stream", locked=False)
def stream(node, request):
    message, response = _forward(node, request.json(), "/stream")
    return Reply(200, _relay(node, message, response), {"Content-Type": "text/event-stream; charset=utf-8"})


def _forward(node, body, path):
    text, correlation_id = body.get("text"), body.get("correlationId")
    require(isinstance(text, str) and text.strip(), 'Missing "text"')
    require(isinstance(correlation_id, str) and bridges.ID.fullmatch(correlation_id), 'Invalid "correlationId"')
    session = _choose_session(node, body.get("sessionId"))
    require(bridges.probe(node, session, 3), "The bridge is offline", 503, code="PRIME_AGENT_BRIDGE_OFFLINE")
    message = {key: body[key] for key in ("text", "correlationId", "contextGraphId", "metadata") if key in body}
    message |= {"sessionId": session["sessionId"], "identity": body.get("identity", "owner")}
    try:
        response = bridges.ask(node, session, "POST", path, message)
    except (OSError, HTTPException) as error:
        raise RefusalError(502, "Bridge error", code="BRIDGE_ERROR", details=str(error)) from error
    if response.status != 200:
        with response:
            raise _refusal(response.status, response.read().decode(), path)
    return message, response


def _choose_session(node, wanted):
    require(wanted != bridges.MEMORY_PREFIX, "Invalid session id", code="INVALID_SESSION_ID")
    record = registry.describe(node, "prime-agent")
    enabled = record["enabled"] and record["capabilities"]["localChat"]
    require(enabled, "The Prime Agent integration is not enabled", 409, code="INTEGRATION_DISABLED")
    sessions = bridges.live_sessions(node)
    if wanted:
        sessions = [s for s in sessions if s["sessionId"] == wanted.removeprefix(bridges.MEMORY_PREFIX)]
    require(sessions, "No live Prime Agent session", 409, code="PRIME_AGENT_NO_SESSION")
    return sessions[0]


def _refusal(status, raw, path):
    answer = _parse(raw)
    partial = {"text": answer.get("text", "")}
    if status == 429:
        return RefusalError(429, "The session is busy", code="PRIME_AGENT_SESSION_BUSY")
    if status == 504 and path == "/send":
        return RefusalError(504, "No answer", code="PRIME_AGENT_BRIDGE_RESPONSE_TIMEOUT", timeoutMs=900000, **partial)
    if answer.get("code") in BRIDGE_CODES and path == "/send":
        return RefusalError(502, "The turn failed", code=answer["code"], retryable=False, **partial)
    return RefusalError(502, "Bridge error", code="BRIDGE_ERROR", details=raw[:2000])


def _relay(node, message, response):
    """Pass frames on, holding back `error` and `final` until the turn is stored."""
    deltas, errors = [], []
    with response:
        for frame in _frames(response):
            event = _parse(next((line[5:] for line in frame.splitlines() if line.startswith(b"data:")), b""))
            if event.get("type") == "error":
                errors.append(frame)
            elif event.get("type") == "final":
                ids = _store(node, message, event.get("text", "".join(deltas)), "failed" if errors else "stored")
                yield b"".join(errors) + f"data: {json.dumps(event | ids)}\n\n".encode()
                return
            else:
                deltas.append(event["text"] if event.get("type") == "delta" else "")
                yield frame


def _frames(response):
    frame = b""
    for line in response:
        frame += line
        if not line.strip():
            yield frame
            frame = b""


def _store(node, message, reply, state):
    session_id, turn_id = bridges.memory_session_id(message["sessionId"]), message["correlationId"]
    with node.lock:
        turns.store(node, turns.Turn(session_id, turn_id, message["text"], reply, state))
    return {"correlationId": turn_id, "sessionId": session_id, "turnId": turn_id}


def _parse(raw):
    try:
        value = json.loads(raw)
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}
