"""The results that Mode B keeps, so that a repeated task does not run twice."""

from __future__ import annotations

import time
from collections.abc import Iterable

from ..capture.known_secrets import known_secrets
from ..capture.masking import masked
from ..settings import Settings
from ..shared.config import DAY_SECONDS
from ..shared.text import Json, as_object, as_text
from .database import Store
from .entries import Entry
from .tables import Tables

DISPATCH = "dispatch "

_KEPT_SECONDS = 7 * DAY_SECONDS
_TEXTS = ("output", "error")
_COMPARED_CHARACTERS = 1000


class DispatchRecords:
    """Each is the digest of a prompt, and its result once there is one."""

    def __init__(self, settings: Settings, store: Store) -> None:
        self._settings, self._store, self._prefix = settings, store, f"{DISPATCH}{settings.name} "

    def get(self, name: str) -> Json | None:
        return self._store.read(lambda tables: as_object(tables.note(self._prefix + name))) or None

    def put(self, name: str, record: Json, written: float | None = None) -> None:
        result = as_object(record.get("result"))
        texts = {key: self.mask(str(result[key])) for key in _TEXTS if key in result}
        safe = {**record, "result": {**result, **texts} or None}
        self._store.write(lambda tables: tables.set_note(self._prefix + name, safe, written))

    def cancel(self, name: str) -> None:
        self._store.write(lambda tables: tables.delete_note(self._prefix + name))

    def mask(self, text: str) -> str:
        return masked(text, known_secrets(self._settings))

    def expire(self) -> None:
        self._store.write(lambda tables: expire_results(tables, [self._settings]))


def expire_results(tables: Tables, agents: Iterable[Settings]) -> None:
    tables.delete_notes(DISPATCH, time.time() - _KEPT_SECONDS, hold_text=True)
    for agent in agents:
        tables.delete_notes(f"{DISPATCH}{agent.name} ", agent.expiry, hold_text=True)


def delete_results_of(tables: Tables, turn: Entry) -> None:
    """A result is a copy of a turn's reply, but knows neither its id nor its session's prefix."""
    session = turn.session.rpartition(":")[2]
    for name, record in tables.notes(DISPATCH).items() if session.startswith("dispatch") else ():
        result = as_object(record.get("result"))
        start = as_text(result.get("output")).strip()[:_COMPARED_CHARACTERS]
        if as_object(result.get("metadata")).get("sessionId") == session and turn.reply.strip().startswith(start):
            tables.delete_note(name)
