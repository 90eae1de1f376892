"""Importing past sessions: store each turn that the node lacks."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ...choices import Choices
from ...settings import Settings
from ...shared import disk
from ...shared.address import NodeAccess
from ...shared.disk import fingerprint
from ...shared.errors import DkgError
from ...shared.ownership import FORMAT_VERSION, MARK, refuse_newer_format
from ...shared.text import Json, as_object
from ...store.erased import Erased, between_erases
from ...store.turn_notes import Origin
from ...sync.channel import Channel
from ..consent import is_past, why_nothing_is_stored
from ..known_secrets import known_secrets
from ..turns import RETRY_SECONDS, Turn
from .messages import NODE_ID, Exchange, exchanges_in
from .places import Damage, Places, Source
from .selection import Selection
from .stored_turns import NodeTurns, StoredTurns
from .transcript import Header, Transcript, read

_MOST_REFUSALS_IN_A_ROW = 3
_NOTHING_IMPORTED = {"changed": False, "imported": 0, "already_present": 0}


@dataclass
class _Progress:
    """Of one family."""

    family: Family
    turns: int = 0
    holders: set[str] = field(default_factory=set)  # the node's sessions that have those turns
    is_complete: bool = True


class Importer:
    def __init__(
        self, settings: Settings, node: NodeAccess, selection: Selection, damage: Damage, check_mode: bool
    ) -> None:
        self._settings = settings
        self._choices, self._secrets = Choices.read(self._settings.account), known_secrets(self._settings, node)
        self._erased = Erased()  # read once no erase can be running
        self._store, self._ledger = NodeTurns(node), Ledger(settings.state_path.parent)
        self._selection, self._damage, self._check_mode = selection, damage, check_mode
        self._imported = self._already_present = self._refusals_in_a_row = 0
        self._refusal: DkgError | None = None
        self._founder_of: dict[str, str] = {}  # by prompt id, for the turns met so far

    def run(self, places: Places, *, may_wait: bool) -> Json:
        """With `may_wait`, a node that cannot be asked at all is a warning and no failure."""
        if self._choices.current_pause or not self._settings.store_turns:
            cause = "the developer has paused storing" if self._settings.store_turns else "store_turns is false"
            return {"result": _NOTHING_IMPORTED, "warnings": [f"No past session was imported: {cause}."]}
        families = find_families(places.sessions(), self._selection, self._damage)
        try:
            if families and may_wait:
                self._store.require_answer()
        except DkgError as error:
            warning = f"The import of past sessions waits for a later run. {error}"
            return {"result": _NOTHING_IMPORTED, "warnings": [warning]}
        try:
            with between_erases(self._settings.account):
                self._erased = Erased.read(self._settings.account)
                self._import_all(families)
        except DkgError as error:
            self._refusal = error
        result = {"changed": self._imported > 0, "imported": self._imported, "already_present": self._already_present}
        failure = f"{self._refusal} The next run goes on where this one stopped." if self._refusal else None
        return {"result": result, "warnings": self._damage.warnings(), "failure": failure}

    def _import_all(self, families: list[Family]) -> None:
        counts = self._store.counts() if families else {}
        done = []
        for family in families:
            turns = self._ledger.turns_if_unchanged(family.founder, family.stamp(self._selection), counts)
            if turns is None:
                done.append(self._import_family(family, counts))
            else:
                self._already_present += turns
        if self._check_mode:
            return
        counts = self._store.counts() if self._imported else counts
        for one in done:
            if one.is_complete and one.holders <= counts.keys():
                held = {session: counts[session] for session in one.holders}
                self._ledger.record(one.family.founder, one.family.stamp(self._selection), one.turns, held)
        if self._selection.is_everything:
            self._ledger.keep_only(family.founder for family in families)
        self._ledger.save()

    def _import_family(self, family: Family, counts: dict[str, int]) -> _Progress:
        progress, on_node = _Progress(family), StoredTurns()
        on_node.add(self._store.in_sessions(sorted(family.sessions & counts.keys())))
        for member in family.members:
            if not read(member.source, self._damage, partial(self._import_transcript, progress, on_node)):
                progress.is_complete = False
        return progress

    def _import_transcript(self, progress: _Progress, on_node: StoredTurns, transcript: Transcript) -> bool:
        """Whether nothing in it is left for a later run."""
        header = transcript.header
        turns, is_held = _finished_turns(transcript)
        turns = [turn for turn in turns if self._is_first_meeting(turn, progress.family, transcript)]
        # Only now, so that a fork in another folder does not bring these turns in either.
        settings = replace(self._settings, cwd=Path(header.cwd))
        if why_nothing_is_stored(settings, self._choices):
            return False
        if header.forked_from:  # its first turns may be stored under a session of which no file is left
            inherited = (turn for turn in turns if turn.asked_at <= header.start)
            on_node.add(self._store.with_ids(turn.correlation_id or turn.prompt_id for turn in inherited))
        stored, missing = on_node.match(transcript, turns), {}
        for turn in turns:
            if turn.prompt_id not in stored and self._is_past(header.id, turn):
                continue
            if turn.asked_at >= self._selection.since and not self._choices.forbid(turn.asked_at, turn.ended_at):
                progress.turns += 1
                progress.holders.add(stored[turn.prompt_id].session if turn.prompt_id in stored else header.id)
                if turn.prompt_id in stored:
                    self._already_present += 1
                else:
                    missing[on_node.id_for(header.id, turn)] = turn
        if self._check_mode:
            self._imported += len(missing)
            return not is_held
        self._store.note_origin(header.id, missing, Origin.of(settings))
        sent = [self._send(turn.turn(transcript.entry_at, header.id, turn_id)) for turn_id, turn in missing.items()]
        return all(sent) and not is_held

    def _is_past(self, session: str, turn: Exchange) -> bool:
        session, ids = Channel.of("prime").session_prefix + session, filter(None, (turn.prompt_id, turn.correlation_id))
        is_named = any(is_past(self._settings, self._erased, session, one, turn.ended_at) for one in ids)
        return is_named or self._erased.may_have_been_stored_as(turn.asked_at, turn.ended_at)

    def _is_first_meeting(self, turn: Exchange, family: Family, transcript: Transcript) -> bool:
        """Two unrelated sessions that a script starts can have the same prompt in the same millisecond."""
        founder = self._founder_of.get(turn.prompt_id)
        if founder == family.founder or (founder and transcript.header.forked_from):
            return False
        self._founder_of[turn.prompt_id] = family.founder
        return True

    def _send(self, turn: Turn) -> bool:
        """A turn that the node trips over must not block those behind it."""
        try:
            is_new = self._store.persist(turn.body(self._secrets))
        except DkgError as error:
            self._refusal = error
            self._refusals_in_a_row += 1
            if self._refusals_in_a_row == _MOST_REFUSALS_IN_A_ROW:
                raise
            self._store.require_answer()
            return False
        self._refusals_in_a_row = 0
        self._imported += is_new
        self._already_present += not is_new
        return True


def _finished_turns(transcript: Transcript) -> tuple[list[Exchange], bool]:
    """And whether the last was held back for a retry that may yet come.

    The node never rewrites a turn's text, so one that is still being answered is left for a later run.
    """
    turns = exchanges_in(transcript.branch())
    is_held = bool(turns) and turns[-1].may_be_retried and time.time() - turns[-1].ended_at < RETRY_SECONDS
    if is_held or (turns and turns[-1].is_running):
        turns.pop()
    return [turn for turn in turns if not turn.was_called_off], is_held


class Member(NamedTuple):
    source: Source
    header: Header


class Family(NamedTuple):
    founder: str  # the id of the first session, whose file may be gone
    members: list[Member]  # oldest first

    @property
    def sessions(self) -> set[str]:
        return set(filter(NODE_ID.fullmatch, [self.founder, *(member.header.id for member in self.members)]))

    def stamp(self, selection: Selection) -> str:
        """Differs once a file has changed, or other turns are asked for."""
        return fingerprint(json.dumps([str(selection.since), [member.source for member in self.members]]).encode())


def find_families(sources: Iterable[Source], selection: Selection, damage: Damage) -> list[Family]:
    """Oldest first. Only headers are read."""
    members = []
    for source in filter(selection.may_include, sources):
        header = read(source, damage, lambda transcript: transcript.header)
        if header is None or header.depth or not selection.includes(header):
            continue
        if NODE_ID.fullmatch(header.id):
            members.append(Member(source, header))
        else:
            damage.note("session whose id the node would refuse", source.path)
    by_name = {os.path.basename(member.source.path): member.header for member in members}
    families: dict[str, list[Member]] = {}
    for member in sorted(members, key=lambda one: (one.header.start, bool(one.header.forked_from), -one.source.size)):
        families.setdefault(_founder(member.header, by_name), []).append(member)
    return [Family(*family) for family in families.items()]


def _founder(header: Header, by_name: dict[str, Header]) -> str:
    visited = set()
    while header.forked_from and header.id not in visited:
        visited.add(header.id)
        if header.forked_from not in by_name:  # as a rule, a file is named <id>.jsonl or <time>_<id>.jsonl
            return header.forked_from.removesuffix(".jsonl").rpartition("_")[2]
        header = by_name[header.forked_from]
    return header.id


class Ledger:
    """history.json: the families that need not be read again. It only saves time; the node says what is stored."""

    def __init__(self, state_dir: Path) -> None:
        self._path = state_dir / "history.json"
        # Without the adapter, nothing would ever remove the file.
        self._has_a_place = state_dir.is_dir() and not state_dir.is_symlink()
        stored = disk.read_object(self._path) if self._has_a_place else {}
        refuse_newer_format(self._path, stored)
        self._before = as_object(stored.get("families")) if stored.get("formatVersion") == FORMAT_VERSION else {}
        self._families: dict[str, Any] = dict(self._before)

    def turns_if_unchanged(self, founder: str, stamp: str, counts: Mapping[str, int]) -> int | None:
        """The family's number of turns, if its files and the node's sessions that hold them are as they were."""
        line = as_object(self._families.get(founder))
        turns, held = line.get("turns"), as_object(line.get("held"))
        is_unchanged = line.get("stamp") == stamp and all(counts.get(session) == held[session] for session in held)
        return turns if is_unchanged and isinstance(turns, int) and (held or not turns) else None

    def record(self, founder: str, stamp: str, turns: int, held: Mapping[str, int]) -> None:
        self._families[founder] = {"stamp": stamp, "turns": turns, "held": dict(sorted(held.items()))}

    def keep_only(self, founders: Iterable[str]) -> None:
        self._families = {founder: self._families[founder] for founder in founders if founder in self._families}

    def save(self) -> None:
        if self._has_a_place and self._families != self._before:
            with suppress(OSError):  # the turns are stored; a full disk only makes the next run slower
                disk.write(self._path, disk.dump_json({**MARK, "families": self._families}))
