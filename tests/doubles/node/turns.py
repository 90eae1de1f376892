"""Stored chat turns."""

import hashlib
import json
import re
import uuid
from dataclasses import dataclass, field

from .bridges import memory_session_id
from .wire import now, require, route

STATES = ["pending", "failed", "stored"]


@dataclass
class Turn:
    session_id: str
    turn_id: str
    user: str
    assistant: str
    state: str
    created: str = field(default_factory=now)


def store(node, turn):
    """Store a turn once for each (session, turn id). Returns the flags of the answer."""
    known = next((t for t in node.turns if (t.session_id, t.turn_id) == (turn.session_id, turn.turn_id)), None)
    if known is None:
        node.turns.append(turn)
        return {}
    if STATES.index(turn.state) <= STATES.index(known.state):
        return {"duplicate": True}
    known.state, known.assistant = turn.state, turn.assistant
    return {"transitioned": True}


@route("POST", "/api/prime-agent-channel/persist-turn")
def persist_prime_turn(node, request):
    body = request.json()
    _check_ids(body, 200)
    require(isinstance(body.get("userMessage"), str) and body["userMessage"].strip(), "Missing userMessage")
    for call in body.get("toolCalls", []):
        require(isinstance(call, dict) and call.keys() >= {"name", "args", "result"}, "Invalid toolCalls")
    session_id = memory_session_id(body["sessionId"])
    turn_id = body.get("turnId") or body.get("correlationId") or str(uuid.uuid4())
    return {**_persist(node, session_id, turn_id, body), "sessionId": session_id}


@route("POST", "/api/hermes-channel/persist-turn")
def persist_hermes_turn(node, request):
    body = request.json()
    _check_ids(body, 512)
    has_text = body.get("userMessage") or body.get("assistantReply")
    require(has_text, "Missing required field: userMessage or assistantReply")
    return _persist(node, body["sessionId"], body.get("turnId") or _hermes_turn_id(body), body)


def _hermes_turn_id(body):
    discriminator = body.get("idempotencyKey") or body.get("correlationId")
    if not discriminator:
        return f"hermes-{uuid.uuid4()}"
    key = {"sessionId": body["sessionId"], "discriminator": discriminator}
    key |= {name: body.get(name, "") for name in ("profile", "contextGraphId")}
    return "hermes-" + hashlib.sha256(json.dumps(key, separators=(",", ":")).encode()).hexdigest()[:32]


def _check_ids(body, limit):
    require(body.get("sessionId"), "Missing required field: sessionId")
    for name in body.keys() & {"sessionId", "turnId", "correlationId"}:
        valid = isinstance(body[name], str) and re.fullmatch(rf"[A-Za-z0-9._:-]{{1,{limit}}}", body[name])
        require(valid, f"{name} must contain only letters, numbers, dots, underscores, colons, and hyphens")


def _persist(node, session_id, turn_id, body):
    state = body.get("persistenceState", "stored")
    require(state in STATES, "Invalid persistenceState")
    turn = Turn(session_id, turn_id, body.get("userMessage", ""), body.get("assistantReply", ""), state)
    return {"ok": True, **store(node, turn), "turnId": turn_id}
