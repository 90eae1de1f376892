"""How far each transcript has been stored. Saved after the turns are queued, so a kill never skips one."""

from __future__ import annotations

import os
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from dkg_runtime import disk
from dkg_runtime.errors import DkgError
from dkg_runtime.service_files import FORMAT_VERSION
from dkg_runtime.text import as_object, as_text
from dkg_runtime.transcripts.messages import Message
from dkg_runtime.transcripts.turns import NODE_ID, prompt_id

_MOST_TURN_IDS = 200
_KEYS: dict[str, Any] = {"size": int, "promptId": str, "askedAt": (int, float), "hasOpenTurn": bool}


class Position(NamedTuple):
    size: int = 0  # of the file, when it was last read
    prompt_id: str = ""  # of the latest turn that is done with
    asked_at: float = 0
    has_open_turn: bool = False


class Progress:
    def __init__(self, path: Path) -> None:
        stored = disk.read_object(path)
        if stored.get("formatVersion", FORMAT_VERSION) != FORMAT_VERSION:
            raise DkgError(f"{path} is from a newer release. Upgrade dkg.fleet.")
        self._path, self._lock = path, threading.Lock()
        transcripts = as_object(stored.get("transcripts")).items()
        self.positions = {name: _position(as_object(one)) for name, one in transcripts if os.path.exists(name)}
        self._turn_ids = as_object(stored.get("turnIds"))
        self._is_saved = True

    def note_prompt(self, session_id: str, prompt: Message, correlation_id: str) -> None:
        """The node stores a turn from its UI under the correlation id. With the same id, ours is no second copy."""
        ids = {"sessionId": session_id, "turnId": correlation_id}
        with self._lock:
            if NODE_ID.fullmatch(correlation_id) and ids not in self._turn_ids.values():  # else the node would drop it
                recent = list(self._turn_ids.items())[1 - _MOST_TURN_IDS :]
                self._turn_ids, self._is_saved = {**dict(recent), prompt_id(prompt): ids}, False
        with suppress(OSError):  # the recorder tries again, and reports it
            self.save()

    def turn_id(self, prompt: str) -> str | None:
        return as_text(as_object(self._turn_ids.get(prompt)).get("turnId")) or None

    def move(self, transcript: str, position: Position) -> None:
        with self._lock:
            self.positions[transcript], self._is_saved = position, False

    def save(self) -> None:
        with self._lock:
            if not self._is_saved:
                transcripts = {name: dict(zip(_KEYS, position)) for name, position in self.positions.items()}
                content = {"formatVersion": FORMAT_VERSION, "transcripts": transcripts, "turnIds": self._turn_ids}
                disk.write(self._path, disk.dump_json(content))
                self._is_saved = True


def _position(stored: dict[str, object]) -> Position:
    is_whole = all(isinstance(stored.get(key), kind) for key, kind in _KEYS.items())
    return Position._make(stored[key] for key in _KEYS) if is_whole else Position()
