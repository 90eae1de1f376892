"""How an agent's recall is doing. It is kept beside the index, so that it can be read without SQLite or writing."""

from __future__ import annotations

import hashlib
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ...shared import disk
from ...shared.errors import Fault
from ...shared.paths import AccountPaths

BEHIND, STALLED, LATE, OFF = "behind", "stalled", "late", "off"

_FIXES = {
    BEHIND: "It catches up in the background, in any session.",
    STALLED: "It tries again with the next prompt.",
    LATE: "That happens when the machine is very busy.",
    OFF: "It tries again with the next prompt.",
}
_writing = threading.Lock()


class RecallStatus:
    def __init__(self, account: AccountPaths, config: Path) -> None:
        """`config` is the agent's dkg.json."""
        self._account = account
        self._path = account.indexes / f"status-{hashlib.sha256(bytes(config.resolve())).hexdigest()[:16]}.json"

    def report(self, topic: str, trouble: str = "") -> None:
        """Note a trouble, or that it is over."""
        with _writing, suppress(OSError):
            known = disk.read_object(self._path)
            if known.get(topic, "") != trouble:
                disk.write_object(self._path, {name: text for name, text in {**known, topic: trouble}.items() if text})

    def obstacles(self) -> Iterator[Fault]:
        """What keeps recall from working at all, as of now."""
        nearest = disk.nearest_existing(self._account.indexes)
        if self._account.data.is_dir() and not (nearest.is_dir() and disk.is_writable(nearest)):
            yield Fault(f"Recall is off: its index cannot be written in {nearest}.", "Make that a writable folder.")

    def troubles(self) -> Iterator[Fault]:
        """What the last session left unresolved."""
        known = disk.read_object(self._path)
        return (Fault(str(known[topic]), fix) for topic, fix in _FIXES.items() if known.get(topic))
