"""Stored chat turns."""

import hashlib
import json
import re
import secrets
import uuid
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime

from . import assets, graphs
from .bridges import memory_session_id
from .triples import literal
from .wire import now, require, route

STATES = ["pending", "failed", "stored"]
CHAT = "urn:dkg:chat:"
PREFIXES = {"dkg": "http://dkg.io/ontology/", "schema": "http://schema.org/"}
TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"


@dataclass
class Turn:
    session_id: str
    turn_id: str
    user: str
    assistant: str
    state: str
    created: str = field(default_factory=now)
    messages: list = field(default_factory=lambda: [f"{CHAT}msg:{secrets.token_hex(4)}" for _ in range(2)])
    tools: list = field(default_factory=list)


def store(node, turn):
    """Store a turn once for each (session, turn id). Returns the flags of the answer."""
    known = next((t for t in node.turns if (t.session_id, t.turn_id) == (turn.session_id, turn.turn_id)), None)
    if known is None:
        write_turn(node, turn)
        node.turns.append(turn)
        return {}
    if STATES.index(turn.state) <= STATES.index(known.state):
        return {"duplicate": True}
    _write(node, _describe_transition(turn))
    known.state, known.assistant = turn.state, turn.assistant
    return {"transitioned": True}


def write_turn(node, turn):
    _write(node, _describe(turn))
    for call in turn.tools:
        tool, arguments = f"{CHAT}tool:{secrets.token_hex(4)}", json.dumps(call["args"], separators=(",", ":"))
        about = {
            TYPE: "dkg:ToolInvocation",
            "dkg:toolName": literal(call["name"]),
            "dkg:toolArgs": literal(arguments),
        }
        _write(node, {tool: about, turn.messages[1]: {"dkg:usedTool": tool}})


def in_store(node):
    described = defaultdict(dict)
    for quad in node.triples.read(assets.locate(node, {"contextGraphId": "agent-context"}, "chat-turns").layer("wm")):
        term = quad["object"]
        text = json.loads(term[: term.rindex('"') + 1], strict=False) if term.startswith('"') else term
        described[quad["subject"]][quad["predicate"].rpartition("/")[2]] = text
    changes = [one for one in described.values() if "updatesTurn" in one]
    changes.sort(key=lambda one: datetime.fromisoformat(one["dateCreated"]))
    found = []
    for uri, answer in described.items():
        if asked := described.get(answer.get("replyTo")):
            name = f"{CHAT}turn:{asked['turnId']}"
            last = [described.get(name, {}), *(one for one in changes if one["updatesTurn"] == name)][-1]
            texts = asked["text"], last.get("assistantReply", answer["text"]), last.get("persistenceState", "stored")
            session = asked["isPartOf"].removeprefix(f"{CHAT}session:")
            found.append(Turn(session, asked["turnId"], *texts, asked["dateCreated"], [answer["replyTo"], uri]))
    return sorted(found, key=lambda turn: datetime.fromisoformat(turn.created))


def _describe(turn):
    session, (asked, answered) = f"{CHAT}session:{turn.session_id}", turn.messages
    common = {**_stamp(turn), "schema:isPartOf": session}
    message = {**common, TYPE: "schema:Message"}
    return {
        session: {TYPE: "schema:Conversation", "dkg:sessionId": literal(turn.session_id)},
        asked: {**message, "schema:author": f"{CHAT}actor:user", "schema:text": literal(turn.user)},
        answered: {
            **message,
            "schema:author": f"{CHAT}actor:agent",
            "schema:text": literal(turn.assistant),
            "dkg:replyTo": asked,
        },
        f"{CHAT}turn:{turn.turn_id}": {
            **common,
            TYPE: "dkg:ChatTurn",
            "dkg:hasUserMessage": asked,
            "dkg:hasAssistantMessage": answered,
            "dkg:persistenceState": literal(turn.state),
        },
    }


def _describe_transition(turn):
    return {
        f"{CHAT}turn-transition:{secrets.token_hex(4)}": {
            **_stamp(turn),
            TYPE: "dkg:ChatTurnPersistenceTransition",
            "dkg:updatesTurn": f"{CHAT}turn:{turn.turn_id}",
            "dkg:assistantReply": literal(turn.assistant),
            "dkg:persistenceState": literal(turn.state),
        }
    }


def _stamp(turn):
    created = f'"{turn.created}"^^<http://www.w3.org/2001/XMLSchema#dateTime>'
    return {"dkg:turnId": literal(turn.turn_id), "schema:dateCreated": created}


def quads_of(turn):
    return _quads(_describe(turn))


def _quads(descriptions):
    def expand(term):
        return re.sub("^(dkg|schema):", lambda prefix: PREFIXES[prefix[1]], term)

    return [
        {"subject": subject, "predicate": expand(predicate), "object": expand(value)}
        for subject, properties in descriptions.items()
        for predicate, value in properties.items()
    ]


def _write(node, descriptions):
    if "agent-context" not in node.graphs:
        graphs.add(node, "agent-context", "Agent Context", private=True, announced_by="ontology")
    assets.write(node, assets.locate(node, {"contextGraphId": "agent-context"}, "chat-turns"), _quads(descriptions))


@route("GET", "/api/memory/sessions/*")
def read_session(node, _request, session_id):
    messages = [
        {"uri": uri, "author": author, "text": text}
        | {"ts": turn.created, "turnId": turn.turn_id, "persistStatus": turn.state}
        for turn in node.turns
        if turn.session_id == session_id
        for uri, author, text in zip(turn.messages, ["user", "agent"], [turn.user, turn.assistant], strict=True)
    ]
    require(messages, "Session not found", 404)
    return {"session": session_id, "messages": messages}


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
    turn.tools = [call for call in body.get("toolCalls", []) if isinstance(call, dict) and {"name", "args"} <= {*call}]
    return {"ok": True, **store(node, turn), "turnId": turn_id}
