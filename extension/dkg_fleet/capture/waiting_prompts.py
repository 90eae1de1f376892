"""Prompts that wait, masked, for their answers: a hook at the end of a turn is not told what was asked."""

from __future__ import annotations

import hashlib
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from ..settings import Settings
from ..shared import disk
from ..shared.config import DAY_SECONDS
from ..shared.connections import prompts_folder
from ..shared.disk import folder_lock
from ..shared.errors import DkgError
from ..shared.ownership import FORMAT_VERSION
from .known_secrets import known_secrets
from .turns import storable

_LOCK_SECONDS = 3


class Asked(NamedTuple):
    text: str
    at: float  # in Unix seconds


class WaitingPrompts:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.folder = prompts_folder(settings.path)

    def prepare(self) -> None:
        """Make the folder, and delete what turns that were interrupted have left in it."""
        self.folder.mkdir(disk.PRIVATE_FOLDER, exist_ok=True)
        self.erase(lambda written: abs(time.time() - written) > DAY_SECONDS)

    def erase(self, covers: Callable[[float], bool]) -> None:
        """`covers` gets the time at which each was written."""
        for name in disk.names_in(self.folder):
            with suppress(FileNotFoundError):
                if covers((self.folder / name).stat().st_mtime):
                    (self.folder / name).unlink()

    @contextmanager
    def adding(self, session_id: str, turn_id: str, prompt: str, asked_at: float) -> Iterator[None]:
        """It is masked and written after the block, so that the host need not wait. The turn's end does."""
        path = self._path(session_id, turn_id)
        with folder_lock(self.folder, _LOCK_SECONDS):
            path.touch(disk.PRIVATE_FILE)
            yield
            earlier = disk.read_object(path)  # more can be typed into a turn that is running
            said = "\n\n".join(filter(None, [earlier.get("prompt"), prompt]))
            text, at = storable(said, known_secrets(self._settings)), earlier.get("askedAt", asked_at)
            disk.write_object(path, {"formatVersion": FORMAT_VERSION, "prompt": text, "askedAt": at})

    @contextmanager
    def taking(self, session_id: str, turn_id: str) -> Iterator[Asked | None]:
        """Once. After the block, nothing of the session waits any more."""
        self.prepare()
        path = self._path(session_id, turn_id)
        with folder_lock(self.folder, _LOCK_SECONDS):
            stored = disk.read_object(path)
            try:
                if path.exists() and not stored:
                    raise DkgError(f"This turn is not stored: its prompt could not be written in {self.folder}.")
                yield Asked(stored["prompt"], stored["askedAt"]) if stored else None
            finally:
                for each in self.folder.glob(f"{_digest(session_id)}-*"):
                    each.unlink(missing_ok=True)

    def _path(self, session_id: str, turn_id: str) -> Path:
        return self.folder / f"{_digest(session_id)}-{_digest(turn_id)}.json"


def _digest(identifier: str) -> str:
    return hashlib.sha256(identifier.encode(errors="replace")).hexdigest()[:16]
