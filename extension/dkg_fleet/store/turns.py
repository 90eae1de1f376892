"""Turns as the store has them, and adding one that an agent has had."""

from __future__ import annotations

import math
import time
from collections.abc import Iterable
from urllib.parse import quote

from ..settings import Settings
from ..shared import clock
from ..shared.text import Json, well_formed
from .entries import ENDED, TURN, UNDONE, WORK, Entry, Origin, short_id, stamp
from .places import TURNS_PLACE, note_subject
from .recollections import INHERITED, anchor_of, release_between
from .removals import discard, marked
from .replication import keep, make_stale
from .scope import PRIME_SESSION, cutoff_for
from .tables import Tables
from .tombstones import Tombstones

STATES = ("pending", "failed", "stored")
DETAILS = ("failure", "folder", "attachments", "tools", UNDONE, WORK)
"""Those that an export has too, besides the state."""

_MAY_BE_RETRIED = "may_be_retried"


def turn_entry(session: str, turn_id: str, prompt: str = "", reply: str = "", date: str = "") -> Entry:
    key = short_id(note_subject(session, turn_id))
    return Entry(TURN, TURNS_PLACE, key, prompt, reply, date, session, turn_id=turn_id)


def session_of(agent: str, session_id: str) -> str:
    """The name that the node would give it."""
    return PRIME_SESSION * (agent == "prime") + as_name(session_id)


def as_name(identifier: str) -> str:
    """One that can be a part of an IRI."""
    return quote(well_formed(identifier), safe=":")


def turn_of_record(record: Json) -> Entry:
    """From the form that an export has."""
    date = stamp(clock.unix_seconds(record["date"]) or 0)
    return turn_entry(record["session"], record["id"], record["prompt"], record["reply"], date)._replace(
        origin=Origin(*(record.get(name, "") for name in Origin._fields)),
        hidden=record.get("hidden", ""),
        details={"state": record.get("state", STATES[-1]), **{key: record[key] for key in DETAILS if record.get(key)}},
    )


def record_of_turn(turn: Entry) -> Json:
    optional = {**turn.origin._asdict(), "hidden": turn.hidden, **{key: turn.details.get(key) for key in DETAILS}}
    return {
        "type": "turn",
        "session": turn.session,
        "id": turn.turn_id,
        "date": turn.date,
        "prompt": turn.text,
        "reply": turn.reply,
        "state": STATES[rank_of(turn)],
        **{name: value for name, value in optional.items() if value},
    }


def rank_of(turn: Entry) -> int:
    """A turn gives way only to one of its id that got further."""
    return STATES.index(turn.details.get("state", STATES[-1]))


def is_past(tables: Tables, settings: Settings, turn: Entry, ended_at: float) -> bool:
    """Whether the turn was forgotten or erased, or is older than retention_days."""
    tombstones = Tombstones(tables)
    is_erased = ended_at < cutoff_for(settings.name, tombstones.cutoffs) <= time.time()
    return is_erased or turn.date < stamp(settings.expiry) or bool(tombstones.fate_of(turn))


def supersedes(turn: Entry, known: Entry) -> bool:
    """Whether it is the same turn after it has gone on. One that an earlier release stored is left as it is."""
    has_gone_on = turn.details.get(ENDED, 0) > known.details.get(ENDED, math.inf)
    return has_gone_on or rank_of(turn) > rank_of(known)


def add_turn(tables: Tables, turn: Entry, hold_until: float = 0, undoes: Iterable[clock.Period] = ()) -> bool:
    """Whether it was new. Until `hold_until` it may yet go on, so the node does not get it yet."""
    _undo_turns(tables, turn, undoes)
    known = tables.get(turn.place, turn.id)
    if known and not (known.details.get(_MAY_BE_RETRIED) or supersedes(turn, known)):
        if any(turn.origin) and not any(known.origin):  # the node had it first, from its UI
            keep(tables, known._replace(origin=turn.origin, details={**turn.details, **known.details}))
        return False
    if known and (known.whole_text, rank_of(known)) != (turn.whole_text, rank_of(turn)):
        make_stale(tables, known.key)
    details = {**turn.details, _MAY_BE_RETRIED: True} if hold_until else turn.details
    details = {**details, UNDONE: known.details[UNDONE]} if known and known.is_undone else details
    turn = turn._replace(details=details, hidden=turn.hidden or (known.hidden if known else ""))
    keep(tables, marked(tables, turn), hold_until)
    return known is None


def _undo_turns(tables: Tables, turn: Entry, periods: Iterable[clock.Period]) -> None:
    """Its session no longer has those that were asked then, nor what they were given. A fork's parent keeps its own."""
    anchor = anchor_of(turn.owner, turn.session)
    condition = f"kind = ? AND date BETWEEN ? AND ? AND id != ? AND (session = ? OR key IN ({INHERITED}))"
    for since, until in periods:
        for one in list(tables.where(condition, TURN, stamp(since), stamp(until), turn.id, turn.session, anchor)):
            if one.session == turn.session:
                tables.put(one._replace(details={UNDONE: turn.date, **one.details}))
            release_between(tables, anchor, one.seconds or 0, one.details.get(ENDED, 0))


def take_back(tables: Tables, turn: Entry) -> None:
    """What was held of a turn that may not be stored after all."""
    if (known := tables.get(turn.place, turn.id)) and known.details.get(_MAY_BE_RETRIED):
        discard(tables, known)
