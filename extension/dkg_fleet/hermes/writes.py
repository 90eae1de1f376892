"""A profile's writes, in the runtime's terms: a turn with its ids, and those that OriginTrail's provider had queued."""

from __future__ import annotations

import hashlib
import json
import logging
import re

from ..capture.known_secrets import known_secrets
from ..capture.remember import make_edit, remember_turn
from ..capture.turns import Turn
from ..settings import Settings
from ..shared import disk
from ..shared.errors import DkgError
from ..store.edits import BadEditError, Edit
from .profile import Profile

_log = logging.getLogger(__name__)


def session_of(profile: Profile, session_id: str) -> str:
    """The node's name for a session."""
    home = hashlib.sha256(bytes(profile.home)).hexdigest()[:12]
    return f"hermes:dkg:profile-{profile.name}:home-{home}:{re.sub('[^A-Za-z0-9._:-]+', '-', session_id)[:256]}"


def turn_of(profile: Profile, session_id: str, number: int, prompt: str, reply: str) -> Turn:
    """The same turn always gets the same id, and an id is stored once."""
    session = session_of(profile, session_id)
    return Turn(session, f"{session}:{number}:{_digest([session_id, number, prompt, reply])}", prompt, reply)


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
