"""A prompt with its answer, as an agent reports it."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import NamedTuple

from ..projects import main_folder_of
from ..settings import Settings
from ..shared.text import well_formed
from ..store.entries import Entry, Origin, stamp
from ..store.turns import as_name, session_of, turn_of_record
from .masking import masked

LONGEST_TEXT = 8000  # characters; at six bytes each they still fit the node's limit for one literal
RETRY_SECONDS = 600  # for which a failed turn waits, since the agent may yet retry it


class Turn(NamedTuple):
    session_id: str
    turn_id: str
    prompt: str
    reply: str
    failure: str | None = None  # `aborted` or `error`
    asked_at: float | None = None  # in Unix seconds; None for just now
    ended_at: float | None = None

    def entry(self, settings: Settings, secrets: Sequence[str]) -> Entry:
        """This is the only way from a turn to the store, and it masks."""
        folder = well_formed(str(main_folder_of(settings.cwd, settings.home)))
        record = {
            "session": session_of(settings.agent, self.session_id),
            "id": as_name(self.turn_id),
            "date": stamp(self.asked_at or time.time()),
            "prompt": storable(self.prompt, secrets) if self.prompt.strip() else "(no text)",  # as of an image alone
            "reply": storable(self.reply, secrets),
            "state": "failed" if self.failure else "stored",
            "failure": self.failure,
            **Origin(settings.project, settings.agent, settings.profile)._asdict(),
            "folder": "" if folder == settings.project else folder,  # so that an import can heed exclusions
        }
        return turn_of_record(record)._replace(owner=settings.name)


def storable(text: str, secrets: Sequence[str]) -> str:
    """Masked before the last cut, which could halve a secret. The first cut only bounds the masker's time."""
    return ends_of(masked(well_formed(ends_of(text, 5 * LONGEST_TEXT)), secrets), LONGEST_TEXT)


def ends_of(text: str, limit: int) -> str:
    return f"{text[: limit // 2]}\n[...]\n{text[-limit // 2 :]}" if len(text) > limit else text
