"""Storing the turns whose end no hook told of, as after an interrupt, a usage limit or a closed terminal."""

from __future__ import annotations

import os
import time
from functools import partial
from pathlib import Path

from ..settings import Settings, connections_of
from ..store.database import store_of
from ..store.notes import UNENDED
from ..store.tables import Tables
from .watch import Unended, Watch


def store_cut_off_turns(settings: Settings) -> None:
    """Those of this project, so that the next session there can take them up."""
    store = store_of(settings.account)
    for name, noted in store.read(lambda tables: tables.notes(UNENDED)).items():
        if (unended := Unended(*noted)).project == settings.project and _is_settled(settings, unended):
            store.write(partial(_forget, name, noted))


def _is_settled(asking: Settings, unended: Unended) -> bool:
    """False while its agent may be at work."""
    from .lines import open_transcript  # which most sessions need not wait for
    from .readers import READERS
    from .remember import remember_turn
    from .turns import RETRY_SECONDS

    connection = next((one for one in connections_of(asking.account) if str(one.config) == unended.config), None)
    settings = connection.settings(cwd=Path(unended.folder)) if connection else None
    if not (settings and settings.has_hooks and settings.agent in READERS and os.path.isfile(unended.transcript)):
        return True
    prompts, cursor = Watch(settings, unended.transcript).read()
    with open_transcript(unended.transcript) as stream:
        reader = READERS[settings.agent].following(stream, cursor, prompts)
        turns, is_silent = list(reader.turns()), time.time() - os.fstat(stream.fileno()).st_mtime > RETRY_SECONDS
    if not (is_silent or (unended.turn_id in reader.asked and reader.draft and reader.draft.is_over)):
        return False
    for turn in turns:
        if not turn.is_headless:  # only its own hook can tell whether an agent started it
            remember_turn(settings, turn)
    return True


def _forget(name: str, noted: object, tables: Tables) -> None:
    """Unless the session has gone on since."""
    if tables.note(name) == noted:
        tables.delete_note(name)
