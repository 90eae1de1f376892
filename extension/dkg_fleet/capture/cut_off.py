"""Storing the turns whose end no hook told of, as after an interrupt, a usage limit or a closed terminal."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ..settings import Settings, connections_of
from ..shared.connections import OPENCODE
from ..shared.errors import DkgError
from ..shared.paths import AccountPaths
from ..store.database import BusyError, store_of
from ..store.index.terms import terms
from ..store.notes import UNENDED
from ..store.tables import Tables
from .watch import Unended, Watch

if TYPE_CHECKING:
    from .turns import Turn


_Urgency = Callable[["Turn"], bool]
"""Whether a turn is stored although it may still be running."""


def store_cut_off_turns(account: AccountPaths, project: str) -> None:
    store = store_of(account)
    if noted := {name: one for name, one in store.read(_unended).items() if one.project == project}:
        store.require_no_long_writer()
        _store_all(account, noted, lambda _turn: False)


def store_before_forgetting(account: AccountPaths, words: str) -> None:
    """Also a running one that has all of these words, which would otherwise be stored afterwards."""
    wanted = set(terms(words))

    def has_them(turn: Turn) -> bool:
        work = (text for step in turn.steps for text in (step.command, step.changed, *step.error))
        return bool(wanted) and wanted.issubset(terms(" ".join([turn.prompt, turn.reply, *work])))

    _store_all(account, store_of(account).read(_unended), has_them)


def _unended(tables: Tables) -> dict[str, Unended]:
    return {name: Unended(*noted) for name, noted in tables.notes(UNENDED).items()}


def _store_all(account: AccountPaths, noted: dict[str, Unended], is_urgent: _Urgency) -> None:
    for name, unended in noted.items():
        if (left := _after_storing(account, unended, is_urgent)) != unended:
            store_of(account).write(partial(_renew, name, unended, left))


def _after_storing(account: AccountPaths, unended: Unended, is_urgent: _Urgency) -> Unended | None:
    """What is still to be looked after. Where its folder has gone, there is no telling which rules held there."""
    connection = next((one for one in connections_of(account) if str(one.config) == unended.config), None)
    try:
        settings = connection.settings(cwd=Path(unended.folder)) if connection else None
        if not (settings and settings.has_hooks and settings.project == unended.project):
            return None
        take = _from_opencode if settings.agent == OPENCODE.name else _from_a_file
        return take(settings, unended, is_urgent)
    except BusyError:
        raise
    except (DkgError, OSError, sqlite3.Error):  # the next session tries again
        return unended


def _from_a_file(settings: Settings, unended: Unended, is_urgent: _Urgency) -> Unended | None:
    if not os.path.isfile(unended.transcript):  # a host may write it only after its first hooks
        return unended if _is_recent(unended.asked_at) else None
    if os.path.getsize(unended.transcript) == unended.stored_size:
        return unended
    from .lines import open_transcript  # which most sessions need not wait for
    from .readers import READERS
    from .remember import removals_of

    prompts, cursor = Watch(settings, unended.transcript).read()
    with open_transcript(unended.transcript) as stream:
        status, reader = os.fstat(stream.fileno()), READERS[settings.agent].following(stream, cursor, prompts)
        turns = list(reader.turns(removals_of(settings)))
    is_over = unended.turn_id in reader.asked and (not reader.draft or reader.draft.is_over)
    if not is_over and _is_recent(status.st_mtime):
        _store(settings, unended, filter(is_urgent, turns))
        return unended
    _store(settings, unended, turns)
    return None if is_over else unended._replace(stored_size=status.st_size)


def _from_opencode(settings: Settings, unended: Unended, is_urgent: _Urgency) -> Unended | None:
    """It tells of an interrupt and an error, so this is for a process that was killed."""
    from .opencode import watched_turns

    turns = watched_turns(settings, unended.transcript)
    if _is_recent((turns[unended.turn_id].ended_at or 0) if unended.turn_id in turns else unended.asked_at):
        _store(settings, unended, filter(is_urgent, turns.values()))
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


def _renew(name: str, noted: Unended, left: Unended | None, tables: Tables) -> None:
    if tables.note(name) != list(noted):  # the session has gone on since
        return
    if left:
        tables.set_note(name, left)
    else:
        tables.delete_note(name)
