"""What must not come back: digests of ids, and times. Nothing that was said is among them."""

from __future__ import annotations

import re
import time
from collections.abc import Mapping

from .entries import TURN, Entry, short_id
from .scope import latest
from .tables import Tables

PROMPT_ID = re.compile(r"\d+-[0-9a-f]{16}")
"""Such an id names one turn in any session, forks included. Any other may recur."""
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")

FORGOTTEN, ERASED = "forgotten", "erased"

_CUTOFFS, _REMOVALS, _MOST_REMOVALS = "erased before", "removed at", 1000
_STORING_SECONDS = 5  # from the end of a turn until the node has dated it


class Tombstones:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables

    def add(self, entry: Entry, *, is_forgotten: bool) -> None:
        may_be_unknown = is_forgotten and entry.kind == TURN and not has_unique_id(entry)
        for name in _names_of(entry):
            self.add_id(name, is_forgotten=is_forgotten, moment=entry.seconds if may_be_unknown else None)

    def add_id(self, name: str, *, is_forgotten: bool = True, moment: float | None = None) -> None:
        """`name` is a `short_id`."""
        verb = "REPLACE" if is_forgotten else "INSERT OR IGNORE"
        self._tables.execute(f"{verb} INTO tombstones VALUES (?, ?, ?)", (_number(name), is_forgotten, moment))

    def remove(self, entry: Entry) -> None:
        self._tables.execute_many(
            "DELETE FROM tombstones WHERE digest = ?", ([_number(one)] for one in _names_of(entry))
        )

    def fate_of(self, entry: Entry) -> str | None:
        """FORGOTTEN, ERASED, or None for one that may be stored."""
        return self.fate_of_ids(*_names_of(entry))

    def fate_of_ids(self, *names: str) -> str | None:
        query = f"SELECT max(is_forgotten) FROM tombstones WHERE digest IN ({', '.join('?' * len(names))})"
        (is_forgotten,) = self._tables.execute(query, list(map(_number, names))).fetchone()
        return None if is_forgotten is None else FORGOTTEN if is_forgotten else ERASED

    def may_have_been_stored_as(self, asked_at: float, ended_at: float) -> bool:
        """A transcript may not know the id that the node's UI gave a turn, so then the time has to tell."""
        query = "SELECT 1 FROM tombstones WHERE moment BETWEEN ? AND ?"
        return bool(self._tables.execute(query, (asked_at, ended_at + _STORING_SECONDS)).fetchone())

    @property
    def cutoffs(self) -> dict[str, float]:
        """By agent, in Unix seconds: no turn that ended earlier is stored from a transcript."""
        return self._tables.note(_CUTOFFS) or {}

    def add_cutoffs(self, cutoffs: Mapping[str, float]) -> None:
        if cutoffs:
            self._tables.set_note(_CUTOFFS, latest(self.cutoffs, cutoffs))

    def mend_cutoffs(self, moment: float) -> None:
        """One in the future comes from a clock that was ahead. Left there, it would stop every turn until then."""
        if (
            mended := {agent: moment if one > time.time() else one for agent, one in self.cutoffs.items()}
        ) != self.cutoffs:
            self._tables.set_note(_CUTOFFS, mended)


def removals_in(tables: Tables) -> list[float]:
    """When the developer forgot or erased something, in Unix seconds."""
    return tables.note(_REMOVALS) or []


def note_removal(tables: Tables) -> None:
    tables.set_note(_REMOVALS, [*removals_in(tables), time.time()][-_MOST_REMOVALS:])


def has_unique_id(turn: Entry) -> bool:
    """Prime Agent's ids in the form of a UUID come from callers of its bridge, who may repeat one."""
    is_agents_own = _UUID.fullmatch(turn.turn_id) and _UUID.fullmatch(turn.session)
    return bool(is_agents_own or PROMPT_ID.fullmatch(turn.turn_id))


def _names_of(entry: Entry) -> list[str]:
    if entry.kind != TURN:
        return [entry.id]
    names = [f"{entry.session} {entry.turn_id}", *[entry.turn_id] * has_unique_id(entry)]
    return [entry.id, *map(short_id, names)]


def _number(name: str) -> int:
    return int.from_bytes(bytes.fromhex(name), "big", signed=True)
