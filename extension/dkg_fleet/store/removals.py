"""Deleting from the store, so that the nodes drop it too and nothing brings it back."""

from __future__ import annotations

import time
from collections.abc import Collection, Iterable

from .dispatch_records import delete_results_of
from .edits import id_by_text
from .entries import FACT, OWN_KINDS, TEAM_FACT, TURN, Entry, stamp
from .overlap import Overlap
from .places import TURNS_PLACE
from .quotations import Quotation, Quotations, turns_quoting
from .replication import Outbox, keep, make_stale
from .tables import Tables
from .tombstones import Tombstones

_REST_OF_THE_TURN_SECONDS = 3600  # the turn that removes a fact often quotes it, and is stored later


def discard(tables: Tables, entry: Entry) -> None:
    """It need not be in the store."""
    tables.delete(entry.place, entry.id)
    Outbox(tables).remove(entry.key)
    make_stale(tables, entry.key)
    if entry.kind == TURN:
        delete_results_of(tables, entry)


def bury(tables: Tables, entry: Entry, *, is_forgotten: bool = True) -> None:
    """What is only erased can be imported again on request."""
    discard(tables, entry)
    Tombstones(tables).add(entry, is_forgotten=is_forgotten)
    if entry.kind == FACT and is_forgotten:  # upstream's provider writes what it has read back again
        Tombstones(tables).add_id(id_by_text(entry.text))


def bury_id(tables: Tables, entry_id: str) -> None:
    """In whatever place it is, or turns up later."""
    Tombstones(tables).add_id(entry_id)
    for place in tables.places(*OWN_KINDS, TEAM_FACT):
        if entry := tables.get(place, entry_id):
            bury(tables, entry)


def hide_quotations(tables: Tables, facts: Collection[str]) -> None:
    """So that a removed fact does not come back through a turn. Nobody has named those, so they stay in the store."""
    until = stamp(time.time() + _REST_OF_THE_TURN_SECONDS)
    tables.execute_many("INSERT INTO quotations VALUES (?, ?, ?, ?)", {(*Quotation.of(one), until) for one in facts})
    hide(tables, turns_quoting(tables, facts))


def hide(tables: Tables, turns: Iterable[Entry]) -> None:
    for turn in turns:
        if not turn.hidden:
            keep(tables, turn._replace(hidden=stamp(time.time())))


def marked(tables: Tables, turn: Entry, overlap: Overlap | None = None) -> Entry:
    """A turn that is about to be stored, hidden if a removal that came before it says so."""
    rows = tables.execute("SELECT start, length, digest FROM quotations WHERE until >= ?", (turn.date,))
    is_hidden = Quotations(map(Quotation._make, rows)).are_in(turn) or (overlap and overlap.hides(turn))
    return turn._replace(hidden=turn.hidden or stamp(time.time())) if is_hidden else turn


def apply_earlier_removals(tables: Tables, removals: Collection[tuple[str, str]]) -> None:
    """Those of releases 1.0.0 and 1.1.0, each as its fact's id and text."""
    for fact_id, text in removals:
        bury_id(tables, fact_id)
        bury_id(tables, id_by_text(text))
    if overlap := Overlap.add(tables, (text for _id, text in removals)):
        hide(tables, list(filter(overlap.hides, tables.newest(TURN, TURNS_PLACE))))
