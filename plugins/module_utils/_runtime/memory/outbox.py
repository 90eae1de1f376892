"""Writes on their way to the node. Each is on disk first, and any process of the agent may send it.

The formats are schemas/prime-unsent-turn.schema.json and schemas/hermes-unsent.schema.json.
"""

from __future__ import annotations

import secrets
import time
from contextlib import suppress
from pathlib import Path

from .. import disk
from ..errors import DkgError
from ..locks import folder_lock
from ..node.client import Node
from ..settings import Settings
from ..text import Json, as_object
from . import queue_files
from .facts import TARGETS, Facts
from .turns import RETRY_SECONDS, Channel, Turn

FORMAT_VERSION = 1
MOST_FILES = 5000

_MOST_FAULTS_IN_A_PASS = 3
_SEND_SECONDS = 10
_NEVER_ACCEPTED = (400, 409, 413)


class _UnusableError(DkgError):
    """Sending it again would not help."""


class Outbox:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.folder = settings.agent_dir / queue_files.FOLDER_NAME

    def waiting(self) -> list[Path]:
        return queue_files.waiting(self.folder)

    def put_turn(self, turn: Turn, name: str | None = None, *, hold: bool = False) -> None:
        """A held turn is safe from a kill but not yet sent, since a retry may replace it under the same `name`."""
        name, record = name or _new_name(), {"turn": turn.body(self._settings.access.secrets)}
        # Two names, or a process that is just sending the held version would delete the final one.
        held = self.folder / f"{name}-held.json"
        if not held.exists():
            self._require_room()
        if hold:
            self._write(held, {"holdUntil": int((time.time() + RETRY_SECONDS) * 1000), **record})
        else:
            self._write(self.folder / f"{name}.json", record)
            held.unlink(missing_ok=True)

    def put_fact(self, edit: Json, name: str | None = None) -> None:
        """`edit` holds the arguments of dkg_memory."""
        self._require_room()
        self._write(self.folder / f"{name or _new_name()}.json", {"fact": edit})

    def deliver(self) -> DkgError | None:
        """Send what is waiting. Returns why some of it has to wait longer, if it does."""
        try:
            if self.waiting():
                with folder_lock(self.folder, _SEND_SECONDS):
                    self._send_all(self._settings.node(_SEND_SECONDS))
        except DkgError as error:
            return error
        except OSError as error:
            return DkgError(f"Cannot use {error.filename}: {error.strerror}.")
        return None

    def _require_room(self) -> None:
        if len(self.waiting()) >= MOST_FILES:
            raise DkgError(f"This was not stored: {MOST_FILES} writes are already waiting in {self.folder}.")

    def _write(self, path: Path, record: Json) -> None:
        disk.write_object(path, {"formatVersion": FORMAT_VERSION, **record})

    def _send_all(self, node: Node) -> None:
        faults: list[DkgError] = []
        for path in sorted(self.waiting(), key=_FAILED.__contains__):
            record = disk.read_object(path)
            if record.get("formatVersion", FORMAT_VERSION) != FORMAT_VERSION or _is_held(record):
                continue
            try:
                self._send(node, record)
                path.unlink(missing_ok=True)
            except DkgError as error:
                if isinstance(error, _UnusableError) or error.status in _NEVER_ACCEPTED:
                    _set_aside(path)
                    continue
                # Facts have to keep their order.
                if error.status != 500 or "turn" not in record:
                    raise
                _FAILED.add(path)
                faults.append(error)
                if len(faults) == _MOST_FAULTS_IN_A_PASS:
                    break
        if faults:
            raise faults[0]

    def _send(self, node: Node, record: Json) -> None:
        turn, fact = as_object(record.get("turn")), as_object(record.get("fact"))
        if turn:
            Channel.of(self._settings.agent).persist(node, turn)
        elif fact.get("action") in ("add", "replace", "remove"):
            texts = (str(fact.get(key) or "").strip() for key in ("content", "target", "old_text"))
            _edit_fact(Facts(self._settings, node), fact["action"], *texts)
        else:
            raise _UnusableError("It is neither a turn nor a fact.")


_FAILED: set[Path] = set()
"""The writes that the node has tripped over, which go last so that they block no others."""


def _new_name() -> str:
    return f"{time.time_ns()}-{secrets.token_hex(4)}"


def _is_held(record: Json) -> bool:
    until = record.get("holdUntil")
    return isinstance(until, int) and 0 < until / 1000 - time.time() <= RETRY_SECONDS


def _set_aside(path: Path) -> None:
    with suppress(FileNotFoundError):  # a held turn that has just been replaced
        path.rename(f"{path}{queue_files.REJECTED}")


def _edit_fact(facts: Facts, action: str, content: str, target: str, old_text: str) -> None:
    """Nobody sees the result of a queued write, so one whose old text fits several facts takes none of them."""
    sought = {"add": "", "replace": old_text, "remove": content or old_text}[action]
    only_in = target if target in TARGETS else None
    if not (sought if action == "remove" else content):
        raise _UnusableError("It has no text.")
    known = {fact.text for fact in facts.read()[0] if only_in in (None, fact.target)} if sought else set()
    found = [sought] if sought in known else [text for text in known if sought.casefold() in text.casefold()]
    if len(found) > 1:
        raise _UnusableError(f"Its old text fits {len(found)} facts.")
    if action != "remove":
        facts.edit("replace" if found else "add", content, only_in, "".join(found))
    elif found:
        facts.edit(action, found[0], only_in)
