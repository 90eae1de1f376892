"""One pass over an outbox. A write that the node refuses is set aside, and one that it trips over is passed."""

from __future__ import annotations

import time
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from ..capture.known_secrets import known_secrets
from ..capture.masking import masked
from ..capture.turns import RETRY_SECONDS
from ..settings import Settings
from ..shared import clock, disk, queue_files
from ..shared.client import Node, append
from ..shared.errors import DkgError
from ..shared.ownership import FORMAT_VERSION
from ..shared.text import Json, as_object, as_text
from ..store import canary
from ..store.edits import BadEditError, Edit
from ..store.facts import Facts
from ..store.index import entries
from ..store.turn_notes import FORGOTTEN, NOTES, Origin, mark, subject_of
from .channel import Channel
from .mirror import own_writes
from .mirror.sources import turn_entry

_TEXTS = ("userMessage", "assistantReply")
_MOST_FAULTS_OF_A_KIND = 3
_NOT_ABOUT_THE_WRITE = (401, 403, 408, 429, 502, 503, 504)

_tripped_over: set[Path] = set()  # these turns go last in this process, so that they block no others


class Delivery:
    def __init__(self, settings: Settings, node: Node) -> None:
        self._settings, self._node = settings, node
        self._stuck_edits: list[Edit] = []
        self._faults: list[DkgError] = []
        self._turn_faults = self._edit_faults = 0

    def send_all(self, paths: list[Path]) -> DkgError | None:
        """The first fault that a later pass may get past. One that concerns the whole node is raised."""
        for path in sorted(paths, key=_tripped_over.__contains__):
            record = disk.read_object(path)
            if record.get("formatVersion", FORMAT_VERSION) != FORMAT_VERSION or _is_held(record):
                continue
            try:
                is_sent = self._send(path, record)
            except DkgError as error:
                if not _is_final(error):
                    raise
                self._set_aside(path, record, error)
            else:
                if is_sent:
                    path.unlink(missing_ok=True)
        return next(iter(self._faults), None)

    @cached_property
    def _secrets(self) -> list[str]:
        return known_secrets(self._settings)

    def _send(self, path: Path, record: Json) -> bool:
        if isinstance(record.get("forget"), list):
            return self._send_forgetting(list(map(as_text, record["forget"])))
        return self._send_turn(path, record) if as_object(record.get("turn")) else self._send_edit(record)

    def _send_forgetting(self, subjects: list[str]) -> bool:
        try:
            forget_turns(self._settings, self._node, subjects)
        except DkgError as error:
            self._note(error)
            return False
        return True

    def _send_turn(self, path: Path, record: Json) -> bool:
        if self._turn_faults == _MOST_FAULTS_OF_A_KIND:
            return False
        channel, body = Channel.of(self._settings.agent), record["turn"]
        if "origin" not in record:  # queued by an earlier release, which masked less
            body = {**body, **{key: masked(as_text(body.get(key)), self._secrets) for key in _TEXTS if key in body}}
        has_origin = self._send_origin(channel, record)
        try:
            is_new = channel.persist(self._node, body)
        except DkgError as error:
            # A node that is too old for the route takes the turn after its upgrade.
            self._note(error, also=404)
            self._turn_faults += 1
            _tripped_over.add(path)
            return False
        own_writes.record_turn(self._settings, queued_turn(channel, {**record, "turn": body}), is_duplicate=not is_new)
        return has_origin

    def _send_origin(self, channel: Channel, record: Json) -> bool:
        """Before its turn, so that the turn is never recalled without it. False if it has to be sent again."""
        origin, turn = as_object(record.get("origin")), record["turn"]
        subject = subject_of(channel.session_prefix + as_text(turn.get("sessionId")), as_text(turn.get("turnId")))
        try:
            append(self._node, NOTES, Origin(*(as_text(origin.get(name)) for name in Origin._fields)).quads(subject))
        except DkgError as error:
            if not _is_final(error):
                self._note(error)
                return False
        else:
            if origin:
                canary.note(self._settings.account, self._node, NOTES, subject)
        return True

    def _send_edit(self, record: Json) -> bool:
        if not as_object(record.get("fact")):
            raise BadEditError("It is neither a turn nor a fact.")
        edit = Edit.from_queue(record["fact"], self._secrets)
        if self._edit_faults < _MOST_FAULTS_OF_A_KIND and not any(map(edit.depends_on, self._stuck_edits)):
            try:
                Facts(self._settings, self._node).apply(edit)
                return True
            except DkgError as error:
                self._note(error)
                self._edit_faults += 1
        self._stuck_edits.append(edit)
        return False

    def _note(self, error: DkgError, also: int = 500) -> None:
        """Remember the node's fault with one write. A refusal, or trouble with the whole node, is raised again."""
        if error.status != also and (error.status in (None, *_NOT_ABOUT_THE_WRITE) or _is_final(error)):
            raise error
        self._faults.append(error)

    def _set_aside(self, path: Path, record: Json, error: DkgError) -> None:
        rejected = Path(f"{path}{queue_files.REJECTED}")
        with suppress(FileNotFoundError):  # a held turn that has just been replaced
            path.rename(rejected)
            if record:
                disk.write_object(rejected, {**record, "rejectedBecause": masked(str(error), self._secrets)[:500]})


def forget_turns(settings: Settings, node: Node, subjects: list[str]) -> None:
    mark(node, FORGOTTEN, subjects)
    own_writes.record_edit(settings, NOTES, [], [entries.Removal(entries.short_id(one)) for one in subjects])


def queued_turn(channel: Channel, record: Json) -> entries.Entry:
    """A turn in an outbox, as the index holds it."""
    body, origin = as_object(record.get("turn")), as_object(record.get("origin"))
    session, turn_id, prompt, reply = (as_text(body.get(key)) for key in ("sessionId", "turnId", *_TEXTS))
    entry = turn_entry(channel.session_prefix + session, turn_id, prompt, reply, clock.iso_stamp(clock.now()))
    return entry._replace(origin=entries.Origin(*(as_text(origin.get(name)) for name in entries.Origin._fields)))


def _is_final(error: DkgError) -> bool:
    is_refusal = 400 <= (error.status or 0) < 500 and error.status not in _NOT_ABOUT_THE_WRITE
    return is_refusal or isinstance(error, BadEditError)


def _is_held(record: Json) -> bool:
    """A hold that is longer than any we set comes from a clock that was set back."""
    until = record.get("holdUntil")
    return isinstance(until, int) and 0 < until / 1000 - time.time() <= RETRY_SECONDS
