"""Storing the turns whose end no hook told of, as after an interrupt, a usage limit or a closed terminal."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ..settings import Settings, connections_of
from ..shared.connections import OPENCODE
from ..shared.errors import DkgError
from ..shared.paths import AccountPaths
from ..store.database import store_of
from ..store.notes import UNENDED
from ..store.tables import Tables
from .watch import Unended, Watch

if TYPE_CHECKING:
    from .turns import Turn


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
        if not (settings and settings.has_hooks and settings.project == unended.project):
            return None
        return (_from_opencode if settings.agent == OPENCODE.name else _from_a_file)(settings, unended)
    except (DkgError, OSError):  # the next session tries again
        return unended


def _from_a_file(settings: Settings, unended: Unended) -> Unended | None:
    if not os.path.isfile(unended.transcript):  # a host may write it only after its first hooks
        return unended if _is_recent(unended.asked_at) else None
    if os.path.getsize(unended.transcript) == unended.stored_size:
        return unended
    from .lines import open_transcript  # which most sessions need not wait for
    from .readers import READERS

    prompts, cursor = Watch(settings, unended.transcript).read()
    with open_transcript(unended.transcript) as stream:
        status, reader = os.fstat(stream.fileno()), READERS[settings.agent].following(stream, cursor, prompts)
        turns = list(reader.turns())
    is_over = unended.turn_id in reader.asked and reader.draft and reader.draft.is_over
    if not is_over and _is_recent(status.st_mtime):
        return unended
    _store(settings, unended, turns)
    return None if is_over else unended._replace(stored_size=status.st_size)


def _from_opencode(settings: Settings, unended: Unended) -> Unended | None:
    """It tells of an interrupt and an error, so this is for a process that was killed."""
    from .opencode import watched_turns

    turns = watched_turns(settings, unended.transcript)
    if _is_recent((turns[unended.turn_id].ended_at or 0) if unended.turn_id in turns else unended.asked_at):
        return unended
    _store(settings, unended, turns.values())
    return None


def _is_recent(moment: float) -> bool:
    from .turns import RETRY_SECONDS

    return time.time() - moment < RETRY_SECONDS


def _store(settings: Settings, unended: Unended, turns: Iterable[Turn]) -> None:
    from .remember import remember_turn

    for turn in turns:  # none is nested, whatever the environment of this process says
        remember_turn(settings, turn._replace(branch=turn.branch or unended.branch, is_headless=False))


def _renew(name: str, noted: object, left: Unended | None, tables: Tables) -> None:
    if tables.note(name) != noted:  # the session has gone on since
        return
    if left:
        tables.set_note(name, left)
    else:
        tables.delete_note(name)
