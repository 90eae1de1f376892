"""The files by which the node finds a bridge. The folder is the installer's, and is never made here."""

from __future__ import annotations

import os
from datetime import datetime, timezone
from pathlib import Path

from dkg_runtime import disk
from dkg_runtime.clock import iso_stamp, unix_seconds
from dkg_runtime.service_files import Status
from dkg_runtime.text import as_text

from .sessions import Session


class Descriptors:
    def __init__(self, folder: Path, release: str) -> None:
        self._folder, self._release = folder, release

    def extension_stamp(self, session: Session) -> float | None:
        """The `lastActiveAt` that the extension has published, if it is loaded in this session."""
        stored = disk.read_object(self._path(session.address.session_id))
        if stored.get("pid") is None or stored["pid"] != session.worker_pid:
            return None
        return unix_seconds(as_text(stored.get("lastActiveAt"))) or 0

    def publish(self, session: Session, port: int, started_at: float, active_at: float) -> None:
        content = {
            "sessionId": session.address.session_id,
            "bridgeUrl": f"http://127.0.0.1:{port}",
            "pid": os.getpid(),
            "startedAt": _stamp(started_at),
            "lastActiveAt": _stamp(active_at),
            **({"sessionName": session.name} if session.name else {}),
            "release": self._release,
        }
        path = self._path(session.address.session_id)
        if disk.read_object(path) != content:
            with disk.staged(path, disk.dump_json(content)) as ready:
                if self.extension_stamp(session) is None:  # it may have loaded while the file was synced
                    os.replace(ready, path)

    def withdraw(self, session_id: str) -> None:
        path = self._path(session_id)
        if disk.read_object(path).get("pid") == os.getpid():
            path.unlink(missing_ok=True)

    def remove_left_by(self, killed: Status) -> None:
        """The node would take those descriptors for live as soon as their pid is used again."""
        for path in (self._folder / name for name in disk.names_in(self._folder)):
            stored = disk.read_object(path)
            if disk.is_temporary(path.name) or (stored.get("pid"), stored.get("release")) == killed[:2]:
                path.unlink(missing_ok=True)

    def _path(self, session_id: str) -> Path:
        return self._folder / f"{session_id}.json"


def _stamp(seconds: float) -> str:
    return iso_stamp(datetime.fromtimestamp(round(seconds, 3), timezone.utc))
