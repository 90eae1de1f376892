"""What is noted of a running session: the ids of the prompts that our hook saw, and how far its transcript is read."""

from __future__ import annotations

import time
from collections.abc import Collection

from ..settings import Settings
from ..shared.config import DAY_SECONDS
from ..shared.text import Json
from ..store.database import store_of
from ..store.entries import short_id
from ..store.notes import WATCH
from ..store.tables import Tables

_MOST_PROMPTS = 20
_KEPT_SECONDS = 30 * DAY_SECONDS  # without it, a turn is looked for from the transcript's end


class Watch:
    """Only a prompt that the hook saw makes a turn, so a session that is resumed brings in none of its past."""

    def __init__(self, settings: Settings, transcript: str) -> None:
        self._store, self._name = store_of(settings.account), WATCH + short_id(transcript)

    def read(self) -> tuple[list[str], Json]:
        """The prompts that are still to be found, and the cursor."""
        return self._store.read(self._noted)

    def add_prompt(self, turn_id: str) -> None:
        def work(tables: Tables) -> None:
            prompts, cursor = self._noted(tables)
            tables.set_note(self._name, [[*prompts, turn_id][-_MOST_PROMPTS:], cursor])

        self._store.write(work)

    def move(self, cursor: Json, found: Collection[str]) -> None:
        def work(tables: Tables) -> None:
            tables.set_note(self._name, [[one for one in self._noted(tables)[0] if one not in found], cursor])

        self._store.write(work)

    def _noted(self, tables: Tables) -> tuple[list[str], Json]:
        prompts, cursor = tables.note(self._name) or ([], {})
        return prompts, cursor


def expire_watches(tables: Tables) -> None:
    tables.delete_notes(WATCH, time.time() - _KEPT_SECONDS)
