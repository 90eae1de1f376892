"""A profile's writes, in the runtime's terms: a turn with its ids, and those that OriginTrail's provider had queued."""

from __future__ import annotations

import hashlib
import json
import logging
import re
import threading

from ..capture.known_secrets import known_secrets
from ..capture.turns import Turn
from ..settings import Settings
from ..shared import disk
from ..shared.errors import DkgError
from ..store.edits import BadEditError, Edit
from ..sync.outbox import Outbox, Sender
from .profile import Profile
from .session import Session

DEADLINE_SECONDS = 3  # for which a node that hangs can hold up dkg_memory, or the exit

_senders: dict[Profile, Sender] = {}
_senders_lock = threading.Lock()
_log = logging.getLogger(__name__)


def session_of(profile: Profile, session_id: str) -> str:
    """The node's name for a session."""
    home = hashlib.sha256(bytes(profile.home)).hexdigest()[:12]
    return f"hermes:dkg:profile-{profile.name}:home-{home}:{re.sub('[^A-Za-z0-9._:-]+', '-', session_id)[:256]}"


def turn_of(profile: Profile, session_id: str, number: int, prompt: str, reply: str) -> Turn:
    """The same turn always gets the same id, and the node stores an id once."""
    session = session_of(profile, session_id)
    return Turn(session, f"{session}:{number}:{_digest([session_id, number, prompt, reply])}", prompt, reply)


def send_soon(profile: Profile) -> None:
    """In the background, by one thread for each profile, however many providers Hermes makes."""
    with _senders_lock:
        if profile not in _senders:
            _senders[profile] = Sender(Session(profile, chat=None).settings_if_admitted)
        _senders[profile].wake()


def finish(profile: Profile) -> None:
    with _senders_lock:
        sender = _senders.pop(profile, None)
    if sender:
        sender.close(DEADLINE_SECONDS)


def deliver(settings: Settings) -> DkgError | None:
    """Send what is waiting. Returns why some of it has to wait longer, if it does."""
    adopt_upstream_queues(settings)
    return Outbox(settings).deliver()


def adopt_upstream_queues(settings: Settings) -> None:
    """The names are the same on each try, so a kill before the queue is emptied adds nothing twice."""
    for path in settings.agent_dir.glob("dkg_cache*.json"):
        cache = disk.read_object(path)
        if not isinstance(queued := cache.get("queued_writes"), list):
            continue
        try:
            left = [item for position, item in enumerate(queued) if not _adopt(settings, path.name, position, item)]
            if left != queued:
                disk.write_object(path, {**cache, "queued_writes": left})
        except (DkgError, OSError) as error:
            _log.warning("The writes in %s have to wait: %s", path, error)


def _adopt(settings: Settings, source: str, position: int, item: object) -> bool:
    """False for a turn that may not be stored now, and so stays where it is."""
    outbox, digest = Outbox(settings), _digest([source, item])
    name, write = f"0-{position:06}-{digest}", item if isinstance(item, dict) else {"content": item}
    if write.get("type") == "turn":
        ids = str(write.get("session_id") or "hermes:dkg"), str(write.get("turn_id") or digest)
        turn = Turn(*ids, str(write.get("user") or ""), str(write.get("assistant") or ""))
        return outbox.put_turn(turn, name, is_adopted=True)
    try:
        outbox.put_edit(Edit.checked(write, known_secrets(settings)), name)
    except BadEditError as error:
        outbox.put_rejected_edit(write, error, name)
    return True


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]
