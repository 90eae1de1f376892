"""Writes on their way to the node, one file each, shared by every process and provider instance of a profile.

The gateway makes a provider for each request and never shuts it down, so a write is safe only once it is on disk.
"""

from __future__ import annotations

import contextlib
import fcntl
import hashlib
import json
import logging
import os
import secrets
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from dkg_tools import DkgError, facts
from dkg_tools.client import Json, Node

from . import turns
from .profile import Profile, read_object
from .storage import FORMAT_VERSION, write_object

MOST_FILES = 5000
_MOST_FAULTS_IN_A_PASS = 3
_SEND_SECONDS = 10
_NEVER_ACCEPTED = (400, 409, 413)

_log = logging.getLogger(__name__)


class _UnusableError(Exception):
    """Sending it again would not help."""


class Outbox:
    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self.folder = profile.home / "dkg-unsent"

    def waiting(self) -> list[Path]:
        """Oldest first."""
        return sorted(self.folder.glob("[!.]*.json"))

    def put(self, kind: str, write: Json, name: str | None = None) -> None:
        """`kind` is `turn` or `fact`."""
        if name is None and self._is_full():
            self.deliver()  # the node may be back, and a refused write would not get as far as finding out
            if self._is_full():
                raise DkgError(f"This was not stored: {MOST_FILES} writes are already waiting in {self.folder}.")
        name = name or f"{time.time_ns()}-{secrets.token_hex(4)}"
        write_object(self.folder / f"{name}.json", {"formatVersion": FORMAT_VERSION, kind: write})

    def deliver(self) -> str | None:
        """Send what is waiting, in order. Returns why some of it has to wait longer, if it does."""
        try:
            node = Node(self._profile.settings(), _SEND_SECONDS)
            if self.waiting() or self._upstream_queues():
                with self._alone():
                    self._adopt_upstream_queues(node)
                    self._send_all(node)
        except (DkgError, OSError) as error:
            _log.info("Writes wait for the DKG node: %s", error)
            return str(error)
        return None

    def _is_full(self) -> bool:
        return len(self.waiting()) >= MOST_FILES

    @contextlib.contextmanager
    def _alone(self) -> Iterator[None]:
        self.folder.mkdir(0o700, exist_ok=True)
        descriptor = os.open(self.folder, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield
        finally:
            os.close(descriptor)

    def _send_all(self, node: Node) -> None:
        faults: list[DkgError] = []
        for path in self.waiting():
            stored = read_object(path)
            if stored.get("formatVersion", FORMAT_VERSION) != FORMAT_VERSION:
                continue
            try:
                _send(node, stored)
                path.unlink()
            except (_UnusableError, DkgError) as error:
                if isinstance(error, _UnusableError) or error.status in _NEVER_ACCEPTED:
                    _log.warning("A write was set aside as %s.rejected: %s", path, error)
                    path.rename(f"{path}.rejected")
                    continue
                # A turn that the node trips over must not block those behind it. Facts have to keep their order.
                faults.append(error)
                if error.status != 500 or "turn" not in stored or len(faults) == _MOST_FAULTS_IN_A_PASS:
                    raise
        if faults:
            raise faults[0]

    def _upstream_queues(self) -> dict[Path, Json]:
        caches = {path: read_object(path) for path in self._profile.home.glob("dkg_cache*.json")}
        return {
            path: cache
            for path, cache in caches.items()
            if isinstance(cache.get("queued_writes"), list) and cache["queued_writes"]
        }

    def _adopt_upstream_queues(self, node: Node) -> None:
        """The names are the same on each try, so a kill before the queue is emptied adds nothing twice."""
        for path, cache in self._upstream_queues().items():
            for position, write in enumerate(cache["queued_writes"]):
                digest = hashlib.sha256(json.dumps([path.name, write]).encode()).hexdigest()[:16]
                self.put(*_from_upstream(write, digest, node), name=f"0-{position:06}-{digest}")
            write_object(path, {**cache, "queued_writes": []})


def _from_upstream(write: Any, digest: str, node: Node) -> tuple[str, Json]:
    write = write if isinstance(write, dict) else {"content": write}
    if write.get("type") == "turn":
        ids = str(write.get("session_id") or "hermes:dkg"), str(write.get("turn_id") or digest)
        texts = str(write.get("user") or ""), str(write.get("assistant") or "")
        return "turn", turns.body(*ids, texts, node.settings.secrets())
    return "fact", write


def _send(node: Node, stored: Json) -> None:
    turn, fact = stored.get("turn"), stored.get("fact")
    if isinstance(turn, dict):
        node.call("POST", "/api/hermes-channel/persist-turn", turn)
    elif isinstance(fact, dict) and fact.get("action") in ("add", "replace", "remove"):
        _edit_fact(
            node, fact["action"], *(str(fact.get(key) or "").strip() for key in ("content", "target", "old_text"))
        )
    else:
        raise _UnusableError("it is neither a turn nor a fact")


def _edit_fact(node: Node, action: str, content: str, target: str, old_text: str) -> None:
    """Nobody sees the result of a queued write, so one whose old text fits several facts takes none of them."""
    sought = {"add": "", "replace": old_text, "remove": content or old_text}[action]
    only_in = target if target in facts.TARGETS else None
    if not (sought if action == "remove" else content):
        raise _UnusableError("it has no text")
    known = {fact.text for fact in facts.read(node)[0] if only_in in (None, fact.target)} if sought else set()
    found = [sought] if sought in known else [text for text in known if sought.casefold() in text.casefold()]
    if len(found) > 1:
        raise _UnusableError(f"its old text fits {len(found)} facts")
    if action != "remove":
        facts.edit(node, "replace" if found else "add", content, only_in, "".join(found))
    elif found:
        facts.edit(node, action, found[0], only_in)
