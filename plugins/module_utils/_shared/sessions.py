"""Discovery and election: which sessions the node sees, and in which order it would choose them."""

from __future__ import annotations

import os
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from . import disk
from .errors import DkgError

# A session that has just been respawned may have renamed a live file onto the path of a dead one.
PRUNE_AFTER_SECONDS = 30

_SESSION_ID = re.compile(r"[A-Za-z0-9._:-]{1,200}")
_OCTET = r"\.(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])"
_LOOPBACK_URL = re.compile(
    rf"(?P<scheme>https?)://(?:[^/\\?#]*@)?(?P<host>localhost|\[::1\]|127(?:{_OCTET}){{3}})"
    r"(?::(?P<port>[0-9]{1,5}))?(?:[/\\?#].*)?",
    re.IGNORECASE,
)
_COLLATION = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$0123456789abcdefghijklmnopqrstuvwxyz"


class Descriptor(NamedTuple):
    path: Path
    modified_at: float
    session_id: str
    bridge_url: str  # rebuilt from the parts that were checked, so it is certain to be loopback
    port: int
    pid: int | float
    started_at: str
    last_active_at: str | None
    release: str | None
    pid_exists: bool

    @property
    def is_older_than_grace_period(self) -> bool:
        return time.time() - self.modified_at >= PRUNE_AFTER_SECONDS

    @property
    def active_at(self) -> str:
        return self.started_at if self.last_active_at is None else self.last_active_at


def discover(folder: Path) -> list[Descriptor]:
    """Every valid descriptor in election order, those of dead processes last."""
    found = [_read(folder / name) for name in disk.names_in(folder) if name.endswith(".json")]
    descriptors = sorted(filter(None, found), key=lambda one: _collated(one.session_id))
    descriptors.sort(
        key=lambda one: (one.pid_exists, _collated(one.active_at), _collated(one.started_at)), reverse=True
    )
    return descriptors


def listed(descriptors: list[Descriptor]) -> list[Descriptor]:
    """Those that the node lists."""
    return [descriptor for descriptor in descriptors if descriptor.pid_exists]


def elect(descriptors: list[Descriptor], session_id: str | None) -> Descriptor | None:
    candidates = listed(descriptors)
    if not session_id:
        return next(iter(candidates), None)
    for candidate in candidates:
        if session_id in (candidate.session_id, f"prime-agent:dkg-ui:{candidate.session_id}"):  # the node takes both
            return candidate
    live = ", ".join(candidate.session_id for candidate in candidates) or "none"
    raise DkgError(
        f"No live session has the id {session_id} (live: {live}). Name one that is, or leave session_id out."
    )


def prune(descriptor: Descriptor) -> None:
    with suppress(FileNotFoundError):
        if descriptor.path.stat().st_mtime == descriptor.modified_at:
            descriptor.path.unlink()


def _read(path: Path) -> Descriptor | None:
    try:
        modified_at = path.stat().st_mtime
        content = disk.read(path) or b""
    except (OSError, DkgError):
        return None
    # Python would read past a byte order mark, and the node does not.
    stored = disk.load_object(content) if content.lstrip().startswith(b"{") else None
    return _parse(path, modified_at, stored or {})


def _parse(path: Path, modified_at: float, stored: dict[str, Any]) -> Descriptor | None:
    text = {key: value for key, value in stored.items() if isinstance(value, str)}
    url, pid = _LOOPBACK_URL.fullmatch(text.get("bridgeUrl", "")), stored.get("pid")
    if not (url and _SESSION_ID.fullmatch(text.get("sessionId", "")) and "startedAt" in text):
        return None
    scheme = url["scheme"].lower()
    port = int(url["port"] or (443 if scheme == "https" else 80))
    if port > 65535 or isinstance(pid, bool) or not isinstance(pid, (int, float)):
        return None
    return Descriptor(
        path=path,
        modified_at=modified_at,
        session_id=text["sessionId"],
        bridge_url=f"{scheme}://{url['host']}:{port}",
        port=port,
        pid=pid,
        started_at=text["startedAt"],
        last_active_at=text.get("lastActiveAt"),
        release=text.get("release"),
        pid_exists=_pid_exists(pid),
    )


def _pid_exists(pid: float) -> bool:
    try:
        if pid <= 0 or pid != int(pid):
            return False
        os.kill(int(pid), 0)
    except PermissionError:
        return True
    except (ProcessLookupError, OverflowError, ValueError):
        return False
    return True


def _collated(text: str) -> tuple[list[int], list[bool]]:
    """The order of JavaScript's localeCompare, which the node sorts by: marks, digits, letters, and only then case."""
    ranks = [_COLLATION.find(char) if char in _COLLATION else len(_COLLATION) + ord(char) for char in text.lower()]
    return ranks, [char.isupper() for char in text]
