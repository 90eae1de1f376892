"""A profile's writes, in the runtime's terms: a turn with its ids, and those that OriginTrail's provider had queued."""

from __future__ import annotations

import hashlib
import json
import logging
import re
from contextlib import suppress

from dkg_runtime import disk
from dkg_runtime.errors import DkgError
from dkg_runtime.memory.edits import BadEditError, Edit
from dkg_runtime.memory.known_secrets import known_secrets
from dkg_runtime.memory.outbox import Outbox
from dkg_runtime.memory.turns import Turn
from dkg_runtime.settings import Settings

from .profile import Profile

_log = logging.getLogger(__name__)


def turn_of(profile: Profile, session_id: str, number: int, prompt: str, reply: str) -> Turn:
    """The same turn always gets the same id, and the node stores an id once."""
    home = hashlib.sha256(bytes(profile.home)).hexdigest()[:12]
    session = f"hermes:dkg:profile-{profile.name}:home-{home}:{re.sub('[^A-Za-z0-9._:-]+', '-', session_id)[:256]}"
    return Turn(session, f"{session}:{number}:{_digest([session_id, number, prompt, reply])}", prompt, reply)


def deliver(settings: Settings) -> DkgError | None:
    """Send what is waiting. Returns why some of it has to wait longer, if it does."""
    try:
        _adopt_upstream_queues(settings)
        failure = Outbox(settings).deliver()
    except (DkgError, OSError) as error:
        failure = DkgError(str(error))
    if failure:
        _log.info("Writes wait for the DKG node: %s", failure)
    return failure


def _adopt_upstream_queues(settings: Settings) -> None:
    """The names are the same on each try, so a kill before the queue is emptied adds nothing twice."""
    outbox = Outbox(settings)
    for path in settings.agent_dir.glob("dkg_cache*.json"):
        cache = disk.read_object(path)
        queued = cache.get("queued_writes")
        if not (queued and isinstance(queued, list)):
            continue
        for position, item in enumerate(queued):
            digest = _digest([path.name, item])
            name, write = f"0-{position:06}-{digest}", item if isinstance(item, dict) else {"content": item}
            if write.get("type") == "turn":
                ids = str(write.get("session_id") or "hermes:dkg"), str(write.get("turn_id") or digest)
                turn = Turn(*ids, str(write.get("user") or ""), str(write.get("assistant") or ""))
                outbox.put_turn(turn, name, is_adopted=True)
            else:
                with suppress(BadEditError):
                    outbox.put_edit(Edit.checked(write, known_secrets(settings)), name)
        disk.write_object(path, {**cache, "queued_writes": []})


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]
