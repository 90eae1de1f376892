"""Prompts that wait, masked, for their answers: a hook at the end of a turn is not told what was asked."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import NamedTuple

from ..settings import Settings
from ..shared.config import DAY_SECONDS
from ..shared.disk import folder_lock
from ..shared.errors import DkgError
from ..store.database import WAIT_SECONDS, BusyError, store_of
from ..store.entries import short_id
from ..store.tables import Tables
from .known_secrets import known_secrets
from .turns import storable

WAITING_PROMPT = "prompt "

_LOCK_SECONDS = 3
_PROMPTS_PATIENCE_SECONDS = 0.2


class Asked(NamedTuple):
    text: str
    at: float  # in Unix seconds


class WaitingPrompts:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._store = settings, store_of(settings.account)

    @contextmanager
    def adding(self, session_id: str, turn_id: str, prompt: str, asked_at: float) -> Iterator[None]:
        """It is masked and written after the block, so that the host need not wait. The turn's end does."""
        name = self._name(session_id, turn_id)
        with self._lock():
            # An empty note tells the turn's end that a prompt could not be written.
            with suppress(BusyError):
                deadline = time.monotonic() + _PROMPTS_PATIENCE_SECONDS
                self._store.write(lambda tables: tables.set_note(name, tables.note(name) or {}), deadline)
            yield
            earlier = self._store.read(lambda tables: tables.note(name)) or {}  # more can be typed into a running turn
            said = "\n\n".join(filter(None, [earlier.get("prompt"), prompt]))
            note = {
                "prompt": storable(said, known_secrets(self._settings)),
                "askedAt": earlier.get("askedAt", asked_at),
            }
            self._store.write(lambda tables: tables.set_note(name, note))

    @contextmanager
    def taking(self, session_id: str, turn_id: str) -> Iterator[Asked | None]:
        """Once. After the block, nothing of the session waits any more."""
        with self._lock(WAIT_SECONDS):
            stored = self._store.read(lambda tables: tables.note(self._name(session_id, turn_id)))
            try:
                if stored == {}:
                    raise DkgError(
                        f"This turn is not stored: its prompt could not be written to {self._store.files.database}."
                    )
                yield stored and Asked(stored["prompt"], stored["askedAt"])
            finally:
                if not self._store.files.is_empty:
                    self._store.write(lambda tables: tables.delete_notes(self._name(session_id)))

    def _lock(self, seconds: float = _LOCK_SECONDS) -> AbstractContextManager[None]:
        return folder_lock(self._settings.state_path.parent, seconds)

    def _name(self, session_id: str, turn_id: str = "") -> str:
        return f"{prompts_note(self._settings)}{short_id(session_id)}-{turn_id and short_id(turn_id)}"


def prompts_note(settings: Settings) -> str:
    return f"{WAITING_PROMPT}{settings.name} "


def expire_prompts(tables: Tables) -> None:
    """Those of turns that were interrupted."""
    tables.delete_notes(WAITING_PROMPT, time.time() - DAY_SECONDS, hold_text=True)
