"""Finding the daemons of an agent folder. Each worker's file names its daemon's socket, wherever that is."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from dkg_runtime import disk
from dkg_runtime.errors import DkgError
from dkg_runtime.text import as_text


class Worker(NamedTuple):
    """What a worker's file says, less its secret and the time of writing."""

    socket_path: str
    file_name: str
    lifecycle: str
    session_id: str


class Workers:
    def __init__(self, agent_dir: Path) -> None:
        self._root = agent_dir / "daemon-workers"
        self._stamps: dict[str, int] = {}
        self._workers: frozenset[Worker] = frozenset()

    def read(self) -> frozenset[Worker]:
        """Cheap while nothing changes: a daemon replaces these files by renaming, which their folder's time shows."""
        stamps = {}
        with suppress(OSError), os.scandir(self._root) as folders:
            stamps = {folder.path: folder.stat().st_mtime_ns for folder in folders if folder.is_dir()}
        if stamps != self._stamps:
            files = (Path(folder, name) for folder in stamps for name in disk.names_in(Path(folder)))
            self._workers = frozenset(filter(None, (_read(path) for path in files if path.suffix == ".json")))
            self._stamps = stamps
        return self._workers


def _read(path: Path) -> Worker | None:
    try:
        stored = disk.load_object(disk.read(path)) or {}
    except DkgError:
        return None
    socket_path = as_text(stored.get("supervisorSocketPath"))
    if not os.path.isabs(socket_path) or "\0" in socket_path:
        return None
    return Worker(socket_path, path.name, as_text(stored.get("lifecycle")), as_text(stored.get("rootSessionId")))
