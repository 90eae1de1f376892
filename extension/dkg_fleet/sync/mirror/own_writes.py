"""What the node has just taken from us goes into the index at once. If that fails, catching up brings it later."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from ...settings import Settings
from ...shared.client import Asset
from ...shared.errors import DkgError
from ...shared.text import Json
from ...store.index.entries import Entry, Removal
from ...store.index.tables import Tables
from .location import removals_place, team_place
from .opening import index_of

CHECKED = "checked "
"""Before a source's place, the note of when it was last compared with the node."""

_QUEUED = "queued removals"
_WAIT_SECONDS = 2


def record_edit(settings: Settings, asset: Asset, added: Sequence[Entry], removals: Sequence[Removal]) -> None:
    _record(settings, removals_place(asset), [*added, *removals])


def record_shared(settings: Settings, team: str, records: Sequence[Entry | Removal]) -> None:
    _record(settings, team_place(team), records)


def _record(settings: Settings, place_of_removals: str, records: Sequence[Entry | Removal]) -> None:
    def work(tables: Tables) -> None:
        for record in records:
            if isinstance(record, Entry):
                tables.put(record)
                _await_confirmation(tables, record.place, record.id)
            else:
                tables.add_removal(place_of_removals, record)
                _await_confirmation(tables, place_of_removals, record.key)

    if records:
        _write(settings, work)


def record_turn(settings: Settings, turn: Entry, *, is_duplicate: bool) -> None:
    """The node keeps a turn's first prompt, and of a duplicate nothing."""

    def work(tables: Tables) -> None:
        known = tables.get(turn.place, turn.id)
        if known:
            origin = known.origin if any(known.origin) else turn.origin
            tables.put(known._replace(reply=known.reply if is_duplicate else turn.reply, origin=origin))
        elif not is_duplicate:
            tables.put(turn)
            _await_confirmation(tables, turn.place, turn.id)

    _write(settings, work)


def record_queued(settings: Settings, file: Path, find: Callable[[Tables], Sequence[Removal]]) -> None:
    """These removals hold for as long as the file waits in an outbox."""

    def work(tables: Tables) -> None:
        tables.set_note(_QUEUED, {**_still_queued(tables), str(file): find(tables)})

    _write(settings, work)


def queued_removals(tables: Tables) -> tuple[Removal, ...]:
    return tuple(Removal(*removal) for removals in _still_queued(tables).values() for removal in removals)


def _still_queued(tables: Tables) -> Json:
    return {file: value for file, value in (tables.note(_QUEUED) or {}).items() if Path(file).exists()}


def record_change_of_documents(settings: Settings) -> None:
    """The next search compares them with the node, however lately that was done."""
    _write(settings, lambda tables: tables.delete_notes(f"{CHECKED}documents "))


def _await_confirmation(tables: Tables, place: str, entry_id: str) -> None:
    """No item of the node's is negative. So the next catch-up drops this one, and the entry too if the node lost it."""
    tables.add_item(place, -time.time_ns(), entry_id)


def _write(settings: Settings, work: Callable[[Tables], None]) -> None:
    with suppress(DkgError):
        index_of(settings).write(work, time.monotonic() + _WAIT_SECONDS)
