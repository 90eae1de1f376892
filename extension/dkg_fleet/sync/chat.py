"""A turn as the node's quads have it, in both directions."""

from __future__ import annotations

import json
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from ..capture.turns import LONGEST_TEXT, ends_of
from ..shared import clock, rdf
from ..shared.client import Node
from ..shared.rdf import Quad
from ..shared.text import Json
from ..store.entries import Entry, Origin, stamp
from ..store.places import NAMESPACE, NOTES, TURNS, note_subject
from ..store.turns import STATES, as_name, rank_of, turn_of_record
from .anchors import AUTHOR, CHAT, DKG, FORGOTTEN_MARK, HIDDEN_MARK, SCHEMA, UPDATES
from .reading import quads_about

DATE, PART_OF, SESSION = f"{SCHEMA}dateCreated", f"{SCHEMA}isPartOf", f"{CHAT}session:"
_TYPE, _TEXT, _USER = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type", f"{SCHEMA}text", f"{CHAT}actor:user"
_TURN_ID, _SESSION_ID, _STATE = f"{DKG}turnId", f"{DKG}sessionId", f"{DKG}persistenceState"
_REPLY_TO, _HAS_PROMPT, _HAS_REPLY = f"{DKG}replyTo", f"{DKG}hasUserMessage", f"{DKG}hasAssistantMessage"
_FAILURE, _ATTACHMENTS, _USED_TOOL = f"{DKG}failureReason", f"{DKG}attachmentRefs", f"{DKG}usedTool"
_NOTED = (*Origin._fields, "folder")

OF_MESSAGES_AND_SESSIONS = (
    _TYPE,
    _TEXT,
    AUTHOR,
    DATE,
    PART_OF,
    _TURN_ID,
    _SESSION_ID,
    _REPLY_TO,
    _ATTACHMENTS,
    _USED_TOOL,
)
"""The predicates of those that `quads_of` makes again."""

MESSAGES = "messages"
"""In a turn's details, its two subjects, if the node chose them."""

Properties = list[tuple[str, str]]


class NodeTurn(NamedTuple):
    entry: Entry
    quads: list[Quad]  # of its messages and its changes
    is_forgotten: bool  # by an earlier release


class Described:
    def __init__(self, quads: Iterable[Quad] = ()) -> None:
        self._properties: dict[str, dict[tuple[str, str], None]] = defaultdict(dict)
        self._links: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
        self.add(quads)

    def add(self, quads: Iterable[Quad]) -> None:
        for subject, predicate, term in quads:
            self._properties[subject][predicate, term] = None
            if predicate in (_REPLY_TO, _HAS_PROMPT, UPDATES):
                self._links[predicate, term][subject] = None

    def __contains__(self, subject: str) -> bool:
        return subject in self._properties

    def of(self, *subjects: str) -> Properties:
        return [pair for subject in subjects for pair in self._properties.get(subject, ())]

    def pointing_at(self, predicate: str, *targets: str) -> list[str]:
        return [subject for target in targets for subject in self._links.get((predicate, target), ())]


def read_turns(node: Node, subjects: Sequence[str]) -> list[NodeTurn]:
    """Those that these messages and changes are parts of."""
    chat = Described()

    def load(iris: Iterable[str]) -> None:
        chat.add(quads_about(node, TURNS, [iri for iri in iris if iri not in chat]))

    load(subjects)
    load(changed := _texts(chat.of(*subjects), UPDATES))
    load(targets := [*_texts(chat.of(*changed), _HAS_PROMPT), *_texts(chat.of(*subjects), _REPLY_TO)])
    firsts = [one for one in dict.fromkeys([*subjects, *targets]) if _begins_a_turn(chat, one)]
    for link in (_REPLY_TO, _HAS_PROMPT):
        chat.add(quads_about(node, TURNS, firsts, link=link))
    chat.add(quads_about(node, TURNS, chat.pointing_at(_HAS_PROMPT, *firsts), link=UPDATES))
    load(_texts(chat.of(*chat.pointing_at(_REPLY_TO, *firsts)), _USED_TOOL))
    turns = [_turn(chat, first) for first in firsts]
    notes = Described(quads_about(node, NOTES, (note_subject(turn.session, turn.turn_id) for turn, _quads in turns)))
    return [_with_notes(turn, quads, notes.of(note_subject(turn.session, turn.turn_id))) for turn, quads in turns]


def _begins_a_turn(chat: Described, subject: str) -> bool:
    properties = chat.of(subject)
    is_reply = (AUTHOR, _USER) not in properties and any(prompt in chat for prompt in _texts(properties, _REPLY_TO))
    return {_TEXT, PART_OF} <= dict(properties).keys() and not is_reply


def _turn(chat: Described, first: str) -> tuple[Entry, list[Quad]]:
    """The node's message ids have 32 bits, so in a large memory a few messages share one. Their texts are joined."""
    replies, turns = chat.pointing_at(_REPLY_TO, first), chat.pointing_at(_HAS_PROMPT, first)
    asked, answered, summary, changes = (
        chat.of(first),
        chat.of(*replies),
        chat.of(*turns),
        chat.pointing_at(UPDATES, *turns),
    )
    # A change names a turn id and no session. Where two sessions used one id, it could be the other's.
    own_changes = changes if len(_texts(summary, _HAS_PROMPT)) == 1 else []
    last = max([summary, *map(chat.of, own_changes)], key=_rank)
    said, reply = "\n\n".join(_texts(asked, _TEXT)), "\n\n".join(_texts(answered, _TEXT))
    is_prompt = (AUTHOR, _USER) in asked
    dates = filter(None, map(clock.unix_seconds, _texts(asked + answered, DATE)))
    record = {
        "session": _first(asked, PART_OF).removeprefix(SESSION),
        "id": (is_prompt and _first(asked, _TURN_ID)) or first.removeprefix(CHAT),
        "date": stamp(min(dates, default=time.time())),
        "prompt": said if is_prompt else "",
        "reply": (_first(last, f"{DKG}assistantReply") or reply) if is_prompt else said,
        "state": STATES[_rank(last)],
        "failure": _first(last, _FAILURE),
        "attachments": _first(last, _ATTACHMENTS) or _first(asked, _ATTACHMENTS),
        "tools": _tools_in(last)
        or [
            {"name": _first(tool, f"{DKG}toolName"), "arguments": _first(tool, f"{DKG}toolArgs")}
            for tool in map(chat.of, _texts(answered, _USED_TOOL))
        ],
    }
    turn = turn_of_record(record)
    ours = _own_messages(turn)
    messages = [first, next(iter(replies), ours[1])] if is_prompt else [ours[0], first]
    turn.details.update({} if messages == ours else {MESSAGES: messages})
    return turn, [(subject, *pair) for subject in (first, *replies, *changes) for pair in chat.of(subject)]


def _tools_in(change: Properties) -> list[Json]:
    with suppress(ValueError, TypeError, KeyError):
        calls = json.loads(_first(change, f"{DKG}toolCalls"))
        return [{"name": str(call["name"]), "arguments": json.dumps(call["args"])} for call in calls]
    return []


def _with_notes(turn: Entry, quads: list[Quad], noted: Properties) -> NodeTurn:
    *origin, folder = (_first(noted, NAMESPACE + name) for name in _NOTED)
    details = {**turn.details, **({"folder": folder} if folder else {})}
    entry = turn._replace(origin=Origin(*origin), hidden=_first(noted, HIDDEN_MARK), details=details)
    return NodeTurn(entry, quads, bool(_first(noted, FORGOTTEN_MARK)))


def messages_of(turn: Entry) -> list[str]:
    return turn.details.get(MESSAGES) or _own_messages(turn)


def quads_of(turn: Entry) -> list[Quad]:
    """What the node would have written at the turn's date. Its own route would date the turn today."""
    session, (asked, answered), details = SESSION + turn.session, messages_of(turn), turn.details
    moment = turn.seconds or 0
    common = {PART_OF: session, _TURN_ID: rdf.quoted(turn.turn_id), DATE: _date_term(moment)}
    descriptions = {
        session: {_TYPE: f"{SCHEMA}Conversation", _SESSION_ID: rdf.quoted(turn.session)},
        asked: {
            **common,
            _TYPE: f"{SCHEMA}Message",
            AUTHOR: _USER,
            _TEXT: fitting(turn.text),
            **({_ATTACHMENTS: fitting(details["attachments"])} if details.get("attachments") else {}),
        },
        answered: {
            **common,
            _TYPE: f"{SCHEMA}Message",
            AUTHOR: f"{CHAT}actor:agent",
            _TEXT: fitting(turn.reply),
            _REPLY_TO: asked,
            DATE: _date_term(moment + 0.001),  # the node's UI sorts by it
        },
        f"{CHAT}turn:{as_name(turn.turn_id)}": {
            **common,
            _TYPE: f"{DKG}ChatTurn",
            _HAS_PROMPT: asked,
            _HAS_REPLY: answered,
            _STATE: rdf.quoted(STATES[rank_of(turn)]),
            **({_FAILURE: fitting(details["failure"])} if details.get("failure") else {}),
        },
    }
    quads = [(subject, *pair) for subject, properties in descriptions.items() for pair in properties.items()]
    for number, tool in enumerate(details.get("tools", [])):
        subject = f"{CHAT}tool:{turn.id}-{number:04}"
        quads += [(answered, _USED_TOOL, subject), (subject, _TYPE, f"{DKG}ToolInvocation")]
        quads += [
            (subject, f"{DKG}toolName", fitting(tool["name"])),
            (subject, f"{DKG}toolArgs", fitting(tool["arguments"])),
        ]
    return quads


def notes_of(turn: Entry) -> list[Quad]:
    noted = {**dict(zip(_NOTED, (*turn.origin, turn.details.get("folder")))), "hidden": turn.hidden}
    subject = note_subject(turn.session, turn.turn_id)
    return [(subject, NAMESPACE + name, rdf.quoted(value)) for name, value in noted.items() if value]


def fitting(text: str) -> str:
    """As a literal that the node takes. Its UI can store a longer one, which only the store then has whole."""
    term = rdf.quoted(text)
    is_short = 6 * len(term) <= rdf.LITERAL_LIMIT or rdf.size_of(term) <= rdf.LITERAL_LIMIT
    return term if is_short else rdf.quoted(ends_of(text, LONGEST_TEXT))


def _own_messages(turn: Entry) -> list[str]:
    return [f"{CHAT}msg:{turn.id}-{side}" for side in (0, 1)]


def _date_term(moment: float) -> str:
    return f'"{stamp(moment)}"^^<http://www.w3.org/2001/XMLSchema#dateTime>'


def _rank(properties: Properties) -> int:
    return max(
        (STATES.index(state) for state in _texts(properties, _STATE) if state in STATES), default=len(STATES) - 1
    )


def _texts(properties: Properties, predicate: str) -> list[str]:
    return [rdf.text_of(term) for name, term in properties if name == predicate]


def _first(properties: Properties, predicate: str) -> str:
    return next(iter(_texts(properties, predicate)), "")
