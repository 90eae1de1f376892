"""Writes on their way to the node. Each is on disk first, and any process of the agent may send it.

The formats are schemas/prime-unsent-turn.schema.json and schemas/hermes-unsent.schema.json.
"""

from __future__ import annotations

import json
import logging
import secrets
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from ..capture.consent import is_past, may_store_turn
from ..capture.known_secrets import known_secrets
from ..capture.masking import masked
from ..capture.turns import RETRY_SECONDS, Turn
from ..choices import Choices
from ..settings import Settings
from ..shared import disk, queue_files
from ..shared.disk import folder_lock
from ..shared.errors import DkgError, NodeUnavailableError
from ..shared.ownership import FORMAT_VERSION
from ..shared.text import Json, as_object
from ..store.edits import BadEditError, Edit
from ..store.erased import Erased
from ..store.facts import NEVER, reach_of
from ..store.index.entries import Removal, short_id
from ..store.index.tables import Tables
from ..store.turn_notes import Origin
from .channel import Channel
from .delivery import Delivery
from .mirror import own_writes
from .mirror.view import displaced_in_index

MOST_FILES = 5000

_SEND_SECONDS = 10
_WHILE_IT_WAITS = "9999"  # later than any date


FIRST_RETRY_SECONDS, LONGEST_RETRY_SECONDS = 1, 15

_LONGEST_RETRY_AFTER_SECONDS = 300

_log = logging.getLogger(__name__)


class Outbox:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.folder = settings.agent_dir / queue_files.FOLDER_NAME

    def waiting(self) -> list[Path]:
        return queue_files.waiting(self.folder)

    def rejected(self) -> list[Path]:
        return queue_files.rejected(self.folder)

    def put_turn(self, turn: Turn, name: str | None = None, *, hold: bool = False, is_adopted: bool = False) -> bool:
        """Queue it, if the operator and the developer allow that, and say whether they do.

        A held turn is safe from a kill but not yet sent, since a retry may replace it under the same `name`.
        An adopted one was made elsewhere, so it has no origin.
        """
        settings, now = self._settings, time.time()
        name = name or _new_name()
        # Two names, or a process that is just sending the held version would delete the final one.
        held = self.folder / f"{name}-held.json"
        session, ended_at = Channel.of(settings.agent).session_prefix + turn.session_id, turn.ended_at or now
        if not may_store_turn(settings, Choices.read(settings.account), turn.asked_at or now, ended_at) or is_past(
            settings, Erased.read(settings.account), session, turn.turn_id, ended_at
        ):
            held.unlink(missing_ok=True)
            return False
        origin = {} if is_adopted else {"origin": Origin.of(settings)._asdict()}
        record = {"turn": turn.body(known_secrets(settings)), **origin}
        if not held.exists():
            self._require_room()
        if hold:
            self._write(held, {"holdUntil": int((now + RETRY_SECONDS) * 1000), **record})
        else:
            self._write(self.folder / f"{name}.json", record)
            held.unlink(missing_ok=True)
        return True

    def put_edit(self, edit: Edit, name: str | None = None) -> None:
        self._require_room()
        path = self.folder / f"{name or _new_name()}.json"
        self._write(path, {"fact": edit.stored})
        if edit.sought:
            own_writes.record_queued(self._settings, path, partial(self._displaced_by, edit))

    def put_forgetting(self, subjects: list[str]) -> None:
        """Of these turns. A full queue does not refuse it."""
        path = self.folder / f"{_new_name()}.json"
        self._write(path, {"forget": subjects})
        own_writes.record_queued(self._settings, path, lambda _tables: [Removal(short_id(one)) for one in subjects])

    def put_rejected_edit(self, arguments: Json, error: DkgError, name: str | None = None) -> None:
        """Keep one that can never be made, where no reply can say so. The developer is told of it like any other."""
        known = known_secrets(self._settings)
        texts = {key: value if isinstance(value, str) else json.dumps(value) for key, value in arguments.items()}
        fact = {key: masked(text, known) for key, text in texts.items()}
        record = {"fact": {**fact, "exact": arguments.get("exact") is True}, "rejectedBecause": str(error)}
        self._write(self.folder / f"{name or _new_name()}.json{queue_files.REJECTED}", record)

    def take_out(self, path: Path) -> None:
        """Of a replacement that waits, the removal stays, or the old fact would be back."""
        edit = as_object(disk.read_object(path).get("fact"))
        if edit.get("action") == "replace" and path in self.waiting():
            self._write(path, {"fact": {**edit, "action": "remove", "content": edit.get("old_text")}})
        else:
            path.unlink(missing_ok=True)

    def deliver(self, seconds: float = _SEND_SECONDS) -> DkgError | None:
        """Send what is waiting, with `seconds` for each request. Returns why some has to wait longer, if it does."""
        try:
            if self.waiting():
                with folder_lock(self.folder, seconds):
                    return Delivery(self._settings, self._settings.node(seconds)).send_all(self.waiting())
        except DkgError as error:
            return error
        except OSError as error:
            return DkgError(f"Cannot use {error.filename}: {error.strerror}.")
        return None

    def _displaced_by(self, edit: Edit, tables: Tables) -> list[Removal]:
        try:
            removals = [fact.removal for fact in displaced_in_index(edit, self._settings, tables)]
        except BadEditError:  # it will be rejected
            return []
        until = _WHILE_IT_WAITS if edit.action == "remove" else NEVER
        return [*removals, *(reach_of(removal, until) for removal in removals)]

    def _require_room(self) -> None:
        if len(self.waiting()) >= MOST_FILES:
            raise DkgError(f"This was not stored: {MOST_FILES} writes are already waiting in {self.folder}.")

    def _write(self, path: Path, record: Json) -> None:
        disk.make_ignored_folder(self.folder)
        disk.write_object(path, {"formatVersion": FORMAT_VERSION, **record})


def _new_name() -> str:
    return f"{time.time_ns()}-{secrets.token_hex(4)}"


class Sender:
    def __init__(self, settings: Callable[[], Settings | None]) -> None:
        """`settings` gives None while nothing may be sent."""
        self._settings = settings
        self._woken, self._closing = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def close(self, seconds: float) -> None:
        """What is not sent by then waits for another process."""
        self._closing.set()
        self.wake()
        self._thread.join(seconds)

    def _run(self) -> None:
        pause = FIRST_RETRY_SECONDS
        while True:
            self._woken.clear()
            is_last_pass = self._closing.is_set()
            has_more, asked = self._send()
            # A new turn does not cut short the wait that the node asked for.
            if is_last_pass or (asked and self._closing.wait(min(asked, _LONGEST_RETRY_AFTER_SECONDS))):
                return
            if has_more:
                self._woken.wait(0 if asked else pause)
                pause = min(2 * pause, LONGEST_RETRY_SECONDS)
            else:
                self._woken.wait()
                pause = FIRST_RETRY_SECONDS

    def _send(self) -> tuple[bool, int]:
        """Whether anything still waits, and the seconds for which the node asked to be left alone."""
        try:
            if not (settings := self._settings()):
                return False, 0
            outbox = Outbox(settings)
            failure = outbox.deliver()
            return bool(outbox.waiting()), failure.retry_after if isinstance(failure, NodeUnavailableError) else 0
        except Exception as error:  # whatever it is, nothing would start this thread again
            _log.warning("The writes for the DKG node have to wait: %s", error)
            return True, 0
