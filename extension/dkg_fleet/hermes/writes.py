"""A profile's writes, in the runtime's terms: a turn with its ids, and those that OriginTrail's provider had queued."""

from __future__ import annotations

import hashlib
import json
import logging
import sqlite3
import time
from pathlib import Path

from ..capture.drafts import are_parted
from ..capture.hermes.reader import HermesReader
from ..capture.hermes.sessions import Database
from ..capture.known_secrets import known_secrets
from ..capture.remember import make_edit, note_transcript, remember_turn, removals_of
from ..capture.turns import Turn
from ..settings import Settings
from ..shared import disk
from ..shared.errors import DkgError
from ..store.edits import BadEditError, Edit

_log = logging.getLogger(__name__)


def store_turn(
    settings: Settings, database: Path, session_id: str, since: float, *, is_headless: bool, has_ended: bool
) -> None:
    """The first that has got anywhere since then or, for 0, the last. A session that Hermes does not keep has none.

    Only one that `has_ended` must have an answer.
    """
    if not (settings.store_turns and database.is_file()):
        return
    removals = removals_of(settings)
    if not has_ended and are_parted(since, time.time(), removals):  # a forget could not find it
        return
    with Database.opened(database) as sessions:
        try:
            if not (session := next(sessions.sessions(session_id), None)):
                return
            since = since or sessions.size_of(session)[1]
            messages = list(sessions.messages(sessions.lineage(session), since))
            turns = list(HermesReader(settings, sessions, session).turns(messages, removals))
        except sqlite3.Error as error:
            _log.warning("%s cannot be read: %s", database, error)
            messages, turns = [], []
        has_answer = any(one.role == "assistant" and one.text and one.moment >= since for one in messages)
        if has_ended:
            note_transcript(settings, None if has_answer else f"Hermes {sessions.version}".strip())
    recent = (turn for turn in turns if (turn.ended_at or 0) >= since)
    if turn := next((turn for turn in recent if not (has_ended and turn.failure)), None):
        remember_turn(settings, turn._replace(is_headless=is_headless))


def adopt_upstream_queues(settings: Settings) -> None:
    """The ids are the same on each try, so a kill before the queue is emptied adds nothing twice."""
    for path in settings.agent_dir.glob("dkg_cache*.json"):
        cache = disk.read_object(path)
        if not isinstance(queued := cache.get("queued_writes"), list):
            continue
        try:
            left = [item for item in queued if not _adopt(settings, path.name, item)]
            if left != queued:
                disk.write_object(path, {**cache, "queued_writes": left})
        except (DkgError, OSError) as error:
            _log.warning("The writes in %s have to wait: %s", path, error)


def _adopt(settings: Settings, source: str, item: object) -> bool:
    """False for what may not be stored now, or never can be, and so stays where it is."""
    write = item if isinstance(item, dict) else {"content": item}
    if write.get("type") == "turn":
        ids = str(write.get("session_id") or "hermes:dkg"), str(write.get("turn_id") or _digest([source, item]))
        turn = Turn(*ids, str(write.get("user") or ""), str(write.get("assistant") or ""))
        return remember_turn(settings, turn, is_adopted=True)
    try:
        make_edit(settings, Edit.checked(write, known_secrets(settings)))
    except BadEditError as error:
        _log.warning("A write in %s cannot be stored, and stays there: %s", source, error)
        return False
    return True


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]
