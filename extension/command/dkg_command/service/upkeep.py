"""For every connected agent, also one that is not running: sends what is queued, and keeps the index current."""

from __future__ import annotations

import math
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from dkg_runtime.connections import Connection
from dkg_runtime.errors import DkgError
from dkg_runtime.memory.recall import refresh
from dkg_runtime.memory.sender import Sender
from dkg_runtime.settings import Settings

_QUEUE_SECONDS = 30
_INDEX_SECONDS = 600  # a comparison costs the node a scan, and what we store goes into the index at once
_FLUSH_SECONDS = 1


class Upkeep:
    def __init__(self, home: Path) -> None:
        self._home = home
        self._senders: dict[Connection, Sender] = {}
        self._woken_at = self._indexed_at = -math.inf

    def tick(self, connections: Sequence[Connection]) -> None:
        for gone in self._senders.keys() - set(connections):
            self._senders.pop(gone).close(0)
        for new in set(connections) - self._senders.keys():
            self._senders[new] = Sender(partial(self._settings, new))
        if time.monotonic() - self._woken_at >= _QUEUE_SECONDS:
            self._woken_at = time.monotonic()
            for sender in self._senders.values():
                sender.wake()
        if time.monotonic() - self._indexed_at >= _INDEX_SECONDS:
            self._indexed_at = time.monotonic()
            for settings in filter(None, map(self._settings, connections)):
                with suppress(DkgError):  # an unusable address, which health names
                    refresh(settings)

    def send(self, connection: Connection) -> None:
        self._senders[connection].wake()

    def close(self) -> None:
        for sender in self._senders.values():
            sender.close(_FLUSH_SECONDS)

    def _settings(self, connection: Connection) -> Settings | None:
        with suppress(DkgError):
            if not (settings := connection.settings(home=self._home)).is_disconnected:
                return settings
        return None
