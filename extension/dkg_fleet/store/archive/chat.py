"""A turn as the node's quads have it, in both directions."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from typing import NamedTuple

from ...shared import clock, rdf
from ...shared.connections import agent_name
from ...shared.text import Json
from ...sync.channel import Channel
from ..index.entries import TURN, Entry
from ..namespace import NAMESPACE
from ..turn_notes import MARKS, Origin, subject_of
from .snapshot import Quad, Snapshot, texts

CHAT, SCHEMA, DKG = "urn:dkg:chat:", "http://schema.org/", "http://dkg.io/ontology/"
DATE, UPDATES = f"{SCHEMA}dateCreated", f"{DKG}updatesTurn"
STATES = ("pending", "failed", "stored")

_TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
_TEXT, _AUTHOR, _PART_OF = f"{SCHEMA}text", f"{SCHEMA}author", f"{SCHEMA}isPartOf"
_TURN_ID, _STATE, _FAILURE = f"{DKG}turnId", f"{DKG}persistenceState", f"{DKG}failureReason"
_REPLY_TO, _HAS_PROMPT, _USED_TOOL = f"{DKG}replyTo", f"{DKG}hasUserMessage", f"{DKG}usedTool"
_ATTACHMENTS, _USER, _SESSION = f"{DKG}attachmentRefs", f"{CHAT}actor:user", f"{CHAT}session:"

LINKS = (_REPLY_TO, _HAS_PROMPT, UPDATES)


class StoredTurn(NamedTuple):
    record: Json  # as an export has it
    latest: float | None  # when its last part was stored
    parts: list[str]  # the subjects that hold its text
    shared: list[str]  # those that other turns may need too

    @property
    def key(self) -> tuple[str, str]:
        return self.record["session"], self.record["id"]

    @property
    def agent(self) -> str:
        """Empty if unknown."""
        is_prime = self.record["session"].startswith(Channel.of("prime").session_prefix)
        return agent_name(self.record.get("agent", "prime" * is_prime), self.record.get("profile", ""))


def turns_in(chat: Snapshot, notes: Snapshot) -> Iterator[StoredTurn]:
    for subject, properties in chat.subjects():
        names = {name for name, _value in properties}
        if {_TEXT, _PART_OF} <= names and (_REPLY_TO not in names or (_AUTHOR, _USER) in properties):
            yield _turn(chat, notes, subject, properties)


def _turn(chat: Snapshot, notes: Snapshot, first: str, asked: list[tuple[str, str]]) -> StoredTurn:
    """The node's message ids have 32 bits, so in a large memory a few messages share one. Their texts are joined."""

    def described(subjects: list[str]) -> list[tuple[str, str]]:
        return [pair for subject in subjects for pair in chat.properties(subject)]

    replies, turns = chat.pointing_at(first, _REPLY_TO), chat.pointing_at(first, _HAS_PROMPT)
    changes = [change for turn in turns for change in chat.pointing_at(turn, UPDATES)]
    answered, summary = described(replies), described(turns)
    tools, sessions = texts(answered, _USED_TOOL), texts(asked, _PART_OF)
    # A change names a turn id and no session. Where two sessions used one id, it could be the other's.
    own_changes = changes if len(texts(summary, _HAS_PROMPT)) == 1 else []
    last = max([summary, *map(chat.properties, own_changes)], key=_rank)
    said, reply = "\n\n".join(texts(asked, _TEXT)), "\n\n".join(texts(answered, _TEXT))
    prompt, reply = (said, reply) if (_AUTHOR, _USER) in asked else ("", said)
    dates = [date for date in map(clock.unix_seconds, texts(asked + answered + described(changes), DATE)) if date]
    session, turn_id = sessions[0].removeprefix(_SESSION), _first(asked, _TURN_ID) or first.removeprefix(CHAT)
    noted = notes.properties(subject_of(session, turn_id))
    optional = {
        "failure": _first(last, _FAILURE),
        **{name: _first(noted, NAMESPACE + name) for name in Origin._fields},
        **{name: _first(noted, predicate) for name, predicate in MARKS.items()},
        "attachments": _first(last, _ATTACHMENTS) or _first(asked, _ATTACHMENTS),
        "tools": [
            {"name": _first(tool, f"{DKG}toolName"), "arguments": _first(tool, f"{DKG}toolArgs")}
            for tool in map(chat.properties, tools)
        ],
    }
    record = {
        "type": "turn",
        "session": session,
        "id": turn_id,
        "date": clock.iso_stamp(clock.at(min(dates, default=0))),
        "prompt": prompt,
        "reply": _first(last, f"{DKG}assistantReply") or reply,
        "state": STATES[_rank(last)],
        **{name: value for name, value in optional.items() if value},
    }
    return StoredTurn(record, max(dates, default=None), [first, *replies, *tools, *changes], [*turns, *sessions])


def quads_of(record: Json) -> Iterator[Quad]:
    """What the node would have written at the turn's date. Its own route would date the turn today."""
    name = hashlib.sha256(f"{record['session']} {record['id']}".encode()).hexdigest()[:16]
    session, asked, answered = _SESSION + record["session"], f"{CHAT}msg:{name}-0", f"{CHAT}msg:{name}-1"
    moment = clock.unix_seconds(record["date"]) or 0
    common = {_PART_OF: session, _TURN_ID: rdf.quoted(record["id"]), DATE: date_term(moment)}
    descriptions = {
        session: {_TYPE: f"{SCHEMA}Conversation", f"{DKG}sessionId": rdf.quoted(record["session"])},
        asked: {
            **common,
            _TYPE: f"{SCHEMA}Message",
            _AUTHOR: _USER,
            _TEXT: rdf.quoted(record["prompt"]),
            **({_ATTACHMENTS: rdf.quoted(record["attachments"])} if record.get("attachments") else {}),
        },
        answered: {
            **common,
            _TYPE: f"{SCHEMA}Message",
            _AUTHOR: f"{CHAT}actor:agent",
            _TEXT: rdf.quoted(record["reply"]),
            _REPLY_TO: asked,
            DATE: date_term(moment + 0.001),  # the node's UI sorts by it
        },
        f"{CHAT}turn:{record['id']}": {
            **common,
            _TYPE: f"{DKG}ChatTurn",
            _HAS_PROMPT: asked,
            f"{DKG}hasAssistantMessage": answered,
            _STATE: rdf.quoted(record.get("state", "stored")),
            **({_FAILURE: rdf.quoted(record["failure"])} if record.get("failure") else {}),
        },
    }
    yield from ((subject, *pair) for subject, properties in descriptions.items() for pair in properties.items())
    for number, tool in enumerate(record.get("tools", [])):
        subject = f"{CHAT}tool:{name}-{number:04}"
        yield answered, _USED_TOOL, subject
        yield subject, _TYPE, f"{DKG}ToolInvocation"
        yield subject, f"{DKG}toolName", rdf.quoted(tool["name"])
        yield subject, f"{DKG}toolArgs", rdf.quoted(tool["arguments"])


def entry_of(record: Json) -> Entry:
    """As much of a turn as decides whether a removal hides it."""
    date = clock.iso_stamp(clock.at(clock.unix_seconds(record["date"]) or 0))
    return Entry(TURN, "", "", record["prompt"], record["reply"], date)


def notes_of(record: Json) -> list[Quad]:
    subject = subject_of(record["session"], record["id"])
    predicates = {**{name: NAMESPACE + name for name in Origin._fields}, **MARKS}
    return [
        (subject, predicate, rdf.quoted(record[name])) for name, predicate in predicates.items() if record.get(name)
    ]


def date_term(moment: float) -> str:
    return f'"{clock.iso_stamp(clock.at(moment))}"^^<http://www.w3.org/2001/XMLSchema#dateTime>'


def _rank(properties: list[tuple[str, str]]) -> int:
    return max((STATES.index(state) for state in texts(properties, _STATE) if state in STATES), default=len(STATES) - 1)


def _first(properties: list[tuple[str, str]], predicate: str) -> str:
    return next(iter(texts(properties, predicate)), "")
