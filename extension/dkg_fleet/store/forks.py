"""A fork of a session starts with its parent's context: the turns until then, and what those were given."""

from __future__ import annotations

from typing import NamedTuple

from ..shared.clock import Period
from . import recollections
from .entries import ENDED, TURN, stamp
from .tables import Tables

_MOST_TURNS_MEANWHILE = 50  # that an agent's other sessions begin while one turn runs


class Fork(NamedTuple):
    until: float
    parent: str = ""
    """The store's name for that session, if the host tells."""
    answered: Period = (0, 0)
    """If not, the parent is the only session of which a turn ended then."""


def parent_to_inherit_from(tables: Tables, anchor: str, agent: str, fork: Fork) -> str:
    """Empty after the first time, since a compaction or a rewind may have taken that context away again."""
    if tables.note(_note_of(anchor)) or fork.until < recollections.expiry():  # the note expires too
        return ""
    condition = "kind = ? AND date <= ? AND agent = ? ORDER BY date DESC LIMIT ?"
    turns = () if fork.parent else tables.where(condition, TURN, stamp(fork.until), agent, _MOST_TURNS_MEANWHILE)
    since, until = fork.answered
    ended = {one.session for one in turns if since <= one.details.get(ENDED, 0) <= until}
    return ended.pop() if len(ended) == 1 else fork.parent


def inherit(tables: Tables, anchor: str, name: str, parent: str, until: float) -> None:
    """`name` is that of the agent's connection."""
    parents_anchor = recollections.anchor_of(name, parent)
    dates = recollections.compacted_at(tables, parents_anchor), stamp(until)
    turns = list(tables.where("kind = ? AND date BETWEEN ? AND ? AND session = ?", TURN, *dates, parent))
    recollections.copy_given(tables, parents_anchor, anchor, until)
    recollections.note_in_context(tables, anchor, name, turns)
    tables.set_note(_note_of(anchor), True)


def _note_of(anchor: str) -> str:
    return f"{recollections.COMPACTED}fork {anchor}"
