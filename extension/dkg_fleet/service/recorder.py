"""Stores the turns that appear in an agent's transcripts, as the hooks would."""

from __future__ import annotations

import math
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ..capture.damage import Damage
from ..capture.prime import transcript as transcripts
from ..capture.prime.exchanges import Exchange, exchanges_in
from ..capture.prime.messages import NODE_ID, Entry, Message, message_in, prompt_id
from ..capture.prime.places import Source
from ..capture.prime.transcript import Transcript
from ..capture.remember import remember_turn, removals_of
from ..capture.turns import RETRY_SECONDS
from ..settings import Settings
from ..shared.clock import unix_seconds
from ..shared.errors import DkgError
from ..shared.text import Json, as_object, as_text
from ..store.database import store_of
from ..store.notes import SERVICE_PROGRESS
from .bridges import Bridges
from .daemon import Session
from .roster import Roster

_SCAN_SECONDS = 5
_FILE_TIME_SLACK_SECONDS = 0.25


_MOST_TURN_IDS = 200
_KEYS: dict[str, Any] = {"size": int, "promptId": str, "askedAt": (int, float), "hasOpenTurn": bool}


class Recorder:
    def __init__(
        self,
        settings_in: Callable[[Path], Settings],
        progress: Progress,
        roster: Roster,
        bridges: Bridges,
        since: float,
    ) -> None:
        """`settings_in` gives the policy for a session in that folder."""
        self._settings_in, self._progress, self._roster, self._bridges = settings_in, progress, roster, bridges
        self._since = since
        self._listed: dict[str, Session] = {}
        self._scanned_at = -math.inf

    def record(self, on_stored: Callable[[], None]) -> None:
        self._progress.load()
        was_listed, self._listed = self._listed, {session.transcript: session for session in self._roster.sessions}
        paths, damage = {*was_listed, *self._listed}, Damage()
        if time.monotonic() - self._scanned_at >= _SCAN_SECONDS:
            self._scanned_at = time.monotonic()
            paths.update(self._scan())
        try:
            for path in sorted(paths):
                if self._look_at(path, damage):
                    on_stored()
        finally:
            self._progress.save()
        if unread := damage.warnings():
            raise DkgError(f"{unread[0]} Upgrade dkg.fleet.")

    def _scan(self) -> Iterator[str]:
        """No daemon lists a session of `-p` or RPC, or one that ended while the service was down."""
        known = {os.path.dirname(path) for path in self._progress.positions}
        for folder in {str(self._roster.agent_dir / "sessions"), *known}:
            with suppress(OSError), os.scandir(folder) as entries:
                yield from (entry.path for entry in entries if entry.name.endswith(".jsonl"))

    def _look_at(self, path: str, damage: Damage) -> int:
        try:
            status = os.stat(path)
        except (OSError, ValueError):
            return 0
        source = Source(path, status.st_size, status.st_mtime, ())
        position = self._progress.positions.get(path, Position())
        is_due = source.size != position.size or (position.has_open_turn and self._is_at_rest(source))
        if source.modified_at < self._since or not is_due:
            return 0
        # A stray file, or a line that is just being written, is no fault. A live session that cannot be read is.
        count = transcripts.read(source, Damage(), lambda transcript: self._store(transcript, position))
        if count is None and path in self._listed and self._is_at_rest(source):
            damage.note("transcript that cannot be read", path)
        return count or 0

    def _is_at_rest(self, source: Source) -> bool:
        """Whether the last turn will get no further, although it ends in a tool call or an error."""
        if session := self._listed.get(source.path):
            return not session.is_busy and source.modified_at + _FILE_TIME_SLACK_SECONDS < self._roster.asked_at
        return time.time() - source.modified_at > RETRY_SECONDS

    def _store(self, transcript: Transcript, position: Position) -> int:
        source, session = transcript.source, self._listed.get(transcript.source.path)
        exchanges = [] if transcript.header.depth else self._after(position, transcript)
        if session and self._bridges.has_turn_in(session):
            return 0  # its correlation id is not noted yet
        done, has_open_turn = list(exchanges), False
        if exchanges and (exchanges[-1].is_running or exchanges[-1].may_be_retried):
            if not self._is_at_rest(source) or os.stat(source.path).st_size != source.size:
                has_open_turn = True
                del exchanges[-1], done[-1]
            elif exchanges[-1].is_running:
                exchanges[-1].stop_reason = "aborted"
                if session is None:
                    del done[-1]  # it may be a long tool call after all, and an answer then replaces the failure
        count = 0 if session and self._bridges.has_extension(session) else self._remember(transcript, exchanges)
        latest = position._replace(prompt_id=done[-1].prompt_id, asked_at=done[-1].asked_at) if done else position
        self._progress.move(source.path, latest._replace(size=source.size, has_open_turn=has_open_turn))
        return count

    def _after(self, position: Position, transcript: Transcript) -> list[Exchange]:
        """Read from the end, so that a long session costs no more than a short one."""
        # A fork repeats its parent's turns.
        earliest = max(self._since, transcript.header.start if transcript.header.forked_from else 0)

        def is_start(_offset: int, entry: Entry) -> bool:
            is_position = prompt_id(message_in(entry) or {}) == position.prompt_id
            return is_position or (unix_seconds(as_text(entry.get("timestamp"))) or 0) < earliest

        removals = removals_of(self._settings_in(Path(transcript.header.cwd)))
        exchanges = [one for one in exchanges_in(transcript.back_to(is_start), removals) if one.asked_at >= earliest]
        if exchanges and exchanges[0].prompt_id == position.prompt_id:
            return exchanges if exchanges[0].has_gone_on else exchanges[1:]
        return [one for one in exchanges if one.asked_at > position.asked_at]  # the developer is on another branch

    def _remember(self, transcript: Transcript, exchanges: list[Exchange]) -> int:
        header, worth_storing = transcript.header, [one for one in exchanges if not one.was_called_off]
        if not worth_storing or not (settings := self._settings_in(Path(header.cwd))).has_hooks:
            return 0
        for exchange in worth_storing:
            turn_id = exchange.correlation_id or self._progress.turn_id(exchange.prompt_id) or exchange.prompt_id
            turn = exchange.turn(transcript.entry_at, header.id, turn_id)
            remember_turn(settings, turn._replace(may_go_on=exchange.may_be_taken_up))
        return len(worth_storing)


class Position(NamedTuple):
    size: int = 0  # of the file, when it was last read
    prompt_id: str = ""  # of the latest turn that is done with
    asked_at: float = 0
    has_open_turn: bool = False


class Progress:
    """How far each transcript has been stored."""

    def __init__(self, settings: Callable[[], Settings]) -> None:
        self._settings, self._lock = settings, threading.Lock()
        self.positions: dict[str, Position] = {}
        self._turn_ids: Json = {}
        self._is_loaded, self._is_saved = False, True

    def load(self) -> None:
        """Once it succeeds, it does nothing."""
        with self._lock:
            if not self._is_loaded:
                settings = self._settings()
                stored = (
                    store_of(settings.account).read(lambda tables: tables.note(settings.note_name(SERVICE_PROGRESS)))
                    or {}
                )
                transcripts = as_object(stored.get("transcripts")).items()
                self.positions = {name: _position(as_object(one)) for name, one in transcripts if os.path.exists(name)}
                self._turn_ids, self._is_loaded = {**as_object(stored.get("turnIds")), **self._turn_ids}, True

    def note_prompt(self, session_id: str, prompt: Message, correlation_id: str) -> None:
        """The node stores a turn from its UI under the correlation id. With the same id, ours is no second copy."""
        ids = {"sessionId": session_id, "turnId": correlation_id}
        with self._lock:
            if NODE_ID.fullmatch(correlation_id) and ids not in self._turn_ids.values():  # else the node would drop it
                recent = list(self._turn_ids.items())[1 - _MOST_TURN_IDS :]
                self._turn_ids, self._is_saved = {**dict(recent), prompt_id(prompt): ids}, False
        with suppress(DkgError):  # the recorder tries again, and reports it
            self.save()

    def turn_id(self, prompt: str) -> str | None:
        return as_text(as_object(self._turn_ids.get(prompt)).get("turnId")) or None

    def move(self, transcript: str, position: Position) -> None:
        with self._lock:
            self.positions[transcript], self._is_saved = position, False

    def save(self) -> None:
        with self._lock:
            if self._is_loaded and not self._is_saved:
                transcripts = {name: dict(zip(_KEYS, position)) for name, position in self.positions.items()}
                settings, content = self._settings(), {"transcripts": transcripts, "turnIds": self._turn_ids}
                store_of(settings.account).write(
                    lambda tables: tables.set_note(settings.note_name(SERVICE_PROGRESS), content)
                )
                self._is_saved = True


def _position(stored: dict[str, object]) -> Position:
    is_whole = all(isinstance(stored.get(key), kind) for key, kind in _KEYS.items())
    return Position._make(stored[key] for key in _KEYS) if is_whole else Position()
