"""What is noted of a running session: the ids of the prompts that our hook saw, and how far its transcript is read."""

from __future__ import annotations

import time
from collections.abc import Collection
from typing import NamedTuple

from ..projects import branch_of
from ..settings import Settings
from ..shared.config import DAY_SECONDS
from ..shared.text import Json
from ..store.database import store_of
from ..store.entries import short_id
from ..store.notes import UNENDED, WATCH
from ..store.tables import Tables

_MOST_PROMPTS = 20
_KEPT_SECONDS = 30 * DAY_SECONDS  # without it, a turn is looked for from the transcript's end


class Unended(NamedTuple):
    """A session's last prompt, until its turn has been read."""

    turn_id: str
    transcript: str
    config: str
    folder: str
    project: str
    branch: str
    asked_at: float
    stored_size: int = 0
    """Of the transcript, when the turn was stored for its silence."""


class Watch:
    """Only a prompt that the hook saw makes a turn, so a session that is resumed brings in none of its past."""

    def __init__(self, settings: Settings, transcript: str) -> None:
        self._settings, self._store, self._transcript = settings, store_of(settings.account), transcript
        self._name, self._unended = WATCH + short_id(transcript), UNENDED + short_id(transcript)

    def read(self) -> tuple[list[str], Json]:
        """The prompts that are still to be found, and the cursor."""
        return self._store.read(self._noted)

    def add_prompt(self, turn_id: str, session_id: str) -> None:
        from .nesting import is_in_a_shell  # which no session's start should wait for

        settings = self._settings
        place = str(settings.cwd), settings.project, branch_of(settings.cwd, settings.home)
        unended = Unended(turn_id, self._transcript, str(settings.path), *place, time.time())

        def work(tables: Tables) -> None:
            prompts, cursor = self._noted(tables)
            tables.set_note(self._name, [[*prompts, turn_id][-_MOST_PROMPTS:], cursor])
            # Only its own hooks can tell whether an agent started it.
            if not is_in_a_shell(session_id, settings.agent, settings.environment):
                tables.set_note(self._unended, unended)

        self._store.write(work)

    def move(self, cursor: Json, found: Collection[str], *, but: str = "") -> None:
        """The prompts that were found are looked for no more, `but` one whose turn may go on."""

        def work(tables: Tables) -> None:
            left = [one for one in self._noted(tables)[0] if one == but or one not in found]
            tables.set_note(self._name, [left, cursor])
            if (unended := tables.note(self._unended)) and Unended(*unended).turn_id in found:
                tables.delete_note(self._unended)

        self._store.write(work)

    def _noted(self, tables: Tables) -> tuple[list[str], Json]:
        prompts, cursor = tables.note(self._name) or ([], {})
        return prompts, cursor


def expire_watches(tables: Tables) -> None:
    for prefix in (WATCH, UNENDED):
        tables.delete_notes(prefix, time.time() - _KEPT_SECONDS)
