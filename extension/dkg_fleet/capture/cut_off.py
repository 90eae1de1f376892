"""Storing the turns whose end no hook told of, as after an interrupt, a usage limit or a closed terminal."""

from __future__ import annotations

import os
import time
from functools import partial
from pathlib import Path

from ..settings import Settings, connections_of
from ..shared.errors import DkgError
from ..shared.paths import AccountPaths
from ..store.database import store_of
from ..store.notes import UNENDED
from ..store.tables import Tables
from .watch import Unended, Watch


def store_cut_off_turns(account: AccountPaths, project: str | None = None) -> None:
    """Those of one project, or of all."""
    store = store_of(account)
    for name, noted in store.read(lambda tables: tables.notes(UNENDED)).items():
        unended = Unended(*noted)
        if project in (None, unended.project) and (left := _after_storing(account, unended)) != unended:
            store.write(partial(_renew, name, noted, left))


def _after_storing(account: AccountPaths, unended: Unended) -> Unended | None:
    """What is still to be looked after. Where its folder has gone, there is no telling which rules held there."""
    connection = next((one for one in connections_of(account) if str(one.config) == unended.config), None)
    try:
        settings = connection.settings(cwd=Path(unended.folder)) if connection else None
        if not (settings and settings.project == unended.project and os.path.isfile(unended.transcript)):
            return None
        return unended if os.path.getsize(unended.transcript) == unended.stored_size else _store(settings, unended)
    except (DkgError, OSError):  # the next session tries again
        return unended


def _store(settings: Settings, unended: Unended) -> Unended | None:
    from .lines import open_transcript  # which most sessions need not wait for
    from .readers import READERS
    from .remember import remember_turn
    from .turns import RETRY_SECONDS

    if not settings.has_hooks or settings.agent not in READERS:
        return None
    prompts, cursor = Watch(settings, unended.transcript).read()
    with open_transcript(unended.transcript) as stream:
        status, reader = os.fstat(stream.fileno()), READERS[settings.agent].following(stream, cursor, prompts)
        turns = list(reader.turns())
    is_over = unended.turn_id in reader.asked and reader.draft and reader.draft.is_over
    if not is_over and time.time() - status.st_mtime < RETRY_SECONDS:
        return unended
    for turn in turns:  # none is nested, whatever the environment of this process says
        remember_turn(settings, turn._replace(branch=turn.branch or unended.branch, is_headless=False))
    return None if is_over else unended._replace(stored_size=status.st_size)


def _renew(name: str, noted: object, left: Unended | None, tables: Tables) -> None:
    if tables.note(name) != noted:  # the session has gone on since
        return
    if left:
        tables.set_note(name, left)
    else:
        tables.delete_note(name)
